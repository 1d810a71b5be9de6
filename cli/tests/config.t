A pool of two hosts that share a file.

  $ mkdir pool
  $ cat > pool/common.conf <<'.'
  > Unattended = KeyboardIdle > 15 * $(MINUTE)
  > START = $(Unattended)
  > MAX_DEFAULT_LOG = 1000
  > .
  $ cat > pool/cm.conf <<'.'
  > use ROLE : CentralManager
  > NEGOTIATOR.MAX_DEFAULT_LOG = $(MAX_DEFAULT_LOG)0
  > .
  $ cat > pool/ep.conf <<'.'
  > use ROLE : Execute
  > START = ($(START)) || Department == "physics"
  > if version < 9.0
  >   START = False
  > endif
  > .
  $ ask() { condor-policy config --host cm=pool/common.conf,pool/cm.conf --host ep=pool/common.conf,pool/ep.conf "$@"; }

A value, its unexpanded text and each assignment, on the hosts that read it.

  $ ask START
  START = (KeyboardIdle > 15 * 60) || Department == "physics"
    on ep
    unexpanded: ($(Unattended)) || Department == "physics"
    assignments:
      built in            overwritten  START = True
      pool/common.conf:2  sets it      START = $(Unattended)
      pool/ep.conf:2      extends it   START = ($(START)) || Department == "physics"
      pool/ep.conf:4      not taken    START = False
    macros:
      pool/common.conf:1  Unattended = KeyboardIdle > 15 * $(MINUTE)
      built in            MINUTE = 60
  
  No daemon on cm reads START.
  $ ask --condor-version 8.8.15 --set 'ep:START=$(START) || Test' START
  START = False || Test
    on ep
    assignments:
      built in            overwritten  START = True
      pool/common.conf:2  overwritten  START = $(Unattended)
      pool/ep.conf:2      overwritten  START = ($(START)) || Department == "physics"
      pool/ep.conf:4      sets it      START = False
      <--set>             extends it   START = $(START) || Test
  
  No daemon on cm reads START.

Hosts that agree share an answer, and daemons that disagree are named.

  $ ask MINUTE DAEMON_LIST
  MINUTE = 60
    on cm and ep
    assignments:
      built in  sets it  MINUTE = 60
  
  DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR
    on cm
    assignments:
      built in                              sets it     DAEMON_LIST = MASTER
      pool/cm.conf:1 (ROLE:CentralManager)  extends it  DAEMON_LIST = $(DAEMON_LIST) COLLECTOR NEGOTIATOR
  
  DAEMON_LIST = MASTER STARTD
    on ep
    assignments:
      built in                       sets it     DAEMON_LIST = MASTER
      pool/ep.conf:1 (ROLE:Execute)  extends it  DAEMON_LIST = $(DAEMON_LIST) STARTD
  $ ask MAX_DEFAULT_LOG
  MAX_DEFAULT_LOG = 1000
    on cm (master, collector)
    assignments:
      built in            overwritten         MAX_DEFAULT_LOG = 10 Mb
      pool/common.conf:3  sets it             MAX_DEFAULT_LOG = 1000
      pool/cm.conf:2      for another daemon  NEGOTIATOR.MAX_DEFAULT_LOG = $(MAX_DEFAULT_LOG)0
  
  MAX_DEFAULT_LOG = 10000
    on cm (negotiator)
    assignments:
      built in            overwritten  MAX_DEFAULT_LOG = 10 Mb
      pool/common.conf:3  sets it      MAX_DEFAULT_LOG = 1000
      pool/cm.conf:2      extends it   NEGOTIATOR.MAX_DEFAULT_LOG = $(MAX_DEFAULT_LOG)0
  
  MAX_DEFAULT_LOG = 1000
    on ep
    assignments:
      built in            overwritten  MAX_DEFAULT_LOG = 10 Mb
      pool/common.conf:3  sets it      MAX_DEFAULT_LOG = 1000
  $ ask --subsystem SCHEDD MAX_DEFAULT_LOG
  MAX_DEFAULT_LOG = 1000
    on cm (schedd)
    assignments:
      built in            overwritten         MAX_DEFAULT_LOG = 10 Mb
      pool/common.conf:3  sets it             MAX_DEFAULT_LOG = 1000
      pool/cm.conf:2      for another daemon  NEGOTIATOR.MAX_DEFAULT_LOG = $(MAX_DEFAULT_LOG)0
  
  MAX_DEFAULT_LOG = 1000
    on ep
    assignments:
      built in            overwritten  MAX_DEFAULT_LOG = 10 Mb
      pool/common.conf:3  sets it      MAX_DEFAULT_LOG = 1000
  $ ask MAX_JOBS_PER_OWNER
  MAX_JOBS_PER_OWNER = 100000
    on cm and ep, where the schedd that reads it does not run
    assignments:
      built in  sets it  MAX_JOBS_PER_OWNER = 100000

An undefined knob is an answer, with a suggestion from HTCondor's names or the site's.

  $ ask PREEEMPT Unatended
  PREEEMPT is not defined; did you mean PREEMPT?
    on cm and ep
  
  Unatended is not defined; did you mean Unattended?
    on cm and ep

The JSON report follows its schema.

  $ ask --format json START MAX_DEFAULT_LOG DAEMON_LIST PREEEMPT > report.json
  $ "$ROOT/cli/tests/check-json" config < report.json
  $ grep -E '^      "(value|differs|suggestion)"' report.json
        "value": "(KeyboardIdle > 15 * 60) || Department == \"physics\"",
        "differs": false,
        "suggestion": null,
        "value": "1000",
        "differs": true,
        "suggestion": null,
        "value": "MASTER COLLECTOR NEGOTIATOR",
        "differs": true,
        "suggestion": null,
        "value": null,
        "differs": false,
        "suggestion": "PREEMPT",

What cannot be known is said, with the reason. The command is not run, and the environment is read only if asked.

  $ cat > unknown.conf <<'.'
  > A = $ENV(SITE) $(IP_ADDRESS) $(DETECTED_CPUS) $(FromCommand) “x”
  > include command : touch ran
  > .
  $ SITE=north condor-policy config --host h=unknown.conf A
  A = <unknown> <unknown> 32 <unknown> \xe2\x80\x9cx\xe2\x80\x9d    (on an assumed machine) (esc)
    on h
    unexpanded: $ENV(SITE) $(IP_ADDRESS) $(DETECTED_CPUS) $(FromCommand) \xe2\x80\x9cx\xe2\x80\x9d (esc)
    assignments:
      unknown.conf:1  sets it  A = $ENV(SITE) $(IP_ADDRESS) $(DETECTED_CPUS) $(FromCommand) \xe2\x80\x9cx\xe2\x80\x9d (esc)
    macros:
      detected     IP_ADDRESS = <unknown>
      detected     DETECTED_CPUS = 32
      not defined  FromCommand
    note: unknown.conf:2: it may be different: touch ran was not read: it is a command, which is never run
    note: DETECTED_CPUS is assumed to be 32
    note: unknown.conf:1: $ENV() is not read; --use-environment allows it
    note: unknown.conf:1: only the running host knows IP_ADDRESS
    note: unknown.conf:1: it holds a typographic quote (U+201C), which HTCondor keeps as it is
  
  Not read: touch ran (it is a command, which is never run).
  $ SITE=north condor-policy config --host h=unknown.conf --use-environment A | head -n 1
  A = north <unknown> 32 <unknown> \xe2\x80\x9cx\xe2\x80\x9d    (on an assumed machine) (esc)
  $ condor-policy config --root-config unknown.conf A > /dev/null; test ! -e ran
  $ printf '{%% if gpus %%}\nSTART = RequestGpus > {{ least }}\n{%% endif %%}\n' > ep.conf.j2
  $ condor-policy config --host ep=ep.conf.j2 START
  START = <unknown>
    on ep
    assignments:
      built in      sets it     START = True
      ep.conf.j2:2  may set it  START = RequestGpus > <unknown>
    note: ep.conf.j2:2: START is assigned under a condition that we cannot decide

With --root-config the files are read as condor_config_val reads them.

  $ printf 'A = plain\nSTARTD.A = startd\nSECOND.A @=end\n  two\n  lines\n@end\nB =\n' > condor_config
  $ condor-policy config --root-config condor_config --subsystem STARTD --local-name SECOND A B
  A = two
        lines
    assignments:
      condor_config:1  loses to a prefix  A = plain
      condor_config:2  loses to a prefix  STARTD.A = startd
      condor_config:3  sets it            SECOND.A = two lines
  
  B is empty
    assignments:
      condor_config:7  sets it  B =
  $ printf 'START = a && \\\n  b &&\n  (c || \\\n   d)\n' > condor_config
  $ condor-policy config --root-config condor_config START
  condor_config:3:3: error: HTCondor will not start: this line is not part of START: the line before it does not end in a backslash
    (c || \
    ^~~~~~~
  note: HTCondor reports this at line 4
  [1]
  $ condor-policy config --root-config condor_config --format json START | "$ROOT/cli/tests/check-json" config

A cycle is shown as its loop.

  $ printf 'OLD = $(START)\nSTART = $(OLD) && x\n' > condor_config
  $ condor-policy config --root-config condor_config START
  START cannot be expanded
    unexpanded: $(OLD) && x
    assignments:
      built in         overwritten  START = True
      condor_config:2  sets it      START = $(OLD) && x
    macros:
      condor_config:1  OLD = $(START)
      condor_config:2  START = $(OLD) && x
  condor_config:1:7: error: START refers to itself: START -> OLD -> START; HTCondor would hang on it
  OLD = $(START)
        ^~~~~~~~
  condor_config:2:9: note: START uses OLD
  START = $(OLD) && x
          ^~~~~~
  [1]

Text from the input stays text.

  $ printf 'A = \033[31mred\377\n' > condor_config
  $ condor-policy config --root-config condor_config A
  A = <U+001B>[31mred<FF>
    assignments:
      condor_config:1  sets it  A = <U+001B>[31mred<FF>

Mistakes on the command line.

  $ condor-policy config --root-config missing A
  condor-policy: error: cannot read missing: no such file or directory
  [2]
  $ condor-policy config --root-config condor_config --config pool A
  condor-policy: error: --root-config names one host's whole configuration; leave out --config and --host
  [2]
  $ condor-policy config pool/cm.conf START
  condor-policy: error: 'pool/cm.conf' is a path, not a knob; write --config pool/cm.conf
  [2]
