Pools in which a verdict rests on something other than the knob that it is about. Each argument is one host's config.

  $ pool() {
  >   mkdir -p $1
  >   printf 'use ROLE : CentralManager\nuse ROLE : Submit\nCONDOR_HOST = cm.example.org\n%b\n' "$2" > $1/cm.conf
  >   printf 'use ROLE : Execute\nCONDOR_HOST = cm.example.org\n%b\n' "$3" > $1/ep.conf
  >   printf 'version: 1\nhosts:\n  cm: cm.conf\n  ep: ep.conf\n' > $1/.condor-policy.yaml
  > }
  $ verdict() {
  >   pool site "$1" "$2"; shift 2
  >   (cd site; condor-policy prove "$@") | awk 'NR == 1 { print $1 } reason { print; exit } /not be settled/ { reason = 1 }'
  > }
  $ starts() { verdict "$1" "$2" can-start --job "RequestCpus == 1 $3"; }
  $ change() { pool old "$1" "$3"; pool new "$2" "$4"; condor-policy diff old new | head -n 1; }

A slot in the Owner or the Backfill state is matched as an unclaimed one is.

  $ rank='RANK = Boost =?= True\n'; unclaimed='NEGOTIATOR_PRE_JOB_RANK = State == "Unclaimed"'
  $ verdict "$unclaimed" "$rank" idle-first
  holds:
  $ verdict "$unclaimed" "${rank}IS_OWNER = KeyboardIdle < 60" idle-first
  fails:
  $ verdict "$unclaimed" "${rank}ENABLE_BACKFILL = True\nSTART_BACKFILL = True" idle-first
  fails:

A job's network use changes as it runs.

  $ verdict 'SYSTEM_PERIODIC_HOLD = NetworkInputMb > 1000' 'START = TARGET.NetworkInputMb =?= undefined' never-evicted
  fails:

Defrag sends a START of its own, FALSE by default, and the startd's default counts only if that is empty.

  $ defrag='DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 1\n'
  $ defrag="${defrag}DEFRAG_MAX_CONCURRENT_DRAINING = 5\nDEFRAG_MAX_WHOLE_MACHINES = 5\n"
  $ open='START = Owner != "g"\nDEFAULT_DRAINING_START_EXPR = True'
  $ verdict "$defrag" "$open" never-starts --job 'Owner == "g"'
  holds:
  $ verdict "${defrag}DEFRAG_DRAINING_START_EXPR = True" "$open" never-starts --job 'Owner == "g"'
  unknown:
    - this replaces START on a draining machine, which is not modelled

The defrag daemon of another pool drains none of these machines.

  $ printf 'use ROLE : CentralManager\nCONDOR_HOST = far.example.org\n%bDEFRAG_DRAINING_START_EXPR = True\n' "$defrag" > far.conf
  $ pool site '' "$open"
  $ condor-policy prove --host cm=site/cm.conf --host ep=site/ep.conf --host far=far.conf never-starts --job 'Owner == "g"' | head -n 1
  holds: no job with Owner == "g" starts

The priorities of a slot's neighbours matter only to a policy that reads them.

  $ verdict 'NEGOTIATOR_CROSS_SLOT_PRIOS = True' '' never-evicted
  holds:
  $ verdict 'NEGOTIATOR_CROSS_SLOT_PRIOS = True\nPREEMPTION_REQUIREMENTS = MY.slot1_RemoteUserPrio > 10' \
  >   'STARTD_SLOT_ATTRS = RemoteUser' never-evicted | cut -c 1-50
  unknown:
    - NEGOTIATOR_CROSS_SLOT_PRIOS tells each slot th

A statement of a transform that the model leaves out matters if the verdict reads what it changes.

  $ transform='JOB_TRANSFORM_NAMES = t\nJOB_TRANSFORM_t ='
  $ verdict "$transform EVALSET Boost Owner == \"kim\"" "$rank" never-evicted
  fails:
  $ verdict "$transform EVALSET Boost userMap(\"m\", Owner)" "$rank" never-evicted
  unknown:
    - JOB_TRANSFORM_t may change a job's Boost in a way that is not modelled
  $ verdict "$transform EVALSET Other userMap(\"m\", Owner)" "$rank" never-evicted
  fails:
  $ verdict "$transform SET Boost false" "$rank" never-evicted
  holds:
  $ verdict "$transform SET KillSigTimeout 7000" 'PREEMPT = True\nMaxJobRetirementTime = 7200' never-evicted --within 1h
  fails:

The submit host may keep a job from every slot.

  $ starts "$transform SET Requirements false" ''
  unknown:
    - JOB_TRANSFORM_t may change a job's Requirements in a way that is not modelled
  $ starts 'CURB_MATCHMAKING = True' ''
  fails:
  $ starts 'CURB_MATCHMAKING = TotalRunningJobs > 100' ''
  unknown:
    - CURB_MATCHMAKING may keep the schedd from offering any job, which is not modelled
  $ starts 'RESERVED_SWAP = 2000000' ''
  unknown:
    - RESERVED_SWAP lets no job start on a submit host with less swap, which is not modelled
  $ starts 'SYSTEM_PERIODIC_HOLD = JobStatus == 1' ''
  unknown:
    - SYSTEM_PERIODIC_HOLD is true of every such job while it waits
  $ starts 'SYSTEM_PERIODIC_HOLD = NumJobStarts > 10\nRESERVED_SWAP = 0' ''
  holds:

So may the execute host.

  $ starts '' 'COLLECTOR_HOST = other.example.org'
  unknown:
    - ep reports to another collector than the negotiators that were given
  $ starts '' 'CONSUMPTION_POLICY = True\nCONSUMPTION_CPUS = -1'
  fails:
  $ starts '' 'CONSUMPTION_POLICY = True\nCONSUMPTION_CPUS = 0\nCONSUMPTION_MEMORY = 0\nCONSUMPTION_DISK = 0'
  fails:

A job that asks for no disk still fits its dynamic slot.

  $ starts '' 'MACHINE_RESOURCE_Fpga = 2\nSTART = MY.Fpga > 0' '&& RequestFpga == 1'
  holds:

For diff, a slot has the site's own resources.

  $ change '' '' 'MACHINE_RESOURCE_Fpga = 2\nPREEMPT = MY.Fpga > 0' 'MACHINE_RESOURCE_Fpga = 2\nPREEMPT = False'
  1 policy behaves differently.

The negotiator may take more from a slot's policy than the startd does.

  $ for reader in 'MY.Rank / 2' 'MY.Rank > 0'; do
  >   cm="NEGOTIATOR_PRE_JOB_RANK = $reader"
  >   change "$cm" "$cm" 'RANK = TARGET.Ok =?= True ? 1 : 0' 'RANK = TARGET.Ok =?= True ? 1.0 : 0.0'
  > done
  1 policy behaves differently.
  1 rewrite behaves the same.

A form for one universe replaces the general one, and naming Arch drops condor_submit's test of it.

  $ cm='APPEND_REQUIREMENTS = TARGET.Cpus > 4'
  $ change "$cm" "$cm\nAPPEND_REQ_VANILLA = True" '' ''
  1 policy behaves differently.
  $ cm='DEFAULT_RANK = TARGET.Memory'
  $ change "$cm" "$cm\nDEFAULT_RANK_VANILLA = undefined" '' ''
  1 policy behaves differently.
  $ change 'APPEND_REQUIREMENTS = True' 'APPEND_REQUIREMENTS = TARGET.Arch =!= undefined' '' ''
  1 policy may behave differently.
