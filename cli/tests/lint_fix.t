--diff previews, and its patch gives what --fix writes.

  $ mkdir pool && cd pool
  $ printf 'use ROLE : Execute\r\n# caf\351\r\nNUM_CPUS = 4 # of eight\r\nPREEEMPT = Cpus > 8' > 'my node.conf'
  $ chmod 640 'my node.conf' && cp -p 'my node.conf' ../before
  $ condor-policy lint --diff --fix=all . > ../patch
  condor-policy: note: this would fix 2 findings in 1 file: 1 knob-typo and 1 trailing-comment
  [1]
  $ cmp 'my node.conf' ../before
  $ cp -r . ../copy && (cd ../copy && patch --binary -s -p0 < ../patch && cp 'my node.conf' ../patched)

--fix leaves what would change behaviour, and keeps the mode, the line ends and every other byte.

  $ condor-policy lint --fix --format github . | cut -d: -f3
  condor-policy: note: fixed 1 finding in 1 file: 1 trailing-comment
  warning file=my node.conf,line=5,endLine=5,col=1,endColumn=8,title=knob-typo
  $ cat -v 'my node.conf'; echo
  use ROLE : Execute^M
  # cafM-i^M
  # of eight^M
  NUM_CPUS = 4^M
  PREEEMPT = Cpus > 8
  $ condor-policy lint --fix=all --format json . | "$TESTDIR/check-json" lint
  condor-policy: note: fixed 1 finding in 1 file: 1 knob-typo
  $ cmp 'my node.conf' ../patched
  $ stat -c %a 'my node.conf'
  640

A second run changes nothing.

  $ condor-policy lint --fix=all . | tail -n 1
  No findings.
  $ cmp 'my node.conf' ../patched && ls -A
  my node.conf

A file that several hosts reach through links is fixed once, and the links stay.

  $ mkdir -p ../linked/a ../linked/b ../linked/.store && cd ../linked
  $ echo 'NUM_CPUS = 4 # of eight' > .store/size
  $ for host in a b; do echo 'use ROLE : Execute' > $host/10-role.conf; ln -s ../.store/size $host/20-size.conf; done
  $ condor-policy lint --fix . > /dev/null
  condor-policy: note: fixed 1 finding in 1 file: 1 trailing-comment
  $ cat .store/size && readlink a/20-size.conf
  # of eight
  NUM_CPUS = 4
  ../.store/size

When the disk fills, nothing is lost and nothing is left behind.

  $ mkdir ../full && cd ../full
  $ { echo 'use ROLE : Execute'; echo 'NUM_CPUS = 4 # of eight'; seq 2000 | sed 's/^/# /'; } > node.conf
  $ cp node.conf ../before
  $ (trap '' XFSZ; ulimit -f 4; condor-policy lint --fix . 2>&1) | cat
  condor-policy: error: cannot write node.conf: file too large
  note: no file was changed
  $ cmp node.conf ../before && ls -A
  node.conf
