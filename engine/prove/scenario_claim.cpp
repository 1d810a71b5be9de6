// What the startd makes of a match: the dynamic slot, the claim, and its tests of each.
#include <algorithm>

#include "engine/classad/parser.h"
#include "engine/prove/scenario.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/job_start.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {

classad::Expr wholeOr(const classad::Expr& amount, classad::Expr otherwise) {
  return classad::Expr::conditional(startd::isNumberTest(amount), classad::Expr::call("int", {amount}),
                                    std::move(otherwise));
}

classad::Expr consumesProperly(const SlotKind& kind) {
  std::string noneNegative;
  std::string somePositive = "false";
  for (const SlotResource& resource : kind.resources) {
    noneNegative += cat("(MY.Consumption", resource.name, " < 0) =!= true && ");
    somePositive += cat(" || (MY.Consumption", resource.name, " > 0) =?= true");
  }
  return classad::parseBuiltIn(cat(noneNegative, '(', somePositive, ')'));
}

AdId Scenario::asConsumed(AdId slot, AdId job) {
  const SlotKind& kind = *parts_[slot].kind;
  if (!kind.hasConsumptionPolicy) return job;
  const AdId consumed = addCopy(job);
  for (const SlotResource& resource : kind.resources) {
    const std::string request = "Request" + resource.name;
    question_.deriveIfDefined(consumed, "_cp_orig_" + request, term("MY." + request, job));
    question_.deriveIfDefined(
        consumed, request,
        term(cat("TARGET.", request, " is undefined ? undefined : MY.Consumption", resource.name), slot,
             job));
  }
  return consumed;
}

// The startd rounds a job's requests up, unless the slot would then refuse it.
AdId Scenario::addRounded(AdId parent, AdId job, std::vector<solve::Condition>& tests) {
  const SlotKind& kind = *parts_[parent].kind;
  if (kind.hasConsumptionPolicy) {
    tests.push_back(isTrue(consumesProperly(kind), parent, job));
    return asConsumed(parent, job);
  }
  const std::vector<startd::ClaimRules::Rounding> roundings = kind.roundingsThatMatter();
  if (roundings.empty()) return job;
  AdId rounded = job;
  for (const startd::ClaimRules::Rounding& rounding : roundings) {
    const AdId next = addCopy(rounded);

    question_.derive(next, rounding.attribute,
                     term(wholeOr(rounding.expr, ownAttribute(rounding.attribute)), rounded, parent));
    rounded = next;
  }
  const solve::Term fits = term(startd::policyTests().accepts, parent, rounded);
  if (kind.claimRules.mustRound) {
    tests.push_back(solve::isTrue(fits));
    return rounded;
  }
  const AdId verdict = addCopy(rounded);
  question_.derive(verdict, "_Fits", fits);
  const AdId request = addCopy(job);
  for (const startd::ClaimRules::Rounding& rounding : roundings) {
    const std::string& name = rounding.attribute;
    question_.derive(request, name, term(cat("MY._Fits ? MY.", name, " : TARGET.", name), verdict, job));
  }
  return request;
}

AdId Scenario::addEntered(AdId slot, std::string_view state) {
  const AdId entered = addCopy(slot);
  derive(entered, "State", cat('"', state, '"'), entered);
  derive(entered, "Activity", R"("Idle")", entered);
  for (const char* date : {"EnteredCurrentState", "EnteredCurrentActivity"})
    derive(entered, date, "MY.CurrentTime", slot);
  return entered;
}

AdId Scenario::addStarted(Placement claimed, const NameSet& read) {
  constexpr std::string_view kNote = "MachineAttr";
  const auto [slot, job] = claimed;
  AdId started = job;
  const solve::Options& options = question_.options;
  for (const std::string& name : read) {
    if (facts::jobLifeOf(name, options.version, options.resources) != facts::JobLife::WrittenAtStart)
      continue;
    if (started == job) started = addCopy(job);
    classad::Expr change = startd::changesAtStart().find(name);
    if (startsWithIgnoreCase(name, kNote)) {
      // Only the newest note is written at a start, and only of what the submit host or the job asks for.
      if (!name.ends_with('0')) continue;
      const std::string noted = name.substr(kNote.size(), name.size() - kNote.size() - 1);
      if (surroundings_.notedOfSlot.contains(noted))
        change = classad::Expr::attribute(noted, classad::Scope::Target);
    }
    if (change) {
      question_.deriveIfDefined(started, name, term(change, job, slot));
    } else {
      question_.subjects[started].free.push_back(name);
      writtenAtStart_.insert(name);
    }
  }
  return started;
}

void Scenario::reuseClaim(Placement start, AdId earlierJob) {
  parts_[start.slot].stage = Stage::Reused;
  require("MY.Requirements", asConsumed(start.slot, start.job), start.slot);
  // The slot takes nothing from the next job until it has started.
  deriveClaim({start.slot, earlierJob});
  question_.deriveIfDefined(start.slot, "RemoteProject",
                            {classad::parseBuiltIn("MY.ProjectName"), earlierJob});
}

ClaimSteps Scenario::addClaimSteps(AdId slot, AdId matched) {
  const SlotKind& kind = *parts_[slot].kind;
  const classad::Expr& accepts = startd::policyTests().accepts;
  const AdId job = addCopy(matched);
  for (const std::string_view name : splitAny(facts::kAddedToRequests)) {
    question_.deriveIfDefined(job, std::string(name), {classad::Expr::literal({}), job});
  }

  const NameSet read = kind.namesBehind({"Requirements", "IsOwner"});
  std::vector<solve::Condition> tests;
  Placement asked{slot, job};
  if (!kind.partitionable) {
    asked.slot = addCopy(slot);
  } else {
    asked.job = addRounded(slot, job, tests);
    // The startd makes no slot without a core.
    const std::vector<startd::ClaimRules::Rounding> roundings = kind.roundingsThatMatter();
    const auto rounds = [&roundings](std::string_view request) {
      return std::ranges::any_of(roundings, [request](const auto& rounding) {
        return equalsIgnoreCase(rounding.attribute, request);
      });
    };
    if (!kind.hasConsumptionPolicy && rounds("RequestCpus"))
      tests.push_back(solve::notTrue(term("MY.RequestCpus < 1", asked.job)));
    // Every slot begins its life in the Owner state.
    asked.slot = addEntered(slot, "Owner");
    parts_[asked.slot].dynamic = true;
    derive(asked.slot, "DynamicSlot", "true", slot);
    derive(asked.slot, "SlotType", R"("Dynamic")", slot);
    derive(asked.slot, "DSlotId", "1", slot);
    if (read.contains("ParentSlotId")) derive(asked.slot, "ParentSlotId", "MY.SlotID", slot);
    if (read.contains("Name")) derive(asked.slot, "Name", kDynamicSlotName, slot);
    // The built-in rounding, even where it is left out, gives some disk to a job that asks for none.
    for (const SlotResource& resource : kind.resources) {
      const bool getsSome = resource.name == "Cpus" || resource.name == "Memory" ||
                            (resource.name == "Disk" && !rounds("RequestDisk"));
      const int least = getsSome ? 1 : 0;
      const std::string request = "MY.Request" + resource.name;
      const std::string amount = cat('(', request, " > ", least, ") =?= true ? int(", request, ") : ", least);
      for (const char* prefix : {"", "TotalSlot"})
        derive(asked.slot, prefix + resource.name, amount, asked.job);
    }
  }
  parts_[asked.slot].stage = Stage::Asked;
  tests.push_back(isTrue(accepts, asked.slot, asked.job));

  const AdId claimed = addEntered(asked.slot, "Claimed");
  parts_[claimed].stage = Stage::Claimed;
  deriveClaim({claimed, job});
  question_.deriveIfDefined(claimed, "RemoteProject", {classad::parseBuiltIn("MY.ProjectName"), job});
  // The claim has the rank that the job had on the slot that it was matched with.
  if (read.contains("CurrentRank"))
    question_.deriveNumber(claimed, "CurrentRank", {term("MY.Rank", slot, job)});
  if (!kind.knobOf("IsOwner")->isDefault())
    tests.push_back(solve::notTrue(term(startd::policyTests().isOwner, claimed, job)));
  const Placement activated{claimed, asConsumed(claimed, addStarted({claimed, job}, read))};
  tests.push_back(isTrue(accepts, activated.slot, activated.job));
  return {asked, activated, {claimed, job}, solve::allOf(std::move(tests))};
}

}  // namespace condor_policy::prove
