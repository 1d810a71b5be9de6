#include "engine/negotiator/running_jobs.h"

#include "engine/negotiator/ads.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {

RunningJobs::RunningJobs(const std::vector<classad::Ad>& jobs) {
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const classad::Ad& job = jobs[index];
    if (isIdle(job)) continue;
    if (const auto id = stringIn(job, "GlobalJobId")) byGlobalId_.emplace(*id, index);
    if (const auto slot = stringIn(job, "RemoteHost"); slot && isRunning(job)) bySlot_.emplace(*slot, index);
    byIdAndSubmitter_.emplace(cat(idOf(job).text(), ' ', submitterOf(job)), index);
  }
}

std::optional<std::size_t> RunningJobs::on(const classad::Ad& slot) const {
  if (byIdAndSubmitter_.empty() || !hasJob(slot)) return std::nullopt;
  const auto in = [](const auto& map, const std::string& key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
  };
  if (const auto id = stringIn(slot, "GlobalJobId"); id && !byGlobalId_.empty()) return in(byGlobalId_, *id);
  if (const auto id = stringIn(slot, "JobId")) {
    if (const auto job = in(byIdAndSubmitter_, cat(*id, ' ', *claimantOf(slot)))) return job;
  }
  return in(bySlot_, nameOf(slot));
}

}  // namespace condor_policy::negotiator
