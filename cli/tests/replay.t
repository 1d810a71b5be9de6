testdata/replay is a workload that a real pool ran with no preemption.

  $ cp -R "$ROOT"/testdata/replay/* .
  $ replay() { condor-policy replay --slots slots.ads --config hosts --runs 2 "$@"; }
  $ preempt='PREEMPTION_REQUIREMENTS=RemoteUserPrio > SubmitterUserPrio * 1.2'
  $ field() { /usr/bin/python3 -c "import json, sys; r = json.load(sys.stdin); print($1)"; }

The first sentence says who gains and who loses.

  $ replay --history history.ads --set "$preempt"
  Under the proposed policy, bob and carol gain and alice loses: bob's jobs are done after 25 s on
  average instead of 2 min 19 s, and alice's jobs are done after 2 min 37 s on average instead of 1
  min 30 s. Evictions lose 0.1 core-hours instead of 0.
  
                           history     present     proposed    change
    jobs completed         52          52          52
    mean wait              1 min 2 s   1 min 2 s   58 s        -4 s
    95th percentile        2 min 8 s   2 min 8 s   2 min 47 s  +39 s
    longest wait           2 min 8 s   2 min 8 s   3 min       +52 s
    mean turnaround        1 min 39 s  1 min 39 s  1 min 50 s  +11 s
    all done after         3 min 5 s   3 min 5 s   3 min 46 s  +41 s
    cores in use           86.8%       86.8%       84.9%       -1.9%
    evictions              0           0           16          +16
      priority-preemption  -           0           16          +16
    core-hours lost        0           0           0.1         +0.1
  
    user       jobs             mean wait         95%     longest  turnaround  evicted  core-h lost
    bob          12  present   1 min 57 s   2 min 8 s   2 min 8 s  2 min 19 s        0            0
      (gains)        proposed         3 s        11 s        11 s        25 s        0            0
    alice        34  present         43 s  1 min 39 s  1 min 43 s  1 min 30 s        0            0
      (loses)        proposed  1 min 28 s       3 min       3 min  2 min 37 s       16          0.1
    carol         6  present         59 s  1 min 10 s  1 min 10 s  1 min 15 s        0            0
      (gains)        proposed         0 s         0 s         0 s        16 s        0            0
  
  52 jobs of 3 users were submitted within 1 min 14 s. The figures are of the most typical of 2 seeds,
  and +- is how far the others reach. Under the present policy the mean wait is 1 min 2 s with 0
  evictions; in the history it was 1 min 2 s with 0.
  
  This assumes that:
    - each job is submitted when it was, and takes as long on any machine
    - the pool has 3 machines with 12 cores all the time, and no jobs but these
    - nobody has earlier usage or a priority factor of their own (give --userprio)
    - a job exits as soon as it is asked to vacate (see --exit-time)
    - a claim's next job starts 0 s after the last, as in the history

A change that does nothing has no effect.

  $ replay --history history.ads --set MAX_HISTORY_LOG=1 | head -1
  Under the proposed policy, nobody gains or loses by 5% and by more than chance.

One that is misspelt, or that is not modelled, gets a warning.

  $ replay --history history.ads --set PREEMTION_REQUIREMENTS=true --set JOB_START_DELAY=9 2>&1 >/dev/null | grep warning
  condor-policy: warning: PREEMTION_REQUIREMENTS is not a knob; did you mean PREEMPTION_REQUIREMENTS?
  <--set>: warning: the proposal changes JOB_START_DELAY, which a replay does not model

The same seed gives the same report, and the report follows its schema.

  $ replay --history history.ads --set "$preempt" --seed 7 --format json > one.json
  $ replay --history history.ads --set "$preempt" --seed 7 --format json | cmp - one.json
  $ "$TESTDIR/check-json" replay < one.json
  $ field 'r["users"]["bob"]["jobs"], r["proposed"]["users"]["bob"]["effect"], list(r["proposed"]["totals"]["evictions_by_cause"])' < one.json
  12 gains ['priority-preemption']

The page has its charts, and a user's name stays text.

  $ sed 's/^Owner = "bob"/Owner = "<b>bob"/' history.ads > odd.ads
  $ replay --history odd.ads --set "$preempt" --format html > page.html
  $ grep -c '<svg' page.html; grep -c '<b>bob' page.html
  4
  0
  [1]

Jobs that would never start, or never finish, are named.

  $ condor-policy replay --history history.ads --slots slots.ads --config hosts --runs 1 \
  >   --set 'START=TARGET.Owner != "carol"' --set 'SYSTEM_PERIODIC_HOLD=Owner == "bob"' | sed -n '1,3p;/^Jobs that/,/^$/p'
  Under the proposed policy, nobody gains and bob and carol lose: bob has 12 jobs that do not complete
  instead of 0. With only one seed, some of this may be chance.
  
  Jobs that are left, and so are missing from some of the times above:
    - proposed: 12 jobs of bob (2.0, ...) would stay on hold
    - proposed: 6 jobs of carol (3.0, ...) would not start in the time replayed: the slots that the
      job accepts refuse it, by START or for its size
  

A transform that the proposal adds is applied, and one that both policies have is not applied again. One that the proposal
drops cannot be undone.

  $ cp -R hosts doubled
  $ cat >> doubled/ap.conf <<'END'
  > JOB_TRANSFORM_NAMES = Double
  > JOB_TRANSFORM_Double = EVALSET RequestCpus RequestCpus * 2
  > END
  $ work='[round(p["totals"]["core_seconds_completed"] / r["history"]["totals"]["core_seconds_completed"]) for p in (r, r["proposed"])]'
  $ compare() { condor-policy replay --history history.ads --slots slots.ads --runs 1 --format json --config $1 --proposed $2; }
  $ compare hosts doubled | field "$work"
  [1, 2]
  $ compare doubled doubled | field "$work"
  [1, 1]
  $ compare doubled hosts | field "$work"
  doubled/ap.conf:10:1: warning: the proposal drops JOB_TRANSFORM_Double, but the history's jobs have been through it
  JOB_TRANSFORM_Double = EVALSET RequestCpus RequestCpus * 2
  ^~~~~~~~~~~~~~~~~~~~
  note: that cannot be undone, so they keep what it did
  [1, 1]

A submit requirement that it adds refuses jobs.

  $ replay --history history.ads --set SUBMIT_REQUIREMENT_NAMES=NoBob --set 'SUBMIT_REQUIREMENT_NoBob=Owner != "bob"' |
  >   grep refused
    - proposed: 12 jobs of bob (2.0, ...) would be refused by SUBMIT_REQUIREMENT_NoBob

Machines that the proposal divides in another way get new slots.

  $ cp -R hosts wider && sed -i '/StaticSlots/d; s/NUM_CPUS = 4/NUM_CPUS = 8/' wider/node*.conf
  $ compare hosts wider | field 'r["cores"], r["proposed"]["cores"], r["proposed"]["totals"]["completed"], r["proposed"]["totals"]["effect"]'
  12.0 24.0 52 gains

A history that is cut short, has repeats or lacks attributes is replayed as far as it goes.

  $ { sed '0,/^QDate/{/^QDate/d}' history.ads; sed '/^$/q' history.ads; sed '/^$/q' history.ads; head -20 history.ads; } > rough.ads
  $ replay --history rough.ads --format json | field 'r["totals"]["jobs"], r["skipped"]'
  rough.ads:4533:7: warning: the file seems to end in the middle of an ad, which may lack attributes
  Err = "/dev/null"
        ^~~~~~~~~~~
  condor-policy: warning: 3 of the history's 55 job ads are skipped
  note: ads that do not say when they were submitted (QDate): 2
  note: ads that repeat a job: 1
  52 3

A gzipped history, an event log and epoch ads give the same jobs.

  $ figures='r["totals"]["completed"], round(r["history"]["totals"]["mean_wait"]), sorted(r["users"])'
  $ gzip -c history.ads > history.gz
  $ replay --history history.gz --format json | field "$figures"
  52 62 ['alice', 'bob', 'carol']
  $ replay --history "$CASES/workloads/priority-off/logs/EventLog" --format json | field "$figures"
  52 62 ['unknown']
  $ sed 's/^CompletionDate/EpochWriteDate/; s/^JobStatus = 4/JobStatus = 2/' history.ads > epochs.ads
  $ replay --history epochs.ads --format json | field "$figures"
  52 62 ['alice', 'bob', 'carol']

A job that was removed is removed again.

  $ sed '0,/^JobStatus = 4/s//JobStatus = 3/' history.ads > removed.ads
  $ replay --history removed.ads --format json | field 'r["totals"]["removed"], r["totals"]["evictions_by_cause"], r["totals"]["core_seconds_lost"]'
  1 {'user-remove': 1} 30.0

A proposal that would stop a daemon is an error, and what HTCondor passes over gets a warning.

  $ said() { replay --history history.ads "$@" 2>&1 >/dev/null | grep -E 'error|warning' | cut -d: -f2,3; }
  $ for knob in 'RANK=(Owner' 'START=Owner ==' CLAIM_WORKLIFE=1h PERIODIC_EXPR_INTERVAL=5m 'SYSTEM_PERIODIC_HOLD=(1' MAX_JOBS_RUNNING=1
  > do said --set "$knob"; done
   error: RANK does not parse
   error: START does not parse
   error: CLAIM_WORKLIFE does not parse
   error: PERIODIC_EXPR_INTERVAL is not a number that it may be
   warning: SYSTEM_PERIODIC_HOLD does not parse
   warning: the proposal changes MAX_JOBS_RUNNING, which a replay does not model
  $ said --set JOB_TRANSFORM_NAMES=x --set 'JOB_TRANSFORM_x=SET RequestCpus (2'
   warning: the schedd skips a line of JOB_TRANSFORM_x

A fresh job lacks what its runs wrote, and a deferred one waits for its time.

  $ job() { printf '%s\n' 'Owner = "al"' 'QDate = 1000' 'JobCurrentStartDate = 1000' 'ExecutableSize = 10' "$@"; }
  $ job 'JobStatus = 4' 'CompletionDate = 1100' 'ImageSize = 9000000' 'DiskUsage = 9000000' 'MachineAttrName0 = "a"' \
  >   'LastMatchName0 = "a"' 'FpgasProvisioned = 1' 'DeferralTime = 1500' \
  >   'Requirements = MY.ImageSize + MY.DiskUsage == 20 && isUndefined(MachineAttrName0 ?: LastMatchName0 ?: FpgasProvisioned)' > ran.ads
  $ replay --history ran.ads --format json | field 'r["totals"]["completed"], r["totals"]["mean_wait"]'
  1 500.0

Nobody knows how long a job would have run but for a limit. Its user loses if it does not start.

  $ job 'JobStatus = 3' 'RemoteWallClockTime = 100' 'RemoveReason = "The system macro SYSTEM_PERIODIC_REMOVE"' > limited.ads
  $ cp -R hosts limited && echo 'SYSTEM_PERIODIC_REMOVE = RemoteWallClockTime > 99' >> limited/ap.conf
  $ condor-policy replay --history limited.ads --slots slots.ads --config limited --proposed hosts | grep -oE '^1 job was .* unknown|\(not known\)'
  1 job was removed or held by a policy that the proposal changes. Its real length is unknown
  (not known)
  $ replay --history limited.ads --set START=false | grep -oE 'al has 1 job that does not start|all done.*' | tr -s ' '
  al has 1 job that does not start
  all done after 1 min 40 s 1 min 40 s -

A job runs until its log ends, and does no work while it is suspended.

  $ printf '%s (00%s.000.000) 2026-12-01 %s:00 Job %s\n...\n' \
  >   000 1 10:00 'submitted from host: <127.0.0.1:9618>' 001 1 10:00 'executing on host: <127.0.0.1:9618>' \
  >   000 2 10:00 'submitted from host: <127.0.0.1:9618>' 001 2 10:00 'executing on host: <127.0.0.1:9618>' \
  >   010 2 10:05 'was suspended.' 011 2 10:55 'was unsuspended.' 005 2 11:00 terminated. > cut.log
  $ replay --history cut.log --format json | field '*(r["totals"][f] for f in ("evictions", "unfinished", "core_seconds_completed"))'
  0 1 4200.0

An ad that ends in mid-line is skipped.

  $ { cat history.ads; echo; job 'JobStatus = 4' 'CompletionDate = 1100'; printf 'RequestCpus = 1'; } > cut.ads
  $ replay --history cut.ads > /dev/null
  condor-policy: warning: 1 of the history's 53 job ads is skipped
  note: ads that are cut off in the middle of a line: 1

`diff` adds the replay to its report.

  $ cp -R hosts new && echo "$preempt" >> new/cm.conf
  $ condor-policy diff hosts new --history history.ads --slots slots.ads --runs 2 --format markdown | grep -A3 'Past jobs'
  ### Past jobs, replayed
  
  ```text
  Under the proposed policy, bob and carol gain and alice loses: bob's jobs are done after 25 s on
  $ condor-policy diff hosts new --history history.ads --slots slots.ads --runs 1 --format json | "$TESTDIR/check-json" diff

What cannot be replayed is an error.

  $ replay
  condor-policy: error: no history was given
  note: give --history the output of condor_history -long
  [2]
  $ replay --history slots.ads
  condor-policy: error: there is no job to replay in slots.ads
  note: ads that do not say when they were submitted (QDate): 12
  note: --history takes the output of condor_history -long or -json, or an event log
  [2]
  $ replay --history history.ads --proposed hosts/cm.conf
  condor-policy: error: the proposed configuration has no host that runs a schedd, and the present one has
  note: give the whole of it, or change single knobs with --set
  [2]
