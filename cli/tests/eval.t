A value is printed as a config file would spell it.

  $ condor-policy eval 'quantize(3000, {1024, 4096})'
  4096
  $ condor-policy eval -- '-7 / 2.0'
  -3.5
  $ condor-policy eval 'strcat("a", Missing)'
  undefined
  $ condor-policy eval --now 1000 'time() + 1'
  1001
  $ condor-policy eval --condor-version 10.0.0 '2K'
  2048.0

A trace shows the term that decided, in the file that has it.

  $ printf 'Memory = 2048\nStart = Owner != "nobody" && RequestMemory <= Memory\n' > slot.ad
  $ echo '[{"Owner": "ann", "RequestMemory": 4096}]' > job.json
  $ condor-policy eval --my slot.ad --target job.json --trace Start
  false
  
  Decided by:
    slot.ad:2: Start = Owner != "nobody" && RequestMemory <= Memory
                                            ^~~~~~~~~~~~~~~~~~~~~~~ false: RequestMemory is 4096 and Memory is 2048
  
  Steps:
    Start                                           false  from MY
      Owner != "nobody" && RequestMemory <= Memory  false
        Owner != "nobody"                           true
          Owner                                     "ann"  from TARGET
        RequestMemory <= Memory                     false
          RequestMemory                             4096   from TARGET
          Memory                                    2048   from MY

The same as JSON.

  $ condor-policy eval --my slot.ad --target job.json --trace --format json Start | "$ROOT/cli/tests/check-json" eval
  $ condor-policy eval --format json '1 +' | "$ROOT/cli/tests/check-json" eval
  $ condor-policy eval --format json 'split("a b")'
  {
    "schema_version": 1,
    "type": "list",
    "value": "{ \"a\",\"b\" }",
    "condor_version": "25.7.2",
    "diagnostics": []
  }

An expression that does not parse is a finding.

  $ condor-policy eval 'Owner = "ann"'
  <expression>: error: '=' does not compare; use '==' or '=?='
  Owner = "ann"
        ^
  [1]
  $ condor-policy eval ''
  <expression>: error: the expression is empty
  [1]

What HTCondor would pass over in silence gets a warning.

  $ condor-policy eval 'true ? 1 : 2) + 5'
  <expression>: warning: HTCondor ignores this text, which follows a complete 'a ? b : c'
  true ? 1 : 2) + 5
              ^~~~~
  1
  $ printf 'Good = 1\nBad = 1 +\n\nGood = 2\n' > two.ads
  $ condor-policy eval --my two.ads 'Good + Bad'
  condor-policy: warning: two.ads holds 2 ads, and the first is used
  two.ads:2:9: warning: the value of Bad does not parse: the expression ends after '+', where a value must follow
  Bad = 1 +
          ^
  <unknown>

A file that holds no ads stops the command.

  $ condor-policy eval --my missing.ad 1
  condor-policy: error: cannot read missing.ad: no such file or directory
  [2]
  $ echo 'Dear all' > letter
  $ condor-policy eval --my letter 1
  letter:1:1: error: this is not a file of ClassAds
  Dear all
  ^~~~~~~~
  note: condor_q and condor_status print them with -long, -json or -xml
  [2]
