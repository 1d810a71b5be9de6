Past a limit there is a refusal that names it. All of this runs within 2 GB, except under ASan, which cannot start
in so little. Each command has a minute of processor time, so that a hang fails.

  $ if (ulimit -v 2000000; condor-policy --version; exit) > /dev/null 2>&1; then ulimit -v 2000000; fi
  $ ulimit -t 60
  $ worker() { echo 'use ROLE : Execute'; cat; }
  $ printf 'executable = a\nqueue\n' > job.sub
  $ every_command() {
  >   for command in lint 'prove never-starts --job true' 'explain --brief --jobs job.sub'; do
  >     echo "${command%% *}: $(condor-policy $command --config $1 2>&1 | tr -s '\n ' ' ' | grep -o "$2" | head -n 1)"
  >   done
  > }

A doubling chain of 40 macros, and a value that doubles itself 40 times.

  $ { echo "A0 = $(printf %0100000d 0)"; for n in $(seq 40); do echo "A$n = \$(A$((n - 1))) \$(A$((n - 1)))"; done; } | worker > macros.conf
  $ condor-policy config --config macros.conf A40 2>&1 | grep error
  macros.conf:42:7: error: expanding A40 passes the limit of 16 MiB
  $ condor-policy lint --select macro-cycle macros.conf | head -n 1
  macros.conf:10:6: error: expanding A8 passes the limit of 16 MiB, so what uses it is not checked [macro-cycle]
  $ yes 'START = $(START) || $(START)' | head -n 40 | worker > self.conf
  $ every_command self.conf 'expanding START passes the limit of [0-9]* MiB'
  lint: expanding START passes the limit of 16 MiB
  prove: expanding START passes the limit of 16 MiB
  explain: expanding START passes the limit of 16 MiB

A doubling chain of attributes. Its first 16 links are within the limit.

  $ { echo 'A0 = 1 + 0'; for n in $(seq 40); do echo "A$n = A$((n - 1)) + A$((n - 1))"; done; } > chain.ad
  $ condor-policy eval --my chain.ad A16
  65536
  $ condor-policy eval --my chain.ad A40
  condor-policy: error: the evaluation takes more than 2000000 steps, which is the limit
  [2]
  $ { cat chain.ad; echo "STARTD_ATTRS = $(seq -s ' ' -f A%g 0 40)"; echo 'START = A40 > 0'; } | worker > chain.conf
  $ condor-policy prove never-starts --job 'RequestCpus > 8' --config chain.conf
  unknown: no job with RequestCpus > 8 starts
  
  It could not be settled, because:
    - the evaluation takes more than 2000000 steps, which is the limit
  [1]

Nesting, and the work of a regular expression.

  $ echo "START = $(yes '(' | head -n 100000 | tr -d '\n')" | worker > nested.conf
  $ every_command nested.conf 'nests more than [0-9]* deep'
  lint: nests more than 1000 deep
  prove: nests more than 1000 deep
  explain: nests more than 1000 deep
  $ condor-policy eval "regexp(\"^(0+)+$\", \"$(printf %050d 1)\")"
  condor-policy: error: a regular expression takes more than 10000000 tries or too much memory to match, which is the limit
  [2]

Includes that go too deep, and a file that includes itself twice.

  $ mkdir deep && for n in $(seq 30); do echo "include : deep/$((n + 1))" > deep/$n; done
  $ condor-policy config --root-config deep/1 START 2>&1 | head -n 1
  deep/20:1:11: error: HTCondor will not start: includes are nested past HTCondor's limit of 20 files
  $ printf 'include : loop.conf\ninclude : loop.conf\n' | worker > loop.conf
  $ condor-policy lint loop.conf | head -n 1
  loop.conf:2:11: error: HTCondor will not start: loop.conf includes itself, and HTCondor gives up at 20 files deep [syntax-error]

A submit file's macros, and the slots of one machine and of all.

  $ { echo 'a0 = x'; for n in $(seq 40); do echo "a$n = \$(a$((n - 1)))\$(a$((n - 1)))"; done; printf 'executable = $(a40)\nqueue\n'; } > macros.sub
  $ worker < /dev/null > plain.conf
  $ condor-policy explain --config plain.conf --jobs macros.sub 2>&1 | head -n 1
  macros.sub:42:14: error: this value cannot be expanded: it grows to over 1 MiB, or takes too many steps
  $ printf 'NUM_CPUS = 2000000000\nNUM_SLOTS = 2000000000\n' | worker > huge.conf
  $ condor-policy explain --config huge.conf --jobs job.sub
  condor-policy: error: huge has more than 20000 slots, which is the limit for one machine
  [2]
  $ condor-policy prove never-starts --job 'RequestCpus > 8' --config huge.conf
  unknown: no job with RequestCpus > 8 starts
  
  It could not be settled, because:
    - huge has more than 20000 slots, which is the limit for one machine
  [1]
  $ echo 'use FEATURE : StaticSlots' | worker > static.conf
  $ condor-policy simulate --config static.conf --jobs job.sub --machine node:cpus=64,count=100000
  condor-policy: error: these machines have more than 500000 slots, which is the limit
  [2]

A START that is extended 10,000 times is within the limits.

  $ seq 10000 | sed 's/.*/START = $(START) \&\& Cpus != &/' > long.conf
  $ condor-policy config --root-config long.conf START | head -n 1 | grep -o Cpus | wc -l
  10000
