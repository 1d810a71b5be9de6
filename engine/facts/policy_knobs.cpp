// The account of every knob that the daemons read. A test holds it against the table of knobs.
#include <algorithm>
#include <array>

#include "engine/facts/knobs.h"
#include "engine/facts/policy.h"
#include "engine/facts/table.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

using When = Bearing::When;

struct UnmodelledKnobs {
  std::string_view names;
  Bearing bearing;
};

constexpr std::uint8_t kRedirects = kBlocksJobs | kChangesCycle;

constexpr auto kUnmodelled = std::to_array<UnmodelledKnobs>({
    {"DAEMON_SHUTDOWN DAEMON_SHUTDOWN_FAST",
     {kEndsJobs, When::NotFalse, "may stop the daemon while a job runs"}},
    {"<subsys>_ARGS", {kEndsJobs, When::Set, "stops the daemon after a set time", {}, "-r*"}},
    {"STRICT_CLASSAD_EVALUATION", {kAnyEffect, When::NotFalse, "changes where a name is looked up"}},
    {"ENABLE_CLAIMABLE_PARTITIONABLE_SLOTS MATCH_WORKING_CM_SLOTS",
     {kEndsJobs | kAdmitsJobs | kChangesCycle, When::NotFalse,
      "lets a schedd hold a whole partitionable slot"}},
    {"SCHEDD_LOCAL_CM OCU_SUPER_USERS",
     {kEndsJobs | kAdmitsJobs | kChangesCycle, When::Set, "lets a schedd share out slots by itself"}},

    {"STARTD_JOB_HOOK_KEYWORD SLOT<n>_JOB_HOOK_KEYWORD",
     {kEndsJobs | kAdmitsJobs, When::Set, "lets a program give a slot jobs without the negotiator"}},
    {"STARTD_DIRECT_ATTACH_SCHEDD_NAME", {kAdmitsJobs, When::Set, "gives slots away without the negotiator"}},
    {"STARTD_JOB_HAS_REQUEST_ATTRS",
     {kAdmitsJobs | kBlocksJobs, When::NotFalse, "lets a job ask for one size and be matched for another"}},
    {"VALID_COD_USERS", {kAdmitsJobs, When::Set, "lets jobs start without START being asked"}},
    {"STARTER_*JOB_HOOK_KEYWORD SHADOW_*JOB_HOOK_KEYWORD",
     {kEndsJobs | kBlocksJobs, When::Set, "runs a program that may change a job or put it on hold"}},
    {"JOB_EXECUTION_TRANSFORM_NAMES", {kEndsJobs, When::Set, "changes a job as it starts"}},
    {"STARTD_RECOMPUTE_DISK_FREE",
     {kEndsJobs, When::NotFalse, "changes a slot's Disk while a job runs", "Disk TotalDisk TotalSlotDisk"}},
    {"PROXY_EXPIRING_EVICTION_TIME",
     {kEndsJobs, When::NotFalse, "evicts a job whose proxy is about to expire"}},
    {"OFFLINE_GPUS OFFLINE_MACHINE_RESOURCE_*", {kRedirects, When::Set, "takes devices away from the slots"}},
    {"*NUM_CLAIMS", {kRedirects, When::NotPositive, "leaves a consumption policy no claim to give"}},
    {"SLOT_TYPE_<n>_HIDDEN", {kRedirects, When::NotFalse, "hides slots from the negotiator"}},
    {"SLOT_TYPE_<n>_PAIRED_WITH ALLOW_SLOT_PAIRING", {kAnyEffect, When::NotFalse, "pairs slots"}},
    {"VIRTUAL_MACHINE_TYPE_* NUM_VIRTUAL_MACHINES* STARTD_VM_ATTRS STARTD_VM_EXPRS VMP_* STARTD_FACTORY_*",
     {kAnyEffect, When::Set, "shapes the slots in an old way"}},
    {"ADVERTISE_PSLOT_ROLLUP_INFORMATION",
     {kEndsJobs | kSortsSlots | kChangesCycle, When::NotTrue, "changes how dynamic slots are preempted"}},
    {"ADVERTISE_PSLOT_ROLLUP_INFORMATION",
     {kAdmitsJobs | kBlocksJobs, When::NotTrue, "takes an attribute from the slots",
      "PslotRollupInformation"}},

    {"NEGOTIATOR_IGNORE_JOB_RANKS",
     {kSortsSlots | kChangesCycle, When::NotFalse, "sorts the slots once for all jobs"}},
    {"NEGOTIATOR_SIMPLE_MATCHING NEGOTIATOR_SCHEDDS_ARE_SUBMITTERS SCHEDDS_ARE_SUBMITTERS",
     {kAnyEffect, When::NotFalse, "changes who is matched with what"}},
    {"SIGNIFICANT_ATTRIBUTES REMOVE_SIGNIFICANT_ATTRIBUTES_REGEX",
     {kEndsJobs | kSortsSlots | kRedirects, When::Set,
      "hides some of a job's attributes from the negotiator"}},
    {"REMOVE_SIGNIFICANT_ATTRIBUTES",
     {kEndsJobs | kSortsSlots | kBlocksJobs, When::Set,
      "hides some of a job's attributes from the negotiator"}},
    {"NEGOTIATOR_SUBMITTER_CONSTRAINT", {kBlocksJobs, When::NotTrue, "leaves some submitters out"}},
    {"NEGOTIATOR_MAX_TIME_PER_*", {kRedirects, When::NotPositive, "leaves no time to match any job"}},
    {"NEGOTIATOR_TRIM_SHUTDOWN_THRESHOLD",
     {kRedirects, When::NotFalse, "leaves out slots that will soon stop"}},
    {"USE_GLOBAL_JOB_PRIOS NEGOTIATOR_CROSS_SLOT_PRIOS NEGOTIATE_ALL_JOBS_IN_CLUSTER "
     "DEDICATED_SCHEDULER_USE_SERIAL_CLAIMS",
     {kChangesCycle, When::NotFalse, "changes the order of a cycle"}},
    {"NEGOTIATOR_CROSS_SLOT_PRIOS",
     {kEndsJobs | kSortsSlots, When::NotFalse, "tells each slot the priorities of its neighbours' users",
      "*_Remote*"}},
    {"NEGOTIATOR_CLASSAD_USER_MAP_NAMES", {kChangesCycle, When::Set, "gives userMap() its answers"}},
    {"SCHEDD_PREEMPTION_REQUIREMENTS",
     {kChangesCycle, When::NotFalse, "lets one parallel job evict another"}},

    {"START_VANILLA_UNIVERSE", {kRedirects, When::NotTrue, "may keep a job from a slot that it was given"}},
    {"MAX_JOBS_RUNNING MAX_JOBS_SUBMITTED MAX_JOBS_PER_OWNER MAX_JOBS_PER_SUBMISSION",
     {kRedirects, When::NotPositive, "lets no job run"}},
    {"MAX_JOBS_RUNNING", {kChangesCycle, When::Set, "limits how many jobs start"}},
    {"SCHEDD_*_DEFAULT_PROPERTIES",
     {kRedirects, When::Set, "limits how many jobs a user or a project runs", {}, "MaxJobsRunning"}},
    {"JOB_DEFAULT_LEASE_DURATION",
     {kEndsJobs | kBlocksJobs, When::NotPositive, "lets a claim expire as its job starts"}},
    {"CURB_MATCHMAKING", {kBlocksJobs, When::NotFalse, "may keep the schedd from offering any job"}},
    {"RESERVED_SWAP", {kBlocksJobs, When::NotFalse, "lets no job start on a submit host with less swap"}},
    {"TRANSFORM_FACTORY_AND_JOB_ADS",
     {kEndsJobs | kAdmitsJobs | kBlocksJobs | kSortsSlots, When::NotTrue,
      "gives every job of a factory what the transforms make of its first"}},
    {"FLOCK_TO", {kChangesCycle, When::Set, "sends jobs to other pools"}},
    {"MAX_TRANSFER_INPUT_MB MAX_TRANSFER_OUTPUT_MB",
     {kEndsJobs, When::Set, "puts a job on hold if it transfers too much"}},
});

// What the engine reads, besides the policy expressions.
constexpr std::string_view kModelled = R"(
    DAEMON_LIST LOCAL_CONFIG_* REQUIRE_LOCAL_CONFIG_FILE USER_CONFIG_FILE AUTO_USE_* CONDOR_HOST COLLECTOR_HOST*
    NUM_CPUS MAX_NUM_CPUS COUNT_HYPERTHREAD_CPUS DETECTED_CPUS_LIMIT MEMORY DISK RESERVED_* MACHINE_RESOURCE_*
    STARTD_DETECT_GPUS NUM_SLOTS* MAX_SLOT_TYPES SLOT_TYPE_* SLOT<n>_* SLOT_CONFIG_FAILURE_MODE
    *SLOT_REQUIREMENTS_CLAUSES STARTD_RESOURCE_PREFIX *_ATTRS *_EXPRS STARTD_CRON_* BENCHMARKS_* DOCKER_VOLUMES
    STARTD_PUBLISH_WINREG CONSUMPTION_POLICY CLAIM_PARTITIONABLE_LEFTOVERS DedicatedScheduler
    ParallelSchedulingGroup HIBERNATE_CHECK_INTERVAL CHECK_REACTIVATE_AFTER_CHECKPOINT OPSYS* UID_DOMAIN
    FILESYSTEM_DOMAIN POLLING_INTERVAL NO_JOB_NETWORKING *CLASSAD_USER_*
    NEGOTIATOR_CONSIDER_* ALLOW_PSLOT_PREEMPTION PREEMPTION_*_STABLE NEGOTIATOR_DEPTH_FIRST NEGOTIATOR_INTERVAL
    NEGOTIATOR_MATCHLIST_CACHING USE_RESOURCE_REQUEST_COUNTS NEGOTIATOR_USE_SLOT_WEIGHTS GROUP_* HFS_*
    FORCE_NEGOTIATOR_SLOT_WEIGHT NEGOTIATOR_USE_WEIGHTED_DEMAND NEGOTIATOR_*_QUOTA* *_PRIO_FACTOR PRIORITY_HALFLIFE
    NEGOTIATOR_DISCOUNT_SUSPENDED_RESOURCES NEGOTIATOR_IGNORE_USER_PRIORITIES ACCOUNTANT_LOCAL_DOMAIN
    <name>_LIMIT CONCURRENCY_LIMIT_DEFAULT*
    SYSTEM_PERIODIC_* SUBMIT_* JOB_TRANSFORM_* JOB_DEFAULT_* DEFAULT_UNIVERSE SCHEDD_USE_SLOT_WEIGHT
    DEDICATED_SCHEDULER_USE_FIFO DEFRAG_*
)";

// A proof leaves out what an administrator does, failures, and the limits that the starter enforces.
constexpr std::string_view kNoBearing =
    // Logs, history and statistics.
    R"(*LOG *_LOG_* LOG_* LOGS_* *DEBUG* DPRINTF_* *USERLOG* *EVENTLOG* *HISTORY* *STATISTICS* *_STATS* *AUDIT*
       STARTD_PRINT_ADS_* *_REPORT* LIBRARIAN_* DUMP_STATE *CORE_* *_CORE ABORT_ON_EXCEPTION EXCEPT_ON_ERROR
       *MAIL* SMTP_SERVER CONDOR_ADMIN CONDOR_DEVELOPERS* CONDOR_VIEW_* ADVERTISE_CMR_* EVENT_LIST )"
    // Paths, programs and processes.
    R"(*_DIR *_DIRECTORY* *_FILE *_PATH *_LOCK* LOCK* *SPOOL* BIN SBIN LIB LIBEXEC RUN DATA EXECUTE SCP GZIP PARROT
       <subsys> <subsys>_* SUBSYSTEM LOCALNAME *_NAME *_ARGS *_ENVIRONMENT *_FLAG MASTER* COLLECTOR* STARTD STARTER
       SCHEDD SHADOW NEGOTIATOR DEFRAG STARTER_LIST SHADOW_LIST *_PVM *_STANDARD PVMGS *PROCD* *TRACKING* PID_*
       *FILE_DESCRIPTORS *_KILL_CHILDREN_ON_EXIT *_PER_CYCLE *THREAD* PLUGIN* CONDOR_IDS CONDOR_FSYNC CONDOR_VERSION
       USE_CLONE_* USE_PROCESS_GROUPS NEVER_USE_KILL_* PREEN_* USE_PSS MAX_PID_* MAX_TIME_SKIP MAX_REMAP_* PIPE_* MY_POPEN_* CLASSAD_CACHE_*
       ENABLE_CLASSAD_CACHING CLASSAD_ENABLE_USER_HOME ALREADY_CREATED_* CLEANUP_ON_EXIT PURIFY_* PYTHON3_* TEST_*
       *_TESTING *_TEST_* COALESCE_FAILURE_MODE BIOTECH NEG_SLEEP GUIDANCE_* ENABLE_*_CONFIG RUNTIME_CONFIG_ADMIN
       ENABLE_DEPRECATION_WARNINGS WARN_* PROFILE_* WINDOWS_* SKIP_WINDOWS_* OPEN_VERB_* USE_VISIBLE_DESKTOP )"
    // Security and accounts.
    R"(ALLOW_* DENY_* HOSTALLOW_* HOSTDENY_* SEC_* AUTH_* GSI_* GSS_* SSL_* KERBEROS_* X509_* *TOKEN* *CRED* TRUST*
       FS_* FIPS GRIDMAP *MAPFILE* USERID_MAP PASSWD_* *KEYRING* BOOTSTRAP_* DELEGATE_* *ENCRYPT* ECRYPTFS_* GLEXEC*
       PRIVSEP_* *SETTABLE_ATTRS_* *JOB_ATTRS* LEGACY_ALLOW_SEMANTICS DISABLE_*_CHECK USE_VOMS_* CONDOR_DH_CONFIG
       QUEUE_* *_USER *_USERS *_VMUSER *_DOMAIN *_OWNER *_OWNER_CHECK *RUN_ACCOUNT* *EXECUTE_ACCOUNT* *_USE_NOBODY
       EXECUTE_LOGIN_* USE_POOL_USERNAME_* <service>_* CONDOR_Q_* )"
    // The network, and how often and how patiently daemons talk.
    R"(*PORT *_PORT_* CCB_* NETWORK_* NET_REMAP_* PRIVATE_NETWORK_* TCP_* UDP_* *_TCP *UDP_* *SOCKET* *DNS* *IPV4*
       *IPV6* *_HOST HOST_ALIAS FULL_HOSTNAME *_ADDR *_IP *ADDRESS* BIND_ALL_INTERFACES ALWAYS_REUSEADDR *HOST_CNAME
       *_PROTOCOL_PREFERENCE *NONBLOCKING* SHARED_ENDPOINT_* TOOLS_* MANAGE_BANDWIDTH RECEIVE_MSGS_* DEAD_COLLECTOR_*
       *TIMEOUT* *_INTERVAL* *_TIMESLICE *_DELAY* *_LIFETIME *_PERIOD UPDATE_* *ALIVES* RECONNECT_* ABSENT_*
       NEGOTIATOR_MAX_TIME_* NEGOTIATOR_PREFETCH_* NEGOTIATOR_UPDATE_* NEGOTIATOR_INFORM_STARTD NEGOTIATOR_ADVERTISE_*
       NEGOTIATOR_READ_CONFIG_* NEGOTIATOR_RESOURCE_REQUEST_* MAX_ACCOUNTANT_* STARTD_AD_REEVAL_EXPR
       ENABLE_STARTD_DAEMON_AD STARTD_SEND_READY_* STARTD_DIRECT_ATTACH_* FORWARD_AD_* ENABLE_ABSENT_* )"
    // A job's sandbox, its files, and the limits that the starter enforces.
    R"(*CGROUP* DOCKER* SINGULARITY* *CONTAINER* JAVA* VM_* VMWARE_* LVM_* THINPOOL_* *TRANSFER* *CHIRP* SSH* *SSH_TO_JOB*
       *CHECKPOINT* *CKPT* *AFFINITY *_RENICE_* *MOUNT* *NAMESPACE* NAMED_CHROOT ENVIRONMENT_* USER_JOB_WRAPPER
       STARTER_* STARTD_ENFORCE_DISK_* *_PLUGINS DISABLE_SWAP_* PROPORTIONAL_SWAP_* MEMORY_USAGE_METRIC* IGNORE_LEAF_OOM
       AUTO_SET_NVIDIA_* JOB_EXECDIR_* JOB_EXECUTION_TRANSFORM_<name> <keyword>_HOOK_* ENABLE_PEEK_JOB
       DATA_REUSE_* *PUBLIC_FILES* SIGN_S3_URLS <plugin>_* *_AFS* *_NFS* DEFAULT_IO_* MAX_CONCURRENT_*LOADS
       PERIODIC_MEMORY_SYNC MAX_DISCARDED_RUN_TIME REAL_TIME_JOB_* GRACEFULLY_REMOVE_JOBS KEEP_OUTPUT_SANDBOX
       *_CLEANUP_* TREAT_REMOVE_* *BROKEN_* STARTD_LEFTOVER_* )"
    // The startd's own measurements, which a proof leaves free, and what it does with no job.
    R"(CONSOLE_* KEYBOARD_* *_CONNECTED_TO_* *KEYBOARD_IDLE_BOOST STARTD_HAS_BAD_UTMP SYSAPI_* SIMULATED_CPULOAD_EXPR
       UTSNAME_* DOT_NET_* STARTD_PUBLISH_DOTNET ENABLE_VERSIONED_OPSYS STARTD_*AVAIL_* STARTD_MDS_OUTPUT IS_LOCAL_STARTD
       *_RESOURCE_PROPS *HIBERNATION_* BOINC_* BACKFILL_SYSTEM ENABLE_BACKFILL STARTD_NOCLAIM_SHUTDOWN CLAIM_PAIRED_SLOT
       MAX_PARTITIONABLE_SLOT_CLAIM_TIME MAX_VIRTUAL_MACHINE_TYPES )"
    // The queue's upkeep, limits that only delay a job, and jobs that take no slot.
    R"(SCHEDD_CRON_* SCHEDD_ROUND_ATTR_* SCHEDD_CLUSTER_* *_DEFAULT_PROPERTIES SCHEDD_QUERY_* SCHEDD_JOB_QUEUE_*
       SCHEDD_SEND_* SCHEDD_ASSUME_* *MATERIALIZE* *FACTOR* *JOBSETS PERSISTENT_* EXTENDED_SUBMIT_* GLOBAL_JOB_ID_*
       JOB_START_* JOB_STOP_* JOB_IS_FINISHED_* MAX_PENDING_* MAX_SHADOW_* SHADOW_* STARTUP_LIMIT_* SYSTEM_MAX_RELEASES
       DEFAULT_JOB_MAX_RETRIES MAX_GLOBAL_JOB_PRIOS ADD_SIGNIFICANT_ATTRIBUTES CLAIM_RECYCLING_* *FLOCK* ON_EVICT_CHECK_*
       DEDICATED_SCHEDULER_* *LOCAL_UNIV* *SCHEDULER_UNIVERSE MAX_RUNNING_SCHEDULER_* )"
    // Other daemons and tools.
    R"(*GAHP* ANNEX* AMAZON_* BOSCO_* GRIDMANAGER* CONDOR_GATEKEEPER DAGMAN_* JOB_ROUTER* GANGLIA* HAD* HDFS* KBDD*
       REPLICATION* ROOSTER* PLACEMENTD* AVIARY_* AXIS2_* WSFCPP_* *SOAP* ENABLE_WEB_SERVER DBMS* DATABASE_* QUILL* QMF_*
       QPID_* ODS_* PANDA* STORK_* STORM_* EVENTD_* TRIGGERD_* QUERY_* SCHEDULER_AGENT_ID *_NODE_REQUIREMENTS
       *_TRACKER_REQUIREMENTS)";

constexpr std::string_view kNeedRestart = R"(
    NUM_CPUS MAX_NUM_CPUS COUNT_HYPERTHREAD_CPUS DETECTED_CPUS_LIMIT MEMORY DISK RESERVED_MEMORY NUM_SLOTS
    NUM_SLOTS_TYPE_* MAX_SLOT_TYPES SLOT_TYPE_*_PARTITIONABLE SLOT_TYPE_*_BACKFILL MACHINE_RESOURCE_*
    STARTD_DETECT_GPUS EXECUTE SLOT*_EXECUTE STARTD_ENFORCE_DISK_LIMITS NETWORK_INTERFACE NETWORK_HOSTNAME
    ENABLE_IPV4 ENABLE_IPV6 PROCD_ADDRESS BIND_ALL_INTERFACES USE_SHARED_PORT SHARED_PORT_PORT
)";

// No code reads it: it is there for the values of other knobs.
bool isMacro(std::string_view knob) {
  constexpr std::size_t kStatusColumn = 2;
  const std::vector<Row> rows = rowsNamed(data::knobs, knob);
  return !rows.empty() &&
         std::ranges::all_of(rows, [](const Row& row) { return row.column(kStatusColumn) == "macro"; });
}

}  // namespace

bool isListedIn(std::string_view patterns, std::string_view name) {
  return std::ranges::any_of(splitAny(patterns),
                             [name](std::string_view pattern) { return matchesWildcard(name, pattern); });
}

std::optional<std::vector<Bearing>> findBearings(std::string_view knob) {
  std::vector<Bearing> bearings;
  for (const UnmodelledKnobs& row : kUnmodelled) {
    if (isListedIn(row.names, knob)) bearings.push_back(row.bearing);
  }
  const bool isListed = !bearings.empty() || findPolicyExpression(knob) || isListedIn(kModelled, knob) ||
                        isListedIn(kNoBearing, knob) || isMacro(knob);
  return isListed ? std::optional(bearings) : std::nullopt;
}

std::vector<Bearing> bearingsOf(std::string_view knob, std::string_view subsystem, CondorVersion version) {
  const std::optional<KnobFacts> known = findKnob(knob, version);
  if (!known || !known->isRead() || !known->mayBeReadBy(subsystem)) return {};
  return findBearings(known->name).value_or(std::vector{Bearing{kAnyEffect, When::Set, "may bear on this"}});
}

bool isOnlyInMessages(std::string_view attribute) {
  return isListedIn(
      "Analyze ClaimClosing Closing Code Error ErrorCode ErrorString Force Id Idle JobDone Load NewSlots "
      "NumAds NumSlots "
      "PID PSlotClaim Reason ReplyTime RequestId Resources Result Size Subcode Submitter Success Time",
      attribute);
}

bool needsRestart(std::string_view knob) {
  constexpr std::string_view kType = "SLOT_TYPE_";
  const bool isSlotType = startsWithIgnoreCase(knob, kType) && parseInteger(knob.substr(kType.size()));
  return isSlotType || (isListedIn(kNeedRestart, knob) && !findPolicyExpression(knob));
}

}  // namespace condor_policy::facts
