#include "engine/repository/packaged.h"

#include <array>
#include <utility>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

// Their values differ between releases and sites change them, so they count as unknown.
constexpr std::string_view kSecurityKnobs = "ALLOW_* DENY_* SEC_* TRUST_DOMAIN";

// What the root file and the defaults of HTCondor-CE 5 to 25 set. Its batch systems' packages add routes.
constexpr std::string_view kCeKnobs =
    "ALLOW_* DENY_* SEC_* *.SEC_* AUTH_SSL_* GSI_* SCITOKENS_* CERTIFICATE_MAPFILE* UID_DOMAIN EMAIL_DOMAIN "
    "USERS UNMAPPED_USERS SUPERUSERS FRIENDLY_DAEMONS QUEUE_SUPER_USER* CONDOR_HOST PORT COLLECTOR_* "
    "COLLECTOR.* SHARED_PORT_* CONDOR_VIEW_* ABSENT_* EXPIRE_INVALIDATED_ADS IS_CENTRAL_COLLECTOR "
    "DC_DAEMON_LIST JOB_ROUTER_* MERGE_JOB_ROUTER_DEFAULT_ADS CLASSAD_USER_MAP* CONDORCE_* HTCONDORCE* "
    "CEVIEW* GANGLIA* "
    "SYSTEM_PERIODIC_* HOLD_CLAUSE_* HOLD_REASON_* REMOVE_CLAUSE_* REMOVE_REASON_* DEFAULT_REMOVE_REASON "
    "COMPLETED_JOB_EXPIRATION ENABLE_JOB_RETRIES ROUTED_JOB_MAX_TIME DISABLE_PILOT_ADS USE_CE_HOME_DIR "
    "SCHEDD_ATTRS SCHEDD_CRON_* SCHEDD_DEBUG *_AUDIT_LOG AUDIT_PAYLOAD_MAX_HOURS START_LOCAL_UNIVERSE "
    "START_SCHEDULER_UNIVERSE GRIDMANAGER_MAX_SUBMITTED_JOBS_PER_RESOURCE DUTY_CYCLE_* FILE_XFER_LOAD_* "
    "IsCritical IsWarning IsOK Status DATA_DIR USER_LOG USER_LOCK USER_JOB_WRAPPER VALID_SPOOL_FILES "
    "LOCAL_DIR RELEASE_DIR RUN LOG LOCK SPOOL EXECUTE ETC";

// What the start-up script of every official image takes from the container's environment.
constexpr std::string_view kImageKnobs =
    "ALLOW_* SEC_* CONDOR_HOST CONDOR_SERVICE_HOST USE_POOL_PASSWORD ENABLE_KERNEL_TUNING NUM_CPUS MEMORY "
    "RESERVED_DISK";

struct OfficialImage {
  std::string_view name;
  std::string_view settings;
  std::string_view furtherKnobs = {};
};

constexpr std::array<OfficialImage, 5> kOfficialImages = {{
    {"htcondor/base", ""},
    {"htcondor/cm", "use ROLE : CentralManager"},
    {"htcondor/submit", "use ROLE : Submit"},
    {"htcondor/execute", "use ROLE : Execute\nuse FEATURE : PartitionableSlot(1, 100%)",
     "CCB_ADDRESS PRIVATE_NETWORK_NAME IsContainer STARTD_ATTRS SLOT*_USER STARTER_ALLOW_RUNAS_OWNER "
     "DEDICATED_EXECUTE_ACCOUNT_REGEXP"},
    {"htcondor/mini", "use ROLE : Personal",
     "NETWORK_INTERFACE *_INTERVAL NEGOTIATOR_CYCLE_DELAY RUNBENCHMARKS"},
}};

config::Elsewhere partNamed(std::string name, std::string why, std::string_view knobs,
                            std::string_view settings = {}) {
  const std::vector<std::string_view> patterns = splitAny(knobs);
  return {.unread = {.reason = config::UnreadReason::Elsewhere,
                     .name = std::move(name),
                     .why = std::move(why),
                     .names = {patterns.begin(), patterns.end()}},
          .settings = settings};
}

// "htcondor/cm" for "docker.io/htcondor/cm:24.0-el9".
const OfficialImage* findOfficial(std::string_view image) {
  image = image.substr(0, image.find_first_of(":@", image.rfind('/') + 1));
  return firstThat(kOfficialImages, [image](const auto& one) {
    return image == one.name || image.ends_with(cat("/", one.name));
  });
}

// An image of a mere operating system or language brings no HTCondor configuration.
bool mayBringConfiguration(std::string_view image) {
  constexpr std::string_view kPlain =
      "centos rockylinux almalinux fedora debian ubuntu alpine amazonlinux oraclelinux sl cc7-base "
      "alma9-base python cuda scratch ubi ubi8 ubi9 miniconda3 micromamba";
  const std::string_view name = fileName(image).substr(0, fileName(image).find_first_of(":@"));
  return !image.empty() && !isWordOf(name, kPlain);
}

}  // namespace

void addPackaged(pool::HostLayout& host, bool isCe, std::string_view image) {
  using config::InstalledFile;
  const bool hasDefaults = hasItem(host.installed, config::InstallStage::Packaged, &InstalledFile::stage);
  const bool hasRoot = !host.rootFile.empty();
  const OfficialImage* const official = findOfficial(image);
  if (isCe && !(hasRoot && hasDefaults)) {
    host.elsewhere.push_back(partNamed("HTCondor-CE's packaged configuration", "its package installs it",
                                       kCeKnobs,
                                       hasRoot ? "" : "DAEMON_LIST = MASTER COLLECTOR SCHEDD JOB_ROUTER"));
  } else if (official != nullptr) {
    const std::string knobs = cat(kImageKnobs, " ", official->furtherKnobs);
    host.elsewhere.push_back(partNamed(cat("the configuration in ", official->name),
                                       "the image and its start-up script supply it", knobs,
                                       official->settings));
  } else if (!isCe && !hasRoot) {
    host.elsewhere.push_back(
        partNamed("HTCondor's packaged security settings", "its package installs them", kSecurityKnobs));
  }
  if (!isCe && !hasRoot && official == nullptr) {
    host.elsewhere.push_back(partNamed("the address of the central manager",
                                       "a part of a deployment may leave it to others",
                                       "CONDOR_HOST COLLECTOR_HOST"));
  }
  if (official == nullptr && mayBringConfiguration(image))
    host.elsewhere.push_back(
        partNamed(cat("any configuration in ", image), "the image is not built here", ""));
}

config::Elsewhere unseenPart(std::string why, const Span& span) {
  config::Elsewhere part = partNamed("further configuration", std::move(why), "");
  part.unread.span = span;
  return part;
}

}  // namespace condor_policy::repository
