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
  fails
  $ guest 25.13.2 'STARTD_HEALTH_EXPRS = 1, 0\n'
  fails
  $ guest 25.13.2 'STARTD_HEALTH_EXPRS = 1, 0.5\n'
  holds

A clause is checked as START is, and one that is listed but not set is named.

  $ guest 25.13.2 'Broken = 1 +\nSLOT_REQUIREMENTS_CLAUSES = NoGests, Broken, Healthy\n' > /dev/null
  $ condor-policy lint clauses --condor-version 25.13.2 --format json | jq -r '.findings[].message'
  the startd will not start, since Broken does not parse: the expression ends after '+', where a value must follow
  the clause NoGests does nothing: SLOT_REQUIREMENTS_CLAUSES lists it, but NoGests is not set
  NoGuests has no effect: HTCondor does not read it, and no other setting uses it
  $ condor-policy lint clauses --format json | jq -r '.findings[].message'
  SLOT_REQUIREMENTS_CLAUSES has no effect in 25.7.2: HTCondor reads it from 25.10
  NoGuests has no effect: HTCondor does not read it, and no other setting uses it

From 25.12 a resource may be described by an ad.

  $ mkdir sets && cp gpus/cm.conf sets
  $ printf 'use ROLE : Execute\nMACHINE_RESOURCE_Sets @=end\nDetectedSets = "a, b"\na = [ Size = 3 ]\n@end\n' > sets/worker.conf
  $ for count in 2 3; do
  >   printf "executable = a\nrequest_sets = $count\nqueue\n" > sets.sub
  >   condor-policy explain --config sets --jobs sets.sub --condor-version 25.13.2 --format json | jq -r .outcome
  > done
  idle
  no-match

From 25.11 an operator can extend a value. It puts nothing before the first item, and it needs a space before it.

  $ cat > append.conf <<'END'
  > use ROLE : Submit
  > DAEMON_LIST += DEFRAG
  > A +,= a
  > A +,= b
  > B = x
  > B +||= y
  > B +;= z
  > START +&&= KeyboardIdle > 600
  > END
  $ value() { condor-policy config $1 --config $2 --condor-version $3 --format json | jq -r ".values.$1.value"; }
  $ for knob in DAEMON_LIST A B START; do value $knob append.conf 25.11.0; done
  MASTER SCHEDD DEFRAG
  a,b
  x || y;z
  True && KeyboardIdle > 600
  $ condor-policy config START --config append.conf --condor-version 25.13.2 | grep -o 'extends it.*'
  extends it  START +&&= KeyboardIdle > 600
  $ value DAEMON_LIST append.conf 25.10.1
  DEFRAG
  $ findings() {
  >   file=$1; shift
  >   condor-policy lint $file --format json "$@" | jq -r '.findings[] | "\(.severity) \(.rule): \(.message)"'
  > }
  $ findings append.conf --select syntax --condor-version 25.13.2
  $ findings append.conf --select misread-assignment | tail -1
  warning misread-assignment: START is replaced, not extended: HTCondor has no '+&&=' before 25.11
  $ printf 'A+=1\nB + = 2\n' > slips.conf
  $ findings slips.conf --select syntax --condor-version 25.13.2
  error syntax-error: HTCondor will not start: '+=' needs HTCondor 25.11 or later, and a space before it; write A = $(A) ...
  error syntax-error: HTCondor will not start: between '+' and '=' only one of , ; | & * may stand, once or twice

Neither side gets parentheses, and a fix leaves the operator as it is.

  $ printf 'use ROLE : Execute\nSTART = Cpus > 1 || Disk > 1\nSTART +&&= Memory > 1 || KFlops > 1\n' > group.conf
  $ findings group.conf --select macro-precedence --condor-version 25.13.2
  warning macro-precedence: START is not grouped as it reads: '&&' applies only to the last part of $(START), whose '||' is not in parentheses
  warning macro-precedence: START is not grouped as it reads: '+&&=' applies only to the first part of this text, whose '||' is not in parentheses
  $ printf 'use ROLE : Submit\nFLOCK_TOO = a\nFLOCK_TOO += b\n' >> group.conf
  $ condor-policy lint group.conf --fix=all --condor-version 25.13.2 > /dev/null 2>&1; grep + group.conf
  START +&&= (Memory > 1 || KFlops > 1)
  FLOCK_TO += b

Submit files and HTCondor's own templates use the operators too.

  $ printf 'executable = a\nrequirements = false\nrequirements +&&= true\nqueue\n' > more.sub
  $ condor-policy explain --config gpus --jobs more.sub --condor-version 25.13.2 --format json | jq -r .outcome
  no-match
  $ printf 'use ROLE : Submit\nJOB_TRANSFORM_NAMES = Own\nuse FEATURE : AssignProjectName(projects)\n' > project.conf
  $ value JOB_TRANSFORM_NAMES project.conf 25.13.2
  Own SetProjectName PelicanRetry

$CHOICE() counts empty items from 25.13.

  $ echo 'PICK = $CHOICE(2, a,,b,c)' > choice.conf
  $ value PICK choice.conf 25.12.2; value PICK choice.conf 25.13.2
  c
  b

New knobs and templates are known, and a finding that a later release would not get says so.

  $ printf 'use ROLE : Submit\nuse FEATURE : LIBRARIAN\nMAX_CONCURRENT_UPLOADS_PER_USER = 10\n' > new.conf
  $ findings new.conf --condor-version 25.13.2
  $ findings new.conf
  error syntax-error: HTCondor will not start: HTCondor 25.7.2 has no template FEATURE:LIBRARIAN; it came in 25.11.0
  warning knob-too-new: MAX_CONCURRENT_UPLOADS_PER_USER has no effect in 25.7.2: HTCondor reads it from 25.11
  $ printf 'use ROLE : Execute\nIS_OWNER = HealthFactor < 1\nRANK = $(KEEP_DATA_CLAIM_IDLE)\n' > later.conf
  $ condor-policy lint later.conf | grep -o 'HTCondor has .*'
  HTCondor has the attribute HealthFactor from 25.10.0
  HTCondor has a default for KEEP_DATA_CLAIM_IDLE from 25.10.0
  $ findings later.conf --condor-version 25.13.2

A knob that the router expands by itself is not obsolete, and the old routes are off from 23.5.

  $ printf 'use ROLE : Submit\nDAEMON_LIST = $(DAEMON_LIST) JOB_ROUTER\nJOB_ROUTER_SCHEDD2_SPOOL = /spool\n' > router.conf
  $ findings router.conf
  $ echo 'JOB_ROUTER_ENTRIES_FILE = /etc/condor/routes' >> router.conf
  $ findings router.conf --condor-version 23.0.20
  $ findings router.conf --condor-version 23.9.6
  warning obsolete-knob: JOB_ROUTER_ENTRIES_FILE has no effect unless JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES is true

Values and syntax that were dropped.

  $ printf 'use ROLE : Personal\nCGROUP_MEMORY_LIMIT_POLICY = soft\nJOB_TRANSFORM_NAMES = Cap\n' > dropped.conf
  $ echo 'JOB_TRANSFORM_Cap = [ set_MaxHours = 48; ]' >> dropped.conf
  $ findings dropped.conf --select upgrades --condor-version 10.0.9
  $ findings dropped.conf --select upgrades --condor-version 25.8.2
  warning obsolete-value: jobs get no memory limit: HTCondor dropped 'soft' as a value of CGROUP_MEMORY_LIMIT_POLICY in 10.5
  warning obsolete-value: JOB_TRANSFORM_Cap changes no job: from 25.8 the schedd ignores a transform in [ ... ]

The ClassAd language of 25.13, beside that of 25.12.

  $ both() { for v in 25.12.2 25.13.2; do condor-policy eval "$1" --condor-version $v --format json | jq -c '[.type, .value]'; done; }
  $ both '1 + undefined ? : 3'
  ["integer",3]
  ["integer",4]
  $ both 'versionge("2", "1")'
  ["error",null]
  ["boolean",true]
  $ both '[a = b; b = a; c = a ?: 7].c'
  ["error",null]
  ["integer",7]
  $ both "$(printf 'false || %.0s' $(seq 400)) true"
  ["boolean",true]
  ["boolean",true]
  $ both "$(printf 'false || %.0s' $(seq 401)) true"
  ["boolean",true]
  ["error",null]

`lint` and `diff` tell of both.

  $ printf 'use ROLE : Execute\nRANK = versionge(TARGET.Needs, "1")\nSTART = ' > long.conf
  $ { printf 'TARGET.Owner == "u%s" || ' $(seq 500); echo false; } >> long.conf
  $ findings long.conf
  error bad-function-call: RANK counts as 0 whenever it reaches this call: before HTCondor 25.13, versionge() works only when spelt versionGE
  $ findings long.conf --condor-version 25.13.2
  warning obsolete-value: START refuses the job whenever it reaches its chain of more than 400 operators: from 25.13 HTCondor gives up on one
  $ condor-policy diff long.conf --condor-version 25.12.2 --condor-version 25.13.2 --format json |
  >   jq -r '.upgrade.notes[] | "\(.text[:60]) \(.knobs)"'
  An expression with more than 400 operators in a row fails. U ["START"]
  versionGE() and its like work in any letter case. A call in  ["RANK"]

A wrong number of arguments is ERROR, but for userHome() it fails the whole evaluation.

  $ both 'isError(userMap())' | uniq
  ["boolean",true]
  $ both 'isError(userHome())' | uniq
  ["error",null]

Every command says when a release is newer than its facts, and no error rests on them.

  $ printf 'use ROLE : Execute\nuse FEATURE : Teleport(far)\nSTART = isNear(TARGET.Site)\n' > future.conf
  $ findings future.conf --condor-version 99.0.0
  condor-policy: warning: HTCondor 99.0.0 is newer than *, the newest release that this program knows, so it is read as * (glob)
  note bad-function-call: START refuses the job whenever it reaches this call: HTCondor has no function isNear()
  $ condor-policy eval 1 --condor-version 99.0.0 2>&1 | grep -c 'is newer than'
  1
  $ printf 'version: 1\ncondor_version: 99.0.0\n' > clauses/.condor-policy.yaml
  $ condor-policy prove can-start --job 'Owner == "ann"' --config clauses 2>&1 >/dev/null | grep -c 'is newer than'
  1
  $ condor-policy prove can-start --job 'Owner == "ann"' --config clauses --format json 2>/dev/null | jq -r .verdict
  unknown

Broken syntax is still an error.

  $ echo 'if true' > open.conf
  $ findings open.conf --condor-version 99.0.0 2>/dev/null
  error syntax-error: HTCondor will not start: this 'if' has no 'endif' before the end of its file

An upgrade names what these hosts will feel, and nothing that they will not.

  $ notes() {
  >   condor-policy diff $1 --condor-version $2 --condor-version $3 --format json 2>/dev/null > diff.json
  >   $ROOT/cli/tests/check-json diff < diff.json
  >   jq -r '.upgrade.notes[] | "\(.release) \(.text[:60]) \(.knobs)\(if .undone then " undone" else "" end)"' diff.json
  > }
  $ echo 'use ROLE : Submit' > ap.conf
  $ notes ap.conf 10.0.9 23.0.20
  10.4.0 DAGMan and its PRE and POST scripts get only a few of the us []
  10.5.0 The schedd keeps user records in its job queue, which releas []
  $ echo 'DAGMAN_MANAGER_JOB_APPEND_GETENV = True' >> ap.conf
  $ notes ap.conf 23.0.20 10.0.9
  10.5.0 The schedd keeps user records in its job queue, which releas [] undone
  $ cat > ep.conf <<'END'
  > use ROLE : Execute
  > RANK = TARGET.ImageSize + TARGET.Bonus ?: 0
  > PREEMPT = $(KeyboardBusy) && CpuBusyTime > 60
  > START = TARGET.ImageSize < 2G
  > STARTD_CRON_A_PERIOD = 5m
  > SEC_DEFAULT_AUTHENTICATION_METHODS = PASSWORD
  > END
  $ notes ep.conf 10.0.9 24.0.1
  10.4.0 $(KeyboardBusy), $(CpuBusy), $(ActivationTimer) and the othe ["PREEMPT"]
  10.4.0 Only the desktop policies advertise CpuBusyTime, and as the  ["PREEMPT"]
  10.8.0 A job that uses more memory than its slot has is put on hold []
  23.0.0 A machine with no slot types has one partitionable slot. 'us []
  23.0.0 On that partitionable slot, RANK no longer makes one job pre ["RANK"]
  23.5.0 A machine finds its GPUs and offers them to jobs without bei []
  23.7.0 A token is used only if it and its directory belong to the u []
  23.9.0 An expression may no longer have a number with a unit, such  ["START"]
  23.9.0 The pool password authenticates a daemon as condor@password, ["SEC_DEFAULT_AUTHENTICATION_METHODS"]
  23.10.0 '?:' binds more tightly than any other operator, which regro ["RANK"]
  $ jq -r '.upgrade.new_defaults[] | select(.knob | test("DETECT")) | .knob' diff.json
  STARTD_DETECT_GPUS
  $ notes ep.conf 24.0.1 24.0.23
  $ notes ep.conf 25.13.2 99.0.0
  99.0.0 HTCondor 99.0.0 is newer than * (glob)
  $ for format in text markdown; do
  >   condor-policy diff ep.conf --condor-version 23.0.20 --condor-version 24.0.1 --format $format | grep -cE 'Release notes|new knobs'
  > done
  2
  2
