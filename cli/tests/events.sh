# Writes events of a job's log, for transcripts. Times are on 2026-03-02 unless they have a day: "03 10:00:00".

# event NUMBER JOB TIME TEXT [LINE...]
event() {
  case $3 in *' '*) when=$3 ;; *) when="02 $3" ;; esac
  printf '%03d (%03d.%03d.000) 2026-03-%s %s\n' "$1" "${2%.*}" "${2#*.}" "$when" "$4"
  shift 4
  for line; do printf '\t%s\n' "$line"; done
  echo ...
}

# submit JOB TIME [NODE]
submit() { event 0 "$1" "$2" "Job submitted from host: <192.0.2.1:9618?alias=${AP:-ap}.example.org>" ${3:+"DAG Node: $3"}; }

# start JOB TIME SLOT [LINE...]
start() {
  job=$1 time=$2 slot=$3
  shift 3
  event 1 "$job" "$time" "Job executing on host: <192.0.2.9:9618?alias=${slot##*@}>" "SlotName: $slot" "$@"
}

# evict JOB TIME CODE REASON
evict() { event 4 "$1" "$2" "Job was evicted. Code $3 Subcode 0" "(0) CPU times" "Reason: $4"; }

# hold JOB TIME CODE SUBCODE REASON
hold() { event 12 "$1" "$2" "Job was held." "$5" "Code $3 Subcode $4"; }

# release JOB TIME REASON, and remove likewise
release() { event 13 "$1" "$2" "Job was released." "$3"; }
remove() { event 9 "$1" "$2" "Job was aborted." "$3"; }

# finish JOB TIME EXIT_CODE
finish() { event 5 "$1" "$2" "Job terminated." "(1) Normal termination (return value $3)"; }

# ad CLUSTER [LINE...]: of a job that ann submitted at 08:00:00 UTC
ad() {
  printf '%s\n' "ClusterId = $1" 'ProcId = 0' 'Owner = "ann"' 'QDate = 1772438400' 'Iwd = "/home/ann"' \
    "GlobalJobId = \"${AP:-ap}.example.org#$1.0#1772438400\""
  shift
  printf '%s\n' "$@" ''
}

answer() { condor-policy why "$@" | sed '/^$/,$d'; }
section() { sed -n "/^$1/,/^\$/{/./p}"; }
