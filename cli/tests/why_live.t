With no files, `why` and `explain` ask HTCondor's tools. Stand-ins replay what those printed on a recorded pool.

  $ mkdir bin home; cp "$CASES"/live/job.log home
  $ for tool in q history status userprio config_val; do ln -s "$TESTDIR"/stand-in-tool bin/condor_$tool; done
  $ OFFLINE=$PATH; export PATH=$PWD/bin:$PATH RECORDING=$CASES/live CALLS=$PWD/calls
  $ answer() { condor-policy why "$@" | sed '/^$/,$d'; }
  $ section() { sed -n "/^$1/,/^\$/{/./p}"; }

Each job, by its id alone.

  $ for job in 1.0 2.0 3.0 4.0 5.0 6.0 7.0; do answer $job; done
  Job 1.0 finished and was not evicted: it exited with code 0 on node1.example.org after 4 s.
  Job 2.0 was not evicted: it is still running on node1.example.org.
  Job 3.0 was evicted from node2.example.org because that machine prefers job 4.0 of bob@example.org
  and gave it the slot (its RANK setting). It is waiting for a slot again: the slots that fit are
  busy, and PREEMPTION_REQUIREMENTS protects them.
  Job 4.0 was not evicted: it is still running on node2.example.org.
  Job 5.0 is waiting for a slot: its Requirements accept no slot. To let it match, change its submit
  file: request_memory = 8000.
  Job 6.0 is waiting for a slot: no partitionable slot that could hold it has enough free.
  Job 7.0 is on hold because alice ran condor_hold. It stays so until condor_release 7.0.
  $ condor-policy why 999.0
  condor-policy: error: job 999.0 is neither in the queue nor in the history
  note: for a job of another submit host, give --name
  [2]

The ad leads to the job's log, and the report lists what was run.

  $ export HOME_OF_ALICE=$PWD/home
  $ condor-policy why 3.0 > live.txt; section Evidence < live.txt | sed "s|$PWD|.|"; section Commands < live.txt
  Evidence
    ./home/job.log:59:
        004 (003.000.000) 2026-12-30 03:59:13 Job was evicted.
    The slot's ad shows it: the claim of bob@example.org began as this run ended, the slot ranks that
    claim at 1 and this job at 0, and the machine has JobRankPreemptions = 1.
  Commands that were run
    condor_q -long 3.0                                          (pool)/queued.ads
    condor_status -long                                         (pool)/slots.ads
    condor_q -allusers -long                                    (pool)/queue.ads
    condor_userprio -long -allusers                             (pool)/userprio.ads
    condor_config_val -negotiator -summary                      (pool)/negotiator.conf
    condor_config_val -schedd -summary                          (pool)/schedd.conf
    condor_config_val -name node2.example.org -startd -summary  (pool)/startd-node2.example.org.conf
  $ condor-policy why 3.0 --format json | "$ROOT"/cli/tests/check-json why

With no id, the user's own jobs.

  $ condor-policy why | sed '/^For one job/,$d' | grep .
  4 of 6 jobs had trouble: 1 held and 3 waiting. Run time lost: 8 s.
  user-hold: 1 job
    Job 7.0 is on hold because alice ran condor_hold. It stays so until condor_release 7.0.
  waiting: 2 jobs
    Job 5.0 is waiting for a slot: its Requirements accept no slot. To let it match, change its submit
    file: request_memory = 8000.
    Job 6.0 is waiting for a slot: no partitionable slot that could hold it has enough free.
  rank-preemption: 1 job
    Job 3.0 was evicted from node2.example.org because that machine prefers job 4.0 of bob@example.org
    and gave it the slot (its RANK setting). It is waiting for a slot again: the slots that fit are
    busy, and PREEMPTION_REQUIREMENTS protects them.

`explain` gives the whole answer for a job that waits.

  $ condor-policy explain 5.0 > out; head -n 1 out; section Commands < out
  Job 5.0 (alice) would stay idle: its Requirements accept no slot.
  Commands that were run
    condor_q -long 5.0                      (pool)/queued.ads
    condor_status -long                     (pool)/slots.ads
    condor_q -allusers -long                (pool)/queue.ads
    condor_userprio -long -allusers         (pool)/userprio.ads
    condor_config_val -negotiator -summary  (pool)/negotiator.conf
    condor_config_val -schedd -summary      (pool)/schedd.conf
  $ condor-policy explain --job 6.0 --format json | "$ROOT"/cli/tests/check-json explain
  $ condor-policy explain 7.0
  condor-policy: error: job 7.0 is not waiting for a slot
  note: `condor-policy why 7.0` says what became of it
  [2]

--pool and --name are passed on, and given configuration is not asked for.

  $ : > calls; condor-policy why 5.0 --pool cm.example.org --name ap.example.org --config "$RECORDING"/hosts > /dev/null; cat calls
  ['condor_q', '-pool', 'cm.example.org', '-name', 'ap.example.org', '-long', '5.0']
  ['condor_status', '-pool', 'cm.example.org', '-long']
  ['condor_q', '-pool', 'cm.example.org', '-name', 'ap.example.org', '-allusers', '-long']
  ['condor_userprio', '-pool', 'cm.example.org', '-long', '-allusers']
  $ condor-policy why 5.0 --name=-help
  condor-policy: error: --name takes a host's name, not '-help'
  [2]

Nothing is run when ads or logs are given, nor by the other commands.

  $ : > calls; condor-policy why 3.0 home/job.log > /dev/null; condor-policy why --all home > /dev/null
  $ condor-policy explain 5.0 --jobs "$RECORDING"/output/q-all.out --slots "$RECORDING"/output/status.out > /dev/null
  $ condor-policy lint "$RECORDING"/hosts > /dev/null || true
  $ condor-policy prove idle-first --config "$RECORDING"/hosts > /dev/null || true
  $ condor-policy diff "$RECORDING"/hosts "$RECORDING"/hosts > /dev/null; cat calls

A daemon that is down leaves a partial answer, which says what is missing.

  $ POOL_STATE=schedd-down condor-policy why 1.0 > out; head -n 1 out; section 'What this' < out
  Job 1.0 finished and was not evicted: it exited with code 0 on node1.example.org after 3 s.
  What this answer lacks
    - `condor_q -long 1.0` did not give the schedd's queue: it said "Error: Can't find address for
      schedd ap.example.org".
  $ POOL_STATE=all-down condor-policy why 3.0
  condor-policy: error: found nothing of job 3.0, but not every place could be asked
  note: `condor_q -long 3.0` did not give the schedd's queue: it said "Error: (null)".
  note: name the job's event log (`log =` in its submit file), or a folder of HTCondor's logs
  [2]
  $ (cd home; POOL_STATE=all-down condor-policy why 3.0) > out; sed '/^$/,$d' out; section 'What this' < out
  Job 3.0 was evicted from node2.example.org, and these files do not settle why; that machine's
  StartLog would. It went back to waiting for a slot.
  What this answer lacks
    - `condor_q -long 3.0` did not give the schedd's queue: it said "Error: (null)".
    - `condor_status -long node2.example.org` did not give who has the slot on node2.example.org now:
      it said "Error: communication error CEDAR:6001:Failed to connect to <127.0.0.1:9618>".
    - `condor_config_val -negotiator -summary` did not give the negotiator's settings: it said "Can't
      find address for this negotiator Perhaps you need to query another pool.".

So does a tool that never answers.

  $ mkdir slow; printf '#!/bin/sh\nexec sleep 60\n' > slow/condor_status; chmod +x slow/condor_status
  $ PATH=$PWD/slow:$PATH condor-policy why 6.0 --timeout 1 | section 'What this'
  What this answer lacks
    - `condor_status -long` did not give the pool's slots: it gave no answer within 1 s (--timeout).

What was read can be saved without secrets, and gives the same answer where there are no tools and no logs.

  $ cp -r "$RECORDING" leaky; chmod -R u+w leaky
  $ sed -i 's/^Environment = .*/Environment = "HOME=hunter2"\nClaimId = "<127.0.0.1:9>#17#1#5ec2e7"/' leaky/output/q-*.out
  $ RECORDING=$PWD/leaky condor-policy why 3.0 --save case > live.txt
  condor-policy: note: saved in case; `condor-policy why case` reads it on any machine
  $ find case -type f | sort; grep -rE 'hunter2|5ec2e7|ClaimId|^Environment' case
  case/commands.json
  case/logs/1/job.log
  case/negotiator.conf
  case/queue.ads
  case/queued.ads
  case/schedd.conf
  case/slots.ads
  case/startd-node2.example.org.conf
  case/userprio.ads
  [1]
  $ mv home gone; PATH=$OFFLINE condor-policy why case > saved.txt
  $ sed "s|(pool)|case|; s|$PWD/home|case/logs/1|; s/were run$/& when this was saved/" live.txt | diff - saved.txt
  $ PATH=$OFFLINE condor-policy explain 3.0 case | head -n 1
  Job 3.0 (alice) would stay idle: the slots that fit are busy, and PREEMPTION_REQUIREMENTS protects
  $ condor-policy why 3.0 --save case
  condor-policy: error: --save needs a new or empty folder, and 'case' is neither
  [2]
  $ condor-policy why 3.0 gone/job.log --save other
  condor-policy: error: --save is for asking the pool, which is done only for a job or your jobs, and when no ads or logs are given
  [2]
