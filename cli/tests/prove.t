  $ printf 'use ROLE : CentralManager\nuse ROLE : Submit\n' > cm.conf
  $ printf 'use ROLE : Execute\nNUM_CPUS = 32\nRANK = (Lab =?= "optics") * 1000\n' > node.conf
  $ hosts="--host cm=cm.conf --host node=node.conf"

A proof says what it rules out, and what it assumes.

  $ condor-policy prove $hosts never-evicted --job 'Lab =?= "optics"'
  holds: no job with Lab =?= "optics" is evicted
  
  Proved for every such job:
    - on node, no submit host has a SYSTEM_PERIODIC_HOLD or SYSTEM_PERIODIC_REMOVE for it
    - on node, no job takes its slot by RANK
    - on node, no job takes its slot by user priority
    - on node, PREEMPT does not evict it
  
  Assuming that:
    - a submit file gives a job plain values (no expression, no NaN), under names that no slot has
    - no command edits or ends the job, and no failure or limit of the starter's ends it
    - the job has no policy of its own, and waives none of its retirement
    - the job runs on a slot, and not in the local or the scheduler universe
    - the --job condition holds from the job's start to its end
    - the negotiator sees current ads
    - no job runs for more than 30 years
    - no host that was left out runs condor_defrag
    - standard attributes have their usual types and ranges (--verbose lists them)

A counterexample names only what matters. `==` admits a spelling that RANK does not.

  $ condor-policy prove $hosts never-evicted --job 'Lab == "optics"'
  fails: no job with Lab == "optics" is evicted
  
  A job is evicted after 1 min for a job that RANK prefers.
  
    running job: Lab = "OPTICS"
    slot:        an ordinary one
    waiting job: Lab = "optics"
  
    1. The job starts on slot1_1@node.
    2. After 1 min the waiting job takes slot1_1@node: RANK gives it 1000 and the running job 0.
       node.conf:3
       | RANK = (Lab =?= "optics") * 1000
                ^~~~~~~~~~~~~~~~~~~~~~~~~
       where Lab is "optics"
  [1]

The saved ads give the same result in `explain`.

  $ condor-policy prove $hosts idle-first --save example
  fails: no job is given a busy slot while it is offered an idle one that fits
  
  A job evicts another while an idle slot fits it.
  
    waiting job: Lab = "optics"
    running job: no Lab
    busy slot:   an ordinary one
    idle slot:   Memory = 1250000, TotalMemory = 1250000
  
    1. The running job starts on slot1_1@node.
    2. After 1 min the waiting job takes slot1_1@node: RANK gives it 1000 and the running job 0.
       node.conf:3
       | RANK = (Lab =?= "optics") * 1000
                ^~~~~~~~~~~~~~~~~~~~~~~~~
       where Lab is "optics"
    3. NEGOTIATOR_PRE_JOB_RANK gives that slot 9999895552 and the idle slot1@node-2 only 9999649792.
       NEGOTIATOR_PRE_JOB_RANK = (10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) -
       (100000 * Cpus) - Memory (built in)
  
  Saved as example/slots.ads, example/jobs.ads and example/userprio.ads.
  [1]
  $ condor-policy explain $hosts --jobs example/jobs.ads --slots example/slots.ads --userprio example/userprio.ads \
  >   --format json | grep '^  "\(outcome\|slot\)"'
    "outcome": "rank-preemption",
    "slot": "slot1_1@node",

--verbose adds the negotiator's steps.

  $ condor-policy prove $hosts never-evicted --set 'PREEMPTION_REQUIREMENTS=RemoteUserPrio > 4 * SubmitterUserPrio' \
  >   --set RANK=0 --verbose | grep -A2 '^Replayed'
  Replayed on the matchmaker:
  Job 2.0 (bob) would evict job 1.0 (alice) from slot1_1@node.
  

A job that cannot start.

  $ condor-policy prove $hosts can-start --job 'RequestCpus > 8'
  fails: every job with RequestCpus > 8 can start
  
  There is such a job that no slot takes, in any state.
  
    job: RequestCpus = 64
  
    1. On node a slot has at most Cpus = 32, and the job asks for 64.
       node.conf:2
       | NUM_CPUS = 32
                    ^~
  [1]

What is not modelled is named, and a missing host is never taken to be harmless.

  $ printf 'use ROLE : Execute\nPREEMPT = TotalJobRunTime > 60 && random(10) > 20\n' > odd.conf
  $ condor-policy prove --host cm=cm.conf --host node=odd.conf never-evicted | head -7
  unknown: no job is evicted
  
  It could not be settled, because:
    - random(10) could not be modelled
      odd.conf:2
      | PREEMPT = TotalJobRunTime > 60 && random(10) > 20
                                          ^~~~~~~~~~
  $ condor-policy prove --host node=node.conf never-evicted --job 'Lab =?= "optics"' | head -7
  unknown: no job with Lab =?= "optics" is evicted
  
  It could not be settled, because:
    - no host that was given runs a negotiator, so its policy is not known; add its config with
      --host, or what `condor_config_val -negotiator -dump` prints
    - no host that was given runs a schedd, so its policy is not known; add its config with --host, or
      what `condor_config_val -schedd -dump` prints

A promise that holds only because no such job runs says so.

  $ condor-policy prove $hosts never-evicted --job 'RequestCpus > 32' | tail -5
  Note that:
    - no such job can run on these hosts in the first place
      <--job>
      | RequestCpus > 32
        ^~~~~~~~~~~~~~~~

The project's promises, in `prove` and in `lint`.

  $ cp -r "$ROOT/testdata/promises" site && cd site
  $ condor-policy prove
  holds: a-day-for-everyone: no job is evicted within 1 day of its start
  holds: optics-is-never-preempted: no job with Lab =?= "optics" is evicted
  holds: guests-stay-out: no job with Owner == "guest" starts
  3 of 3 promises hold
  $ sed -i 's/^START = .*/& || RequestCpus == 1/' worker.conf
  $ condor-policy prove --save out
  holds: a-day-for-everyone: no job is evicted within 1 day of its start
  holds: optics-is-never-preempted: no job with Lab =?= "optics" is evicted
  fails: guests-stay-out: no job with Owner == "guest" starts
  
  Such a job starts on worker.
  
    job:  Owner = "guest"
    slot: an ordinary one
  
    1. START is true for the job on slot1@worker.
       worker.conf:4
       | START = Owner != "guest" || RequestCpus == 1
                                     ^~~~~~~~~~~~~~~~
       where RequestCpus is 1
  
  2 of 3 promises hold
  
  Saved as out/guests-stay-out/slots.ads, out/guests-stay-out/jobs.ads and
  out/guests-stay-out/userprio.ads.
  [1]
  $ condor-policy lint --format github | grep broken-promise
  ::error file=worker.conf,line=4,endLine=4,col=29,endColumn=44,title=broken-promise::the promise 'guests-stay-out' is broken: such a job starts on worker%0A.condor-policy.yaml:10: the promise is that no job with Owner == "guest" starts%0Aevidence: the job has Owner = "guest"%0Aevidence: START is true for the job on slot1@worker%0Afix: change the policy or the promise; `condor-policy prove` gives the whole example
  $ condor-policy prove --format json | "$ROOT/cli/tests/check-json" prove
  $ sed -i 's/within: 1d/within: soon/' .condor-policy.yaml
  $ condor-policy prove
  .condor-policy.yaml:6:3: error: the promise 'a-day-for-everyone' cannot be checked: --within takes a length of time such as 30m, 12h or 4d, not 'soon'
    a-day-for-everyone: {property: never-evicted, within: soon}
    ^~~~~~~~~~~~~~~~~~
  [2]
  $ cd ..

JSON.

  $ for property in idle-first 'never-starts --job false||Lab' 'can-start --job true' 'never-evicted --by Lab==1'; do
  >   condor-policy prove $hosts $property --format json | "$ROOT/cli/tests/check-json" prove
  > done

Bad input.

  $ condor-policy prove $hosts
  condor-policy: error: there is nothing to prove
  note: name a property, such as never-evicted, or list promises in .condor-policy.yaml
  [2]
  $ condor-policy prove $hosts never-evict
  condor-policy: error: unknown property 'never-evict'; did you mean 'never-evicted'?
  note: the properties are never-evicted, idle-first, never-starts and can-start
  [2]
  $ condor-policy prove $hosts never-starts
  condor-policy: error: never-starts needs --job, to say which jobs it is about; --job true means all
  [2]
  $ condor-policy prove $hosts never-evicted --job 'Lab = "optics"'
  <--job>: error: '=' does not compare; use '==' or '=?='
  Lab = "optics"
      ^
  [2]
  $ condor-policy prove $hosts never-evicted --job 'Memory > 4096'
  <--job>: error: no job can meet this --job condition
  Memory > 4096
  ^~~~~~~~~~~~~
  note: Memory is an attribute of slots, not of jobs
  [2]
  $ condor-policy prove $hosts never-starts --job true --on cm
  condor-policy: error: the host 'cm' runs no startd
  note: --on takes node
  [2]
  $ condor-policy prove $hosts never-evicted --save cm.conf/example
  condor-policy: error: cannot make the folder cm.conf/example: Not a directory
  [2]
