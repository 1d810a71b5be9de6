A pool of two hosts, with one finding that is safe to fix and one that is not.

  $ mkdir pool && cd pool
  $ printf 'CONDOR_HOST = cm.example.org\n' > common.conf
  $ printf 'use ROLE : CentralManager\n' > cm.conf
  $ printf 'use ROLE : Execute\nPREEEMPT = Cpus > 8\nNUM_CPUS = 4 # the rest are for the desktop\n' > worker.conf
  $ condor-policy lint .
  worker.conf:3:14: error: the startd will exit: NUM_CPUS does not parse, because this comment is part of its value [trailing-comment]
  NUM_CPUS = 4 # the rest are for the desktop
               ^~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
    fix (safe): move the comment to a line of its own
  
  worker.conf:2:1: warning: PREEEMPT has no effect: it is not a knob; did you mean PREEMPT? [knob-typo]
  PREEEMPT = Cpus > 8
  ^~~~~~~~
    fix (changes behaviour): write PREEMPT, and the setting will take effect
  
  Read 2 hosts as HTCondor 25.7.2:
    cm      central manager  common.conf, cm.conf
    worker  execute          common.conf, worker.conf
  Assumed: the default release (see --condor-version); built-in defaults in place of a root
           condor_config.
  Skipped: uid-domain-mismatch (pass a submit host's files too).
  1 error and 1 warning. 1 can be fixed with --fix, 2 with --fix=all; add --diff to preview.
  For more on a rule: condor-policy rule trailing-comment
  [1]

The JSON follows its schema, and every format is the same from run to run.

  $ condor-policy lint --format json . | "$TESTDIR/check-json" lint
  $ for format in text json sarif github gitlab junit; do
  >   condor-policy lint --format $format . > ../first
  >   condor-policy lint --format $format . | cmp - ../first
  > done

Rules and groups can be chosen, and the exit status follows --fail-on.

  $ condor-policy lint --select knobs --format github . | cut -d: -f3
  error file=worker.conf,line=3,endLine=3,col=12,endColumn=43,title=invalid-value
  warning file=worker.conf,line=2,endLine=2,col=1,endColumn=8,title=knob-typo
  $ condor-policy lint --ignore knob-typo,trailing-comment . | tail -n 1
  For more on a rule: condor-policy rule invalid-value
  $ condor-policy lint --select knob-typo --fail-on error . > /dev/null
  $ condor-policy lint --select knob-tpyo .
  condor-policy: error: there is no rule or group 'knob-tpyo'; did you mean 'knob-typo'?
  note: 'condor-policy rule' lists them
  [2]

A baseline accepts today's findings wherever their lines move, and no others.

  $ condor-policy lint --write-baseline ../baseline.json . | tail -n 1
  condor-policy: note: wrote 2 findings to ../baseline.json; pass it as --baseline, or name it under 'baseline:' in the project file
  No findings; 2 in the baseline.
  $ cat ../baseline.json
  {
    "baseline_version": 1,
    "findings": [
      {
        "file": "pool/worker.conf",
        "rule": "knob-typo",
        "knob": "PREEEMPT",
        "fingerprint": "0e858d4939e833f5f34f937f2b5a032f"
      },
      {
        "file": "pool/worker.conf",
        "rule": "trailing-comment",
        "knob": "NUM_CPUS",
        "fingerprint": "1b8d68439acf9313c3d979244d1c8ef4"
      }
    ]
  }
  $ sed -i '1i # A new first line.' worker.conf
  $ condor-policy lint --baseline ../baseline.json . | tail -n 1
  No findings; 2 in the baseline.
  $ echo 'NEGOTIATOR_INTERVALL = 30' >> cm.conf
  $ condor-policy lint --baseline ../baseline.json --format github . | cut -d: -f3
  warning file=cm.conf,line=2,endLine=2,col=1,endColumn=20,title=knob-typo
  $ condor-policy lint --write-baseline cm.conf .
  condor-policy: error: cm.conf exists and is not a baseline, so it is left as it is
  [2]
  $ condor-policy lint --baseline cm.conf . 2>&1 | cut -d: -f1-3
  condor-policy: error: cm.conf is not a baseline that this release reads
  note: 'condor-policy lint --write-baseline FILE' writes one

What cannot be read is an error, never "no findings".

  $ condor-policy lint missing
  condor-policy: error: cannot read missing: no such file or directory
  [2]
  $ mkdir ../empty && condor-policy lint ../empty
  condor-policy: error: no HTCondor configuration was found in ../empty
  [2]
  $ printf 'A\0B' > ../binary && condor-policy lint ../binary
  condor-policy: error: ../binary is a binary file, not an HTCondor configuration
  [2]
  $ condor-policy lint . > /dev/full
  condor-policy: error: cannot write the report: no space left on device
  [2]

Nothing outside the paths given is read, through an include or a link, and a loop of links ends.

  $ mkdir ../stranger && cd ../stranger
  $ echo 'SECRET line' > ../secret
  $ ln -s ../secret linked.conf && ln -s . loop && ln -s self self
  $ printf 'use ROLE : Execute\ninclude : ../secret\ninclude : linked.conf\nSTART = $ENV(SECRET)\n' > node.conf
  $ SECRET='SECRET (' condor-policy lint --format json . | grep -c 'SECRET[ ]'
  0
  [1]

A template's hole is unknown: it breaks no expression, and may set what seems to be missing.

  $ mkdir ../templated && cd ../templated
  $ printf 'use ROLE : Execute\n{{ site_settings }}\nSTARTD_ATTRS = Rack\nSTART = Cpus > {{ least }}\n' > node.conf.j2
  $ condor-policy lint . | tail -n 1
  Nothing was found, but not everything was read.

A file whose name and lines are both of another kind is not taken for a config, so no fix can damage it.

  $ printf 'FROM debian\nRUN echo "size = 60 # s" >> /etc/other\n' > Dockerfile
  $ cp Dockerfile before; condor-policy lint --project none --fix=all Dockerfile
  condor-policy: error: Dockerfile is a program or script, not an HTCondor configuration
  [2]
  $ cmp before Dockerfile
