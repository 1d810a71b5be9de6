Two submit files and a config are enough to ask whether one job evicts the other.

  $ printf 'use ROLE : Execute\nRANK = TARGET.Urgent =?= True\n' > node.conf
  $ printf 'executable = job\nrequest_cpus = 2\nqueue\n' > alice.sub
  $ printf 'executable = job\n+Urgent = True\nqueue\n' > bob.sub
  $ verdict() { condor-policy explain "$@" > out; status=$?; head -1 out; return $status; }
  $ verdict --config node.conf --machine node:cpus=2,memory=4G --running alice.sub --jobs bob.sub
  Job 2.0 (bob) would evict job 1.0 (alice) from slot1_1@node.
  $ verdict --config node.conf --machine node:cpus=3,memory=4G --running alice.sub --jobs bob.sub
  Job 2.0 (bob) would start on slot1@node, evicting nobody.

What only the machine can tell is named, and can be stated.

  $ printf 'universe = docker\ndocker_image = debian\nqueue\n' > carol.sub
  $ verdict --machine node --jobs carol.sub
  condor-policy: warning: the answer depends on the slots' HasDocker, which the config does not give
  note: give --slots the output of condor_status -long, or state a value: --set HasDocker=VALUE --set 'STARTD_ATTRS=$(STARTD_ATTRS) HasDocker'
  Job 1.0 (carol) may or may not start: that depends on the job's Requirements, whose value the input
  $ verdict --machine node --jobs carol.sub --set HasDocker=True --set 'STARTD_ATTRS=$(STARTD_ATTRS) HasDocker'
  Job 1.0 (carol) would start on slot1@node, evicting nobody.

A dump that was cut down is used as far as it goes.

  $ printf 'Name = "slot1@node"\nCpus = 4\nMemory = 4096\nRank = 0\n' > cut.ads
  $ verdict --slots cut.ads --jobs bob.sub
  condor-policy: warning: 1 slot ad has no State; one with a RemoteUser is taken to be claimed, and any other idle
  condor-policy: warning: 1 slot ad has no Requirements; each is taken to accept any job that its Start does
  condor-policy: warning: the slot ads lack Arch, Disk, FileSystemDomain, HasFileTransfer and OpSys, without which a job's Requirements cannot be worked out
  note: this changes the answer; run condor_status -long without -attributes
  Job 1.0 (bob) would stay idle: its Requirements accept no slot.
  $ printf 'Machine = "node"\nCpus = 4\n' > nameless.ads
  $ verdict --slots nameless.ads --jobs bob.sub
  nameless.ads:1:1: error: this slot ad has no Name
  Machine = "node"
  ^~~~~~~~~~~~~~~~
  note: add Name to condor_status -attributes, or leave that option out
  [2]

A config that was edited since the dump is pointed out.

  $ cp -r "$ROOT/testdata/idle-node" pool
  $ echo 'RANK = 0' >> pool/hosts/node1.conf
  $ verdict --config pool/hosts --slots pool/slots.ads --jobs pool/jobs.ads
  pool/hosts/node1.conf:22:8: warning: the config and the slot ads disagree on Rank; the ads are used
  RANK = 0
         ^
  note: the config (pool/hosts/node1.conf:22) gives 0
  pool/slots.ads:127:8: note: this was recorded for slot1@node1.example.org and 1 other slot
  Rank = (Experiment =?= "Alert") * 70 + (Experiment =?= "Survey") * 10 + (Experiment =?= "SurveyTest") * 12 + (Experiment =?= "Burst") * 8
         ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
  Job 2.0 (bob) would evict job 1.0 (alice) from slot1_1@node1, although slot1@node2 is idle.

Options that do not go together, and files of the wrong kind.

  $ verdict --jobs bob.sub
  condor-policy: error: there are no slots to match against
  note: give --slots the output of condor_status -long, or --config an execute host's files, or describe a machine: --machine node1:cpus=32,memory=128G
  [2]
  $ verdict --slots cut.ads --machine node --jobs bob.sub
  condor-policy: error: --machine makes slots from the config, so it cannot be used with --slots
  [2]
  $ verdict --machine node --jobs cut.ads
  condor-policy: error: cut.ads has no job ads
  note: jobs come from a submit file or the output of condor_q -long
  [2]
  $ verdict --machine node --jobs bob.sub --prio bbo=5
  condor-policy: error: --prio names 'bbo', who has no job and no claim
  note: the submitters are bob@example.org
  [2]
  $ verdict --machine node --jobs bob.sub --job 7
  condor-policy: error: there is no job '7'
  note: the only idle job is 1.0
  [2]
  $ echo 'queue 1000000' >> bob.sub
  $ verdict --machine node --jobs bob.sub
  bob.sub:4:1: error: this makes 1000001 jobs, and the limit for one submit file is 100000
  queue 1000000
  ^~~~~~~~~~~~~
  [2]
