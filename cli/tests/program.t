A misspelt command or option gets a suggestion.

  $ condor-policy lnit 2>&1 | head -n 1
  condor-policy: error: unknown command 'lnit'; did you mean 'lint'?
  $ condor-policy lint --fial-on error
  condor-policy: error: unknown option '--fial-on'; did you mean '--fail-on'?
  note: 'condor-policy lint --help' lists the options
  [2]
  $ condor-policy lint --format yaml
  condor-policy: error: --format takes text, json, sarif, github, gitlab or junit, not 'yaml'
  note: 'condor-policy lint --help' lists the options
  [2]
  $ condor-policy lint --condor-version latest
  condor-policy: error: --condor-version takes a release such as 25.7.2, not 'latest'
  note: 'condor-policy lint --help' lists the options
  [2]

The manual's pages on the rules are those that the rules give: run tools/rule-docs after changing one.

  $ OUT_DIR=rules "$ROOT/tools/rule-docs" && diff -r rules "$ROOT/docs/rules"
  $ condor-policy rule --format json | "$TESTDIR/check-json" rule

The man page and the completion are made from the commands.

  $ condor-policy help --man | grep -A 3 '^.SS .*init'
  .SS "condor\-policy init [OPTIONS] [FOLDER]"
  Write a project file that lists the hosts found.
  .TP
  .B FOLDER
  $ condor-policy help --bash-completion > completion
  $ complete() { bash -c '. ./completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _condor_policy; echo "${COMPREPLY[*]}"' - "$@"; }
  $ complete condor-policy li
  lint
  $ complete condor-policy lint --fa
  --fail-on
  $ complete condor-policy lint --format g
  github gitlab
  $ complete condor-policy rule knob-t
  knob-typo knob-too-new
