#include "engine/negotiator/consumption.h"

#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/startd/partition.h"

namespace condor_policy::negotiator {

using startd::amountValue;
using startd::divisibleResources;

classad::Ad emptied(const classad::Ad& slot) {
  classad::AdBuilder whole(slot);
  for (const std::string& resource : divisibleResources(slot)) {
    if (const std::optional<double> total = numberIn(slot, "TotalSlot" + resource)) {
      whole.set(resource, amountValue(*total));
    } else if (const std::optional<double> free = numberIn(slot, resource)) {
      const classad::Expr carved = classad::Expr::call("sum", {classad::Expr::attribute("Child" + resource)});
      whole.set(resource, amountValue(*free + classad::evaluate(carved, slot).toNumber().value_or(0)));
    }
  }
  return whole.build();
}

bool Consumption::hasPolicy(const classad::Ad& slot) {
  if (!isPartitionable(slot) || !slot.has("MachineResources")) return false;
  return std::ranges::all_of(divisibleResources(slot),
                             [&](const std::string& resource) { return slot.has("Consumption" + resource); });
}

Consumption::Consumption(classad::Ad slot, classad::Ad job, const classad::Context& context)
    : slot_(std::move(slot)), job_(std::move(job)) {
  for (const std::string& resource : divisibleResources(slot_)) {
    const std::string request = "Request" + resource;
    const classad::Ad asking = job_.has(request) ? job_ : job_.with(request, classad::Value::integer(0));
    const classad::Value amount =
        classad::evaluateAttribute("Consumption" + resource, slot_, &asking, context);
    unknown_ |= amount.isUnknown();
    uses_.push_back({resource, numberIn(slot_, resource).value_or(0), amount.toNumber().value_or(-1)});
  }
}

bool Consumption::fits() const {
  const auto isCovered = [](const ResourceTaken& use) {
    return use.amount >= 0 && use.amount <= use.available;
  };
  return std::ranges::all_of(uses_, isCovered) &&
         std::ranges::any_of(uses_, [](const ResourceTaken& use) { return use.amount > 0; });
}

classad::Ad Consumption::roundedJob() const {
  classad::AdBuilder job(job_);
  for (const ResourceTaken& use : uses_) {
    const std::string request = "Request" + use.resource;
    if (job_.has(request)) job.set(request, amountValue(use.amount));
  }
  return job.build();
}

classad::Ad Consumption::remainingSlot() const {
  classad::AdBuilder slot(slot_);
  for (const ResourceTaken& use : uses_) slot.set(use.resource, amountValue(use.available - use.amount));
  return slot.build();
}

double Consumption::cost() const {
  return numberIn(slot_, "SlotWeight").value_or(0) - numberIn(remainingSlot(), "SlotWeight").value_or(0);
}

}  // namespace condor_policy::negotiator
