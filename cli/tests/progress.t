A command that is kept waiting shows a line on the terminal, and wipes it before its warnings and its report. Nothing
of it goes to a pipe. They all wait at once, to keep the test short.

  $ cd "$ROOT/testdata/idle-node"
  $ slow() { "$TESTDIR/slow-input" "$@" 2>&1 & }
  $ {
  > slow hosts/node1.conf lint -
  > slow hosts/node1.conf config --config - START
  > slow hosts/node1.conf prove never-starts --job false --config -
  > slow hosts/node1.conf diff hosts/node2.conf -
  > slow bob-alert.sub job --config hosts --jobs -
  > slow jobs.ads explain --config hosts --slots slots.ads --jobs -
  > slow jobs.ads simulate --config hosts --slots slots.ads --jobs -
  > slow history.ads replay --config hosts --slots slots.ads --runs 1 --history -
  > slow logs/job.log why -
  > slow slots.ads eval --my - Name
  > wait
  > } | sort
  config shows progress, and leaves what a pipe gets
  diff shows progress, and leaves what a pipe gets
  eval shows progress, and leaves what a pipe gets
  explain shows progress, and leaves what a pipe gets
  job shows progress, and leaves what a pipe gets
  lint shows progress, and leaves what a pipe gets
  prove shows progress, and leaves what a pipe gets
  replay shows progress, and leaves what a pipe gets
  simulate shows progress, and leaves what a pipe gets
  why shows progress, and leaves what a pipe gets
