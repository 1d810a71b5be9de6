diff names a change even where the files do not settle its effect.

  $ mkdir old new && cat > old/node.conf.j2 <<'END'
  > DAEMON_LIST = MASTER, STARTD
  > ALLOW_READ = {{ readers }}
  > ALLOW_READ = $(ALLOW_READ), monitor.example.org
  > {% if has_gpus %}
  > use FEATURE : StartdCronOneShot(probe, /bin/a)
  > NUM_SLOTS = 1
  > {% endif %}
  > NUM_SLOTS = $(NUM_SLOTS:2)
  > {% if is_desktop %}
  > KILLING_TIMEOUT = 10
  > {% endif %}
  > UPDATE_INTERVAL = $RANDOM_INTEGER(60, 120)
  > {{ site_lines }}
  > END
  $ sed 's/readers/writers/; s/bin.a/bin\/b/; s/SLOTS = 1/SLOTS = 4/; s/is_desktop/not is_desktop/; s/120/900/
  >   s/site_lines/other_lines/' old/node.conf.j2 > new/node.conf.j2
  $ condor-policy diff old new --select syntax-error
  2 values change; 6 values may have changed, but not everything was read.
  
  ALLOW_READ on new
    - {{ readers }}, monitor.example.org    (old/node.conf.j2:3)
    + {{ writers }}, monitor.example.org    (new/node.conf.j2:3)
  
  UPDATE_INTERVAL on new
    - $RANDOM_INTEGER(60, 120)    (old/node.conf.j2:12)
    + $RANDOM_INTEGER(60, 900)    (new/node.conf.j2:12)
  
  STARTD_CRON_probe_EXECUTABLE on new
    - /bin/a    (use FEATURE:OneShotCronHook at old/node.conf.j2:5)
    + /bin/b    (use FEATURE:OneShotCronHook at new/node.conf.j2:5)
    it may have changed: it is set under a condition that is not known
  
  KILLING_TIMEOUT on new
    it may have changed: a condition or a variable that it depends on has changed
  
  NUM_SLOTS on new
    - 1    (old/node.conf.j2:6)
    + 4    (new/node.conf.j2:6)
    it may have changed: it is set under a condition that is not known
  
  use FEATURE on new
    - StartdCronOneShot(probe, /bin/a)    (old/node.conf.j2:5)
    + StartdCronOneShot(probe, /bin/b)    (new/node.conf.j2:5)
    it may have changed: it is set under a condition that is not known
  
  {{ other_lines }} on new
    - (not set)
    + {{ other_lines }}    (new/node.conf.j2:13)
    it may have changed: we cannot tell what it sets
  
  {{ site_lines }} on new
    - {{ site_lines }}    (old/node.conf.j2:13)
    + (not set)
    it may have changed: we cannot tell what it sets
  
  Compared 1 host as HTCondor 25.7.2.
  Not read: the lines that a template fills in at old/node.conf.j2:13 and new/node.conf.j2:13.
  $ condor-policy diff old new --format json | "$TESTDIR/check-json" diff

Of a long value it gives the items or clauses that differ.

  $ rm old/* new/* && cat > old/node.conf <<'END'
  > DAEMON_LIST = MASTER, STARTD
  > ALLOW_READ = alpha.example.org, beta.example.org, gamma.example.org, delta.example.org
  > START = (Owner == "ann" || Owner == "bob && co") && (RequestCpus <= 8 && RequestMemory < 4096)
  > END
  $ sed 's/beta/omega/; s/, delta.example.org//; s/<= 8/<= 16/' old/node.conf > new/node.conf
  $ condor-policy diff old new --format json | jq -c '.values[] | [.knob, .removed, .added]'
  ["START",["RequestCpus <= 8"],["RequestCpus <= 16"]]
  ["ALLOW_READ",["beta.example.org","delta.example.org"],["omega.example.org"]]

A host that is renamed and changes its role is still compared, and a new one is given with its own settings.

  $ echo 'use ROLE : CentralManager' | tee old/cm.conf > new/cm.conf
  $ rm new/node.conf && sed 's/STARTD/STARTD, SCHEDD/' old/node.conf > new/desk.conf
  $ printf 'use ROLE : Submit\nMAX_JOBS_RUNNING = 10\n' > new/login.conf
  $ condor-policy diff old new --select syntax-error
  1 value changes; 2 hosts are added, removed or renamed.
  
  Host desk is compared with node, which is most like it.
  Host login is added, with its own settings of MAX_JOBS_RUNNING.
  
  DAEMON_LIST on desk
    - MASTER, STARTD    (old/node.conf:1)
    + MASTER, STARTD, SCHEDD    (new/desk.conf:1)
  
  Compared 3 hosts as HTCondor 25.7.2.

The ordinary negotiator may run beside one with a local name.

  $ rm old/* new/* && cat > old/50-negotiator.conf <<'END'
  > PREEMPTION_REQUIREMENTS = False
  > SECOND = $(NEGOTIATOR)
  > SECOND.PREEMPTION_REQUIREMENTS = False
  > DAEMON_LIST = $(DAEMON_LIST) SECOND
  > END
  $ sed '1s/False/True/' old/50-negotiator.conf > new/50-negotiator.conf
  $ condor-policy diff old new --format json | jq -c '.values[] | [.knob, .daemons]'
  ["PREEMPTION_REQUIREMENTS",["NEGOTIATOR"]]
