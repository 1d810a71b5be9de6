#include "engine/prove/scenario.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/negotiator/ads.h"
#include "engine/source/collections.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using classad::Expr;
using classad::Value;
using solve::Subject;

// Only the config can give a slot that is awake these.
constexpr std::string_view kConfiguredOnly =
    "DedicatedScheduler ParallelSchedulingGroup PslotRollupInformation DiskQuantum BackfillSlot Offline";
constexpr std::string_view kOfHolder =
    "RemoteUserPrio RemoteUserResourcesInUse RemoteGroupQuota RemoteGroupResourcesInUse";
constexpr std::string_view kOfGroup = "SubmitterGroup SubmitterGroupQuota SubmitterGroupResourcesInUse";

// What condor_submit adds to every job's own.
constexpr std::string_view kJobRequirements =
    "TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory && TARGET.Disk >= RequestDisk";

// How much smaller than the largest machine the largest job is.
constexpr double kRoomToSpare = 512;
constexpr double kWorstPriority = 1e15;
// Z3 settles what the search does not, and a question here has many attributes to try.
constexpr std::size_t kEvaluationsPerQuestion = 640;

classad::Ad withOwnClocks(const classad::Ad& ad) {
  classad::AdBuilder builder(ad);
  ad.forEachExpression(
      [&builder](std::string_view name, const Expr& expr) { builder.set(name, withOwnClock(expr)); });
  return builder.build();
}

bool mayBackfill(const SlotKind& kind) {
  return kind.startd->knob("ENABLE_BACKFILL").boolean() != false && kind.attributes.has("START_BACKFILL");
}

bool mayBenchmark(const SlotKind& kind) {
  const Expr when = kind.attributes.find("RunBenchmarks");
  return when && !when.literal().isFalse();
}

// Of the State and Activity of a slot with no claim, those that can vary and that a match may depend on.
std::vector<std::string> openStates(const SlotKind& kind, const Negotiator* seenBy) {
  const bool backfills = mayBackfill(kind);
  std::vector<std::string> roots = {"Start"};
  for (const char* name : {"NEGOTIATOR_PRE_JOB_RANK", "NEGOTIATOR_SLOT_CONSTRAINT"}) {
    if (seenBy != nullptr && seenBy->daemon().knob(name).isSet())
      addAll(roots, classad::referencedNames(seenBy->daemon().knob(name).expr()));
  }
  const NameSet read = kind.namesBehind(roots);
  if ((backfills || mayBenchmark(kind)) && read.contains("Activity")) return {"State", "Activity"};
  if ((backfills || !kind.knobOf("IsOwner")->isDefault()) && read.contains("State")) return {"State"};
  return {};
}

void addSizes(Subject& subject, const SlotKind& kind, bool offered) {
  for (const SlotResource& resource : kind.resources) {
    const double largest = std::floor(resource.machineTotal.value_or(largestAmountOf(resource.name)));
    const double most = std::floor(resource.most().value_or(largest));
    const double some = std::min(resource.isBasic() ? 1.0 : 0.0, most);
    const double whole = resource.amount ? most : some;
    const double least = !kind.partitionable ? whole : offered ? 0 : some;
    subject.limits.push_back({resource.name, least, most});
    subject.limits.push_back({"Total" + resource.name, resource.machineTotal ? largest : whole, largest});
    if (kind.partitionable && offered && !kind.isWholeMachine) {
      subject.limits.push_back({"TotalSlot" + resource.name, whole, most});
    }
  }
  const double highest = kind.idsAreOpen ? 1e6 : kind.ids.back();
  subject.limits.push_back({"SlotID", static_cast<double>(kind.leastId.value_or(kind.ids.front())), highest});
}

}  // namespace

Expr withOwnClock(const Expr& expr) {
  return classad::rewrite(expr, [](const Expr& node) {
    const bool isClock = node.isCall("time") && node.children().empty();
    return isClock ? Expr::attribute("CurrentTime", classad::Scope::Bare, node.range()) : Expr();
  });
}

solve::Condition modelSays(std::string_view text, AdId my, std::optional<AdId> target) {
  return solve::isTrue({classad::parseBuiltIn(text), my, target});
}

double largestAmountOf(std::string_view resource) { return resource == "Disk" ? 0x1p50 : 0x1p40; }

Scenario::Scenario(Surroundings surroundings) : surroundings_(std::move(surroundings)) {
  question_.options = surroundings_.options;
  question_.options.ignoreOverflow = true;
  question_.options.searchLimit = kEvaluationsPerQuestion;
}

solve::Term Scenario::term(const Expr& expr, AdId my, std::optional<AdId> target) {
  if (!expr) return {expr, my, target};
  terms_.push_back({expr, my, target});
  return {withOwnClock(expr), my, target};
}

solve::Term Scenario::term(std::string_view text, AdId my, std::optional<AdId> target) {
  return term(classad::parseBuiltIn(text), my, target);
}

void Scenario::mention(const NameSet& names) {
  for (const std::string& name : names) terms_.push_back({ownAttribute(name)});
}

void Scenario::derive(AdId ad, const std::string& name, std::string_view text, AdId from) {
  question_.derive(ad, name, {classad::parseBuiltIn(text), from});
}

AdId Scenario::add(Subject subject, Part part, std::optional<AdId> clock) {
  const AdId ad = question_.add(std::move(subject));
  parts_.push_back(std::move(part));
  derive(ad, "CurrentTime", clock ? "MY.CurrentTime" : "time()", clock.value_or(ad));
  return ad;
}

Subject Scenario::jobSubject(const std::string& role) const {
  Subject job = solve::anyJob(withOwnClocks(surroundings_.inEveryJob));
  job.name = role;
  std::string requirements(kJobRequirements);
  for (const std::string& resource : question_.options.resources) {
    requirements += cat(" && ((MY.Request", resource, " ?: 0) <= 0 || TARGET.", resource, " >= MY.Request",
                        resource, ')');
    job.absent.push_back("_cp_orig_Request" + resource);
  }
  const auto parsed = classad::parse(requirements);
  job.fixed = job.fixed.with("Requirements", parsed ? *parsed : Expr::unknown());
  for (const char* resource : {"Cpus", "Memory", "Disk"}) {
    job.limits.push_back({cat("Request", resource), 0, largestAmountOf(resource) / kRoomToSpare});
    job.absent.push_back(cat("_cp_orig_Request", resource));
  }
  for (const std::string& name : surroundings_.givenNames) {
    const auto known = facts::findAttribute(name, question_.options.version, question_.options.resources);
    if (known && known->isOn(facts::Carrier::Slot) && !known->isOn(facts::Carrier::Job))
      job.free.push_back(name);
  }
  // Older schedds put it in every ad that they sent, and newer ones only in the answer to a query.
  if (question_.options.version >= CondorVersion{9, 10, 0}) job.absent.emplace_back("ServerTime");
  return job;
}

void Scenario::constrainJob(AdId job, const Selector& selector) {
  if (selector) require(selector.expr, job);
  queued_.push_back(job);
  laws_.emplace_back("GlobalJobId", modelSays("isString(MY.GlobalJobId)", job));
  for (const std::string& resource : question_.options.resources) {
    const std::string request = "MY.Request" + resource;
    question_.require(modelSays(cat(request, " is undefined || isInteger(", request, ") && ", request,
                                    " >= 0 && ", request, " <= ", largestAmountOf(resource) / kRoomToSpare),
                                job));
  }
}

AdId Scenario::addJob(const std::string& role, const Selector& selector, std::optional<AdId> clock) {
  const AdId job = add(jobSubject(role), {.self = parts_.size()}, clock);
  constrainJob(job, selector);
  return job;
}

AdId Scenario::addRequest(const std::string& role, const Selector& selector, const Negotiator& negotiator,
                          std::optional<AdId> clock) {
  const negotiator::GroupTree& groups = negotiator.policy().quotas.groups;
  Subject subject = jobSubject(role);
  subject.fixed = subject.fixed.with("JobStatus", Value::integer(1));
  subject.limits.push_back({"SubmitterUserPrio", 0.5, kWorstPriority});
  subject.limits.push_back({"SubmitterUserResourcesInUse", 0, largestAmountOf("Cpus")});
  if (groups.hasQuotas()) {
    subject.limits.push_back({"SubmitterGroupQuota", 0, largestAmountOf("Cpus")});
    subject.limits.push_back({"SubmitterGroupResourcesInUse", 0, largestAmountOf("Cpus")});
  } else {
    leaveOut(subject, splitAny(kOfGroup));
  }
  const AdId job = add(std::move(subject), {.self = parts_.size()}, clock);
  derive(job, "SubmittorPrio", "MY.SubmitterUserPrio", job);
  // A claimed slot names a group by its user's domain, whatever the schedd calls it.
  const std::string group =
      surroundings_.accountingDomain.empty()
          ? std::string(kGroupSubmitter)
          : cat(R"((MY.AccountingGroup != "") =?= true ? strcat(MY.AccountingGroup, )",
                classad::unparse(Value::string('@' + surroundings_.accountingDomain)), ") : undefined");
  derive(job, std::string(negotiator::kSubmitterAttribute),
         cat('(', group, R"() ?: (MY.NiceUser =?= true ? strcat("nice-user.", MY.User) : MY.User))"), job);
  if (groups.hasQuotas()) deriveGroup(job, "SubmitterGroup", job, groups);
  if (!negotiator.policy().quotas.anyRegroups) {
    derive(job, "SubmitterAutoregroup", "false", job);
    deriveGroup(job, "SubmitterNegotiatingGroup", job, groups);
  }
  constrainJob(job, selector);
  return job;
}

// The accountant goes by AccountingGroup, which condor_submit makes of AcctGroup and a user's name, so
// the two agree.
void Scenario::deriveGroup(AdId ad, const std::string& name, AdId job, const negotiator::GroupTree& groups) {
  const auto text = [](const std::string& string) { return Expr::literal(Value::string(string)); };
  const auto holds = [](Expr test) {
    return Expr::binary(classad::Op::Is, std::move(test), Expr::literal(Value::boolean(true)));
  };

  const Expr root = text(groups[negotiator::kRootGroup].name);
  Expr charged = root;
  Expr named = root;
  for (const negotiator::GroupId id : groups.breadthFirst()) {
    if (id == negotiator::kRootGroup) continue;
    const Expr group = text(groups[id].name);
    const Expr pattern = text(cat("^\\Q", groups[id].name, "\\E\\."));
    charged = Expr::conditional(
        holds(Expr::call("regexp", {pattern, ownAttribute("AccountingGroup"), text("i")})), group, charged);
    named = Expr::conditional(holds(Expr::binary(classad::Op::Equal, ownAttribute("AcctGroup"), group)),
                              group, named);
  }
  const Expr isSet = Expr::call("isString", {ownAttribute("AccountingGroup")});
  question_.derive(ad, name, {Expr::conditional(isSet, charged, named), job});
  const Expr agrees = classad::chain(
      classad::Op::Or, {Expr::unary(classad::Op::Not, isSet), Expr::binary(classad::Op::Is, named, root),
                        Expr::binary(classad::Op::Is, named, charged)});
  if (surroundings_.givenNames.contains("AcctGroup") || surroundings_.givenNames.contains("AccountingGroup"))
    return;
  for (const std::string& reader : {name, std::string("AcctGroup")})
    laws_.emplace_back(reader, solve::isTrue({agrees, job}));
}

Subject Scenario::slotSubject(const std::string& role, const SlotKind& kind, SlotForm form,
                              const Negotiator* seenBy) const {
  const bool offered = form == SlotForm::Offered;
  classad::AdBuilder fixed(kind.attributes);
  if (seenBy != nullptr) {
    if (const Expr own = kind.attributes.find("NegotiatorRequirements")) fixed.set("Requirements", own);
    for (const auto& [name, expr] : seenBy->policy().matchExprs) fixed.set(name, expr);
    fixed.setInteger("MachineMatchCount", 0);
  }
  if (kind.partitionable) fixed.setBoolean(offered ? "PartitionableSlot" : "DynamicSlot", true);
  fixed.setString("SlotType", !kind.partitionable ? "Static" : offered ? "Partitionable" : "Dynamic");
  fixed.setString("MyType", "Machine").setString("TargetType", "Job");
  if (kind.backfill) fixed.setBoolean("BackfillSlot", true);
  if (offered) {
    fixed.setString("State", "Unclaimed").setString("Activity", "Idle");
    fixed.setReal("CurrentRank", 0).setInteger("RetirementTimeRemaining", 0);
    fixed.setBoolean("AcceptedWhileDraining", false);
  }

  Subject slot = solve::anySlot(withOwnClocks(fixed.build()));
  slot.name = role;
  for (const std::string& resource : question_.options.resources) {
    if (kind.plan->findResource(resource) == nullptr)
      leaveOut(slot, std::vector{resource, "Total" + resource});
  }
  leaveOut(slot, splitAny(kConfiguredOnly));
  if (offered) {
    leaveOut(slot, splitAny(kOfHolder));
    leaveOut(slot, kind.claimRules.jobAttributes);
  } else if (seenBy == nullptr) {
    leaveOut(slot, splitAny(kOfHolder));
  } else {
    slot.limits.push_back({"RemoteUserPrio", 0.5, kWorstPriority});
    slot.limits.push_back({"RemoteUserResourcesInUse", 0, largestAmountOf("Cpus")});
    for (const char* name : {"RemoteGroupQuota", "RemoteGroupResourcesInUse"}) {
      if (seenBy->policy().quotas.groups.hasQuotas()) {
        slot.limits.push_back({name, 0, largestAmountOf("Cpus")});
      } else {
        slot.absent.insert(slot.absent.end(), {name, "RemoteGroup"});
      }
    }
  }
  if (offered) slot.free = openStates(kind, seenBy);
  addSizes(slot, kind, offered);
  return slot;
}

void Scenario::constrainSlot(AdId slot) {
  const SlotKind& kind = *parts_[slot].kind;
  const bool isParent = kind.partitionable && !parts_[slot].dynamic;
  const auto demand = [&](const std::string& text) { require(modelSays(text, slot)); };
  for (const SlotResource& resource : kind.resources) {
    const std::string& name = resource.name;
    if (!isParent || kind.isWholeMachine) {
      derive(slot, "TotalSlot" + name, cat("MY.", isParent ? "Total" : "", name), slot);
    } else {
      demand(cat("MY.", name, " <= MY.TotalSlot", name, " && MY.TotalSlot", name, " <= MY.Total", name));
    }
    if (!resource.machineTotal) demand(cat("MY.", name, " <= MY.Total", name));
  }
  derive(slot, "MyCurrentTime", "MY.CurrentTime", slot);
  if (parts_[slot].dynamic && !kind.attributes.has("ParentSlotId"))
    laws_.emplace_back("ParentSlotId",
                       solve::notTrue({classad::parseBuiltIn("MY.ParentSlotId != MY.SlotID"), slot}));
  // The negotiator matches a slot in the Owner or the Backfill state too, if its START lets it.
  if (hasItem(subject(slot).free, "State")) {
    require(cat(R"(Activity == "Idle" && (State == "Unclaimed" || State == "Owner" && IsOwner))",
                mayBenchmark(kind) ? R"( || State == "Unclaimed" && Activity == "Benchmarking")" : "",
                mayBackfill(kind) ? R"( || State == "Backfill" && (Activity == "Idle" || Activity == "Busy"))"
                                  : ""),
            slot);
  }
  if (!kind.idsAreOpen && kind.ids.back() - kind.ids.front() >= std::ssize(kind.ids))
    demand(cat("member(MY.SlotID, {", join(mapEach(kind.ids, cat<int>), ", "), "})"));
}

AdId Scenario::addIdleSlot(const std::string& role, const SlotKind& kind, const Negotiator* seenBy,
                           std::optional<AdId> clock) {
  const AdId slot =
      add(slotSubject(role, kind, SlotForm::Offered, seenBy), {&kind, parts_.size(), parts_.size()}, clock);
  constrainSlot(slot);
  return slot;
}

AdId Scenario::addOffered(AdId slot, const Negotiator* seenBy) {
  const SlotKind& kind = *parts_[slot].kind;
  Subject subject = slotSubject("unclaimed slot", kind, SlotForm::Offered, seenBy);
  // What changes with time, such as the load, may also differ between the slots of one machine.
  subject.sameAs = slot;
  subject.atAnotherTime = true;
  if (kind.partitionable) subject.free.emplace_back("Name");
  std::erase_if(subject.limits, [&kind](const solve::Limit& limit) {
    const bool isMachines = limit.name.starts_with("Total") && !limit.name.starts_with("TotalSlot");
    return !kind.partitionable || isMachines || limit.name == "SlotID";
  });
  const AdId offered = add(std::move(subject), {&kind, parts_.size(), parts_[slot].machine}, slot);
  constrainSlot(offered);
  return offered;
}

AdId Scenario::addParent(AdId dynamicSlot, const Negotiator* seenBy) {
  const AdId parent = addOffered(dynamicSlot, seenBy);
  for (const SlotResource& resource : parts_[parent].kind->resources) {
    const std::string& name = resource.name;
    require(cat("MY.", name, " + TARGET.", name, " <= MY.TotalSlot", name), parent, dynamicSlot);
  }
  return parent;
}

AdId Scenario::addUnclaimed(AdId slot, const Negotiator* seenBy) {
  const AdId unclaimed = addOffered(slot, seenBy);
  for (const SlotResource& resource : parts_[slot].kind->resources) {
    require(cat("MY.", resource.name, " >= TARGET.", resource.name), unclaimed, slot);
  }
  return unclaimed;
}

AdId Scenario::addResized(AdId slot) {
  Subject subject = question_.subjects[slot];
  const std::vector<SlotResource>& resources = parts_[slot].kind->resources;
  subject.sameAs = slot;
  subject.atAnotherTime = false;
  subject.free.clear();
  std::erase_if(subject.limits, [&](const solve::Limit& limit) {
    return !hasItem(resources, limit.name, &SlotResource::name);
  });
  const AdId resized = add(std::move(subject), parts_[slot], slot);
  constrainSlot(resized);
  return resized;
}

AdId Scenario::addCopy(AdId ad) {
  Subject subject = question_.subjects[ad];
  for (const std::string& name : subject.free) subject.fixed = subject.fixed.without(name);
  subject.sameAs = ad;
  subject.atAnotherTime = false;
  subject.free.clear();
  subject.limits.clear();
  const std::vector<solve::Derivation> derivations = question_.derivations;
  const AdId copy = add(std::move(subject), parts_[ad], ad);
  for (solve::Derivation derivation : derivations) {
    if (std::exchange(derivation.ad, copy) == ad) question_.derivations.push_back(std::move(derivation));
  }
  return copy;
}

AdId Scenario::addVariant(AdId ad, const std::string& name, Value value) {
  const AdId variant = addCopy(ad);
  question_.derive(variant, name, {Expr::literal(std::move(value)), variant});
  return variant;
}

AdId Scenario::asOffered(AdId job) {
  if (surroundings_.withheld.empty()) return job;
  if (const AdId* known = valueAt(offered_, job)) return *known;
  const AdId offered = addCopy(job);
  for (const std::string& name : surroundings_.withheld) {
    const Expr sent = Expr::conditional(classad::parseBuiltIn(cat("MY.", kNamesWithheld, " =?= true")),
                                        ownAttribute(name), Expr::literal({}));
    question_.deriveIfDefined(offered, name, {sent, job});
  }
  return offered_[job] = offered;
}

AdId Scenario::addGivenJob(const classad::Ad& job) {
  return add(solve::thisJob(job), {.self = parts_.size()}, {});
}

AdId Scenario::addGivenSlot(const SlotKind& kind, const classad::Ad& slot) {
  parts_.push_back({&kind, parts_.size(), parts_.size()});
  return question_.add(solve::thisSlot(slot));
}

solve::Condition Scenario::suitsUniverse(AdId slot, AdId job) {
  const bool dedicated = parts_[slot].kind->attributes.has("DedicatedScheduler");
  return isTrue(cat(kRunsOnSlot, dedicated ? "" : " && JobUniverse != 11"), job);
}

}  // namespace condor_policy::prove
