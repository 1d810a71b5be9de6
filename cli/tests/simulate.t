  $ ads() {  # USER CLUSTER COUNT [ATTRIBUTE...]
  >   user=$1 cluster=$2 count=$3; shift 3
  >   for proc in $(seq 0 $((count - 1))); do
  >     printf '%s\n' "ClusterId = $cluster" "ProcId = $proc" "Owner = \"$user\"" "User = \"$user@example.org\"" \
  >       'JobStatus = 1' 'JobUniverse = 5' 'RequestCpus = 1' 'RequestMemory = 2048' 'RequestDisk = 1024' 'Rank = 0' \
  >       'Requirements = TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory' "$@" ''
  >   done
  > }
  $ printf 'use ROLE : CentralManager\n' > cm.conf
  $ printf 'use ROLE : Submit\n' > ap.conf
  $ printf 'use ROLE : Execute\n' > node.conf
  $ simulate() { condor-policy simulate --host cm=cm.conf --host ap=ap.conf --host node=node.conf "$@"; }
  $ ads alice 1 10 > ten.ads

Jobs that are submitted together are spread: each machine is matched once, and the schedd fills them in turn.

  $ simulate --jobs ten.ads --machine node:cpus=16,memory=64G,count=5
  In 1 cycle, all 10 idle jobs start, on 5 of 5 machines. No job is evicted.
  
  Matches, in the order made
    job  submitter  slot          kind
    1.0  alice      slot1@node-1  idle slot (uncertain)
    1.1  alice      slot1@node-2  idle slot (uncertain)
    1.2  alice      slot1@node-3  idle slot (uncertain)
    1.3  alice      slot1@node-4  idle slot (uncertain)
    1.4  alice      slot1@node-5  idle slot
    uncertain: NEGOTIATOR_POST_JOB_RANK reads a value that the input does not give
  
  Started by the schedd, on what those matches left of partitionable slots
    job  slot
    1.5  slot1_2@node-1
    1.6  slot1_2@node-2
    1.7  slot1_2@node-3
    1.8  slot1_2@node-4
    1.9  slot1_2@node-5
  
  Machines afterwards
    machine  jobs  new  cores  = busy before, # new, . free
    node-1      2    2   2/16  ##..............
    node-2      2    2   2/16  ##..............
    node-3      2    2   2/16  ##..............
    node-4      2    2   2/16  ##..............
    node-5      2    2   2/16  ##..............
  
  As HTCondor 25.7.2 would do it.

Jobs that arrive one by one pile up on the fullest machine, unless the pre-job rank prefers free cores.

  $ simulate --jobs ten.ads --machine node:cpus=16,memory=64G,count=5 --arrivals 1 | sed -n '1p; /^Machines/,/^$/p'
  In 10 cycles, all 10 idle jobs start, on 1 of 5 machines. No job is evicted.
  Machines afterwards
    machine  jobs  new  cores  = busy before, # new, . free
    node-1     10   10  10/16  ##########......
    node-2      0    0   0/16  ................
    node-3      0    0   0/16  ................
    node-4      0    0   0/16  ................
    node-5      0    0   0/16  ................
  
  $ simulate --jobs ten.ads --machine node:cpus=16,memory=64G,count=5 --arrivals 1 \
  >   --set NEGOTIATOR_PRE_JOB_RANK=Cpus | sed -n '1p; /^Machines/,/^$/p'
  In 10 cycles, all 10 idle jobs start, on 5 of 5 machines. No job is evicted.
  Machines afterwards
    machine  jobs  new  cores  = busy before, # new, . free
    node-1      2    2   2/16  ##..............
    node-2      2    2   2/16  ##..............
    node-3      2    2   2/16  ##..............
    node-4      2    2   2/16  ##..............
    node-5      2    2   2/16  ##..............
  

Every job that is left idle has a reason.

  $ { ads alice 1 1 'RequestMemory = 999999'; ads alice 2 3 'ConcurrencyLimits = "db"'; ads bob 3 9; } > mixed.ads
  $ simulate --jobs mixed.ads --machine node:cpus=4,memory=64G,count=2 --set DB_LIMIT=1 --prio alice=500 \
  >   --prio bob=900 --cycles 2 | sed -n '1p; /^Left idle/,/^$/p'
  In 2 cycles, 8 of 13 idle jobs start, on 2 of 2 machines. No job is evicted.
  Left idle
    2 jobs: the concurrency limit 'db' has no room (DB_LIMIT is 1)
      alice: 2.1 and 2.2
    2 jobs: the slots that match went to other jobs in this cycle
      bob: 3.7 and 3.8
    1 job: no slot meets the job's Requirements
      alice: 1.0
  

With --job the lists hold that job alone.

  $ simulate --jobs mixed.ads --machine node:cpus=4,memory=64G,count=2 --job 1.0 | sed '/^Machines/,$d'
  In 1 cycle, 5 of 13 idle jobs start, on 2 of 2 machines. No job is evicted. The lists show job 1.0
  only.
  
  Left idle
    1 job: no slot meets the job's Requirements
      alice: 1.0
  

An eviction says when the victim must go. In the next cycle the victim starts again elsewhere.

  $ recorded() (
  >   cd "$ROOT/testdata/idle-node"
  >   condor-policy simulate --config hosts --slots slots.ads --jobs jobs.ads --userprio userprio.ads "$@"
  > )
  $ recorded --cycles 2
  In 2 cycles, the idle job starts. 1 job is evicted.
  
  Matches, in the order made
    cycle  job  submitter              slot                       kind
        1  2.0  lab.prod.alert.bob     slot1_1@node1.example.org  rank preemption
        2  1.0  lab.prod.survey.alice  slot1@node1.example.org    idle slot
  
  Evictions
    cycle  job  submitter              slot                       for job  when
        1  1.0  lab.prod.survey.alice  slot1_1@node1.example.org  2.0      signalled at once, killed after 10 min
  
  Machines afterwards
    machine            jobs  new  cores  = busy before, # new, . free
    node1.example.org     2    2   2/32  ##..............................
    node2.example.org     0    0   0/32  ................................
  
  Submitters, best priority first
    submitter              priority  ran before  started  evicted  idle
    lab.prod.alert.bob          500           0        1        0     0
    lab.prod.survey.alice    502.02           1        1        1     0
  
  As HTCondor 25.7.2 would do it.
  $ recorded --format json | "$TESTDIR/check-json" simulate

A change to a startd's knob is laid over the recorded slots.

  $ recorded --set RANK=0 | head -n 1
  In 1 cycle, the idle job starts. No job is evicted.

Long lists are cut, unless --all is given.

  $ ads alice 1 30 > thirty.ads
  $ simulate --jobs thirty.ads --machine node:cpus=1,memory=8G,count=30 | grep more
    ... and 10 more; --all lists them
    ... and 10 more; --all lists them
  $ simulate --jobs thirty.ads --machine node:cpus=1,memory=8G,count=30 --all | grep -c 'idle slot'
  30

Jobs of different schedds may have the same id.

  $ { ads alice 1 1 'GlobalJobId = "ap1#1.0#1"'; ads alice 1 1 'GlobalJobId = "ap2#1.0#1"'; } > twins.ads
  $ simulate --jobs twins.ads --machine node:cpus=1,memory=8G,count=2 --format json | grep -A 3 '"placement"'
    "placement": {
      "ap1#1.0": "node-1",
      "ap2#1.0": "node-2"
    },

What is assumed or ignored is said.

  $ condor-policy simulate --jobs mixed.ads --machine node:cpus=4,memory=64G | sed -n '/^As HTCondor/,$p'
  As HTCondor 25.7.2 would do it, assuming that
    - every submitter has a newcomer's priority (give --userprio or --prio)
    - the negotiator has the built-in defaults (give --config the output of condor_config_val
      -negotiator -dump)
    - the schedd has the built-in defaults (give --config the output of condor_config_val -schedd
      -dump)
    - submitters of equal priority and usage go in the order of their first jobs; in a real pool it is
      chance
  $ echo 'USE_GLOBAL_JOB_PRIOS = True' >> cm.conf
  $ simulate --jobs ten.ads --machine node:cpus=4,memory=64G > /dev/null
  cm.conf:2:1: warning: USE_GLOBAL_JOB_PRIOS is not modelled, and the answer ignores it
  USE_GLOBAL_JOB_PRIOS = True
  ^~~~~~~~~~~~~~~~~~~~

Bad input.

  $ simulate --jobs ten.ads --cycles 0
  condor-policy: error: --cycles takes a whole number from 1 to 10080, not '0'
  [2]
  $ simulate --jobs ten.ads --arrivals many
  condor-policy: error: --arrivals takes a whole number from 1 to 1000000, not 'many'
  [2]
  $ simulate --jobs ten.ads --job 7.0
  condor-policy: error: there is no job '7.0'
  note: the idle jobs are 1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7 and 2 more
  [2]
  $ simulate --jobs ten.ads --set 'PREEMPTION_REQUIREMENTS=RemoteUserPrio >'
  <--set>: error: PREEMPTION_REQUIREMENTS does not parse: the expression ends after '>', where a value must follow
  PREEMPTION_REQUIREMENTS=RemoteUserPrio >
                                         ^
  note: the negotiator would exit on this, so there would be no cycle
  [2]
  $ printf 'use ROLE : CentralManager\n' > cm.conf; : > empty.ads
  $ simulate --jobs empty.ads | head -n 1
  No job is waiting for a slot, so a cycle changes nothing.
  $ simulate --jobs ten.ads --slots empty.ads
  condor-policy: error: there are no slot ads in empty.ads
  [2]
