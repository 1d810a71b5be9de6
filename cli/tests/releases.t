Each release of HTCondor is answered from its own facts.

A submit command does nothing in a release that does not have it.

  $ mkdir gpus
  $ printf 'use ROLE : CentralManager\nuse ROLE : Submit\nCONDOR_HOST = cm.example.org\n' > gpus/cm.conf
  $ printf 'use ROLE : Execute\nCONDOR_HOST = cm.example.org\nMACHINE_RESOURCE_GPUs = 1\n' > gpus/worker.conf
  $ printf 'executable = a\nrequest_gpus = 1\ngpus_minimum_capability = 8.0\nqueue\n' > ann.sub
  $ gpus="--config gpus --machine worker:gpus=1,gpu_capability=6.1 --jobs ann.sub"
  $ condor-policy explain $gpus --format json | jq -r .outcome
  no-match
  $ condor-policy explain $gpus --condor-version 23.0.20 --format json 2>/dev/null | jq -r .outcome
  idle
  $ condor-policy explain $gpus --condor-version 23.0.20 2>&1 | grep -o 'gpus_minimum_capability has.*'
  gpus_minimum_capability has no effect in HTCondor 23.0.20: it came in HTCondor 23.5.0

From 25.10 a site can add clauses to a slot's Requirements. A static slot reads the PSLOT_ list too.

  $ mkdir clauses && cp gpus/cm.conf clauses
  $ guest() {
  >   printf 'use ROLE : Execute\nCONDOR_HOST = cm.example.org\nNoGuests = TARGET.Owner != "guest"\n' > clauses/worker.conf
  >   printf "$2" >> clauses/worker.conf
  >   condor-policy prove can-start --job 'Owner == "guest"' --config clauses --condor-version $1 --format json | jq -r .verdict
  > }
  $ guest 25.8.2 'SLOT_REQUIREMENTS_CLAUSES = NoGuests\n'
  holds
  $ guest 25.13.2 'SLOT_REQUIREMENTS_CLAUSES = NoGuests\n'
  fails
  $ guest 25.13.2 'SLOT_REQUIREMENTS_CLAUSES = NeverDefined\n'
  holds
  $ guest 25.13.2 'PSLOT_REQUIREMENTS_CLAUSES = NoGuests\n'
  fails
  $ guest 25.13.2 'use FEATURE : StaticSlots\nPSLOT_REQUIREMENTS_CLAUSES = NoGuests\n'
  fails
  $ guest 25.13.2 'DSLOT_REQUIREMENTS_CLAUSES = NoGuests\n'
  unknown
  $ guest 25.13.2 'STARTD_HEALTH_EXPRS = 1, 0\n'
  fails
  $ guest 25.13.2 'STARTD_HEALTH_EXPRS = 1, 0.5\n'
  holds
