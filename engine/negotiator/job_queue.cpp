#include "engine/negotiator/job_queue.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {
namespace {

bool suitsClaim(const classad::Ad& job, const classad::Ad& slot, const std::string& limits,
                const classad::Context& context) {
  if (!equalsIgnoreCase(limitsOf(job, slot, context), limits)) return false;
  if (!classad::evaluateAttribute("Requirements", job, &slot, context).isTrue()) return false;
  if (!classad::evaluateAttribute("Requirements", slot, &job, context).isTrue()) return false;
  const std::optional<double> rank = classad::evaluateAttribute("Rank", slot, &job, context).toNumber();
  const std::optional<double> current = numberIn(slot, "CurrentRank");
  return !rank || !current || *rank >= *current;
}

}  // namespace

QueueOrder queueOrderOf(const classad::Ad& job) {
  const auto highFirst = [&job](classad::Name name) {
    using Limits = std::numeric_limits<std::int32_t>;
    return -std::clamp<std::int64_t>(integerIn(job, name).value_or(0), Limits::min(), Limits::max());
  };
  const JobId id = idOf(job);
  QueueOrder order = {0, 0, 0, 0, 0, id.cluster, id.proc};
  std::ranges::transform(kQueuePriorities, order.begin(), highFirst);
  return order;
}

// The schedd keeps this in an integer, so a job that weighs less than 1 adds nothing.
double idleWeightOf(const classad::Ad& job, const ScheddPolicy& policy, const classad::Context& context) {
  const auto cpus = static_cast<double>(integerIn(job, "RequestCpus").value_or(1));
  const classad::Expr& weight = policy.jobWeight ? policy.jobWeight : policy.slotWeight;
  if (!policy.useSlotWeight || !weight) return cpus;

  classad::AdBuilder slot;
  slot.setInteger("Cpus", integerIn(job, "RequestCpus").value_or(1));
  const std::int64_t guess = classad::Value::real(cpus * 1024).toInteger().value_or(0);
  for (const char* resource : {"Memory", "Disk"})
    slot.setInteger(resource, integerIn(job, cat("Request", resource)).value_or(guess));
  const classad::Ad subject = policy.jobWeight ? job : slot.build();
  return std::trunc(classad::evaluate(weight, subject, nullptr, context).toNumber().value_or(cpus));
}

std::string limitsOf(const classad::Ad& job, const classad::Ad& slot, const classad::Context& context) {
  return classad::evaluateAttribute("ConcurrencyLimits", job, &slot, context).toString().value_or("");
}

void JobQueue::add(const QueuePlace& place, QueuedJob job) {
  std::set<QueuePlace>& alike = byAutocluster_[job.autocluster];
  const QueuedJob& added = jobs_.emplace_hint(jobs_.end(), place, std::move(job))->second;
  if (alike.empty() || place < *alike.begin()) {
    if (!alike.empty()) firsts_.erase(*alike.begin());
    firsts_.emplace(place, &added);
  }
  alike.insert(alike.end(), place);
}

std::optional<QueuedJob> JobQueue::take(QueuePlace place) {
  auto entry = jobs_.extract(place);
  if (entry.empty()) return std::nullopt;
  const auto alike = byAutocluster_.find(entry.mapped().autocluster);
  alike->second.erase(place);
  const bool wasFirst = firsts_.erase(place) > 0;
  if (alike->second.empty()) {
    byAutocluster_.erase(alike);
  } else if (wasFirst) {
    firsts_.emplace(*alike->second.begin(), &jobs_.at(*alike->second.begin()));
  }
  return std::move(entry.mapped());
}

std::optional<QueuePlace> JobQueue::nextOf(std::size_t autocluster, const QueuePlace& after) const {
  const auto alike = byAutocluster_.find(autocluster);
  if (alike == byAutocluster_.end()) return std::nullopt;
  const auto next = alike->second.upper_bound(after);
  return next == alike->second.end() ? std::nullopt : std::optional(*next);
}

std::optional<QueuePlace> JobQueue::firstThatFits(const classad::Ad& slot, const std::string& limits,
                                                  const classad::Context& context,
                                                  std::optional<std::size_t> matchedFor) const {
  for (const auto& [place, job] : firsts_) {
    if (job->autocluster == matchedFor || suitsClaim(job->request, slot, limits, context)) return place;
  }
  return std::nullopt;
}

}  // namespace condor_policy::negotiator
