testdata/cycles holds cycles that the real negotiator of HTCondor 25.7.2 ran. Each gives the same matches, in the same
order, with the same victims.

  $ cat > compare.py <<'END'
  > import json, sys
  > ours, real = json.load(sys.stdin)["matches"], json.load(open("expected.json"))["matches"]
  > got = [(m["job"], m["slot"], m["outcome"], sorted(m["victims"])) for m in ours]
  > wanted = [(m["job"], m["slot"], m["kind"], m["victims"]) for m in real]
  > print(len(got), "agree" if got == wanted else f"differ: {got} for {wanted}")
  > END
  $ for folder in "$ROOT"/testdata/cycles/*/; do
  >   cp -R "$folder" cycle && cd cycle && printf '%s: ' "$(basename "$folder")"
  >   now=$(sed -n 's/.*"now": \([0-9]*\).*/\1/p' expected.json)
  >   condor-policy simulate $(for file in *.conf; do echo "--host=${file%.conf}=$file"; done) \
  >     --slots slots.ads --jobs jobs.ads --userprio userprio.ads --now "$now" --format json > report.json
  >   "$TESTDIR/check-json" simulate < report.json
  >   /usr/bin/python3 ../compare.py < report.json
  >   cd .. && rm -rf cycle
  > done
  groups-025: 10 agree
  groups-032: 10 agree
  pslot-028: 1 agree
  share-006: 9 agree
  share-026: 11 agree
  share-052: 7 agree
  single-092: 1 agree

With quotas, the report has each group's standing.

  $ cd "$ROOT/testdata/cycles/groups-032"
  $ condor-policy simulate --host cm=cm.conf --slots slots.ads --jobs jobs.ads --userprio userprio.ads
  In 1 cycle, 10 of 13 idle jobs start, on 6 of 7 machines. 2 jobs are evicted.
  
  Matches, in the order made
    job  submitter              slot                  kind
    7.0  group_biology.erin     slot1@n7.example.org  idle slot
    7.1  group_biology.erin     slot3@n7.example.org  idle slot
    7.2  group_biology.erin     slot2@n5.example.org  idle slot
    7.3  group_biology.erin     slot3@n5.example.org  idle slot
    4.0  group_physics.frank    slot2@n4.example.org  idle slot
    4.1  group_physics.frank    slot1@n6.example.org  idle slot
    6.0  group_chemistry.carol  slot1@n2.example.org  idle slot
    6.1  group_chemistry.carol  slot2@n2.example.org  idle slot
    6.2  group_chemistry.carol  slot2@n7.example.org  priority preemption
    6.3  group_chemistry.carol  slot1@n3.example.org  priority preemption
  
  Evictions
    job  submitter  slot                  for job  when
    1.2  bob        slot2@n7.example.org  6.2      signalled at once, killed after 10 min
    1.1  bob        slot1@n3.example.org  6.3      signalled at once, killed after 10 min
  
  Left idle
    3 jobs: the quota left for jobs in no group has no room (1 in use, limit 1)
      bob: 5.0, 5.1 and 5.2
    2 jobs: evicted in the last cycle, and back in the queue
      bob: 1.1 and 1.2
  
  Machines afterwards
    machine         jobs  new  cores  = busy before, # new, . free
    n1.example.org     1    0    1/1  =
    n2.example.org     2    2    2/2  ##
    n3.example.org     2    1    2/2  =#
    n4.example.org     2    1    2/2  =#
    n5.example.org     3    2    3/3  =##
    n6.example.org     1    1    1/1  #
    n7.example.org     3    3    3/3  ###
  
  Submitters, best priority first
    submitter              priority  ran before  started  evicted  idle
    group_physics.frank         831           1        2        0     0
    bob                        1155           3        0        2     5
    group_chemistry.carol      1235           2        4        0     0
    group_biology.erin         6015           0        4        0     0
  
  Groups in the last cycle, in slot weight
    group            quota  demand  allocated  limit  in use
    <none>               0       6          1      1       1
    group_biology     3.02       4          4      4       4
    group_chemistry   5.49       6          6      6       6
    group_physics     5.49       3          3      5       3
  
  As HTCondor 25.7.2 would do it.
