  $ cp -r "$ROOT/testdata/idle-node/." .
  $ recorded() { condor-policy explain --config hosts --jobs jobs.ads --slots slots.ads --userprio userprio.ads "$@"; }
  $ answer() { "$@" | sed '/^Findings of/,$d'; }
  $ field() { /usr/bin/python3 -c 'import json, sys; r = json.load(sys.stdin); print(*(r[k] for k in sys.argv[1:]))' "$@"; }

A recorded preemption beside an idle machine.

  $ answer recorded

The remedy works when it is given back.

  $ recorded --set 'cm:NEGOTIATOR_PRE_JOB_RANK=isUndefined(RemoteUser)' --format json | field outcome victims

One slot: outranked, refused, taken.

  $ recorded --brief --slot slot1@node2
  $ recorded --brief --set 'node1:START=Experiment =!= "Alert"' --slot slot1@node1
  $ recorded --slot slot1_1@node1.example.org --format json | field outcome asked_slot

Retirement delays the signal, and the time to vacate comes out of it.

  $ recorded --set MAXJOBRETIREMENTTIME=3600 --set NEGOTIATOR_CONSIDER_EARLY_PREEMPTION=True --brief | tail -n 4

Two submit files and a config are enough.

  $ condor-policy explain --config hosts --jobs bob-alert.sub --running alice-survey.sub --format json | field outcome slot

A job that matches nothing.

  $ printf '%s\n' 'executable = fit' 'request_memory = 100GB' 'requirements = OpSys == "LINUKS"' queue > carol.sub
  $ answer condor-policy explain --config hosts --slots slots.ads --jobs carol.sub --prio carol=500 --prio lab.prod.survey.alice=500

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

A knob on the wrong host is why the negotiator has its default, and lint's finding says so.

  $ cp -r hosts misplaced && echo 'PREEMPTION_REQUIREMENTS = True' >> misplaced/node2.conf
  $ condor-policy explain --config misplaced --jobs jobs.ads --slots slots.ads | grep -o 'knob-on-wrong-host'

Reports conform to the schema.

  $ check() { "$@" --format json | "$ROOT/cli/tests/check-json" explain; }
  $ check recorded
  $ check recorded --slot slot1@node2 --set START=False
  $ check condor-policy explain --config hosts --jobs carol.sub
  $ check condor-policy explain --config mpi --machine node:count=2 --jobs erin.sub --running dave.sub

Bad input.

  $ recorded --slot slot1@node3
  $ recorded --slot node1
  $ recorded --job 1.0
