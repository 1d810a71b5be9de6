What was not read is named in every report, and so is an optional file that is absent.

  $ mkdir -p ep/config.d && cat > ep/condor_config <<'END'
  > DAEMON_LIST = MASTER, STARTD
  > CONDOR_HOST = cm.example.org
  > LOCAL_CONFIG_DIR = /etc/condor/config.d
  > include ifexist : $(CONFIG_ROOT)/site.local
  > END
  $ echo 'WANT_SUSPEND = False' > ep/config.d/10-policy.conf
  $ ln -s /opt/example-site/policy.conf ep/config.d/60-policy.conf
  $ condor-policy lint ep | grep -A1 -e '^Not' -e '^Optional' | grep -v '^Assumed\|^Skipped\|^--'
  Not read: ep/config.d/60-policy.conf (it is a broken link).
  Optional, and taken to be absent: ep/site.local.
  Nothing was found, but not everything was read.
  $ condor-policy lint ep --format github
  ::notice file=ep/condor_config,line=3,title=not-read::ep/config.d/60-policy.conf was not read: it is a broken link
  ::notice file=ep/condor_config,line=4,title=absent::ep/site.local is optional, and is taken to be absent
  $ for format in json sarif gitlab junit; do
  >   condor-policy lint ep --format $format | grep -o -e 60-policy.conf -e site.local | sort -u | xargs
  > done
  60-policy.conf site.local
  60-policy.conf site.local
  60-policy.conf site.local
  60-policy.conf site.local
  $ condor-policy diff ep ep
  No change was found, but not everything was read.
  
  Compared 1 host as HTCondor 25.7.2.
  Not read: ep/config.d/60-policy.conf (it is a broken link).
  Optional, and taken to be absent: ep/site.local.
  $ cp -R ep whole && rm whole/config.d/60-policy.conf && condor-policy diff whole ep | head -n 1
  No change was found, but not everything was read.
  $ for format in json markdown; do
  >   condor-policy diff ep ep --format $format | grep -o -e 60-policy.conf -e site.local | sort -u | xargs
  > done
  60-policy.conf site.local
  60-policy.conf site.local
  $ condor-policy config --config ep WANT_HOLD_REASON
  WANT_HOLD_REASON is not defined in what was read
    on ep
    note: it may be different: ep/config.d/60-policy.conf was not read: it is a broken link
  
  Not read: ep/config.d/60-policy.conf (it is a broken link).
  Optional, and taken to be absent: ep/site.local.
  $ condor-policy config --config ep --format json START | jq -c '.unread[] | [.name, .absent]'
  ["ep/config.d/60-policy.conf",false]
  ["ep/site.local",true]
  $ condor-policy lint ep --format json | "$TESTDIR/check-json" lint
  $ condor-policy diff ep ep --format json | "$TESTDIR/check-json" diff
  $ condor-policy config --config ep --format json START | "$TESTDIR/check-json" config

A finding about what is written keeps its severity. Only one about what is missing becomes a note.

  $ cat >> ep/config.d/10-policy.conf <<'END'
  > START = KeybordIdle > 900
  > ALLOW_ADMINISTRATOR = *
  > PREEMPT = True
  > STARTD_ATTRS = Building
  > SUSPEND = $(Busy)
  > END
  $ severities() { condor-policy lint ep --format json | jq -r '.findings[] | .severity + " " + .rule' | sort; }
  $ severities
  note attribute-not-advertised
  note undefined-macro
  warning attribute-never-defined
  warning open-to-anyone
  warning preempt-always-true
  $ rm ep/config.d/60-policy.conf && severities
  warning attribute-never-defined
  warning attribute-not-advertised
  warning open-to-anyone
  warning preempt-always-true
  warning undefined-macro

The assumed machine is not taken as fact.

  $ mkdir old new && echo 'DAEMON_LIST = MASTER, STARTD' | tee old/ep.conf > new/ep.conf
  $ printf '%s\n' 'NUM_CPUS = 32' 'MEMORY = $(DETECTED_MEMORY) / 2' >> new/ep.conf
  $ condor-policy diff old new
  1 host has other slots; 2 values change.
  
  Slots on new, assuming a machine of 32 cores and 128 GiB
    - 1 partitionable slot of 32 cores and 131072 MiB
    + 1 partitionable slot of 32 cores and 65536 MiB
  
  NUM_CPUS on new
    - $(DETECTED_CPUS)    (built in)
    + 32    (new/ep.conf:2)
    it needs a restart: condor_reconfig leaves the old value in force
  
  MEMORY on new
    - 0    (built in)
    + $(DETECTED_MEMORY) / 2    (new/ep.conf:3)
    it needs a restart: condor_reconfig leaves the old value in force
  
  Compared 1 host as HTCondor 25.7.2.
  $ condor-policy config --config old NUM_CPUS
  NUM_CPUS = 32    (on an assumed machine)
    on old
    unexpanded: $(DETECTED_CPUS_LIMIT)
    assignments:
      built in  sets it  NUM_CPUS = $(DETECTED_CPUS_LIMIT)
    macros:
      built in  DETECTED_CPUS_LIMIT = $(DETECTED_CPUS)
      detected  DETECTED_CPUS = 32
    note: DETECTED_CPUS is assumed to be 32
  $ printf '%s\n' 'Small = $(DETECTED_CPUS) < 8' 'if $INT(Small)' 'START = False' 'endif' >> old/ep.conf
  $ sed 's/False/True/' old/ep.conf > new/ep.conf && condor-policy diff old new
  1 value may have changed.
  
  START on new
    - False    (old/ep.conf:4)
    + True    (new/ep.conf:4)
    it may have changed: it is set in a branch that a machine of another size would take
  
  Compared 1 host as HTCondor 25.7.2.

A link to /dev/null holds nothing, so nothing is left unread. init names what is.

  $ mkdir -p special/config.d && echo 'use ROLE : Execute' > special/config.d/10-role
  $ ln -s /dev/null special/config.d/30-off && ln -s gone special/config.d/40-gone
  $ condor-policy init special | grep -e 30-off -e 40-gone
  Not read: special/config.d/40-gone (it is a broken link).
