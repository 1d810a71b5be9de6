  $ cp -r "$ROOT/testdata/idle-node/." .
  $ recorded() { condor-policy explain --config hosts --jobs jobs.ads --slots slots.ads --userprio userprio.ads "$@"; }
  $ answer() { "$@" | sed '/^Findings of/,$d' | sed '${/^$/d}'; }
  $ field() { /usr/bin/python3 -c 'import json, sys; r = json.load(sys.stdin); print(*(r[k] for k in sys.argv[1:]))' "$@"; }

A recorded preemption beside an idle machine.

  $ answer recorded
  Job 2.0 (bob) would evict job 1.0 (alice) from slot1_1@node1, although slot1@node2 is idle.
  
  1. The slot prefers the new job: RANK is 70 for it and 12 for the running one.
       hosts/node1.conf:18: RANK = $(IsAlert)*70 + $(IsSurvey)*10 + $(IsSurveyTest)*12 + $(IsBurst)*8
                                   ^~~~~~~~~~~~~ Experiment is "Alert"
  2. PREEMPTION_REQUIREMENTS (False, built in) is not consulted for rank preemption.
  3. Of 3 matching slots this one sorts first, on NEGOTIATOR_PRE_JOB_RANK (built in):
       slot           state  10000000*Rank  unclaimed  -100000*Cpus  -Memory      total
       slot1_1@node1  busy       700000000          0       -100000    -2048  699897952
       slot1@node1    idle       700000000    1000000      -3100000   -61952  697838048
       slot1@node2    idle       700000000    1000000      -3200000   -64000  697736000
  4. Submitter lab.prod.alert.bob (priority 500, number 1 of 2 in line) has a share of 32.06 of the 64
     cores, and uses 0.
  5. Job 1.0 gets its signal at once, and is killed 10 min later if it has not gone.
  
  To prevent it, set on cm:  NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)
  Replayed with that change, the job takes an idle slot.

The remedy works when it is given back.

  $ recorded --set 'cm:NEGOTIATOR_PRE_JOB_RANK=isUndefined(RemoteUser)' --format json | field outcome victims
  idle []

One slot: outranked, refused, taken.

  $ recorded --brief --slot slot1@node2
  Job 2.0 (bob) could take slot1@node2, but takes slot1_1@node1.
  
  1. The slot has room for the job, and the two accept each other.
       resource      the job asks for      free
       Cpus                         1        32
       Memory (MiB)              2048     64000
       Disk (KiB)             1048576  78238120
  2. slot1_1@node1 sorts before it, on NEGOTIATOR_PRE_JOB_RANK (built in):
       slot           state  10000000*Rank  unclaimed  -100000*Cpus  -Memory      total
       slot1_1@node1  busy       700000000          0       -100000    -2048  699897952
       slot1@node2    idle       700000000    1000000      -3200000   -64000  697736000
  $ recorded --brief --set 'node1:START=Experiment =!= "Alert"' --slot slot1@node1
  Job 2.0 (bob) would not take slot1@node1: the slot's Requirements refuse the job. It takes
  slot1@node2.
  
  1. The slot's Requirements refuse the job.
       <--set>: START=Experiment =!= "Alert"
                      ^~~~~~~~~~~~~~~~~~~~~~ Experiment is "Alert"
  $ recorded --slot slot1_1@node1.example.org --format json | field outcome asked_slot
  rank-preemption {'taken': True, 'stop': None, 'goes_to': None}

Retirement delays the signal, and the time to vacate comes out of it.

  $ recorded --set MAXJOBRETIREMENTTIME=3600 --set NEGOTIATOR_CONSIDER_EARLY_PREEMPTION=True --brief | tail -n 4
  5. Job 1.0 gets its signal in 49 min 47 s, and is killed 10 min later if it has not gone.
       <--set>: MAXJOBRETIREMENTTIME=3600
                                     ^~~~
     It has 59 min 47 s of retirement left, but the time to vacate is taken out of that.

Two submit files and a config are enough.

  $ condor-policy explain --config hosts --jobs bob-alert.sub --running alice-survey.sub --format json | field outcome slot
  rank-preemption slot1_1@node1

A job that matches nothing.

  $ printf '%s\n' 'executable = fit' 'request_memory = 100GB' 'requirements = OpSys == "LINUKS"' queue > carol.sub
  $ answer condor-policy explain --config hosts --slots slots.ads --jobs carol.sub --prio carol=500 --prio lab.prod.survey.alice=500
  Job 2.0 (carol) would stay idle: its Requirements accept no slot.
  
  1. All 3 slots are ruled out at one test: the job's Requirements refuse the slot.
  2. Each of 2 clauses of the job's Requirements refuses every slot, even if the partitionable ones
     were empty:
       clause                                                   slots refused  by it alone
       OpSys == "LINUKS"                                                    3            0
       TARGET.Arch == "X86_64"                                              0            0
       TARGET.Disk >= RequestDisk                                           0            0
       TARGET.Memory >= RequestMemory                                       3            0
       (TARGET.FileSystemDomain == MY.FileSystemDomain) || ...              0            0
  3. The nearest slot is slot1@node1, which even when empty fails here:
       carol.sub:3: requirements = OpSys == "LINUKS"
                                   ^~~~~~~~~~~~~~~~~ OpSys is "LINUX"
       carol.sub:2: request_memory = 100GB
                                     ^~~~~ Memory is 64000, RequestMemory is 102400
  
  To let it run, change its submit file:
       in requirements, replace OpSys == "LINUKS" with OpSys == "LINUX"
       request_memory = 64000
  Replayed with that change, the job starts on slot1@node2.
  
  Assuming that:
    - carol.sub is submitted by 'carol' (set +Owner to name another user)

A parallel job does not evict the serial jobs of a partitionable slot.

  $ mkdir mpi && cp hosts/cm.conf hosts/ap.conf mpi
  $ cat > mpi/node.conf <<'EOF'
  > use ROLE : Execute
  > NUM_CPUS = 4
  > DedicatedScheduler = "DedicatedScheduler@ap.example.org"
  > STARTD_ATTRS = DedicatedScheduler
  > RANK = Scheduler =?= $(DedicatedScheduler)
  > EOF
  $ printf '%s\n' 'executable = serial' 'queue 4' > dave.sub
  $ printf '%s\n' 'universe = parallel' 'executable = mpi' 'machine_count = 8' queue > erin.sub
  $ answer condor-policy explain --config mpi --machine node:count=2 --jobs erin.sub --running dave.sub
  Job 2.0 (erin) would stay idle: the dedicated scheduler sees too few slots for it.
  
  1. The job needs 8 nodes. Among its 6 slots the dedicated scheduler finds places for 4, which is too
     few, so it asks for none.
     It counts a partitionable slot once for each free core, whatever a node needs, and overlooks busy
     dynamic slots and full parents (slot1_1@node-1, slot1_1@node-2, slot1_2@node-1 and
     slot1_2@node-2). It overlooks no static slot.
  
  To let it run, set on every execute host:
       SLOT_TYPE_1 = cpus=1
       SLOT_TYPE_1_PARTITIONABLE = False
       NUM_SLOTS_TYPE_1 = $(NUM_CPUS)
  Replayed with that change, the job takes slot1@node-2, slot2@node-2, slot3@node-2 and 5 more,
  evicting 4 jobs. These are static slots, so every job takes a whole one.
  
  Assuming that:
    - dave.sub is submitted by 'dave' and erin.sub by 'erin' (set +Owner to name another user)
    - every submitter has a newcomer's priority (give --userprio or --prio)
    - for node, the machine has 128 GiB of memory (give --machine)

A knob on the wrong host is why the negotiator has its default, and lint's finding says so.

  $ cp -r hosts misplaced && echo 'PREEMPTION_REQUIREMENTS = True' >> misplaced/node2.conf
  $ condor-policy explain --config misplaced --jobs jobs.ads --slots slots.ads | grep -o 'knob-on-wrong-host'
  knob-on-wrong-host

Reports conform to the schema.

  $ check() { "$@" --format json | "$ROOT/cli/tests/check-json" explain; }
  $ check recorded
  $ check recorded --slot slot1@node2 --set START=False
  $ check condor-policy explain --config hosts --jobs carol.sub
  $ check condor-policy explain --config mpi --machine node:count=2 --jobs erin.sub --running dave.sub

Bad input.

  $ recorded --slot slot1@node3
  condor-policy: error: there is no slot 'slot1@node3' among the 3 slots; did you mean 'slot1@node1'?
  [2]
  $ recorded --slot node1
  condor-policy: error: 'node1' is a machine; name one of its slots: slot1@node1 or slot1_1@node1
  [2]
  $ recorded --job 1.0
  jobs.ads:50:13: error: job 1.0 is not waiting for a slot
  JobStatus = 2
              ^
  note: the only idle job is 2.0
  [2]
