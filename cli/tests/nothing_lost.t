prove --save replaces only its own output.

  $ mkdir pool dump
  $ printf 'DAEMON_LIST = MASTER, STARTD\nPREEMPT = time() - JobStart > 3600\nWANT_SUSPEND = False\n' > pool/worker.conf
  $ echo 'DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR, SCHEDD' > pool/cm.conf
  $ save() { condor-policy prove never-evicted --config pool --save "$@" | grep Saved; }
  $ echo 'Name = "precious"' > dump/jobs.ads
  $ save dump
  condor-policy: error: dump/jobs.ads was not written by condor-policy, or has been edited, so it is left as it is
  note: no file was changed; choose another folder, or move the file away
  [1]
  $ ls -A dump && cat dump/jobs.ads
  jobs.ads
  Name = "precious"
  $ save example
  Saved as example/slots.ads and example/jobs.ads.
  $ cp example/slots.ads example/userprio.ads
  $ save example --job 'Owner == "ann"' && ls example
  Saved as example/slots.ads and example/jobs.ads.
  jobs.ads
  slots.ads
  $ condor-policy eval --my example/jobs.ads Owner | head -n 1
  "ann"
  $ echo 'Edited = true' >> example/slots.ads
  $ save example 2>&1 | head -n 1
  condor-policy: error: example/slots.ads was not written by condor-policy, or has been edited, so it is left as it is

A broken link is not replaced by a file.

  $ ln -s elsewhere/project.yaml pool/.condor-policy.yaml
  $ condor-policy init pool
  condor-policy: error: cannot write pool/.condor-policy.yaml: it is a broken link
  note: no file was changed
  [2]
  $ rm pool/.condor-policy.yaml

--write-baseline keeps the entries that a run did not look for, and drops those that it no longer finds.

  $ mkdir -p site/a site/b && cd site
  $ printf 'use ROLE : Execute\nPREEEMPT = Cpus > 8\nNUM_CPUS = 4 # four\n' | tee a/node.conf > b/node.conf
  $ write() { condor-policy lint --write-baseline "$@" 2>&1 >/dev/null | sed 's/;.*//'; }
  $ entries() { jq -r '.findings[] | .file + " " + .rule' base.json; }
  $ write base.json . && cp base.json ../whole.json
  condor-policy: note: wrote 4 findings to base.json
  $ write base.json --select knob-typo . && cmp base.json ../whole.json
  condor-policy: note: wrote 2 findings to base.json, and kept 2 that this run did not look for
  $ write base.json --ignore knob-typo . && cmp base.json ../whole.json
  condor-policy: note: wrote 2 findings to base.json, and kept 2 that this run did not look for
  $ write base.json a && cmp base.json ../whole.json
  condor-policy: note: wrote 2 findings to base.json, and kept 2 that this run did not look for
  $ (cd b && write ../base.json .) && cmp base.json ../whole.json
  condor-policy: note: wrote 2 findings to ../base.json, and kept 2 that this run did not look for
  $ write base.json "$PWD/a/node.conf" && cmp base.json ../whole.json
  condor-policy: note: wrote 2 findings to base.json, and kept 2 that this run did not look for
  $ condor-policy lint --baseline base.json a | tail -n 1
  No findings; 2 in the baseline.
  $ sed -i /PREEEMPT/d a/node.conf b/node.conf && write base.json a && entries
  condor-policy: note: wrote 1 finding to base.json, and kept 2 that this run did not look for
  a/node.conf trailing-comment
  b/node.conf knob-typo
  b/node.conf trailing-comment
  $ rm -r b && write base.json . && entries
  condor-policy: note: wrote 1 finding to base.json
  a/node.conf trailing-comment

A line of a shared file may matter only to a host that was left out.

  $ mkdir ../shared-file && cd ../shared-file
  $ printf 'CONDOR_HOST = cm.example.org\nSTART = KeybordIdle > 900\n' > common.conf
  $ echo 'use ROLE : Execute' > worker.conf && echo 'use ROLE : CentralManager' > cm.conf
  $ write base.json . && write base.json common.conf cm.conf && entries
  condor-policy: note: wrote 1 finding to base.json
  condor-policy: note: wrote 0 findings to base.json, and kept 1 that this run did not look for
  common.conf attribute-never-defined

A baseline that cannot be read is not replaced.

  $ echo '<<<<<<< HEAD' >> base.json && write base.json . | cut -d: -f1-3 && tail -n 1 base.json
  condor-policy: error: base.json is not a baseline that this release reads
  note: it is left as it is
  <<<<<<< HEAD
