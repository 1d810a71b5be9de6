Each fix is tried in memory, and the report says what --fix will do.

  $ fixes() { condor-policy lint "$@" | grep '^  fix'; }
  $ changes() { cp -R "$1" before; condor-policy lint "$2" "$1" >/dev/null; diff -r before "$1" | sed -n 's/^> /+ /p; s/^< /- /p' |
  >   grep . || echo unchanged; rm -r before; }

A shared file is judged on every host that reads it.

  $ mkdir p && printf 'CONDOR_HOST = cm.example.org\nPREEEMPT_VANILLA = False\n' > p/common.conf
  $ echo 'DAEMON_LIST = MASTER, STARTD' | tee p/a-worker.conf > p/b-worker.conf
  $ fixes p
    fix (safe): write PREEMPT_VANILLA
  $ printf 'PREEMPT = MemoryUsage > Memory\nWANT_SUSPEND = False\n' >> p/b-worker.conf
  $ fixes --select knob-typo p; changes p --fix
    fix (changes behaviour): write PREEMPT_VANILLA; it changes PREEMPT_VANILLA on b-worker
  unchanged

The assumed machine is no ground for a fix, in a value or in a condition.

  $ node() { file=$1; shift; printf '%s\n' 'DAEMON_LIST = MASTER, STARTD' "$@" > "$file"; }
  $ node n.conf 'NUM_CPUSS = 32'
  $ fixes n.conf; changes n.conf --fix
    fix (changes behaviour): write NUM_CPUS; it may change NUM_CPUS: DETECTED_CPUS is assumed to be 32
  unchanged
  $ node n.conf 'Small = $(DETECTED_CPUS) < 8' 'if $INT(Small)' 'CLAIM_WORKLIFE = 0' 'endif' 'CLAIM_WORKLIFEE = 1200'
  $ fixes --select knob-typo n.conf; changes n.conf --fix
    fix (changes behaviour): write CLAIM_WORKLIFE; it may change CLAIM_WORKLIFE: a condition may set it on another machine
  unchanged

Nor does the repair of one line excuse a change in another.

  $ node n.conf 'use FEATURE : GPUs # for the new nodes' 'NUM_CPUSS = 32' 'MEMORY = 4096 # MiB'
  $ changes n.conf --fix
  condor-policy: note: fixed 2 findings in 1 file: 2 trailing-comment
  - use FEATURE : GPUs # for the new nodes
  + # for the new nodes
  + use FEATURE : GPUs
  - MEMORY = 4096 # MiB
  + # MiB
  + MEMORY = 4096

No fix quotes a knob that HTCondor also reads as plain text.

  $ node n.conf 'TRUST_DOMAIN = pool.example.org:9618' 'CONDOR_HOST = cm.example.org' 'Site = north' \
  >   'STARTD_ATTRS = TRUST_DOMAIN CONDOR_HOST Site'
  $ fixes n.conf; changes n.conf --fix=all
    fix: leave it unquoted, since HTCondor reads TRUST_DOMAIN as plain text; advertise a copy in quotes under another name
    fix: leave it unquoted, since HTCondor reads CONDOR_HOST as plain text; advertise a copy in quotes under another name
    fix (changes behaviour): put it in double quotes
  condor-policy: note: fixed 1 finding in 1 file: 1 unquoted-string
  - Site = north
  + Site = "north"
  $ node n.conf 'Site = north' 'UID_DOMAIN = $(Site).example.org' 'STARTD_ATTRS = Site'
  $ fixes n.conf; changes n.conf --fix=all
    fix: leave it unquoted, since HTCondor reads UID_DOMAIN as plain text; advertise a copy in quotes under another name
  unchanged

No fix widens access.

  $ node n.conf 'HOSTALLOW_WRITE = *' 'ALOW_ADMINISTRATOR = *' 'QUEUE_ALL_USERS_TRUSTEDD = True' \
  >   'SEC_DEFAULT_AUTHENTICATION_METHODS = FS, CLAIMTOBEE' 'HOSTDENY_READ = *.example.com'
  $ fixes n.conf; changes n.conf --fix=all
    fix: rename it ALLOW_WRITE; --fix will not do this, because it would widen access: ALLOW_WRITE gains *
    fix: write ALLOW_ADMINISTRATOR, and the setting will take effect; --fix will not do this, because it would widen access: ALLOW_ADMINISTRATOR gains *
    fix: write QUEUE_ALL_USERS_TRUSTED, and the setting will take effect; --fix will not do this, because it would widen access: QUEUE_ALL_USERS_TRUSTED becomes True
    fix: write CLAIMTOBE, if that method is to be offered; --fix will not do this, because it would widen access: SEC_DEFAULT_AUTHENTICATION_METHODS gains CLAIMTOBE
    fix (changes behaviour): rename it DENY_READ
  condor-policy: note: fixed 1 finding in 1 file: 1 obsolete-knob
  - HOSTDENY_READ = *.example.com
  + DENY_READ = *.example.com

Nor does one give jobs more rights.

  $ node n.conf 'SLOT1_USR = root' 'DOCKER_DROP_ALL_CAPABILITES = false' 'STARTER_ALLOW_RUNAS_OWNER = False' \
  >   'STARTER_ALLOW_RUNAS_OWNR = True'
  $ fixes n.conf | grep -o 'widen access.*'; changes n.conf --fix=all
  widen access: SLOT1_USER becomes root
  widen access: DOCKER_DROP_ALL_CAPABILITIES becomes false
  widen access: STARTER_ALLOW_RUNAS_OWNER becomes True
  unchanged

A template's tags stay as they are.

  $ node t.conf 'CONDOR_HOST = {{ cm }}' 'UPDATE_INTERVAL = 60 {# seconds #}' 'NUM_CPUS = 4 # of {{ cores }}' \
  >   'MEMORY = 4096 # MiB' '{# end #}'
  $ changes t.conf --fix=all
  condor-policy: note: fixed 1 finding in 1 file: 1 trailing-comment
  - MEMORY = 4096 # MiB
  + # MiB
  + MEMORY = 4096

A new line is indented like its neighbour.

  $ printf '%s\n' 'use ROLE : Submit' 'if True' '  SUBMIT_REQUIREMENT_NAMES = A' 'endif' \
  >   'SUBMIT_REQUIREMENT_A = True' 'SUBMIT_REQUIREMENT_Small = RequestCpus < 9' > ap.conf
  $ changes ap.conf --fix=all
  condor-policy: note: fixed 1 finding in 1 file: 1 name-list-mismatch
  +   SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) Small

Standard input cannot be read twice, and its fixes are judged all the same.

  $ printf 'use ROLE : Execute\nPREEEMPT = False\nNUM_CPUSS = 32\n' | fixes -
    fix (safe): write PREEMPT
    fix (changes behaviour): write NUM_CPUS; it may change NUM_CPUS: DETECTED_CPUS is assumed to be 32

In a block of another file, a fix keeps the indentation, and is made only if HTCondor gets just what was meant.

  $ mkdir play && cat > play/site.yml <<'END'
  > - hosts: all
  >   tasks:
  >     - copy:
  >         dest: /etc/condor/config.d/10-site.conf
  >         content: |
  >           DAEMON_LIST = MASTER, SCHEDD
  >           MAX_JOBS_RUNNING = 400 # few
  >           SUBMIT_REQUIREMENT_NAMES = A
  >           SUBMIT_REQUIREMENT_A = True
  >           SUBMIT_REQUIREMENT_Small = RequestCpus < 9
  >     - copy: {dest: /etc/condor/config.d/20-site.conf, content: "Site = north\nSCHEDD_ATTRS = Site\n"}
  >     - copy: {dest: /etc/condor/config.d/30-site.conf, content: "MAX_JOBS_SUBMITED = 9\nDB_PASSWORD = plum-1\n"}
  >     - copy: {dest: /etc/condor/config.d/40-site.conf, content: "MAX_JOBS_PER_OWNER = 5 # five\n"}
  > END
  $ condor-policy lint play | grep -c plum
  0
  [1]
  $ changes play --fix=all | sed "s,plum-1,...,"
  condor-policy: note: fixed 3 findings in 1 file: 1 knob-typo, 1 name-list-mismatch and 1 trailing-comment
  -           MAX_JOBS_RUNNING = 400 # few
  +           # few
  +           MAX_JOBS_RUNNING = 400
  +           SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) Small
  -     - copy: {dest: /etc/condor/config.d/30-site.conf, content: "MAX_JOBS_SUBMITED = 9\nDB_PASSWORD = ...\n"}
  +     - copy: {dest: /etc/condor/config.d/30-site.conf, content: "MAX_JOBS_SUBMITTED = 9\nDB_PASSWORD = ...\n"}

A fix is not safe if it would overrule what another release's branch sets.

  $ printf 'use ROLE : Execute\nif version >= 25.10\nUPDATE_INTERVAL = 5\nendif\nUPDATE_INTERVALL = 300\n' > releases.conf
  $ condor-policy lint --project none --fix releases.conf > /dev/null 2>&1; tail -n 1 releases.conf
  UPDATE_INTERVALL = 300
