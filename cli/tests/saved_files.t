Ads, logs, submit files, the project file and the baseline give the same answer however an editor saved them. Here each
has a byte-order mark, CRLF and no final newline, and lies under a path with a space and an accent.

  $ cp -r "$ROOT/testdata/idle-node" plain
  $ printf 'version: 1\n\nhosts:\n  node1: hosts/node1.conf\nbaseline: accepted.json\n' > plain/.condor-policy.yaml
  $ (cd plain && condor-policy lint --baseline none --write-baseline accepted.json > /dev/null 2>&1)
  $ cp -r plain 'Zoë pool'
  $ for file in 'Zoë pool'/*.* 'Zoë pool'/logs/* 'Zoë pool'/.condor-policy.yaml; do
  >   { printf '\357\273\277'; sed 's/$/\r/' "$file" | head -c -2; } > saved && mv saved "$file"
  > done
  $ same() {
  >   (cd plain && condor-policy "$@") > expected 2>&1
  >   (cd 'Zoë pool' && condor-policy "$@") 2>&1 | diff expected - && head -n 1 expected
  > }
  $ same explain --brief --jobs jobs.ads --slots slots.ads --userprio userprio.ads
  Job 2.0 (bob) would evict job 1.0 (alice) from slot1_1@node1, although slot1@node2 is idle.
  $ same explain --brief --jobs bob-alert.sub --slots slots.ads
  Job 2.0 (bob-alert) would evict job 1.0 (alice) from slot1_1@node1, although slot1@node2 is idle.
  $ same why 1.0 logs history.ads
  Job 1.0 was evicted from node1.example.org because that machine prefers job 2.0 of
  $ same lint && tail -n 1 expected
  Read 1 host in hosts/ as HTCondor 25.7.2, with .condor-policy.yaml:
  No findings; 1 in the baseline.

Blank lines around ads and within a submit file change nothing.

  $ { printf '\n \n'; sed 's/^$/\n/' plain/slots.ads; echo; } > 'Zoë pool/slots.ads'
  $ sed G plain/bob-alert.sub > 'Zoë pool/bob-alert.sub'
  $ same explain --brief --jobs bob-alert.sub --slots slots.ads
  Job 2.0 (bob-alert) would evict job 1.0 (alice) from slot1_1@node1, although slot1@node2 is idle.

JSON stays valid when a name is in Latin-1.

  $ cd plain
  $ latin() { LC_ALL=C sed "s/bob/b$(printf '\366')b/g" "$@"; }
  $ latin jobs.ads > ../latin.ads
  $ condor-policy explain --brief --format json --jobs ../latin.ads --slots slots.ads | "$ROOT/cli/tests/check-json" explain
  $ latin logs/job.log logs/NegotiatorLog | condor-policy why --format json 1.0 - | "$ROOT/cli/tests/check-json" why

UTF-16, which PowerShell writes for '>', is refused by name.

  $ wide() { iconv -f UTF-8 -t UTF-16 "$1" > wide; }
  $ wide jobs.ads; condor-policy explain --jobs wide --slots slots.ads
  condor-policy: error: wide is UTF-16; save it as UTF-8
  [2]
  $ wide logs/job.log; condor-policy why 1.0 wide 2>&1 | head -n 1
  condor-policy: warning: skipped wide: it is UTF-16; save it as UTF-8
  $ wide .condor-policy.yaml; condor-policy lint --project wide
  condor-policy: error: wide is binary or UTF-16; save it as UTF-8
  [2]
  $ wide accepted.json; condor-policy lint --baseline wide 2>&1 | head -n 1
  condor-policy: error: wide is not a baseline that this release reads: it is binary or UTF-16; save it as UTF-8

Where HTCondor would refuse a config, the message names the cause.

  $ mkdir ../configs && cd ../configs
  $ cause() { printf "$1" > node.conf; condor-policy lint node.conf | head -n 1; }
  $ cause '\357\273\277use ROLE : Execute\n'
  node.conf:1:1: error: HTCondor will not start: the file starts with a byte-order mark, which HTCondor takes for part of a name; save it as UTF-8 without one [syntax-error]
  $ echo 'use ROLE : Execute' | iconv -f UTF-8 -t UTF-16 > node.conf; condor-policy lint node.conf | head -n 1
  node.conf:1:1: error: HTCondor will not start: this file is not a config: it is UTF-16 text, which HTCondor cannot read; save it as UTF-8 [syntax-error]
  $ cause 'use ROLE : Execute\nSTART = Owner == \342\200\234ann\342\200\235\n'
  node.conf:2:18: error: the startd will not start, since START does not parse: this is a typographic quote; use a plain '"' [expression-syntax]
  $ cause 'use ROLE : Execute\nSTART\302\240= True\n'
  node.conf:2:6: error: HTCondor will not start: HTCondor takes a no-break space (U+00A0) for part of the name; use a plain space [syntax-error]

A closed pipe ends the program silently, or with a message if the signal is ignored.

  $ echo "LONG = $(printf %0200000d 0)" > long.conf
  $ env --default-signal=PIPE condor-policy config --root-config long.conf LONG | head -c 4; echo
  LONG
  $ env --ignore-signal=PIPE condor-policy config --root-config long.conf LONG | true
  condor-policy: error: cannot write the report: broken pipe

A file that may not be read or written. Root first gives up its power to pass over permissions.

  $ as_user() { if [ "$(id -u)" = 0 ]; then setpriv --bounding-set -dac_override,-dac_read_search "$@"; else "$@"; fi; }
  $ mkdir ../closed && cd ../closed
  $ printf 'use ROLE : Execute\nNUM_CPUS = 4 # of eight\n' > node.conf
  $ chmod 000 node.conf && as_user condor-policy lint .
  condor-policy: error: no HTCondor configuration was found in .
  note: node.conf is a file that cannot be read
  [2]
  $ chmod 444 node.conf && as_user condor-policy lint --fix .
  condor-policy: error: cannot write node.conf: permission denied
  note: no file was changed
  [2]
  $ chmod 000 ../plain/logs/StartLog.node1 && as_user condor-policy why 1.0 ../plain/logs 2>&1 | head -n 2
  condor-policy: warning: cannot read ../plain/logs/StartLog.node1: permission denied
  Job 1.0 was evicted from node1.example.org because that machine prefers job 2.0 of

A signal that arrives while --fix writes is held until no copy is left behind. This one is sent by the limit on file size.

  $ chmod 644 node.conf && seq 2000 | sed 's/^/# /' >> node.conf && cp node.conf ../before
  $ (ulimit -c 0; ulimit -f 4; env --default-signal=XFSZ condor-policy lint --fix .; kill -l $?) 2> /dev/null | cat
  XFSZ
  $ cmp node.conf ../before && ls -A
  node.conf

Both typographic quotes of a string are replaced, and an apostrophe inside it stays.

  $ printf 'use ROLE : Execute\nSTART = Owner == \342\200\234o\342\200\231n\342\200\235 || Owner == \342\200\230b\342\200\231\n' > quotes.conf
  $ condor-policy lint --fix=all quotes.conf > /dev/null 2>&1; tail -n 1 quotes.conf
  START = Owner == "o’n" || Owner == "b"
