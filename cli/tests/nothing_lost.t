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
