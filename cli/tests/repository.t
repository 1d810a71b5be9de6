A repository is read as it stands. The tools have transcripts of their own; this one is about what they share.

  $ findings() { condor-policy lint --format json "$@" | python3 -c '
  > import json, sys
  > for f in json.load(sys.stdin)["findings"]: print(f["file"], f["line"], f["severity"], f["rule"])'; }
  $ hosts() { condor-policy lint --format json "$@" | python3 -c '
  > import json, sys
  > for h in json.load(sys.stdin)["hosts"]: print(h["name"] + ":", *h["files"])'; }
  $ put() { mkdir -p "$(dirname "$1")"; printf "$2" > "$1"; }

Other programs' files are not read, however they are named:

  $ put other/50-worker.conf 'CONDOR_HOST = cm\nDAEMON_LIST = MASTER, STARTD\n'
  $ put other/10-master.conf '[program:master]\ncommand=/usr/sbin/condor_master -f\nuser=root\n'
  $ put other/20-log.conf '$ModLoad imuxsock\n*.info /var/log/messages\nSIZE=4\n'
  $ put other/site.conf 'variable X = 1;\nNUM_CPUS = 4;\ny = 2;\nz = 3;\n'
  $ put other/puppet 'START=yes\n'
  $ put other/sysconfig 'export CONDOR_HOST=cm\nNUM_CPUS=4\n'
  $ hosts other
  other: other/50-worker.conf

A named file that is something else is called by its name:

  $ put flow.dag 'JOB fit step.sub\nVARS fit sample="a"\n'; condor-policy lint flow.dag
  condor-policy: error: flow.dag is a DAG file, not an HTCondor configuration
  [2]

Numbered alternatives are separate hosts, and do not overwrite each other:

  $ put ce/01-base.conf 'CONDOR_HOST = cm\nDAEMON_LIST = MASTER, SCHEDD\n'
  $ for batch in pbs slurm; do put ce/02-$batch.conf "$batch = 1\nSCHEDD_ATTRS = $batch\nSCHEDD_NAME = a\nSCHEDD_INTERVAL = 9\n"; done
  $ hosts ce; findings ce
  pbs: ce/01-base.conf ce/02-pbs.conf
  slurm: ce/01-base.conf ce/02-slurm.conf

What is found in a sample is a note, unless it is asked for:

  $ put site/pool/node.conf 'use ROLE : Execute\nCONDOR_HOST = cm\n'
  $ put site/examples/node.conf 'use ROLE : Execute\nCONDOR_HOST = cm\nPREEEMPT = True\n'
  $ findings site; findings site/examples
  site/examples/node.conf 3 note knob-typo
  site/examples/node.conf 3 warning knob-typo

A macro that a program nearby writes is not missing. One that nothing writes is:

  $ put made/node.conf 'use ROLE : Execute\nCONDOR_HOST = cm\nSTART = $(StartTag)\nRANK = $(Nothing) + 1\n'
  $ put made/write.py 'condor.write("StartTag = " + tag)\n'
  $ findings made | sort
  made/node.conf 3 note undefined-macro
  made/node.conf 4 warning undefined-macro

A fragment for HTCondor-CE extends the package's configuration:

  $ put front/condor-ce/config.d/99-local.conf 'COLLECTOR_REQUIREMENTS = $(COLLECTOR_REQUIREMENTS) || Old\n'
  $ findings front; condor-policy config --config front DAEMON_LIST | head -n 1
  DAEMON_LIST = MASTER COLLECTOR SCHEDD JOB_ROUTER

A file that is named alone keeps its host, its own spelling, and the report to itself:

  $ mkdir -p repo/.git
  $ put repo/ep/config.d/10-base 'use ROLE : Execute\nCONDOR_HOST = cm\nIsLab = True\nPREEEMPT = True\n'
  $ put repo/ep/config.d/20-policy 'START = $(IsLab) || Big\nBig = 1\nSTARTD_ATTRS = Big\nRANKK = 1\n'
  $ (cd repo/ep/config.d; findings 20-policy)
  20-policy 4 warning knob-typo
  $ (cd repo; findings --project none ep/config.d/20-policy | grep error)
  ep/config.d/20-policy 1 error undefined-macro

The root file of HTCondor's packages names optional files. They are absent, and lower no finding:

  $ put stock/condor_config 'LOCAL_CONFIG_FILE = /etc/condor/condor_config.local\nREQUIRE_LOCAL_CONFIG_FILE = false\n'
  $ echo 'LOCAL_CONFIG_DIR = /usr/share/condor/config.d,/etc/condor/config.d' >> stock/condor_config
  $ put stock/config.d/10-policy 'use ROLE : Personal\nMaxJobRetirementTime = 5 * $(MINUTTE)\n'
  $ findings stock | grep undefined
  stock/config.d/10-policy 2 error undefined-macro

Of an optional file elsewhere, or of one that is a broken link, we know nothing. A near miss is then no error:

  $ ln -s /opt/site/local stock/condor_config.local; findings stock | grep undefined; rm stock/condor_config.local
  stock/config.d/10-policy 2 warning undefined-macro
  $ echo 'include ifexist : /opt/site/policy' >> stock/config.d/10-policy; findings stock | grep undefined
  stock/config.d/10-policy 2 warning undefined-macro

An entry of config.d that cannot be read is never taken for absent, with or without a root file:

  $ put node/config.d/00-base 'use ROLE : Personal\n'; put outside 'PREEMPT = True\n'
  $ verdict() { condor-policy prove never-evicted --config node --format json | grep '"verdict"' | head -n 1; }
  $ verdict
    "verdict": "holds",
  $ try() { verdict; condor-policy lint node | grep -c 50-limit; rm node/config.d/50-limit; }
  $ ln -s ../../outside node/config.d/50-limit; try
    "verdict": "unknown",
  1
  $ ln -s /no/such/file node/config.d/50-limit; try
    "verdict": "unknown",
  1
  $ put node/config.d/50-limit 'RANK = 0\nA = 1\0\nPREEMPT = True\n'; try
    "verdict": "unknown",
  1
  $ mkfifo node/config.d/50-limit; try
    "verdict": "unknown",
  1
  $ put node/condor_config 'LOCAL_CONFIG_DIR = /etc/condor/config.d\n'; ln -s /no/such/file node/config.d/50-limit; try
    "verdict": "unknown",
  1

Zeros at the end of a file change nothing for HTCondor, so that file is read:

  $ put node/config.d/50-limit 'PREEMPT = time() - JobStart > 60\nWANT_SUSPEND = False\n\0\0\0'; verdict
    "verdict": "fails",

Lines that end in a carriage return alone are one line:

  $ put mac.conf '# policy\rSTART = False\r'; condor-policy lint mac.conf | head -n 1
  mac.conf:1:1: error: 2 lines here are parted only by carriage returns, so HTCondor takes all of them for one comment [bare-carriage-return]

One line that is wrong on several hosts is one finding, however it shows on each:

  $ put two/common.conf 'CONDOR_HOST = cm\nNUM_CPUS = $(Size)\n'
  $ for size in big small; do put two/$size.conf "DAEMON_LIST = MASTER, STARTD\nSize = 4\nMEMORY = 1000\n"; done
  $ echo 'UPDATE_INTERVAL = $(Size) $(Unit)' >> two/common.conf; echo 'Unit = s' >> two/big.conf; echo 'Unit = m' >> two/small.conf
  $ findings two | grep -c invalid-value
  1

A file for HTCondor in another program's folder is not HTCondor's:

  $ put image/Dockerfile 'FROM debian\nCOPY node.conf /etc/condor/config.d/\nCOPY 20-condor.ini /etc/osg/config.d/\n'
  $ put image/node.conf 'use ROLE : Execute\n'; put image/20-condor.ini '; a comment\n[Condor]\nenabled = True\n'
  $ hosts image
  image: image/node.conf

A ConfigMap's key is no secret, and files that the environment names may set what is missing:

  $ put pod/01-security.conf 'use ROLE : Execute\n'; put pod/items.yaml 'condor:\n  - key: 01-security.conf\n'
  $ condor-policy lint pod | grep -c '<secret>'
  0
  [1]
  $ put job/start.sh '#!/bin/sh\nexport _CONDOR_LOCAL_CONFIG_DIR=$1\nexport _CONDOR_DAEMON_LIST="MASTER STARTD"\n'
  $ printf '%s\n' "export _CONDOR_START='\$(Policy)'" condor_master >> job/start.sh; findings job
  job/start.sh 4 note undefined-macro
