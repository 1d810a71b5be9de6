Jobs that are held, removed or failed, and what their runs have in common.

  $ . "$TESTDIR"/events.sh

A hold names the limit, and the command that gets the job going.

  $ oom() { hold 1.0 $1 34 102 "Error from slot1_1@n1: Job has gone over cgroup memory limit of $2 megabytes. Peak usage: $2 megabytes."; }
  $ { submit 1.0 08:00:00; start 1.0 08:01:00 slot1_1@n1; oom 09:00:00 1024; release 1.0 09:10:00 'via condor_release (by user ann)'
  >   start 1.0 09:11:00 slot1_1@n2; oom 11:00:00 2048; } > memory.log
  $ condor-policy why 1.0 memory.log > out; sed '/^$/,$d' out; section "What the job's owner" < out
  Job 1.0 is on hold because it went over its memory limit of 2 GB. Ask for more: try request_memory =
  4 GB. It was evicted from n2 after 1 h 49 min.
  2 of its runs ended at the memory limit (1 GB and then 2 GB).
  What the job's owner can do
    - For the job in the queue: condor_qedit 1.0 RequestMemory 4096; condor_release 1.0
    - If no request is ever enough, look for a leak in the program.
  $ condor-policy why 1.0 memory.log --format json | "$ROOT"/cli/tests/check-json why

A removal comes after the trouble that led to it, and its rule is cited though the job was not running.

  $ rule='JobStatus == 5 && time() - EnteredCurrentStatus > 3600'
  $ printf 'DAEMON_LIST = MASTER SCHEDD\nSYSTEM_PERIODIC_REMOVE = %s\n' "$rule" > ap.conf
  $ { submit 2.0 08:00:00; hold 2.0 08:01:00 14 2 'Cannot access initial working directory /home/ann/run7: No such file or directory'
  >   remove 2.0 09:05:00 "The system macro SYSTEM_PERIODIC_REMOVE expression '$rule' evaluated to TRUE"; } > removed.log
  $ condor-policy why 2.0 removed.log --config ap.conf > out; sed '/^$/,$d' out; section Settings < out
  Job 2.0 was held because the folder that it runs from, /home/ann/run7, cannot be used: it does not
  exist. Create it or make it accessible, or correct initialdir, which is the folder that you
  submitted from unless set. It has left the queue: 1 h 4 min later, a rule of the submit host
  (SYSTEM_PERIODIC_REMOVE) removed it: "The system macro SYSTEM_PERIODIC_REMOVE expression 'JobStatus
  == 5 && time() - EnteredCurrentStatus > 3600' evaluated to TRUE".
  Settings, system-policy
    ap.conf:2: SYSTEM_PERIODIC_REMOVE on ap
        SYSTEM_PERIODIC_REMOVE = JobStatus == 5 && time() - EnteredCurrentStatus > 3600
                                 ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
      It was true: JobStatus was 5 and EnteredCurrentStatus was about 1 h 4 min ago.

The same from the ad alone, which does not say when the hold began.

  $ ad 2 'JobStatus = 3' 'LastJobStatus = 5' 'NumJobStarts = 0' 'EnteredCurrentStatus = 1772442300' \
  >   'RemoveReason = "via condor_rm (by user ann)"' 'LastHoldReasonCode = 4' 'LastHoldReason = "Proxy about to expire"' > removed.ad
  $ condor-policy why 2.0 removed.ad | sed '/^Evidence/,$d' | grep .
  Job 2.0 was held because its X.509 proxy is missing, not valid or about to expire: "Proxy about to
  expire". Renew the proxy that x509userproxy names (voms-proxy-init), for longer than the job waits
  and runs. It has left the queue: ann removed it (condor_rm).
  Timeline
    2026-03-02 08:00:00  submitted
    ?                    held: "Proxy about to expire"
    2026-03-02 09:05:00  removed: "via condor_rm (by user ann)"

An ad that is newer than the log has the last word.

  $ { submit 3.0 08:00:00; start 3.0 08:01:00 slot1@n1; evict 3.0 08:30:00 1014 'Startd was draining'; } > stale.log
  $ ad 3 'JobStatus = 5' 'LastJobStatus = 1' 'NumJobStarts = 1' 'JobCurrentStartDate = 1772438460' 'EnteredCurrentStatus = 1772450000' \
  >   'HoldReasonCode = 1' 'HoldReason = "via condor_hold (by user root)"' > newer.ad
  $ answer 3.0 stale.log newer.ad
  Job 3.0 is on hold because root ran condor_hold. It stays so until condor_release 3.0. Before that
  it was evicted from n1 because that machine was being emptied of jobs (condor_drain or
  condor_defrag).

A clause is evaluated on what the log holds.

  $ printf 'DAEMON_LIST = MASTER SCHEDD\nSYSTEM_PERIODIC_HOLD = DiskUsage > RequestDisk || MemoryUsage > 2 * RequestMemory\n' > ap.conf
  $ echo 'SYSTEM_PERIODIC_HOLD_REASON = "over a limit"' >> ap.conf
  $ { submit 4.0 08:00:00; start 4.0 08:01:00 slot1@n1
  >   event 4 4.0 09:00:00 'Job was evicted.' '(0) CPU times' 'Partitionable Resources :    Usage  Request Allocated' \
  >     '   Disk (KB)            :       10     1000      1000' '   Memory (MB)          :     5000     2000      2048'
  >   hold 4.0 09:00:00 26 0 'over a limit'; } > clause.log
  $ condor-policy why 4.0 clause.log --config ap.conf > out; sed '/^$/,$d' out; grep -A1 'The clause' out
  Job 4.0 is on hold because a rule of the submit host (SYSTEM_PERIODIC_HOLD) applied to it: "over a
  limit". It had used 5000 MB of its 2 GB of memory. Ask for more: try request_memory = 7 GB. It was
  evicted from n1 after 59 min.
      The clause MemoryUsage > 2 * RequestMemory was true: MemoryUsage was 5000 and RequestMemory was
      2000.

Patterns: the same time on different machines, the same machine, and a loop of hold and release.

  $ { submit 5.0 00:00:00; for i in 1 2 3; do start 5.0 "0$i 01:00:00" slot1@n$i; evict 5.0 "0$i 13:0$i:00" 1011 PREEMPT; done; } > time.log
  $ answer 5.0 time.log | tail -n 1
  3 of its runs were stopped after about 12 h 2 min, which points to a limit on run time.
  $ { submit 6.0 08:00:00; for i in 1 2 3; do event 7 6.0 08:0$i:00 'Shadow exception!' 'Error from slot1@n7: Failed to create scratch dir'; done; } > place.log
  $ answer 6.0 place.log
  Job 6.0 failed to start on n7 because the process that looks after it on the machine
  (condor_starter) failed: "Failed to create scratch dir". HTCondor tries again by itself; if it keeps
  happening, tell the administrator. It went back to waiting for a slot.
  All 3 of its interruptions were on n7.
  $ { submit 7.0 08:00:00; for i in 1 2 3; do hold 7.0 1$i:00:00 6 8 "Error from slot1@n$i: Failed to execute '/x/dir_1/run': (errno=8: 'Exec format error')"
  >   [ $i = 3 ] || release 7.0 1$i:30:00 "The job attribute PeriodicRelease expression 'true' evaluated to TRUE"; done; } > loop.log
  $ answer 7.0 loop.log
  Job 7.0 is on hold because its executable run is neither a program for that machine nor a script
  that starts with #!. Make #!/bin/bash or the like its very first line, or build it for the machine's
  processor.
  It was held 3 times for this kind of reason, and its own periodic_release let it try again.

A pilot that reached its end, and one that was stopped early.

  $ pilot() { submit 8.0 08:00:00; start 8.0 08:01:00 slot1_1@glidein_1_2@w1.site.edu 'GLIDEIN_Site = "Nebraska"' "GLIDEIN_ToDie = $1"
  >   evict 8.0 10:00:00 1013 'Startd was shutdown'; }
  $ pilot 1772446200 | answer 8.0 -
  Job 8.0 was evicted from w1.site.edu because the pilot (glidein) that provided its slot at Nebraska
  reached the end of its time. It went back to waiting for a slot.
  $ pilot 1772470000 | answer 8.0 -
  Job 8.0 was evicted from w1.site.edu because the pilot (glidein) that provided its slot at Nebraska
  was stopped 6 h 46 min before its time was up, most likely because the site preempted it. It went
  back to waiting for a slot.
  $ ad 8 'JobStatus = 1' 'LastJobStatus = 2' 'NumJobStarts = 1' 'JobCurrentStartDate = 1772438460' 'LastVacateTime = 1772445600' \
  >   'VacateReason = ""' 'VacateReasonCode = 1005' 'LastRemoteHost = "slot1@glidein_1_2@w1"' 'MATCH_GLIDEIN_ToDie = 1772446200' | answer 8.0 -
  Job 8.0 was evicted from w1 as the pilot (glidein) that provided its slot reached the end of its
  time. It went back to waiting for a slot.

A DAG: a retry that worked and a POST script that forgives leave nothing open.

  $ { submit 11.0 08:00:00 a; start 11.0 08:01:00 slot1@n1; finish 11.0 08:02:00 1; submit 12.0 08:03:00 a; start 12.0 08:04:00 slot1@n1; finish 12.0 08:05:00 0
  >   submit 13.0 08:06:00 b; start 13.0 08:07:00 slot1@n1; finish 13.0 08:08:00 2
  >   event 16 13.0 08:08:05 'POST Script terminated.' '(1) Normal termination (return value 0)' 'DAG Node: b'
  >   submit 14.0 08:09:00 c; submit 15.0 08:09:00 d
  >   hold 15.0 08:10:00 13 2 'Transfer input files failure at access point ap. Details: reading from file /home/ann/d.in: (errno 2) No such file'
  > } > my.dag.nodes.log
  $ { submit 10.0 08:00:00; event 1 10.0 08:00:00 'Job executing on host: <192.0.2.1:9618>'; } > my.dag.dagman.log
  $ condor-policy why 10.0 my.dag.dagman.log > out; sed '/^$/,$d' out; section Nodes < out
  Job 10.0 runs a DAG, my.dag, that is held up by node d (job 15.0), which is on hold because its
  input file /home/ann/d.in does not exist on the submit host.
  Nodes that have not finished
    - d (job 15.0) is on hold because its input file /home/ann/d.in does not exist on the submit host.
    - c (job 14.0) is waiting for a slot.
    2 nodes finished.
  $ condor-policy why my.dag.nodes.log | grep .
  The DAG my.dag is held up by node d (job 15.0), which is on hold because its input file
  /home/ann/d.in does not exist on the submit host.
    - d (job 15.0) is on hold because its input file /home/ann/d.in does not exist on the submit host.
    - c (job 14.0) is waiting for a slot.
    2 nodes finished.
  2 of 5 jobs had trouble: 1 held and 1 waiting.
  missing-input: 1 job
    Job 15.0 (node d) is on hold because its input file /home/ann/d.in does not exist on the submit
    host. Put the file there, or correct transfer_input_files (a relative path starts from
    initialdir).
  waiting: 1 job
    Job 14.0 (node c) is waiting for a slot; the pool's slots (`condor_status -long`) would show why.
    Give them with --slots and the queue with --jobs, or run `condor-policy why 14.0` on the submit
    host.
  For one job in full, put its id first: condor-policy why 15.0 ...
  $ condor-policy why my.dag.nodes.log --format json | "$ROOT"/cli/tests/check-json why

Two submit hosts' jobs of one id are two jobs, even when their logs overlap in time.

  $ { AP=ap1 submit 9.0 08:00:00; start 9.0 08:01:00 slot1@n1; evict 9.0 08:30:00 1014 draining; } > ap1.log
  $ { AP=ap2 submit 9.0 08:00:30; start 9.0 08:02:00 slot1@n2; finish 9.0 09:00:00 0; } > ap2.log
  $ condor-policy why 9.0 ap1.log ap2.log | grep -A1 '^Job\|also hold' | grep .
  Job 9.0 finished and was not evicted: it exited with code 0 on n2 after 58 min.
  --
    The files also hold 1 other job with this id, from ap1.example.org. This one is from
    ap2.example.org; --name chooses.
  $ answer 9.0 ap1.log ap2.log --name ap1
  Job 9.0 was evicted from n1 because that machine was being emptied of jobs (condor_drain or
  condor_defrag). It went back to waiting for a slot.

An ad counts the earlier runs, and keeps no order.

  $ ad 20 'JobStatus = 4' 'ExitCode = 0' 'NumJobStarts = 4' 'JobCurrentStartDate = 1772470000' 'EnteredCurrentStatus = 1772470600' \
  >   'LastVacateTime = 1772469000' 'NumVacatesByReason = [ StartdDraining = 2; ReconnectFailed = 1; TransferInputError = 4 ]' \
  >   'RemoteWallClockTime = 11400' 'CommittedTime = 600' | condor-policy why 20.0 - | sed '/^Evidence/,$d' | grep .
  Job 20.0 was evicted 3 times: twice because the machine was being emptied of jobs (condor_drain or
  condor_defrag) and once because the submit host lost contact with the job. It ran again and
  finished.
  Timeline
    2026-03-02 08:00:00  submitted
    ?                    runs 1 to 3, in an order that the ad does not keep: 2 evicted (drain), 1 evicted (lost-contact)
    2026-03-02 16:46:40  run 4 started
    2026-03-02 16:56:40  run 4, after 10 min: exited with code 0
    Run time lost: 3 h.

An ad does not count a run that ended with the schedd, so it cannot show that there was no eviction.

  $ answer 1.0 "$CASES"/evictions-24.0/schedd-shutdown-lease-expires/history.ads
  These files show no eviction of job 1.0: it exited with code 0 on node1.example.org after 3 s. It
  had had another slot before, and only its event log would show what happened there.

Epoch ads give each run, in whatever order they come, among ads of other kinds.

  $ epoch() { ad 21 'JobStatus = 2' "EpochAdType = \"$1\"" "JobCurrentStartDate = $2" "EpochWriteDate = $3" "RemoteHost = \"slot1@$4\"" "$5"; }
  $ { epoch EPOCH 1772450000 1772450600 n2 'ExitCode = 0'; epoch SPAWN 1772450000 1772450000 n2 'RunInstanceID = 1'
  >   epoch EPOCH 1772440000 1772443600 n1 'VacateReasonCode = 1014'; } | condor-policy why 21.0 - | section Timeline
  Timeline
    2026-03-02 08:00:00  submitted
    2026-03-02 08:26:40  run 1 started on slot1@n1
    2026-03-02 09:26:40  run 1, after 1 h: evicted (drain)
    2026-03-02 11:13:20  run 2 started on slot1@n2
    2026-03-02 11:23:20  run 2, after 10 min: exited with code 0
    Run time lost: 1 h.

Gzipped logs, rotated or cut short.

  $ head -n 9 memory.log | gzip > z.log.1.gz; tail -n +10 memory.log > z.log
  $ answer 1.0 z.log | tail -n 1
  2 of its runs ended at the memory limit (1 GB and then 2 GB).
  $ gzip < memory.log | head -c 250 > cut.gz; condor-policy why 1.0 cut.gz 2>&1 | grep gzip
  condor-policy: warning: cut.gz is a damaged or unfinished gzip file; only its first part was read

A job that fails and is retried again and again is in trouble, and so is one that is suspended.

  $ retry() { start 30.0 $1:00 slot1@n1; event 4 30.0 $1:30 'Job was evicted.' '(0) Job terminated and was requeued' '(1) Normal termination (return value 3)'; }
  $ { submit 30.0 08:00:00; retry 08:01; retry 08:02; start 30.0 08:03:00 slot1@n1
  >   submit 31.0 08:00:00; start 31.0 08:01:00 slot1@n2; event 10 31.0 08:02:00 'Job was suspended.'; } > stuck.log
  $ answer stuck.log
  2 of 2 jobs had trouble: 1 failed and 1 stalled.
  $ condor-policy why stuck.log --format json | "$ROOT"/cli/tests/check-json why
  $ { submit 30.0 08:00:00; retry 08:01; retry 08:02; remove 30.0 09:00:00 'via condor_rm (by user ann)'; } | answer 30.0 -
  Job 30.0 failed twice, and each time a policy put it back in the queue. The last time, its program
  exited with code 3 on n1 after 30 s; the reason should be in its error file (`error =` in the submit
  file). It has left the queue: ann removed it (condor_rm).
  $ ad 32 'JobStatus = 7' 'NumJobStarts = 1' 'RemoteHost = "slot1@n1"' | answer 32.0 -
  Job 32.0 was not evicted: it is suspended on n1.

Not every job that has yet to start is waiting for a slot.

  $ { submit 33.0 08:00:00; event 40 33.0 08:01:00 'Started transferring input files' 'Transferring to host: <192.0.2.9:9618?alias=n1>'; } | answer 33.0 -
  Job 33.0 is waiting to start in a slot that it has been given on n1: the transfer of its input began
  at 2026-03-02 08:01:00.
  $ ad 34 'JobStatus = 1' 'JobUniverse = 7' | answer 34.0 -
  Job 34.0 is waiting to start on the submit host itself, where it needs no slot: its own Requirements
  and that host's START_SCHEDULER_UNIVERSE decide when.
  $ ad 35 'JobStatus = 1' 'JobUniverse = 9' 'GridResource = "batch slurm"' | answer 35.0 -
  Job 35.0 is waiting for the grid resource "batch slurm", and not for a slot of this pool; that
  resource's own queue, or the submit host's GridmanagerLog, would say why.
  $ ad 36 'JobStatus = 1' 'NumJobStarts = 0' 'NumShadowStarts = 40' | answer 36.0 -
  Job 36.0 was given a slot 40 times and never started; its event log (`log =` in its submit file) or
  the ShadowLog would say why.

An ad alone shows that a killed program had filled its memory, and which command names a missing file.

  $ ad 37 'JobStatus = 4' 'ExitBySignal = true' 'ExitSignal = 9' 'MemoryUsage = 2040' 'RequestMemory = 2048' | answer 37.0 - | grep -o request_memory
  request_memory
  $ ad 38 'JobStatus = 5' 'ContainerImage = "a.sif"' 'HoldReasonCode = 13' \
  >   'HoldReason = "Transfer input files failure: reading from file /home/ann/a.sif: (errno 2)"' | answer 38.0 - | grep -o container_image
  container_image
