A change of RANK, a rewrite and a typo, with the jobs and slots of a recorded preemption.

  $ cp -r "$ROOT/testdata/idle-node" pool && cp -r pool/hosts old && cp -r old new
  $ sed -i 's/\*70/*5/' new/node*.conf
  $ printf 'START = Cpus > 0 || True\nCLAIM_WORKLIFE = 20 * 60\n' >> new/node2.conf
  $ echo 'NEGOTIATOR_INTERVALL = 30' >> new/cm.conf
  $ condor-policy diff old new --slots pool/slots.ads --jobs pool/jobs.ads --userprio pool/userprio.ads
  1 policy behaves differently; 1 value changes; 2 rewrites behave the same; 2 findings are new.
  
  RANK on node1 and node2
    - (Experiment =?= "Alert")*70 + (Experiment =?= "Survey")*10 + (Experiment =?= "SurveyTest")*12 + (Experiment =?= "Burst")*8    (old/node1.conf:18)
    + (Experiment =?= "Alert")*5 + (Experiment =?= "Survey")*10 + (Experiment =?= "SurveyTest")*12 + (Experiment =?= "Burst")*8    (new/node1.conf:18)
    removed: (Experiment =?= "Alert")*70
    added: (Experiment =?= "Alert")*5
    for a job with Experiment = "Alert", it was 70 and is now 5
  
  NEGOTIATOR_INTERVALL on cm
    - (not set)
    + 30    (new/cm.conf:4)
  
  START on node2
    - True    (old/node2.conf:13)
    + Cpus > 0 || True    (new/node2.conf:22)
    same behaviour
  
  CLAIM_WORKLIFE on node2
    - 1200    (built in)
    + 20 * 60    (new/node2.conf:23)
    same behaviour
  
  In one cycle, 1 of 1 waiting job would be placed differently, and 1 running job evicted differently.
  Jobs placed: 1 before, 1 after. Evictions: 1 before, 0 after.
    job  submitter                          before                                    after
    2.0  lab.prod.alert.bob@example.org     starts on node1.example.org, by evicting  starts on node1.example.org
    1.0  lab.prod.survey.alice@example.org  is evicted from node1.example.org         keeps running
  
  New findings:
  new/cm.conf:4:1: warning: NEGOTIATOR_INTERVALL has no effect: it is not a knob; did you mean NEGOTIATOR_INTERVAL? [knob-typo]
  NEGOTIATOR_INTERVALL = 30
  ^~~~~~~~~~~~~~~~~~~~
    fix (changes behaviour): write NEGOTIATOR_INTERVAL, and the setting will take effect
  
  new/node2.conf:13:1: note: this value of START is never used: a later line replaces it [dead-assignment]
  START = TRUE
  ^~~~~
  new/node2.conf:22:9: note: it is replaced here
  START = Cpus > 0 || True
          ^~~~~~~~~~~~~~~~
    fix: delete the line that is not meant
  
  Compared 4 hosts as HTCondor 25.7.2.
  [1]
  $ condor-policy diff old new --slots pool/slots.ads --jobs pool/jobs.ads --format json | "$TESTDIR/check-json" diff
  $ condor-policy diff new old --format markdown | tail -n 7
  NEGOTIATOR_INTERVALL has no effect: it is not a knob; did you mean NEGOTIATOR_INTERVAL?
  ```
  
  **note** `dead-assignment` at `new/node2.conf:13`
  ```text
  this value of START is never used: a later line replaces it
  ```

Moved lines change nothing, and old findings do not fail it.

  $ cp -r old moved && sed -i '1i # A new first line.' moved/*
  $ condor-policy diff old moved
  No effective value changes.
  
  Compared 4 hosts as HTCondor 25.7.2.

A promise that breaks.

  $ mkdir kept && printf 'use ROLE : Execute\n' > kept/node.conf && printf 'use ROLE : CentralManager, Submit\n' > kept/cm.conf
  $ printf 'promises:\n  no-evictions:\n    property: never-evicted\n' > kept/.condor-policy.yaml
  $ cp -r kept broken && echo 'PREEMPT = TotalJobRunTime > 3600' >> broken/node.conf
  $ condor-policy diff kept broken | sed -n '1,3p;/broken-promise/p'
  1 promise is not kept; 1 policy behaves differently; 1 finding is new.
  
  The promise no-evictions held, and now fails.
  broken/node.conf:2:11: error: the promise 'no-evictions' is broken: a job is evicted after 1 h by PREEMPT [broken-promise]

Hosts come and go.

  $ rm moved/ap.conf
  $ condor-policy diff old moved | head -n 3
  1 host is added, removed or renamed.
  
  Host ap is removed, with its own settings of DAEMON_LIST and EVENT_LOG.

An upgrade.

  $ printf 'use ROLE : Execute\nUSE_NFS = True\n' > node.conf
  $ condor-policy diff --condor-version 8.8.17 --condor-version 23.0.0 node.conf | grep -A 2 -E '^(Slots|New)'
  Slots on node, assuming a machine of 32 cores and 128 GiB
    - 32 static slots of 1 core and 4096 MiB
    + 1 partitionable slot of 32 cores and 131072 MiB
  --
  New findings:
  node.conf:2:1: warning: USE_NFS has no effect: HTCondor stopped reading it in 8.9.5 [obsolete-knob]
  USE_NFS = True

There must be two things to compare.

  $ condor-policy diff old
  condor-policy: error: there is nothing to compare with
  note: give two paths, OLD and NEW, or one path and --condor-version twice
  [2]
  $ condor-policy diff old missing
  condor-policy: error: cannot read missing: no such file or directory
  [2]
