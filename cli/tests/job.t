  $ cp -r "$ROOT/testdata/submit-host/." .
  $ job() { condor-policy job --config ap.conf "$@"; }
  $ pick() { /usr/bin/python3 -c 'import json, sys; r = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1"; }

A map, two transforms and a route.

  $ condor-policy job --config . --jobs alice.sub

A guest is refused, and the report says what the user sees.

  $ condor-policy job --config . --jobs alice.sub --owner zed --job 1.0
  $ condor-policy job --config . --jobs alice.sub --format json | "$TESTDIR/check-json" job
  $ condor-policy job --config . --jobs alice.sub --owner zed --format json | "$TESTDIR/check-json" job

Without the map file, only what rests on it is unknown.

  $ mkdir alone; cp ap.conf alone
  $ condor-policy job --config alone --jobs alice.sub --format json |
  > pick '[r["jobs"][0][k] for k in ("accepted", "rests_on")], [(c["attribute"], c["to"]) for c in r["jobs"][0]["changes"]]'

An ad is taken as just submitted, and a statement that HTCondor skips is marked.

  $ printf 'use ROLE : Submit\r\nJOB_TRANSFORM_NAMES = T\r\nJOB_TRANSFORM_T @=end\r\nSET Note "$(MY.Note)!"\r\nDEFAULT RequestMemory 9\r\n@end\r\n' > t.conf
  $ printf 'ClusterId = 7\nProcId = 0\nNote = "say \\"hi\\""\n' > job.ads
  $ condor-policy job --config t.conf --jobs job.ads

Bad input.

  $ job
  $ job --jobs alice.sub --job 9
  $ job --jobs alice.sub --submit-host nowhere

explain transforms a submit file's job, and not an ad from the queue.

  $ mkdir pool
  $ printf 'use ROLE : Execute\nSTART = TARGET.Approved =?= True\n' > pool/ep.conf
  $ printf 'use ROLE : Submit\nuse ROLE : CentralManager\nJOB_TRANSFORM_NAMES = Ok\nJOB_TRANSFORM_Ok = SET Approved true\n' > pool/ap.conf
  $ printf 'executable = a\nqueue\n' > bo.sub
  $ explain() { condor-policy explain --brief --config pool "$@"; }
  $ explain --jobs bo.sub | head -1
  $ printf 'MyType = "Job"\nClusterId = 7\nProcId = 0\nOwner = "bo"\nJobStatus = 1\nRequirements = true\n' > queued.ads
  $ explain --jobs queued.ads --format json 2>/dev/null | pick 'r["outcome"]'

The schedd refuses a job, holds it back, or runs it itself.

  $ explain --jobs bo.sub --set 'SUBMIT_REQUIREMENT_NAMES=Wall' --set 'SUBMIT_REQUIREMENT_Wall=WallHours < 72'
  $ explain --jobs bo.sub --set 'START_VANILLA_UNIVERSE=JOB.Owner != "bo"' | head -2
  $ explain --jobs bo.sub --set 'START_VANILLA_UNIVERSE=SLOT.Cpus < JOB.RequestCpus' --format json 2>/dev/null | pick 'r["outcome"]'
  $ printf 'universe = local\nexecutable = a\nqueue\n' > local.sub
  $ explain --jobs local.sub | head -1
  $ explain --jobs local.sub --format json | "$TESTDIR/check-json" explain

diff shows a job that comes out differently.

  $ mkdir old new; cp ap.conf groups.map old; cp groups.map new
  $ sed 's/RequestGpus > 0/RequestGpus > 1/; s/RequestCpus > 16/RequestCpus > 8/; s/RequestCpus <= 2/RequestCpus <= 1/' ap.conf > new/ap.conf
  $ condor-policy diff old new --format json |
  > pick '"\n".join("{knob}: {example}: {before} -> {after}".format(knob=v["knob"], **v["behaviour"]) for v in r["values"])'

lint checks a submit file that is named, and lists one that a search finds.

  $ printf 'executable = a\nrequst_memory = 2G\nqueue\n' > pool/typo.sub
  $ condor-policy lint pool/typo.sub
  $ condor-policy lint pool --format json | pick '[f["rule"] for f in r["findings"] if f["file"].endswith(".sub")]'
