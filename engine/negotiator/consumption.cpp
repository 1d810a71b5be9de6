#include "engine/negotiator/consumption.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {

std::vector<std::string> resourcesOf(const classad::Ad& slot) {
  const std::string list = stringIn(slot, "MachineResources").value_or("Cpus Memory Disk");
  std::vector<std::string> resources;
  for (const std::string_view name : splitAny(list)) {
    if (!equalsIgnoreCase(name, "Swap")) resources.emplace_back(name);
  }
  return resources;
}

classad::Value resourceValue(double amount) {
  constexpr double kLargestExactInteger = 9e15;
  if (amount != std::floor(amount) || std::abs(amount) > kLargestExactInteger)
    return classad::Value::real(amount);
  return classad::Value::integer(static_cast<std::int64_t>(amount));
}

classad::Ad emptied(const classad::Ad& slot) {
  classad::AdBuilder whole(slot);
  for (const std::string& resource : resourcesOf(slot)) {
    if (const std::optional<double> total = numberIn(slot, "TotalSlot" + resource)) {
      whole.set(resource, resourceValue(*total));
    } else if (const std::optional<double> free = numberIn(slot, resource)) {
      const classad::Expr carved = classad::Expr::call("sum", {classad::Expr::attribute("Child" + resource)});
      whole.set(resource, resourceValue(*free + classad::evaluate(carved, slot).toNumber().value_or(0)));
    }
  }
  return whole.build();
}

bool Consumption::hasPolicy(const classad::Ad& slot) {
  if (!isPartitionable(slot) || !slot.has("MachineResources")) return false;
  const std::vector<std::string> resources = resourcesOf(slot);
  return std::all_of(resources.begin(), resources.end(),
                     [&](const std::string& resource) { return slot.has("Consumption" + resource); });
}

Consumption::Consumption(classad::Ad slot, classad::Ad job, const classad::Context& context)
    : slot_(std::move(slot)), job_(std::move(job)) {
  for (const std::string& resource : resourcesOf(slot_)) {
    const std::string request = "Request" + resource;
    const classad::Ad asking = job_.has(request) ? job_ : job_.with(request, classad::Value::integer(0));
    const classad::Value amount =
        classad::evaluateAttribute("Consumption" + resource, slot_, &asking, context);
    unknown_ |= amount.isUnknown();
    uses_.push_back({resource, numberIn(slot_, resource).value_or(0), amount.toNumber().value_or(-1)});
  }
}

bool Consumption::fits() const {
  return std::all_of(uses_.begin(), uses_.end(),
                     [](const Use& use) { return use.amount >= 0 && use.amount <= use.available; }) &&
         std::any_of(uses_.begin(), uses_.end(), [](const Use& use) { return use.amount > 0; });
}

classad::Ad Consumption::roundedJob() const {
  classad::AdBuilder job(job_);
  for (const Use& use : uses_) {
    const std::string request = "Request" + use.resource;
    if (job_.has(request)) job.set(request, resourceValue(use.amount));
  }
  return job.build();
}

classad::Ad Consumption::remainingSlot() const {
  classad::AdBuilder slot(slot_);
  for (const Use& use : uses_) slot.set(use.resource, resourceValue(use.available - use.amount));
  return slot.build();
}

double Consumption::cost() const {
  return numberIn(slot_, "SlotWeight").value_or(0) - numberIn(remainingSlot(), "SlotWeight").value_or(0);
}

}  // namespace condor_policy::negotiator
