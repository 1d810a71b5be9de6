  $ cp -r "$ROOT/testdata/submit-host/." .
  $ job() { condor-policy job --config ap.conf "$@"; }
  $ pick() { /usr/bin/python3 -c 'import json, sys; r = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1"; }

A map, two transforms and a route.

  $ condor-policy job --config . --jobs alice.sub
  The schedd accepts job 1.0 and changes 2 attributes. The route Slurm takes it. The same goes for 1.1
  and 1.2.
  
  Transforms
    Group   applied  ap.conf:7
    Gpu     skipped  RequestGpus > 0 is UNDEFINED, since RequestGpus is not defined (ap.conf:11)
    Memory  applied  ap.conf:14
  
  Changes
    AcctGroup: (not set) -> "physics"  by Group (ap.conf:8)
    RequestMemory: 1024 -> 8192  by Memory (ap.conf:15)
  
  Submit requirements
    GuestSize  met  ap.conf:19
  
  Routes
    Wide   skipped   RequestCpus > 16 is false, since RequestCpus is 4 (ap.conf:24)
    Slurm  takes it  ap.conf:28
  
  Transforms of the job router
    Slurm  applied  ap.conf:28
  
  Changes to the routed copy
    BatchQueue: (not set) -> "normal"  by Slurm (ap.conf:31)
  
  The router submits the copy with JobUniverse = 9 and GridResource = "batch slurm".
  
  Assuming that:
    - alice.sub is submitted by 'alice' (--owner names another user)

A guest is refused, and the report says what the user sees.

  $ condor-policy job --config . --jobs alice.sub --owner zed --job 1.0
  The schedd refuses job 1.0: it does not meet SUBMIT_REQUIREMENT_GuestSize: AcctGroup != "guest" ||
  RequestCpus <= 2 is false, since AcctGroup is "guest" and RequestCpus is 4.
  
  The user sees
    ERROR: Guests may ask for 2 cores at most.
  
  Transforms
    Group   applied  ap.conf:7
    Gpu     skipped  RequestGpus > 0 is UNDEFINED, since RequestGpus is not defined (ap.conf:11)
    Memory  applied  ap.conf:14
  
  Changes
    AcctGroup: (not set) -> "guest"  by Group (ap.conf:8)
    RequestMemory: 1024 -> 8192  by Memory (ap.conf:15)
  
  Submit requirements
    GuestSize  refuses  AcctGroup != "guest" || RequestCpus <= 2 is false, since AcctGroup is "guest"
                        and RequestCpus is 4 (ap.conf:19)
  [1]
  $ condor-policy job --config . --jobs alice.sub --format json | "$TESTDIR/check-json" job
  $ condor-policy job --config . --jobs alice.sub --owner zed --format json | "$TESTDIR/check-json" job

Without the map file, only what rests on it is unknown.

  $ mkdir alone; cp ap.conf alone
  $ condor-policy job --config alone --jobs alice.sub --format json |
  > pick '[r["jobs"][0][k] for k in ("accepted", "rests_on")], [(c["attribute"], c["to"]) for c in r["jobs"][0]["changes"]]'
  ([None, ['the user map Groups was not read: /etc/condor/groups.map is not among the files']], [('AcctGroup', '<unknown>'), ('RequestMemory', '8192')])

An ad is taken as just submitted, and a statement that HTCondor skips is marked.

  $ printf 'use ROLE : Submit\r\nJOB_TRANSFORM_NAMES = T\r\nJOB_TRANSFORM_T @=end\r\nSET Note "$(MY.Note)!"\r\nDEFAULT RequestMemory 9\r\n@end\r\n' > t.conf
  $ printf 'ClusterId = 7\nProcId = 0\nNote = "say \\"hi\\""\n' > job.ads
  $ condor-policy job --config t.conf --jobs job.ads
  The schedd accepts job 7.0 and changes 1 attribute.
  
  Transforms
    T  applied  t.conf:3
      ! SET Note is skipped: its value does not parse: an operator is missing between '"say "' and
        'hi' (it expands to: "say "hi"!") (t.conf:4)
  
  Changes
    RequestMemory: (not set) -> 9  by T (t.conf:5)

Bad input.

  $ job
  condor-policy: error: no jobs were given
  note: give --jobs a submit file, or job ads as condor_q -long prints them
  [2]
  $ job --jobs alice.sub --job 9
  condor-policy: error: there is no job '9'
  [2]
  $ job --jobs alice.sub --submit-host nowhere
  condor-policy: error: there is no host 'nowhere'
  note: the hosts are ap
  [2]

explain transforms a submit file's job, and not an ad from the queue.

  $ mkdir pool
  $ printf 'use ROLE : Execute\nSTART = TARGET.Approved =?= True\n' > pool/ep.conf
  $ printf 'use ROLE : Submit\nuse ROLE : CentralManager\nJOB_TRANSFORM_NAMES = Ok\nJOB_TRANSFORM_Ok = SET Approved true\n' > pool/ap.conf
  $ printf 'executable = a\nqueue\n' > bo.sub
  $ explain() { condor-policy explain --brief --config pool "$@"; }
  $ explain --jobs bo.sub | head -1
  Job 1.0 (bo) would start on slot1@ep, evicting nobody.
  $ printf 'MyType = "Job"\nClusterId = 7\nProcId = 0\nOwner = "bo"\nJobStatus = 1\nRequirements = true\n' > queued.ads
  $ explain --jobs queued.ads --format json 2>/dev/null | pick 'r["outcome"]'
  no-match

The schedd refuses a job, holds it back, or runs it itself.

  $ explain --jobs bo.sub --set 'SUBMIT_REQUIREMENT_NAMES=Wall' --set 'SUBMIT_REQUIREMENT_Wall=WallHours < 72'
  Job 1.0 (bo) would be refused by the schedd: it does not meet SUBMIT_REQUIREMENT_Wall: WallHours <
  72 is UNDEFINED, since WallHours is not defined.
  
  1. It never reaches the queue, and condor_submit prints: Submit requirement Wall evaluated to
     non-boolean.
       <--set>: SUBMIT_REQUIREMENT_Wall=WallHours < 72
                                        ^~~~~~~~~~~~~~
     `condor-policy job` shows each transform and submit requirement.
  
  Assuming that:
    - bo.sub is submitted by 'bo' (set +Owner to name another user)
  $ explain --jobs bo.sub --set 'START_VANILLA_UNIVERSE=JOB.Owner != "bo"' | head -2
  Job 1.0 (bo) would stay idle: it does not pass START_VANILLA_UNIVERSE: JOB.Owner != "bo" is false,
  since Owner is "bo".
  $ explain --jobs bo.sub --set 'START_VANILLA_UNIVERSE=SLOT.Cpus < JOB.RequestCpus' --format json 2>/dev/null | pick 'r["outcome"]'
  no-match
  $ printf 'universe = local\nexecutable = a\nqueue\n' > local.sub
  $ explain --jobs local.sub | head -1
  Job 1.0 (local) would start on the submit host.
  $ explain --jobs local.sub --format json | "$TESTDIR/check-json" explain

diff shows a job that comes out differently.

  $ mkdir old new; cp ap.conf groups.map old; cp groups.map new
  $ sed 's/RequestGpus > 0/RequestGpus > 1/; s/RequestCpus > 16/RequestCpus > 8/; s/RequestCpus <= 2/RequestCpus <= 1/' ap.conf > new/ap.conf
  $ condor-policy diff old new --format json |
  > pick '"\n".join("{knob}: {example}: {before} -> {after}".format(knob=v["knob"], **v["behaviour"]) for v in r["values"])'
  JOB_TRANSFORM_Gpu: a job with RequestGpus = 1: given Requirements = ((TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && ((TARGET.FileSystemDomain == MY.FileSystemDomain) || (TARGET.HasFileTransfer))) && TARGET.GpuPool -> given Requirements = (TARGET.Arch == "X86_64") && (TARGET.OpSys == "LINUX") && (TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && ((TARGET.FileSystemDomain == MY.FileSystemDomain) || (TARGET.HasFileTransfer))
  SUBMIT_REQUIREMENT_GuestSize: a job with RequestCpus = 2: accepted -> refused (Guests may ask for 2 cores at most.)
  JOB_ROUTER_ROUTE_Wide: a job with WantSlurm = true and RequestCpus = 16: routed by Slurm -> routed by Wide

lint checks a submit file that is named, and lists one that a search finds.

  $ printf 'executable = a\nrequst_memory = 2G\nqueue\n' > pool/typo.sub
  $ condor-policy lint pool/typo.sub
  pool/typo.sub:2:1: warning: requst_memory has no effect: it is no submit command, and nothing uses it as a macro; did you mean request_memory? [submit-line-unused]
  requst_memory = 2G
  ^~~~~~~~~~~~~
    fix (changes behaviour): write request_memory
  
  Read 1 submit file as HTCondor 25.7.2, with no pool's configuration.
  1 warning. 1 can be fixed with --fix=all; add --diff to preview.
  For more on a rule: condor-policy rule submit-line-unused
  [1]
  $ condor-policy lint pool --format json | pick '[f["rule"] for f in r["findings"] if f["file"].endswith(".sub")]'
  []

Only the first letter of transfer_executable counts.

  $ check() { printf "executable = a\n$1\nqueue\n" > one.sub; condor-policy lint one.sub | sed -n 's/^one.sub:[0-9:]* //p'; }
  $ check 'transfer_executable = no'
  warning: the executable is still transferred: transfer_executable takes 'no' for true; write false [submit-refused]
  $ check 'transfer_executable = yes'
  $ check 'transfer_executable = F'
  $ job --jobs one.sub --format json | grep -o '"TransferExecutable": "[a-z]*"'
  "TransferExecutable": "false"

A limit on GPUs needs a request, and a comma does not group digits.

  $ check 'gpus_minimum_memory = 8G'
  warning: gpus_minimum_memory has no effect without request_gpus [submit-refused]
  $ check 'gpus_minimum_memory = 8G\nrequest_gpus = 1'
  $ check 'request_memory = 16,000'
  warning: request_memory is not read as one number: a comma ends the size [submit-units]
  $ check 'request_memory = 512,768'

Signals, whole numbers and the ports of services are checked.

  $ check 'kill_sig = TERM'
  error: condor_submit refuses the file: kill_sig must be a signal such as SIGTERM, not 'TERM' [submit-refused]
  $ check 'kill_sig = sigusr1\nhold_kill_sig = 15\nmax_idle = 2*3\ncore_size = 0'
  $ check 'max_idle = many\ncore_size = 0'
  error: condor_submit refuses the file: max_idle must be a whole number, not 'many' [submit-refused]
  $ check 'core_size = big'
  error: condor_submit refuses the file: core_size must be a whole number, not 'big' [submit-refused]
  $ check 'container_image = a.sif\ncontainer_service_names = web'
  error: condor_submit refuses the file: the service web needs web_container_port [submit-refused]
  $ check 'container_image = a.sif\ncontainer_service_names = web\nweb_container_port = 80'
  $ check 'max_idle = $(n)\nkill_sig = $(s)\ntransfer_executable = $(t)'
