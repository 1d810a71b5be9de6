#include "engine/prove/outside_readers.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/facts/knobs.h"
#include "engine/prove/copied_expressions.h"
#include "engine/prove/lone_comparison.h"
#include "engine/prove/slot_comparison.h"
#include "engine/prove/slot_kind.h"
#include "engine/source/collections.h"

namespace condor_policy::prove {
namespace {

using facts::AdRole;
using facts::PolicyExpression;
using pool::DaemonKind;

// A knob that may be evaluated against a slot's ad.
struct OutsideReader {
  // Null if we do not know how.
  const PolicyExpression* policy;
  const pool::Knob* knob;
  // The execute host evaluates it, and so has what the startd does not publish.
  bool isOnMachine = false;
};

// The built-in NEGOTIATOR_PRE_JOB_RANK multiplies a rank by ten million, which takes such an integer past 64
// bits.
bool hasHugeNumber(const pool::Knob& rank) {
  constexpr double kHuge = 1e9;
  return classad::hasNode(rank.expr(), [](const classad::Expr& node) {
    return std::abs(node.literal().toNumber().value_or(0)) >= kHuge;
  });
}

// Whether the knob's text goes into an ad or is evaluated against one.
bool mayBeEvaluated(const pool::Daemon& daemon, const std::string& knob) {
  if (facts::isListedIn("JOB_TRANSFORM_* JOB_ROUTER_* *_REQUIREMENTS *_CONSTRAINT *_EXPR ROOSTER_*", knob))
    return true;
  const auto isIt = [&knob](const std::string& item) {
    return equalsIgnoreCase(item.substr(item.find_last_of("+.") + 1), knob);
  };
  for (const char* list : {"SUBMIT_ATTRS", "SUBMIT_EXPRS", "SYSTEM_SUBMIT_ATTRS"}) {
    if (std::ranges::any_of(daemon.knob(list).list(), isIt)) return true;
  }
  return false;
}

// Any knob of HTCondor's that parses as more than a name may be one that it evaluates.
bool isExpressionOf(const pool::Daemon& daemon, const pool::Knob& knob,
                    std::initializer_list<std::string_view> subsystems) {
  const std::optional<facts::KnobFacts> known = facts::findKnob(knob.name(), daemon.version());
  return known && known->isRead() && knob.expr() && knob.expr().kind() != classad::Kind::Attribute &&
         std::ranges::any_of(subsystems, [&known](std::string_view one) { return known->mayBeReadBy(one); });
}

// But for a huge rank, the built-in values take no more from a slot's policy than the startd does.
std::vector<OutsideReader> outsideReadersOf(const pool::Daemon& startd, const pool::Pool& pool,
                                            bool isRankHuge) {
  std::vector<const pool::Daemon*> daemons = {&startd};
  for (const DaemonKind kind :
       {DaemonKind::Negotiator, DaemonKind::Defrag, DaemonKind::Schedd, DaemonKind::Collector}) {
    addAll(daemons, pool.daemonsWith(startd.host(), kind));
  }
  std::vector<OutsideReader> readers;
  for (const pool::Daemon* daemon : daemons) {
    std::vector<std::string> knobs = daemon->config().assignedNames();
    if (isRankHuge) knobs.emplace_back("NEGOTIATOR_PRE_JOB_RANK");
    for (const std::string& assigned : knobs) {
      const std::string knob(withoutPrefix(assigned));
      const pool::Knob& value = daemon->knob(knob).isSet() ? daemon->knob(knob) : daemon->knob(assigned);
      if (!value.isSet()) continue;
      const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
      // The negotiator puts it in each slot's ad, and the schedd in the job's.
      static constexpr PolicyExpression kMatchExpr{
          .my = AdRole::Slot, .target = AdRole::Job, .use = facts::ResultUse::Value};
      if (!name) {
        if (daemon->knob("NEGOTIATOR_MATCH_EXPRS").lists(knob)) {
          readers.push_back({&kMatchExpr, &value});
        } else if (daemon == &startd) {
          if (isExpressionOf(startd, value, {"STARTD", "STARTER"}))
            readers.push_back({nullptr, &value, true});
        } else if (mayBeEvaluated(*daemon, knob) || isExpressionOf(*daemon, value, {daemon->subsystem()})) {
          readers.push_back({nullptr, &value});
        }
        continue;
      }
      const PolicyExpression& policy = *name->expression;
      if (policy.keeping != PolicyExpression::Keeping::NotInSlot || !policy.isReadBy(daemon->subsystem()))
        continue;
      if (policy.my == AdRole::Slot || policy.target == AdRole::Slot ||
          (policy.my == AdRole::Daemon && daemon == &startd)) {
        readers.push_back({&policy, &value});
      } else if (policy.my == AdRole::None) {
        readers.push_back({nullptr, &value});
      }
    }
  }
  return readers;
}

// Whether the text, which need be no expression, names something of the slot's that rests on the attribute.
bool mayRead(const OutsideReader& reader, const std::string& attribute, const SlotSide& slot) {
  const pool::Knob& knob = *reader.knob;
  const bool isOfJob = !reader.isOnMachine &&
                       !facts::isListedIn("COLLECTOR_* NEGOTIATOR_* ROOSTER_* *_CONSTRAINT", knob.name());
  const std::string& text = knob.text();
  for (const std::string_view word : splitAny(text, " \t\r\n(){}[]<>=!?:,;+-*/%&|^~\"'$")) {
    const std::string_view name = withoutPrefix(word);
    // A job has these two of its own.
    const bool isJobsOwn =
        isOfJob && facts::isListedIn("Rank Requirements MY.*", word) && !hasText(text, cat("$$(", word));
    if (!name.empty() && !isJobsOwn && slot.readBy(classad::Expr::attribute(name)).contains(attribute))
      return true;
  }
  return false;
}

// The reader's expression with the slot as MY. Empty if a bare name keeps us from turning it round.
classad::Expr asSlotSeesIt(const OutsideReader& reader) {
  // The startd's own ad is that of a slot.
  if (reader.policy->my == AdRole::Slot || reader.policy->my == AdRole::Daemon) return reader.knob->expr();
  bool canTurn = reader.policy->my == AdRole::Job;
  const classad::Expr turned = classad::rewrite(reader.knob->expr(), [&canTurn](const classad::Expr& node) {
    if (node.kind() != classad::Kind::Attribute) return classad::Expr();
    canTurn &= node.scope() == classad::Scope::My || node.scope() == classad::Scope::Target;
    return classad::Expr::attribute(
        node.name(), node.scope() == classad::Scope::My ? classad::Scope::Target : classad::Scope::My);
  });
  return canTurn ? turned : classad::Expr();
}

Equivalence compareForReader(const OutsideReader& reader, const std::string& attribute,
                             const SlotSides& slot) {
  const PolicyExpression anyReader{.my = AdRole::Slot, .target = AdRole::Job};
  Equivalence result = slot.compareWhole(reader.policy != nullptr ? *reader.policy : anyReader, attribute);
  // It may have no job at hand.
  if (result.isSame() && reader.policy == nullptr)
    result = slot.compareWhole({.my = AdRole::Slot}, attribute);
  if (result.isSame()) return result;
  const classad::Expr value =
      reader.policy != nullptr && obstacleIn(*reader.knob).empty() ? asSlotSeesIt(reader) : classad::Expr();
  if (!value) return notSettled(reader.knob->name(), " reads it, and may tell the two apart");
  result = slot.compare(*reader.policy, value);
  if (result.differs()) result.example += cat(", in ", reader.knob->name(), ", which reads it");
  return result;
}

}  // namespace

Equivalence compareForOutsideReaders(std::string_view knob, const pool::Daemon& before,
                                     const pool::Daemon& after, const pool::Pool& pool) {
  Equivalence all = Equivalence::same();
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name || name->expression->keeping == PolicyExpression::Keeping::NotInSlot) return all;
  const bool isRankHuge = name->expression->name == "RANK" &&
                          (hasHugeNumber(before.knob(knob)) || hasHugeNumber(after.knob(knob)));
  std::vector<OutsideReader> readers = outsideReadersOf(after, pool, isRankHuge);
  // The negotiator takes it in place of the slot's Requirements.
  static constexpr PolicyExpression kRequirements{.my = AdRole::Slot, .target = AdRole::Job};
  if (after.knob("NegotiatorRequirements").isSet())
    readers.push_back({&kRequirements, &after.knob("NegotiatorRequirements")});
  // Only the startd has what it does not publish.
  if (name->expression->keeping == PolicyExpression::Keeping::Private) {
    std::erase_if(readers, [](const OutsideReader& reader) {
      return reader.policy == nullptr ? !reader.isOnMachine : !reader.policy->isReadBy("STARTD");
    });
  }
  const std::string attribute = attributeOf(*name);
  for (const SlotSides& slot : slotsToCompare(before, after, name->slotType)) {
    for (const pool::Daemon* schedd : pool.daemonsWith(after.host(), DaemonKind::Schedd)) {
      if (all.isSame()) all = slot.compareCopies(schedd->knob("SYSTEM_JOB_MACHINE_ATTRS"), attribute);
    }
    for (const OutsideReader& reader : readers) {
      if (reader.policy != nullptr && readsByText(reader.knob->expr())) all = mayBeReadByText(*reader.knob);
      if (reader.policy != nullptr ? !slot.after.readBy(reader.knob->expr()).contains(attribute)
                                   : !mayRead(reader, attribute, slot.after))
        continue;
      Equivalence result = compareForReader(reader, attribute, slot);
      if (result.differs()) return result;
      if (!result.isSame()) all = std::move(result);
    }
  }
  return all;
}

Equivalence compareOnCopies(std::string_view knob, const pool::Daemon& before, const pool::Daemon& after,
                            const pool::Pool& pool) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name || name->expression->my != AdRole::BusySlot) return Equivalence::same();
  NameSet copies;
  for (const SlotSides& slot : slotsToCompare(before, after, name->slotType)) {
    for (const SlotSide* side : {&slot.before, &slot.after}) {
      std::vector<classad::Expr> policy;
      for (const std::string& read : side->readBy(*name->expression))
        policy.push_back(side->rules.configured.find(read));
      copies.merge(copiesReadBy(policy, side->rules));
    }
  }
  const std::string attribute = attributeOf(*name);
  const bool mayBeJobs = isTakenFromJob(attribute) && before.knob(knob).isSet() != after.knob(knob).isSet();
  if (copies.empty() && !mayBeJobs) return Equivalence::same();
  for (const pool::Daemon* daemon : pool.daemonsWith(after.host(), DaemonKind::Schedd)) {
    const schedd::SubmitHost host(pool, *daemon);
    const std::vector<schedd::GivenValue> given = schedd::modelQueue(host, {}).given;
    for (const schedd::GivenValue& one : given) {
      if (mayBeJobs && equalsIgnoreCase(one.attribute, attribute))
        return notSettled(one.knob->name(), " gives a job its own, which counts where the slot has none");
    }
    if (std::optional<Note> doubt = doubtAboutCopies(copies, given)) return notSettled(doubt->message);
  }
  return Equivalence::same();
}

Equivalence compareOnPoolsSlots(std::string_view knob, const pool::Daemon& before, const pool::Daemon& after,
                                const pool::Pool& pool) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name || name->expression->keeping != PolicyExpression::Keeping::NotInSlot) return Equivalence::same();
  NameSet read;
  for (const pool::Daemon* side : {&before, &after}) {
    for (std::string& one : classad::referencedNames(knobInForce(*side, knob, *name).expr())) {
      const facts::Attribute known = facts::findAttribute(one, after.version()).value_or(facts::Attribute());
      if ((known.isOn(facts::Carrier::Job) && !known.isOn(facts::Carrier::Slot)) ||
          facts::isListedIn("RemoteOwner RemoteUser", one))
        read.insert(std::move(one));
    }
  }
  if (read.empty()) return Equivalence::same();
  NameSet inSlots;
  for (const pool::Daemon* startd : pool.daemonsWith(after.host(), DaemonKind::Startd)) {
    for (const SlotKind& kind : slotKindsOf(*startd).kinds) {
      std::ranges::copy_if(read, std::inserter(inSlots, inSlots.end()), [&](const std::string& one) {
        return copiesFromJob(kind.claimRules, one) || kind.attributes.has(one);
      });
    }
  }
  return inSlots.empty() ? Equivalence::same() : compareAlone(knob, *name, before, after, inSlots);
}

}  // namespace condor_policy::prove
