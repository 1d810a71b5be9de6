#include "engine/startd/recorded.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/pool/host.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/claim.h"
#include "engine/startd/partition.h"
#include "engine/startd/slot_config.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::Expr;

namespace {

// An empty Expr takes the attribute out.
using AttributeChanges = std::map<std::string, Expr, LessIgnoreCase>;

std::map<std::string, SlotAttribute, LessIgnoreCase> publishedBy(const pool::Daemon& startd,
                                                                 SlotIdentity slot) {
  std::map<std::string, SlotAttribute, LessIgnoreCase> published;
  for (const SlotAttribute& one : configuredAttributes(startd, slot)) {
    if (one.published) published.emplace(one.name, one);
  }
  return published;
}

AttributeChanges changesBetween(const pool::Daemon& before, const pool::Daemon& after, SlotIdentity slot) {
  const auto old = publishedBy(before, slot);
  const auto fresh = publishedBy(after, slot);
  AttributeChanges changes;
  for (const auto& [name, now] : fresh) {
    const auto was = old.find(name);
    const bool overridden = now.knob->expansion().setting.provider == config::Provider::Override;
    if (was == old.end() || overridden || was->second.knob->text() != now.knob->text())
      changes[name] = now.expr;
  }
  for (const auto& [name, was] : old) {
    if (!fresh.contains(name)) changes[name] = Expr();
  }
  return changes;
}

bool sameLayout(const SlotPlan& a, const SlotPlan& b) {
  return std::equal(a.slots.begin(), a.slots.end(), b.slots.begin(), b.slots.end(),
                    [](const PlannedSlot& x, const PlannedSlot& y) {
                      return x.type == y.type && x.partitionable == y.partitionable && x.amounts == y.amounts;
                    });
}

bool isDraining(const Ad& slot) { return classad::evaluateAttribute("Draining", slot).isTrue(); }

// What the startd works out from the running job. Without that job, only what does not depend on it.
class ClaimFollower {
 public:
  explicit ClaimFollower(const classad::Context& context) : context_(context) {}

  Ad follow(const Ad& recorded, Ad slot, const Ad* job) {
    if (!slot.has("RemoteUser")) return slot;
    const Ad& runner = job != nullptr ? *job : recorded;
    if (changed(recorded, slot, runner, "Rank")) {
      if (job == nullptr && needsJob(slot, "Rank")) {
        guessed_["CurrentRank"].push_back(stringIn(slot, "Name").value_or("a slot"));
      } else {
        slot = slot.with("CurrentRank", rankOf(slot, job != nullptr ? *job : Ad(), context_));
      }
    }
    if (stringIn(slot, "Activity") != "Idle" && changed(recorded, slot, runner, "MaxJobRetirementTime")) {
      if (job == nullptr && needsJob(slot, "MaxJobRetirementTime")) {
        guessed_["RetirementTimeRemaining"].push_back(stringIn(slot, "Name").value_or("a slot"));
      } else {
        slot = slot.with("RetirementTimeRemaining",
                         retirementLeft(slot, job != nullptr ? *job : Ad(), context_));
      }
    }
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
  bool changed(const Ad& recorded, const Ad& slot, const Ad& job, classad::Name attribute) const {
    const std::vector<classad::AttributeRead> reads = readsOf(slot, job, attribute);
    return differs(recorded, slot, attribute) ||
           std::any_of(reads.begin(), reads.end(), [&](const classad::AttributeRead& read) {
             return read.side == classad::Side::My && differs(recorded, slot, read.name);
           });
  }

  static bool differs(const Ad& recorded, const Ad& slot, classad::Name name) {
    const Expr was = recorded.find(name);
    const Expr now = slot.find(name);
    return was && now ? !classad::sameExpression(was, now) : was || now;
  }

  bool needsJob(const Ad& slot, classad::Name attribute) const {
    const std::vector<classad::AttributeRead> reads = readsOf(slot, Ad(), attribute);
    return std::any_of(reads.begin(), reads.end(),
                       [](const classad::AttributeRead& read) { return read.side == classad::Side::Target; });
  }

  std::vector<classad::AttributeRead> readsOf(const Ad& slot, const Ad& job, classad::Name attribute) const {
    classad::Reads reads;
    classad::Context watching = timed(context_, slot);
    watching.reads = &reads;
    classad::evaluateAttribute(attribute, slot, &job, watching);
    return std::move(reads.attributes);
  }

  const classad::Context& context_;
  std::map<std::string, std::vector<std::string>> guessed_;
};

void refreshParents(std::vector<Ad>& slots) {
  std::map<std::string, Ad*> byName;
  for (Ad& slot : slots) byName[stringIn(slot, "Name").value_or("")] = &slot;
  for (const Ad& slot : slots) {
    const std::optional<std::string> name = parentName(slot);
    if (name && byName.contains(*name)) *byName[*name] = refreshChild(*byName[*name], slot);
  }
}

// HTCondor prints a value in its own way: 1e3 as 1000.0, and TRUE as true.
bool saysTheSame(const Expr& configured, const Expr& recorded) {
  if (classad::sameExpression(configured, recorded)) return true;
  if (recorded.kind() != classad::Kind::Literal || !classad::references(configured).empty()) return false;
  const classad::Value value = classad::evaluate(configured);
  return value.isNumber() && value.toNumber() == recorded.literal().toNumber();
}

// `agreed` is the last expression that was found to agree, which the next slot is likely to share.
bool disagrees(const SlotAttribute& attribute, const Ad& slot, Expr& agreed) {
  const Expr recorded = slot.find(attribute.name);
  if (recorded && agreed && recorded.identity() == agreed.identity()) return false;
  const config::Expansion& source = attribute.knob->expansion();
  if (attribute.expr.hasUnknown() || !source.grounds.areFirm()) return false;
  if (!recorded) {
    // These are in every whole ad, and seldom asked for in one that is cut down.
    const bool whole =
        slot.has("CondorPlatform") && slot.has("UpdateSequenceNumber") && slot.has("StartdIpAddr");
    return whole && attribute.listedIn != nullptr && attribute.listedIn->isWritten();
  }
  if (isDraining(slot) && (attribute.name == "Start" || attribute.name == "MaxJobRetirementTime"))
    return false;
  // What HTCondor lists by itself, such as COLLECTOR_HOST_STRING, is no part of the policy.
  if (attribute.listedIn != nullptr && attribute.knob->isDefault()) return false;
  if (!recorded.hasUnknown() && !saysTheSame(attribute.expr, recorded)) return true;
  agreed = recorded;
  return false;
}

std::string shortened(const Expr& expr) {
  constexpr std::size_t kMostShown = 160;
  const std::string text = classad::unparse(expr);
  return text.size() <= kMostShown ? text : text.substr(0, text.rfind(' ', kMostShown)) + " ...";
}

}  // namespace

Reconfigured reconfigure(const std::vector<Ad>& slots, const pool::Daemon& before, const pool::Daemon& after,
                         const RunningJobOf& runningJob, const classad::Context& context) {
  Reconfigured result;
  result.layoutChanged = !sameLayout(planSlots(before), planSlots(after));
  std::map<SlotIdentity, AttributeChanges> changesFor;
  NameSet overlaid;
  ClaimFollower follower(context);
  for (const Ad& slot : slots) {
    const SlotIdentity identity = SlotIdentity::of(slot);
    if (!changesFor.contains(identity)) changesFor[identity] = changesBetween(before, after, identity);
    if (changesFor[identity].empty()) {
      result.slots.push_back(slot);
      continue;
    }
    classad::AdBuilder ad(slot);
    for (const auto& [name, expr] : changesFor[identity]) {
      if (isDraining(slot) && (name == "Start" || name == "MaxJobRetirementTime")) continue;
      overlaid.insert(name);
      if (expr) {
        ad.set(name, expr);
      } else {
        ad.remove(name);
      }
    }
    result.slots.push_back(follower.follow(slot, ad.build(), runningJob ? runningJob(slot) : nullptr));
  }
  if (!overlaid.empty()) refreshParents(result.slots);
  result.attributes.assign(overlaid.begin(), overlaid.end());
  result.notes = follower.notes();
  return result;
}

Diagnostic Disagreement::toDiagnostic() const {
  const std::string where = slotCount > 1 ? cat(slot, " and ", counted(slotCount - 1, "other slot")) : slot;
  Diagnostic warning{
      .message = cat("the config and the slot ads disagree on ", attribute, "; the ads are used"),
      .span = knob->valueSpan(),
      .severity = Severity::Warning};
  warning.notes.push_back({{}, cat("the config (", knob->origin(), ") gives ", shortened(configured))});
  if (recorded) {
    warning.notes.push_back({recordedSpan, recordedSpan ? cat("this was recorded for ", where)
                                                        : cat("in ", where, " it is ", shortened(recorded))});
  } else {
    warning.notes.push_back({{}, cat("it is missing from ", where)});
  }
  return warning;
}

std::vector<Disagreement> findDisagreements(const std::vector<Ad>& slots, const pool::Daemon& startd) {
  std::map<SlotIdentity, std::vector<SlotAttribute>> attributesFor;
  std::map<const SlotAttribute*, Expr> agreed;
  std::vector<Disagreement> found;
  for (const Ad& slot : slots) {
    const SlotIdentity identity = SlotIdentity::of(slot);
    if (!attributesFor.contains(identity)) attributesFor[identity] = configuredAttributes(startd, identity);
    for (const SlotAttribute& attribute : attributesFor[identity]) {
      if (!attribute.published || !disagrees(attribute, slot, agreed[&attribute])) continue;
      auto same = std::find_if(found.begin(), found.end(), [&attribute](const Disagreement& one) {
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
