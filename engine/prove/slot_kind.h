// The slots that a config makes, on a machine of any size that the config allows.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/negotiator/references.h"
#include "engine/source/diagnostic.h"
#include "engine/startd/claim.h"
#include "engine/startd/published.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::prove {

// Nothing where the config leaves it to the hardware.
struct SlotResource {
  std::string name;
  std::optional<double> amount;
  std::optional<double> machineTotal;
  // The line that sets the amount, and its knob.
  Span span = {};
  std::string knob = {};
  // The most that it has on any machine, where that is known and the amount is not.
  std::optional<double> ceiling = {};

  // Every machine has it.
  bool isBasic() const { return name == "Cpus" || name == "Memory" || name == "Disk"; }
  std::optional<double> most() const { return amount ? amount : ceiling ? ceiling : machineTotal; }
};

// Slots that differ only in their SlotID.
struct SlotKind {
  const pool::Daemon* startd = nullptr;
  // The startd's own, and any others that have the same slots.
  std::vector<std::string> hosts;
  // The layout on a machine that is large enough for it, and the first of these slots there.
  std::shared_ptr<const startd::SlotPlan> plan;
  startd::PlannedSlot planned;
  std::vector<int> ids;
  // A larger machine has more of them.
  bool idsAreOpen = false;
  // On a smaller machine their ids may begin here.
  std::optional<int> leastId = {};
  bool partitionable = false;
  bool backfill = false;
  bool isWholeMachine = false;
  bool hasConsumptionPolicy = false;
  std::vector<SlotResource> resources;
  // What the config decides, as the startd sees it.
  classad::Ad attributes;
  std::vector<startd::SlotAttribute> configured;
  startd::ClaimRules claimRules;
  startd::PublishedNames published;

  // Null if no knob is behind the attribute.
  const pool::Knob* knobOf(std::string_view attribute) const;
  // Every name that these attributes may look up, in the slot or in the job.
  NameSet namesBehind(const std::vector<std::string>& names) const;
  // Without what the startd keeps to itself.
  classad::Ad asPublished(const classad::Ad& slot) const;
  // Without the built-in ones that round up a size which no clause of the site's reads.
  std::vector<startd::ClaimRules::Rounding> roundingsThatMatter() const;
  // Whether its Requirements can be true when it is matched, and not when it is carved or claimed.
  bool mayRefuseClaim() const;
  // Whether a job can start on a dynamic slot that has less than it requests.
  bool mayBeSmallerThanAsked() const;
  // Equal for the kinds of two hosts that behave alike.
  std::string fingerprint() const;
};

struct SlotKinds {
  std::vector<SlotKind> kinds;
  // Why these may not be the host's real slots.
  std::vector<Note> doubts;
  // No slot can be made, so there is one that stands in for them, to carry the policy.
  bool isStandIn = false;
};

// The names that it refers to, in either ad. An empty one has none.
NameSet namesIn(const classad::Expr& expr);
// Whether a slot takes the attribute from its job.
bool copiesFromJob(const startd::ClaimRules& rules, std::string_view name);
// Whether it is a policy expression that the startd looks for in the job, if the slot lacks it.
bool isTakenFromJob(std::string_view name);

// A real in a slot's ad, as it reaches the collector: with 16 digits.
double asAdvertised(double real);

// Where the count of slots follows the cores, a machine of another size than the assumed one has other ids.
enum class MachineSizes : std::uint8_t { Assumed, Any };

SlotKinds slotKindsOf(const pool::Daemon& startd, MachineSizes sizes = MachineSizes::Assumed);

}  // namespace condor_policy::prove
