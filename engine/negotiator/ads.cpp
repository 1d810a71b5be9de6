#include "engine/negotiator/ads.h"

#include "engine/facts/universes.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {
namespace {

enum JobStatus : std::uint8_t { kIdleStatus = 1, kRunningStatus = 2, kTransferringStatus = 6 };

// These are read from every slot, several times over.
constexpr classad::Name kSlotName = "Name";
constexpr classad::Name kMachine = "Machine";
constexpr classad::Name kSlotState = "State";
constexpr classad::Name kSlotActivity = "Activity";
constexpr classad::Name kAccountingGroup = "AccountingGroup";
constexpr classad::Name kPartitionableSlot = "PartitionableSlot";
constexpr classad::Name kRemoteUser = "RemoteUser";
constexpr classad::Name kGlobalJobId = "GlobalJobId";

bool isText(const classad::Value& value, std::string_view text) {
  return value.type() == classad::Type::String && value.asString() == text;
}

}  // namespace

std::string JobId::text() const { return cat(cluster, '.', proc); }

JobId idOf(const classad::Ad& job) {
  return {integerIn(job, "ClusterId").value_or(0), integerIn(job, "ProcId").value_or(0)};
}

std::string submitterOf(const classad::Ad& job) {
  const std::string user = stringIn(job, "User").value_or(stringIn(job, "Owner").value_or(""));
  const std::string group = stringIn(job, "AccountingGroup").value_or("");
  if (group.empty()) return isTrueIn(job, "NiceUser") ? cat("nice-user.", user) : user;
  const std::size_t at = user.rfind('@');
  return at == std::string::npos ? group : group + user.substr(at);
}

std::string scheddOf(const classad::Ad& job) {
  const classad::Value id = startd::valueIn(job, kGlobalJobId);
  return std::string(id.type() == classad::Type::String ? textBefore(id.asString(), "#") : "");
}

bool isIdle(const classad::Ad& job) {
  return integerIn(job, "JobStatus").value_or(kIdleStatus) == kIdleStatus;
}

bool isRunning(const classad::Ad& job) {
  const std::int64_t status = integerIn(job, "JobStatus").value_or(0);
  return status == kRunningStatus || status == kTransferringStatus;
}

bool isParallel(const classad::Ad& job) {
  const std::int64_t universe = integerIn(job, "JobUniverse").value_or(0);
  return universe == facts::kParallelUniverse || universe == facts::kMpiUniverse ||
         isTrueIn(job, "WantParallelScheduling");
}

bool needsSlot(const classad::Ad& job) {
  const std::int64_t universe = integerIn(job, "JobUniverse").value_or(0);
  return universe != facts::kSchedulerUniverse && universe != facts::kGridUniverse &&
         universe != facts::kLocalUniverse;
}

std::string nameOf(const classad::Ad& slot) { return stringIn(slot, kSlotName).value_or(""); }

std::string machineOf(const classad::Ad& slot) {
  if (std::optional<std::string> machine = stringIn(slot, kMachine)) return *machine;
  const std::string name = nameOf(slot);
  return name.substr(name.rfind('@') + 1);
}

bool isPartitionable(const classad::Ad& slot) { return isTrueIn(slot, kPartitionableSlot); }

bool isDynamic(const classad::Ad& slot) { return isTrueIn(slot, "DynamicSlot"); }

std::optional<std::string> claimantOf(const classad::Ad& slot) {
  const classad::Value state = startd::valueIn(slot, kSlotState);
  if (!isText(state, "Claimed") && !isText(state, "Preempting")) return std::nullopt;
  if (std::optional<std::string> group = stringIn(slot, kAccountingGroup)) return group;
  return stringIn(slot, kRemoteUser);
}

std::optional<std::string> submitterOfJobOn(const classad::Ad& slot) {
  if (isPartitionable(slot) || isText(startd::valueIn(slot, kSlotActivity), "Idle")) return std::nullopt;
  return claimantOf(slot);
}

bool hasJob(const classad::Ad& slot) { return submitterOfJobOn(slot).has_value(); }

}  // namespace condor_policy::negotiator
