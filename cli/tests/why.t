Recorded stories, read in the zone in which they were written, on a machine without HTCondor.

  $ export TZ=UTC; unset CONDOR_CONFIG
  $ cp -r "$ROOT"/testdata/evictions/* "$ROOT"/testdata/idle-node .
  $ answer() { condor-policy why "$@" | sed '/^$/,$d'; }
  $ section() { sed -n "/^$1/,/^\$/{/./p}"; }

With every log and the configuration: the cause, the proof and the line responsible.

  $ cd idle-node
  $ condor-policy why 1.0 logs history.ads --config hosts | sed '/^What `condor/,$d' | grep .
  Job 1.0 was evicted from node1.example.org because that machine prefers job 2.0 of
  lab.prod.alert.bob@example.org and gave it the slot: the machine's RANK setting scores that job 70
  and this one 12. It has started again on node1.example.org.
  Timeline
    2026-12-25 17:13:05  submitted
    2026-12-25 17:13:11  run 1 started on slot1_1@node1.example.org
    2026-12-25 17:13:27  run 1, after 16 s: evicted (rank-preemption)
    2026-12-25 17:13:51  run 2 started on slot1_2@node1.example.org
    Run time lost: 16 s.
  Evidence
    logs/job.log:18:
        004 (001.000.000) 2026-12-25 17:13:27 Job was evicted. Code 1005 Subcode 0
        Reason: Unspecified job interruption  (line 24)
    logs/NegotiatorLog:112: the pool's matchmaker gives the slot away
        12/25/26 17:13:27       Preempting lab.prod.survey.alice@example.org (user prio=502.05, startd rank=12.00) on slot1_1@node1.example.org for lab.prod.alert.bob@example.org (user prio=500.00, startd rank=70.00)
    logs/NegotiatorLog:113: job 2.0 gets it
        12/25/26 17:13:27       Matched 2.0 lab.prod.alert.bob@example.org <127.0.0.1:9619...> preempting alice@example.org (AccountingGroup=lab.prod.survey.alice@example.org) <127.0.0.1:9620...> slot1_1@node1.example.org
    logs/StartLog.node1:56: the machine accepts a job that it ranks higher
        12/25/26 17:13:27 slot1_1: State change: preempting claim based on machine rank
  Settings
    hosts/node1.conf:18: RANK on node1
        RANK = $(IsAlert)*70 + $(IsSurvey)*10 + $(IsSurveyTest)*12 + $(IsBurst)*8
               ^~~~~~~~~~~~~
      In full: (Experiment =?= "Alert")*70 + (Experiment =?= "Survey")*10 + (Experiment =?=
               "SurveyTest")*12 + (Experiment =?= "Burst")*8
      It scores job 2.0 at 70: Experiment was "Alert".
      It scores this job at 12: Experiment was "SurveyTest".

With the job's own log: what it leaves open, and how to fetch the rest.

  $ condor-policy why 1.0 logs/job.log > out
  $ section Possible < out; section 'To learn' < out
  Possible causes
    rank-preemption      the machine preferred another job (its RANK setting)
    priority-preemption  the pool gave the slot to another user, to share itself fairly
  To learn more
    # the log of the machine that ran the job
    condor_fetchlog node1.example.org STARTD > StartLog.node1
    # the log of the pool's matchmaker, which says who was given the slot
    condor_fetchlog "$(condor_config_val CONDOR_HOST)" NEGOTIATOR > NegotiatorLog
    # the matchmaker's settings
    condor_config_val -negotiator -dump > negotiator.conf
    # the machine's settings
    condor_config_val -name node1.example.org -startd -dump > node1.conf
    Then run this command again, adding: StartLog.node1 NegotiatorLog --config negotiator.conf --config node1.conf
    (condor_fetchlog needs an administrator's rights.)

The negotiator's settings, as condor_config_val -dump prints them, rule one cause out.

  $ printf '%s\n' '# Configuration from machine: cm.example.org' '' 'DAEMON_LIST = MASTER NEGOTIATOR' \
  >   'PREEMPTION_REQUIREMENTS = False' > ../negotiator.conf
  $ answer 1.0 logs/job.log --config ../negotiator.conf
  Job 1.0 was evicted from node1.example.org, and the configuration leaves one cause: that machine
  prefers another job and gave it the slot (its RANK setting). It has started again on
  node1.example.org.

Ads from before the cycle say why that slot was chosen, and lint names the fault.

  $ condor-policy why 1.0 logs --config hosts --slots slots.ads --jobs jobs.ads > out
  $ grep -A1 '^Why that slot' out; grep -o 'busy-slot-outranks-idle' out
  Why that slot (replayed from --slots and --jobs)
    Job 2.0 (bob) would evict job 1.0 (alice) from slot1_1@node1, although slot1@node2 is idle.
  busy-slot-outranks-idle
  $ condor-policy why 1.0 logs --slots slots.ads
  condor-policy: error: replaying the choice of slot takes both --slots and --jobs
  note: the job's own ad, from condor_history or condor_q, goes among the logs
  [2]

The reports conform to their schema.

  $ for options in '1.0 logs/job.log' '1.0 logs --config hosts --slots slots.ads --jobs jobs.ads' '--all logs'; do
  >   condor-policy why $options --format json | "$ROOT"/cli/tests/check-json why
  > done

With no path, the logs are where the installed configuration puts them.

  $ printf 'LOG = %s/logs\nDAEMON_LIST = MASTER SCHEDD\n' "$PWD" > ../installed
  $ CONDOR_CONFIG=../installed PATH=${PATH%%:*} condor-policy why 1.0 --format json | grep -m1 '"cause"'
        "cause": "rank-preemption",
  $ cd ..

Merged slots are blamed on priority even when RANK did it. Without a proc id, the cluster is covered.

  $ condor-policy why 1 rank-pslot/logs > out
  $ sed '/^Timeline/,$d' out | grep .; grep -A1 'is wrong here' out
  4 of 4 jobs of cluster 1 had trouble: 4 waiting. Run time lost: 1 min 4 s.
  rank-preemption: 4 jobs
      1.0  waiting  node1.example.org
      1.1  waiting  node1.example.org
      1.2  waiting  node1.example.org
      1.3  waiting  node1.example.org
  Job 1.0 was evicted from node1.example.org because that machine prefers job 2.0 of bob@example.org
  and gave it the slot (its RANK setting). It went back to waiting for a slot.
    The job's log says "Preempted for a Priority user", which is wrong here: HTCondor writes that
    whenever small slots are merged for a large job, even for RANK.

Other causes and formats.

  $ answer 1.1 priority-static/logs
  Job 1.1 was evicted from node1.example.org because the pool's rule for sharing among users
  (PREEMPTION_REQUIREMENTS) gave the slot to job 2.0 of bob@example.org, whose user priority was 500
  against this owner's 39995.12 (lower is better). It ran again and finished.
  $ answer 1.0 condor-now/logs
  Job 1.0 was evicted from node1.example.org because the job's owner gave its slot to another of their
  jobs (condor_now). It ran again and finished.
  $ answer 1.0 condor-now/logs/job.log
  Job 1.0 was evicted from node1.example.org, and these files do not settle why (HTCondor says "Job
  vacated by schedd"); that machine's StartLog would. It ran again and finished.
  $ answer 1.0 format-xml-job-policy/logs
  Job 1.0 is on hold because a rule in its own submit file applied to it: "taking too long". Allow
  more time in periodic_hold or on_exit_hold, or make the job shorter. It was evicted from
  node1.example.org after 13 s.
  $ answer 1.0 - < format-json-drain/logs/job.log
  Job 1.0 was evicted from node1.example.org because that machine was being emptied of jobs
  (condor_drain or condor_defrag). It ran again and finished.
  $ answer 1.0 lost-contact-starter-killed/logs
  Job 1.0 was evicted from node1.example.org because the submit host lost contact with it: "Job not
  found at execution machine". It ran again and finished.
  $ answer 1.0 twice-rank-then-drain/logs
  Job 1.0 was evicted twice, the last time from node2.example.org because that machine was being
  emptied of jobs (condor_drain or condor_defrag). It went back to waiting for a slot.
  In run 1 it was evicted from node1.example.org to make room for another job; these files do not
  settle whose, or why it came first, but the NegotiatorLog would.
  $ answer 1.0 not-evicted-retried/logs
  Job 1.0 failed: its program exited with code 1 on node1.example.org after 5 s; the reason should be
  in its error file (`error =` in the submit file). Before that it exited by itself once and a policy
  ran it again, which the log words as an eviction. It was not evicted.

A named policy is not named in the log, and a template's clause is not in the file.

  $ cd system-policy-hold-named
  $ condor-policy why 1.0 logs history.ads --config hosts | section Settings
  Settings
    hosts/ap.conf:11: SYSTEM_PERIODIC_HOLD_Runtime on ap
        SYSTEM_PERIODIC_HOLD_Runtime = (JobStatus == 2) && (time() - EnteredCurrentStatus > 10)
                                       ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
      It was true: JobStatus was 2 and EnteredCurrentStatus was about 13 s ago.
  $ cd ../startd-preempt-template-memory
  $ condor-policy why 1.0 logs --config hosts | section Settings
  Settings
    hosts/node1.conf:7: PREEMPT on node1
        use POLICY : PREEMPT_IF_MEMORY_EXCEEDED
                     ^~~~~~~~~~~~~~~~~~~~~~~~~~
      In full: (JobUniverse != 13 && MemoryUsage =!= UNDEFINED && MemoryUsage > Memory) || False
      Only the clause JobUniverse != 13 && MemoryUsage =!= undefined && MemoryUsage > Memory can have
      been true: MemoryUsage was 305 and Memory was 128.
  $ cd ..

Every eviction, counted.

  $ condor-policy why --all rank-pslot/logs | grep .
  4 jobs had 4 evictions and 0 holds, and lost 0.02 core-hours.
  By cause           evictions  holds  core-hours
    rank-preemption          4      0        0.02  ########################
  By knob  evictions  holds  core-hours
    RANK           4      0        0.02  ########################
  By user              evictions  holds  core-hours
    alice@example.org          4      0        0.02  ########################
  By preemptor       evictions  holds  core-hours
    bob@example.org          4      0        0.02  ########################
  By machine           evictions  holds  core-hours
    node1.example.org          4      0        0.02  ########################

Bad input.

  $ head -n 19 idle-node/logs/job.log > cut.log
  $ answer 1.0 cut.log
  condor-policy: warning: cut.log:18: this event is cut short; only its first part was read
  Job 1.0 was evicted from node1.example.org to make room for another job; these files do not settle
  whose, or why it came first, but the NegotiatorLog would. It went back to waiting for a slot.
  $ condor-policy why 9.0 idle-node/logs
  condor-policy: error: job 9.0 is not in these files
  note: they run from 2026-12-25 17:13:03 to 2026-12-25 17:13:51
  note: they mention jobs 1.0 and 2.0
  [2]
  $ condor-policy why 1.0 idle-node/hosts/cm.conf
  condor-policy: warning: skipped idle-node/hosts/cm.conf: it is neither a log nor job ads; if it is a daemon's log with an unusual DEBUG_TIME_FORMAT, give that host's configuration with --config
  condor-policy: error: found no log of any job in idle-node/hosts/cm.conf
  note: name the job's event log (`log =` in its submit file), or a folder of HTCondor's logs
  note: or pipe in its record: condor_history -long JOB | condor-policy why JOB -
  [2]
  $ condor-policy why 1.0 missing.log
  condor-policy: error: cannot read missing.log: no such file or directory
  [2]
  $ condor-policy why 1.x cut.log
  condor-policy: error: cannot read 1.x: no such file or directory
  [2]
  $ condor-policy why 1.0 cut.log --all
  condor-policy: error: give either job 1.0 or --all, not both
  [2]

Neither the secret of a claim nor a terminal escape is printed.

  $ printf '001 (001.000.000) 03/01 10:00:00 Job executing on host: <10.0.0.1:9618>\n...\n' > held.log
  $ printf '012 (001.000.000) 03/01 10:01:00 Job was held.\n\t%b\n\tCode 21 Subcode 0\n...\n' \
  >   '\033[2J <10.0.0.1:9618>#1700000000#12#[Encryption="YES";]5ec2e7' >> held.log
  $ answer 1.0 held.log
  Job 1.0 is on hold because a rule of the machine (WANT_HOLD) applied to it: "<U+001B>[2J
  <10.0.0.1:9618>#1700000000#12#...". Put right what the reason names, or the same will happen again.
  It was evicted from 10.0.0.1 after 1 min.
  $ for format in text json; do condor-policy why 1.0 held.log --format $format; done | grep -c 5ec2e7
  0
  [1]
