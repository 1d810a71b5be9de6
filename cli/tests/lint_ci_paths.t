Paths in reports for CI start at the repository's root, wherever the command runs and however they are spelt.

  $ mkdir -p one/.git one/pool && printf 'use ROLE : Execute\nPREEMPT = Cpus > 99999\nPREEEMPT = False\n' > one/pool/node.conf
  $ cp -R one two && ln -s two link
  $ reports() { for format in gitlab github sarif junit; do condor-policy lint --select knob-typo --format $format "$@"; done |
  >   sed '/"hosts"/,/]/d'; }
  $ (cd one && reports .) > wanted; sed 's/\\n/ /g' wanted | grep -o '[a-z/]*node.conf' | sort -u
  pool/node.conf
  $ (cd one/pool && reports .) | cmp - wanted
  $ (cd one/pool && reports ../pool/./node.conf) | cmp - wanted
  $ reports "$PWD/two" | cmp - wanted
  $ reports link/pool | cmp - wanted

A work tree has a file for .git. A submodule's files are named from the repository around it.

  $ rmdir two/.git && echo 'gitdir: /elsewhere/.git/worktrees/two' > two/.git
  $ echo 'gitdir: ../.git/modules/pool' > one/pool/.git
  $ reports two/pool | cmp - wanted
  $ reports one/pool | cmp - wanted

Without .git, the CI service says where the checkout is.

  $ rm two/.git
  $ (export CI_PROJECT_DIR=$PWD/two && cd two/pool && reports .) | cmp - wanted
  $ (export GITHUB_WORKSPACE=$PWD/two && reports two/pool) | cmp - wanted
