What evictions and holds have cost.

  $ . "$TESTDIR"/events.sh
  $ { submit 1.0 08:00:00; start 1.0 08:00:00 slot1@n1 'Cpus = 4' 'GPUs = 2'; evict 1.0 10:00:00 1011 PREEMPT
  >   submit 2.0 08:00:00; start 2.0 '03 08:00:00' slot1@n1 'Cpus = 1'; event 40 2.0 '03 11:00:00' 'Finished transferring output files'
  >   evict 2.0 '03 12:00:00' 1014 draining
  >   submit 3.10 08:00:00; hold 3.10 '04 09:00:00' 15 0 'submitted on hold'; release 3.10 '04 09:01:00' by
  >   start 3.10 '04 09:30:00' 'slot1@=cmd|<b>x</b>'; hold 3.10 '04 10:00:00' 12 2 'Transfer output files failure. Details: reading from file /x/dir_1/o: (errno 2) No'
  > } > job.log
  $ ad 1 'AcctGroup = "physics"' > ads; ad 2 'AccountingGroup = "chem.bob"' | sed s/ann/bob/ >> ads
  $ printf 'DAEMON_LIST = MASTER STARTD\nPREEMPT = time() - JobStart > 7000\n' > n1.conf
  $ all() { condor-policy why --all job.log ads --config n1.conf "$@"; }
  $ all | grep .
  3 jobs had 2 evictions and 1 hold, and lost 9.5 core-hours and 4 GPU-hours.
  By cause          evictions  holds  core-hours  GPU-hours
    startd-preempt          1      0           8          4  ####################
    drain                   1      0           1          0  ###
    missing-output          0      1         0.5          0  #
  By line                 evictions  holds  core-hours  GPU-hours
    n1.conf:2 PREEMPT             1      0           8          4  ####################
    (none, or not known)          1      1         1.5          0  ####
  By knob                 evictions  holds  core-hours  GPU-hours
    PREEMPT                       1      0           8          4  ####################
    (none, or not known)          1      1         1.5          0  ####
  By user                 evictions  holds  core-hours  GPU-hours
    ann                           1      0           8          4  ####################
    bob                           1      0           1          0  ###
    (none, or not known)          0      1         0.5          0  #
  By group                evictions  holds  core-hours  GPU-hours
    physics                       1      0           8          4  ####################
    chem                          1      0           1          0  ###
    (none, or not known)          0      1         0.5          0  #
  By machine       evictions  holds  core-hours  GPU-hours
    n1                     2      0           9          4  #######################
    =cmd|<b>x</b>          0      1         0.5          0  #
  $ all --format json | "$ROOT"/cli/tests/check-json why

A bare date is the whole day, and what the files cannot decide is not passed over in silence.

  $ all --since 2026-03-03 --until 2026-03-03 --by cause | grep .
  1 job had 1 eviction and 0 holds, and lost 1 core-hour.
  By cause  evictions  holds  core-hours
    drain           1      0           1  ########################
  $ all --user ann --by group | grep .
  1 job had 1 eviction and 0 holds, and lost 8 core-hours and 4 GPU-hours.
  By group   evictions  holds  core-hours  GPU-hours
    physics          1      0           8          4  ########################
  Left out: 1 record for which these files give no owner or no date. An event log names no owner, but
  the jobs' ads do.
  $ all --since 2026-02-30
  condor-policy: error: --since takes a time such as 2026-03-02 or '2026-03-02 14:30', or an age such as 12h or 7d, not '2026-02-30'
  [2]
  $ condor-policy why 1.0 job.log --by user
  condor-policy: error: --by goes with --all
  [2]

In CSV, a name from a log is no formula, and job 3.10 is not 3.1.

  $ all --format csv | tr -d '\r' | tail -c +4
  "time","submit_host","cluster","proc","user","group","machine","cause","knob","line","preemptor","evictions","holds","seconds_lost","core_hours_lost","gpu_hours_lost"
  "2026-03-02 10:00:00","ap.example.org",1,0,"ann","physics","n1","startd-preempt","PREEMPT","n1.conf:2 PREEMPT",,1,0,7200,8,4
  "2026-03-03 12:00:00","ap.example.org",2,0,"bob","chem","n1","drain",,,,1,0,3600,1,0
  "2026-03-04 10:00:00","ap.example.org",3,10,,,"'=cmd|<b>x</b>","missing-output",,,,0,1,1800,0.5,0
  $ all --format csv --by user | tr -d '\r' | tail -c +4
  "user","evictions","holds","core_hours_lost","gpu_hours_lost"
  "ann",1,0,8,4
  "bob",1,0,1,0
  ,0,1,0.5,0

condor_adstash's own files have one document after another, and a search gives many hits.

  $ doc() { printf '{\n  "ClusterId": %s,\n  "ProcId": 0,\n  "JobStatus": 4,\n  "NumJobStarts": 2,\n  "numvacatesbyreason": "[ StartdDraining = 1 ]"\n}' $1; }
  $ { doc 1; doc 2; doc 3; } | condor-policy why --all - --format json | jq .totals.evictions
  3
  $ { doc 1; doc 2; } | jq -s '{hits: {hits: map({_score: null, _source: .})}}' > hits.json
  $ answer 2.0 hits.json; jq -c . hits.json | answer 2.0 -
  Job 2.0 was evicted from its machine because that machine was being emptied of jobs (condor_drain or
  condor_defrag). It ran again and finished.
  Job 2.0 was evicted from its machine because that machine was being emptied of jobs (condor_drain or
  condor_defrag). It ran again and finished.
