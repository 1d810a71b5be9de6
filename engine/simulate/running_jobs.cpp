#include "engine/simulate/running_jobs.h"

#include "engine/negotiator/ads.h"
#include "engine/source/text.h"

namespace condor_policy::simulate {

RunningJobs::RunningJobs(const std::vector<classad::Ad>& jobs) {
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const classad::Ad& job = jobs[index];
    if (negotiator::isIdle(job)) continue;
    if (const auto id = startd::stringIn(job, "GlobalJobId")) byGlobalId_.emplace(*id, index);
    if (const auto slot = startd::stringIn(job, "RemoteHost"); slot && negotiator::isRunning(job))
      bySlot_.emplace(*slot, index);
    byIdAndSubmitter_.emplace(cat(negotiator::idOf(job).text(), ' ', negotiator::submitterOf(job)), index);
  }
}

std::optional<std::size_t> RunningJobs::on(const classad::Ad& slot) const {
  if (byIdAndSubmitter_.empty() || !negotiator::hasJob(slot)) return std::nullopt;
  const auto in = [](const auto& map, const std::string& key) {
    const auto found = map.find(key);
    return found == map.end() ? std::nullopt : std::optional(found->second);
  };
  if (const auto id = startd::stringIn(slot, "GlobalJobId"); id && !byGlobalId_.empty())
    return in(byGlobalId_, *id);
  if (const auto id = startd::stringIn(slot, "JobId")) {
    if (const auto job = in(byIdAndSubmitter_, cat(*id, ' ', *negotiator::claimantOf(slot)))) return job;
  }
  return in(bySlot_, negotiator::nameOf(slot));
}

}  // namespace condor_policy::simulate
