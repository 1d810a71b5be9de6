init lists the hosts that discovery finds.

  $ mkdir -p site/common site/cm/config.d site/workers/config.d && cd site
  $ echo 'CONDOR_HOST = cm.example.org' > common/pool.conf
  $ echo 'use ROLE : CentralManager' > cm/config.d/10-role
  $ printf 'WANT_SUSPEND = False\nSITE_OWNER = physics\n' > workers/config.d/10-policy
  $ condor-policy lint --format json . > ../discovered.json
  $ condor-policy init --condor-version 24.0.12
  Read 2 hosts as HTCondor 24.0.12:
    cm       central manager   common/pool.conf, cm/config.d/10-role
    workers  probably execute  common/pool.conf, workers/config.d/10-policy
  Wrote .condor-policy.yaml. Check its hosts and its condor_version, then run 'condor-policy lint'.
  $ grep -v '^ *#' .condor-policy.yaml | cat -s
  version: 1
  
  condor_version: 24.0.12
  
  hosts:
    cm:  # central manager
      files:
        - common/pool.conf
        - cm/config.d
    workers:  # probably execute
      files:
        - common/pool.conf
        - workers/config.d
      daemons: [startd]  # a guess: the files do not say
  
  $ condor-policy init
  condor-policy: error: .condor-policy.yaml exists, and is left as it is
  note: --print shows what a new one would hold
  [2]
  $ condor-policy init --print --format json | "$TESTDIR/check-json" init

The file applies with no paths, from a folder below, and to its folder from outside.

  $ condor-policy lint
  workers/config.d/10-policy:2:1: note: SITE_OWNER has no effect: HTCondor does not read it, and no other setting uses it [unused-setting]
  SITE_OWNER = physics
  ^~~~~~~~~~
    fix: delete it, or if it is meant as an attribute, list it in STARTD_ATTRS or the like
  
  Read 2 hosts as HTCondor 24.0.12, with .condor-policy.yaml:
    cm       central manager   common/pool.conf, cm/config.d/10-role
    workers  probably execute  common/pool.conf, workers/config.d/10-policy
  Assumed: built-in defaults in place of a root condor_config; 32 cores and 128 GiB where no size is
           stated on workers.
  Skipped: uid-domain-mismatch (pass a submit host's files too).
  1 note.
  For more on a rule: condor-policy rule unused-setting
  $ (cd cm && condor-policy lint | grep -A 2 ^Read)
  Read 2 hosts in ../ as HTCondor 24.0.12, with ../.condor-policy.yaml:
    cm       central manager   common/pool.conf, cm/config.d/10-role
    workers  probably execute  common/pool.conf, workers/config.d/10-policy
  $ (cd .. && condor-policy lint site | grep -A 2 ^Read)
  Read 2 hosts in site/ as HTCondor 24.0.12, with site/.condor-policy.yaml:
    cm       central manager   common/pool.conf, cm/config.d/10-role
    workers  probably execute  common/pool.conf, workers/config.d/10-policy

It sets severities and declares the site's names, also when only some files are given.

  $ printf 'rules:\n  unused-setting: error\n  knobs: off\n' >> .condor-policy.yaml
  $ condor-policy lint --format github workers | cut -d: -f3
  error file=workers/config.d/10-policy,line=2,endLine=2,col=1,endColumn=10,title=unused-setting
  $ echo 'knobs: ["SITE_*"]' >> .condor-policy.yaml
  $ condor-policy lint | tail -n 1
  No findings.

A config that no host reads is named.

  $ echo 'use ROLE : Submit' > login.conf
  $ condor-policy lint | grep '^Not checked'
  Not checked: login.conf, which no host in the project file reads.

A misspelt key or rule gets a suggestion.

  $ printf 'rules:\n  knob-tpyo: off\n' > .condor-policy.yaml && condor-policy lint
  .condor-policy.yaml:2:3: error: there is no rule or group 'knob-tpyo'; did you mean 'knob-typo'?
    knob-tpyo: off
    ^~~~~~~~~
  note: 'condor-policy rule' lists them
  [2]
  $ echo 'condor_verison: 24.0' > .condor-policy.yaml && condor-policy lint
  .condor-policy.yaml:1:1: error: unknown key 'condor_verison'; did you mean 'condor_version'?
  condor_verison: 24.0
  ^~~~~~~~~~~~~~
  note: the keys here are version, condor_version, hosts, exclude, rules, baseline, knobs, attributes, template_values, submit_files and promises
  [2]
  $ condor-policy lint --project none . > /dev/null
