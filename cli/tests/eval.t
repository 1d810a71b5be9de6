A value is printed as a config file would spell it.

  $ condor-policy eval 'quantize(3000, {1024, 4096})'
  $ condor-policy eval -- '-7 / 2.0'
  $ condor-policy eval 'strcat("a", Missing)'
  $ condor-policy eval --now 1000 'time() + 1'
  $ condor-policy eval --condor-version 10.0.0 '2K'

A trace shows the term that decided, in the file that has it.

  $ printf 'Memory = 2048\nStart = Owner != "nobody" && RequestMemory <= Memory\n' > slot.ad
  $ echo '[{"Owner": "ann", "RequestMemory": 4096}]' > job.json
  $ condor-policy eval --my slot.ad --target job.json --trace Start

The same as JSON.

  $ condor-policy eval --my slot.ad --target job.json --trace --format json Start | "$ROOT/cli/tests/check-json" eval
  $ condor-policy eval --format json '1 +' | "$ROOT/cli/tests/check-json" eval
  $ condor-policy eval --format json 'split("a b")'

An expression that does not parse is a finding.

  $ condor-policy eval 'Owner = "ann"'
  $ condor-policy eval ''

What HTCondor would pass over in silence gets a warning.

  $ condor-policy eval 'true ? 1 : 2) + 5'
  $ printf 'Good = 1\nBad = 1 +\n\nGood = 2\n' > two.ads
  $ condor-policy eval --my two.ads 'Good + Bad'

A file that holds no ads stops the command.

  $ condor-policy eval --my missing.ad 1
  $ echo 'Dear all' > letter
  $ condor-policy eval --my letter 1
