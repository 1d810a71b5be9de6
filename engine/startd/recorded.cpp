#include "engine/startd/recorded.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/pool/host.h"
#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/claim.h"
#include "engine/startd/partition.h"
#include "engine/startd/slot_config.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::Expr;

namespace {

constexpr classad::Name kStart = "Start";
constexpr classad::Name kRank = "Rank";
constexpr classad::Name kCurrentRank = "CurrentRank";
constexpr classad::Name kRetirementOffer = "MaxJobRetirementTime";
constexpr classad::Name kRetirementLeft = "RetirementTimeRemaining";
constexpr classad::Name kName = "Name";

// Equal for slots that are sure to get the same attributes from the config.
SlotIdentity identityInConfig(const Ad& slot, bool tellsIdsApart) {
  const SlotIdentity identity = SlotIdentity::of(slot);
  return tellsIdsApart ? identity : SlotIdentity{.type = identity.type};
}

bool isDraining(const Ad& slot) {
  static constexpr classad::Name kDraining = "Draining";
  return valueIn(slot, kDraining).isTrue();
}

bool isOverriddenByDraining(std::string_view name) {
  return name == kStart.text() || name == kRetirementOffer.text();
}

std::map<std::string, SlotAttribute, LessIgnoreCase> publishedBy(const pool::Daemon& startd,
                                                                 SlotIdentity slot, bool drains) {
  std::map<std::string, SlotAttribute, LessIgnoreCase> published;
  for (const SlotAttribute& one : configuredAttributes(startd, slot)) {
    if (one.published && !(drains && isOverriddenByDraining(one.name))) published.emplace(one.name, one);
  }
  return published;
}

// What a new config does to the ads of one kind of slot, all of which share its overlay.
struct AttributeChanges {
  AttributeChanges(const pool::Daemon& before, const pool::Daemon& after, SlotIdentity slot, bool drains) {
    const auto old = publishedBy(before, slot, drains);
    const auto fresh = publishedBy(after, slot, drains);
    classad::AdBuilder changed;
    for (const auto& [name, now] : fresh) {
      const SlotAttribute* const was = valueAt(old, name);
      const bool overridden = now.knob->expansion().setting.provider == config::Provider::Override;
      if (was != nullptr && !overridden && was->knob->text() == now.knob->text()) continue;
      names.insert(name);
      changed.set(name, now.expr);
    }
    overlay = changed.build();
    for (const auto& [name, was] : old) {
      if (fresh.contains(name)) continue;
      names.insert(name);
      removed.push_back(name);
    }
  }

  Ad appliedTo(const Ad& slot) const {
    classad::AdBuilder ad(slot);
    ad.setAll(overlay);
    for (const std::string& name : removed) ad.remove(name);
    return ad.build();
  }

  NameSet names;
  Ad overlay;
  std::vector<std::string> removed;
};

bool sameLayout(const SlotPlan& a, const SlotPlan& b) {
  return std::ranges::equal(a.slots, b.slots, [](const PlannedSlot& x, const PlannedSlot& y) {
    return x.type == y.type && x.partitionable == y.partitionable && x.amounts == y.amounts;
  });
}

// What the startd works out from the running job. Without that job, only what does not depend on it.
class ClaimFollower {
 public:
  explicit ClaimFollower(const classad::Context& context) : context_(context) {}

  Ad follow(const Ad& recorded, const AttributeChanges& changes, const Ad* job) {
    static constexpr classad::Name kRemoteUser = "RemoteUser";
    static constexpr classad::Name kActivity = "Activity";
    Ad slot = changes.appliedTo(recorded);
    if (!slot.has(kRemoteUser)) return slot;
    const auto mustRedo = [&](classad::Name result, classad::Name policy) {
      if (!changed(recorded, slot, changes, job != nullptr ? *job : recorded, policy)) return false;
      const bool lacksJob = job == nullptr && needsJob(slot, policy);
      if (lacksJob) guessed_[result.text()].push_back(stringIn(slot, kName).value_or("a slot"));
      return !lacksJob;
    };
    if (mustRedo(kCurrentRank, kRank))
      slot = slot.with(kCurrentRank, rankOf(slot, job != nullptr ? *job : Ad(), context_));
    if (stringIn(slot, kActivity) != "Idle" && mustRedo(kRetirementLeft, kRetirementOffer))
      slot = slot.with(kRetirementLeft, retirementLeft(slot, job != nullptr ? *job : Ad(), context_));
    return slot;
  }

  std::vector<Diagnostic> notes() const {
    std::vector<Diagnostic> notes;
    for (const auto& [attribute, slots] : guessed_) {
      notes.push_back(
          {.message = cat(attribute, " of ", listInWords(slots, "and", 3),
                          " is left as recorded: it depends on the running job, which was not given"),
           .severity = Severity::Warning});
    }
    return notes;
  }

 private:
  // The expression is new, or reads something that is.
  bool changed(const Ad& recorded, const Ad& slot, const AttributeChanges& changes, const Ad& job,
               classad::Name attribute) {
    const auto differs = [&](std::string_view name) {
      if (!changes.names.contains(name) && !equalsIgnoreCase(name, kCurrentRank.text())) return false;
      const Expr was = recorded.find(name);
      const Expr now = slot.find(name);
      return was && now ? !classad::sameExpression(was, now) : was || now;
    };
    return differs(attribute.text()) ||
           std::ranges::any_of(readsOf(slot, job, attribute), [&](const classad::AttributeRead& read) {
             return read.side == classad::Side::My && differs(read.name);
           });
  }

  bool needsJob(const Ad& slot, classad::Name attribute) {
    return hasItem(readsOf(slot, Ad(), attribute), classad::Side::Target, &classad::AttributeRead::side);
  }

  // They last until the next call.
  const std::vector<classad::AttributeRead>& readsOf(const Ad& slot, const Ad& job, classad::Name attribute) {
    reads_.attributes.clear();
    classad::Context watching = timed(context_, slot);
    watching.reads = &reads_;
    classad::evaluateAttribute(attribute, slot, &job, watching);
    return reads_.attributes;
  }

  const classad::Context& context_;
  classad::Reads reads_;
  std::map<std::string_view, std::vector<std::string>> guessed_;
};

void refreshParents(const std::vector<Ad>& recorded, std::vector<Ad>& slots) {
  std::unordered_map<std::string, std::vector<ChangedSlot>> families;
  std::vector<std::size_t> others;
  for (std::size_t at = 0; at < slots.size(); ++at) {
    if (std::optional<std::string> parent = parentName(slots[at])) {
      families[*std::move(parent)].push_back({&recorded[at], &slots[at]});
    } else {
      others.push_back(at);
    }
  }
  for (const std::size_t at : others) {
    const auto family = families.find(stringIn(slots[at], kName).value_or(""));
    if (family != families.end()) slots[at] = followChildren(slots[at], family->second);
  }
}

// HTCondor prints a value in its own way: 1e3 as 1000.0, and TRUE as true.
bool saysTheSame(const Expr& configured, const Expr& recorded) {
  if (classad::sameExpression(configured, recorded)) return true;
  if (recorded.kind() != classad::Kind::Literal || !classad::references(configured).empty()) return false;
  const classad::Value value = classad::evaluate(configured);
  return value.isNumber() && value.toNumber() == recorded.literal().toNumber();
}

// A published attribute that slot after slot is checked for.
struct ExpectedAttribute {
  SlotAttribute configured;
  std::uint32_t hash = 0;
  // The last expression that was found to agree, which the next slot is likely to share.
  Expr agreed = {};
};

std::vector<ExpectedAttribute> expectedOf(const pool::Daemon& startd, SlotIdentity slot) {
  std::vector<ExpectedAttribute> expected;
  for (SlotAttribute& attribute : configuredAttributes(startd, slot)) {
    const std::uint32_t hash = classad::Name(attribute.name).hash();
    if (attribute.published) expected.push_back({std::move(attribute), hash});
  }
  return expected;
}

bool disagrees(ExpectedAttribute& expected, const Ad& slot) {
  const SlotAttribute& attribute = expected.configured;
  Expr& agreed = expected.agreed;
  const Expr recorded = slot.find({attribute.name, expected.hash});
  if (recorded && agreed && recorded.identity() == agreed.identity()) return false;
  const config::Expansion& source = attribute.knob->expansion();
  if (attribute.expr.hasUnknown() || !source.grounds.areFirm()) return false;
  if (!recorded) {
    // These are in every whole ad, and seldom asked for in one that is cut down.
    return attribute.listedIn != nullptr && attribute.listedIn->isWritten() && slot.has("CondorPlatform") &&
           slot.has("UpdateSequenceNumber") && slot.has("StartdIpAddr");
  }
  if (isOverriddenByDraining(attribute.name) && isDraining(slot)) return false;
  // What HTCondor lists by itself, such as COLLECTOR_HOST_STRING, is no part of the policy.
  if (attribute.listedIn != nullptr && attribute.knob->isDefault()) return false;
  if (!recorded.hasUnknown() && !saysTheSame(attribute.expr, recorded)) return true;
  agreed = recorded;
  return false;
}

}  // namespace

Reconfigured reconfigure(const std::vector<Ad>& slots, const pool::Daemon& before, const pool::Daemon& after,
                         const RunningJobOf& runningJob, const classad::Context& context) {
  Reconfigured result;
  result.layoutChanged = !sameLayout(planSlots(before), planSlots(after));
  const bool tellsIdsApart = mayConfigureSingleSlots(before) || mayConfigureSingleSlots(after);
  std::map<std::pair<SlotIdentity, bool>, AttributeChanges> changesFor;
  ClaimFollower follower(context);
  bool anyChanged = false;
  result.slots.reserve(slots.size());
  for (const Ad& slot : slots) {
    const SlotIdentity identity = identityInConfig(slot, tellsIdsApart);
    const bool drains = isDraining(slot);
    const AttributeChanges& changes =
        changesFor.try_emplace({identity, drains}, before, after, identity, drains).first->second;
    anyChanged |= !changes.names.empty();
    result.slots.push_back(changes.names.empty()
                               ? slot
                               : follower.follow(slot, changes, runningJob ? runningJob(slot) : nullptr));
  }
  if (anyChanged) refreshParents(slots, result.slots);
  result.notes = follower.notes();
  return result;
}

Diagnostic Disagreement::toDiagnostic() const {
  constexpr std::size_t kMostShown = 160;
  const auto shown = [](const Expr& expr) { return shortenedTo(classad::unparse(expr), kMostShown); };
  const std::string where = slotCount > 1 ? cat(slot, " and ", counted(slotCount - 1, "other slot")) : slot;
  Diagnostic warning{
      .message = cat("the config and the slot ads disagree on ", attribute, "; the ads are used"),
      .span = knob->valueSpan(),
      .severity = Severity::Warning};
  warning.notes.push_back({{}, cat("the config (", knob->origin(), ") gives ", shown(configured))});
  if (recorded) {
    warning.notes.push_back({recordedSpan, recordedSpan ? cat("this was recorded for ", where)
                                                        : cat("in ", where, " it is ", shown(recorded))});
  } else {
    warning.notes.push_back({{}, cat("it is missing from ", where)});
  }
  return warning;
}

std::vector<Disagreement> findDisagreements(const std::vector<Ad>& slots, const pool::Daemon& startd) {
  const bool tellsIdsApart = mayConfigureSingleSlots(startd);
  std::map<SlotIdentity, std::vector<ExpectedAttribute>> expectedFor;
  std::vector<Disagreement> found;
  for (const Ad& slot : slots) {
    const auto [entry, isNew] = expectedFor.try_emplace(identityInConfig(slot, tellsIdsApart));
    if (isNew) entry->second = expectedOf(startd, entry->first);
    for (ExpectedAttribute& expected : entry->second) {
      if (!disagrees(expected, slot)) continue;
      const SlotAttribute& attribute = expected.configured;
      auto same = std::ranges::find_if(found, [&attribute](const Disagreement& one) {
        return one.knob == attribute.knob && one.attribute == attribute.name;
      });
      if (same == found.end()) {
        same = found.insert(same, {attribute.name, attribute.knob, attribute.expr, slot.find(attribute.name),
                                   stringIn(slot, "Name").value_or("a slot"), slot.spanOf(attribute.name)});
      }
      ++same->slotCount;
    }
  }
  return found;
}

}  // namespace condor_policy::startd
