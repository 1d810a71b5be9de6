#include "engine/prove/scenario.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/negotiator/ads.h"

namespace condor_policy::prove {
namespace {

using classad::Expr;
using classad::Value;
using solve::Subject;

// Only the config can give a slot these.
constexpr std::string_view kConfiguredOnly =
    "WANT_SUSPEND_VANILLA SUSPEND_VANILLA CONTINUE_VANILLA PREEMPT_VANILLA KILL_VANILLA WANT_VACATE_VANILLA "
    "MachineMaxVacateTime DedicatedScheduler ParallelSchedulingGroup WithinResourceLimits "
    "PslotRollupInformation "
    "NegotiatorRequirements";
constexpr std::string_view kPendingClaim =
    "PreemptingUser PreemptingOwner PreemptingAccountingGroup PreemptingRank PreemptingConcurrencyLimits";
constexpr std::string_view kOfHolder =
    "RemoteUserPrio RemoteUserResourcesInUse RemoteGroupQuota RemoteGroupResourcesInUse";
constexpr std::string_view kOfClaim =
    "RemoteUser RemoteOwner AccountingGroup RemoteGroup RemoteNegotiatingGroup RemoteAutoregroup "
    "RemoteProject "
    "RemoteScheddName ClientMachine ConcurrencyLimits JobId GlobalJobId JobStart JobPid TotalJobRunTime "
    "TotalClaimRunTime TotalJobSuspendTime TotalClaimSuspendTime";
constexpr std::string_view kOfGroup = "SubmitterGroup SubmitterGroupQuota SubmitterGroupResourcesInUse";

constexpr std::string_view kSeldomSet =
    "AccountingGroup NiceUser MaxJobRetirementTime JobMaxVacateTime KillSigTimeout";

// What condor_submit adds to every job's own.
constexpr std::string_view kJobRequirements =
    "TARGET.Cpus >= RequestCpus && TARGET.Memory >= RequestMemory && TARGET.Disk >= RequestDisk";

// How much smaller than the largest machine the largest job is.
constexpr double kRoomToSpare = 512;
constexpr double kWorstPriority = 1e15;
// Z3 settles what the search does not, and a question here has many attributes to try.
constexpr std::size_t kEvaluationsPerQuestion = 640;

bool isBasic(std::string_view resource) {
  return resource == "Cpus" || resource == "Memory" || resource == "Disk";
}

Expr withOwnClock(const Expr& expr) {
  return classad::rewrite(expr, [](const Expr& node) {
    const bool isClock = node.isCall("time") && node.children().empty();
    return isClock ? Expr::attribute("CurrentTime", classad::Scope::Bare, node.range()) : Expr();
  });
}

classad::Ad withOwnClock(const classad::Ad& ad) {
  classad::AdBuilder builder(ad);
  ad.forEachExpression(
      [&builder](std::string_view name, const Expr& expr) { builder.set(name, withOwnClock(expr)); });
  return builder.build();
}

template <typename Names>
void leaveOut(Subject& subject, const Names& names) {
  for (const std::string_view name : names) {
    if (!subject.fixed.has(name)) subject.absent.emplace_back(name);
  }
}

void addSizes(Subject& subject, const SlotKind& kind, bool offered) {
  for (const SlotResource& resource : kind.resources) {
    const double largest = std::floor(resource.machineTotal.value_or(largestAmountOf(resource.name)));
    const double most = std::floor(resource.amount.value_or(largest));
    const double some = std::min(isBasic(resource.name) ? 1.0 : 0.0, most);
    const double whole = resource.amount ? most : some;
    const double least = !kind.partitionable ? whole : offered ? 0 : some;
    subject.limits.push_back({resource.name, least, most});
    subject.limits.push_back({"Total" + resource.name, resource.machineTotal ? largest : whole, largest});
    if (kind.partitionable && offered && !kind.isWholeMachine) {
      subject.limits.push_back({"TotalSlot" + resource.name, whole, most});
    }
  }
  const double highest = kind.idsAreOpen ? 1e6 : kind.ids.back();
  subject.limits.push_back({"SlotID", static_cast<double>(kind.ids.front()), highest});
}

}  // namespace

double largestAmountOf(std::string_view resource) { return resource == "Disk" ? 0x1p50 : 0x1p40; }

Scenario::Scenario(solve::Options options, CronAttributes cron) : cron_(cron) {
  question_.options = std::move(options);
  question_.options.ignoreOverflow = true;
  question_.options.searchLimit = kEvaluationsPerQuestion;
}

solve::Term Scenario::term(const Expr& expr, AdId my, std::optional<AdId> target) {
  if (!expr) return {expr, my, target};
  expressions_.push_back(expr);
  return {withOwnClock(expr), my, target};
}

solve::Term Scenario::term(std::string_view text, AdId my, std::optional<AdId> target) {
  return term(classad::parseBuiltIn(text), my, target);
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

Subject Scenario::jobSubject(const std::string& role, const SlotKind* runsOn) const {
  Subject job = solve::anyJob();
  job.name = role;
  // A consumption policy replaces the requests that these clauses read.
  const bool keepsRequests = runsOn == nullptr || !runsOn->hasConsumptionPolicy;
  job.fixed =
      job.fixed.with("Requirements", classad::parseBuiltIn(keepsRequests ? kJobRequirements : "true"));
  for (const char* resource : {"Cpus", "Memory", "Disk"}) {
    job.limits.push_back({cat("Request", resource), 0, largestAmountOf(resource) / kRoomToSpare});
  }
  return job;
}

void Scenario::constrainJob(AdId job, const Selector& selector) {
  if (selector) require(selector.expr, job);
  for (const std::string& resource : question_.options.resources) {
    const std::string request = "MY.Request" + resource;
    question_.require(solve::isTrue(
        {classad::parseBuiltIn(cat(request, " is undefined || isInteger(", request, ") && ", request,
                                   " >= 0 && ", request, " <= ", largestAmountOf(resource) / kRoomToSpare)),
         job}));
  }
}

AdId Scenario::addJob(const std::string& role, const Selector& selector, std::optional<AdId> clock) {
  const AdId job = add(jobSubject(role, nullptr), {.self = parts_.size()}, clock);
  constrainJob(job, selector);
  return job;
}

AdId Scenario::addRequest(const std::string& role, const Selector& selector, const Negotiator& negotiator,
                          std::optional<AdId> clock) {
  const negotiator::GroupTree& groups = negotiator.policy.quotas.groups;
  Subject subject = jobSubject(role, nullptr);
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
  derive(
      job, std::string(negotiator::kSubmitterAttribute),
      cat('(', kGroupSubmitter, R"() ?: (MY.NiceUser =?= true ? strcat("nice-user.", MY.User) : MY.User))"),
      job);
  if (groups.hasQuotas()) deriveGroup(job, "SubmitterGroup", job, groups);
  if (!negotiator.policy.quotas.anyRegroups) {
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
  const auto isTrue = [](Expr test) {
    return Expr::binary(classad::Op::Is, std::move(test), Expr::literal(Value::boolean(true)));
  };
  const auto own = [](std::string_view attribute) { return Expr::attribute(attribute, classad::Scope::My); };
  const Expr root = text(groups[negotiator::kRootGroup].name);
  Expr charged = root;
  Expr named = root;
  for (const negotiator::GroupId id : groups.breadthFirst()) {
    if (id == negotiator::kRootGroup) continue;
    const Expr group = text(groups[id].name);
    const Expr pattern = text(cat("^\\Q", groups[id].name, "\\E\\."));
    charged = Expr::conditional(isTrue(Expr::call("regexp", {pattern, own("AccountingGroup"), text("i")})),
                                group, charged);
    named =
        Expr::conditional(isTrue(Expr::binary(classad::Op::Equal, own("AcctGroup"), group)), group, named);
  }
  const Expr isSet = Expr::call("isString", {own("AccountingGroup")});
  question_.derive(ad, name, {Expr::conditional(isSet, charged, named), job});
  require(solve::anyOf({solve::notTrue({isSet, job}), solve::sameValue({named, job}, {root, job}),
                        solve::sameValue({named, job}, {charged, job})}));
}

Subject Scenario::slotSubject(const std::string& role, const SlotKind& kind, Form form,
                              const Negotiator* seenBy) const {
  const bool offered = form == Form::Offered;
  classad::AdBuilder fixed(kind.attributes);
  if (seenBy != nullptr) {
    if (const Expr own = kind.attributes.find("NegotiatorRequirements")) fixed.set("Requirements", own);
    for (const auto& [name, expr] : seenBy->policy.matchExprs) fixed.set(name, expr);
  }
  if (kind.partitionable) fixed.setBoolean(offered ? "PartitionableSlot" : "DynamicSlot", true);
  fixed.setString("SlotType", !kind.partitionable ? "Static" : offered ? "Partitionable" : "Dynamic");
  if (offered) {
    fixed.setString("State", "Unclaimed").setString("Activity", "Idle");
    fixed.setReal("CurrentRank", 0).setInteger("RetirementTimeRemaining", 0);
  }

  Subject slot = solve::anySlot(withOwnClock(fixed.build()));
  slot.name = role;
  if (kind.runsCron && cron_ == CronAttributes::Any) slot.lacking = solve::Lacking::Anything;
  const std::string onNoSlot = cat(kConfiguredOnly, ' ', kPendingClaim, " PartitionableSlot DynamicSlot");
  leaveOut(slot, splitAny(onNoSlot));
  if (!kind.partitionable || !offered) slot.absent.emplace_back("NumDynamicSlots");
  if (offered) {
    const std::string ofClaimedSlot = cat(kOfClaim, ' ', kOfHolder, " DSlotId");
    leaveOut(slot, splitAny(ofClaimedSlot));
    leaveOut(slot, kind.jobAttributes);
  } else if (seenBy == nullptr) {
    leaveOut(slot, splitAny(kOfHolder));
  } else {
    slot.limits.push_back({"RemoteUserPrio", 0.5, kWorstPriority});
    slot.limits.push_back({"RemoteUserResourcesInUse", 0, largestAmountOf("Cpus")});
    for (const char* name : {"RemoteGroupQuota", "RemoteGroupResourcesInUse"}) {
      if (seenBy->policy.quotas.groups.hasQuotas()) {
        slot.limits.push_back({name, 0, largestAmountOf("Cpus")});
      } else {
        slot.absent.insert(slot.absent.end(), {name, "RemoteGroup"});
      }
    }
  }
  addSizes(slot, kind, offered);
  return slot;
}

void Scenario::constrainSlot(AdId slot) {
  const SlotKind& kind = *parts_[slot].kind;
  const bool isParent = kind.partitionable && !parts_[slot].dynamic;
  const auto demand = [&](const std::string& text) {
    require(solve::isTrue({classad::parseBuiltIn(text), slot}));
  };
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
  const auto count = static_cast<int>(kind.ids.size());
  if (!kind.idsAreOpen && kind.ids.back() - kind.ids.front() >= count) {
    std::vector<std::string> ids;
    ids.reserve(kind.ids.size());
    for (const int id : kind.ids) ids.push_back(cat(id));
    demand(cat("member(MY.SlotID, {", join(ids, ", "), "})"));
  }
}

AdId Scenario::addIdleSlot(const std::string& role, const SlotKind& kind, const Negotiator* seenBy,
                           std::optional<AdId> clock) {
  const AdId slot =
      add(slotSubject(role, kind, Form::Offered, seenBy), {&kind, parts_.size(), parts_.size()}, clock);
  constrainSlot(slot);
  return slot;
}

AdId Scenario::addOffered(AdId slot, const Negotiator* seenBy) {
  const SlotKind& kind = *parts_[slot].kind;
  Subject subject = slotSubject("unclaimed slot", kind, Form::Offered, seenBy);
  // What changes with time, such as the load, may also differ between the slots of one machine.
  subject.sameAs = slot;
  subject.atAnotherTime = true;
  if (kind.partitionable) subject.free = {"Name"};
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
  std::erase_if(subject.limits, [&resources](const solve::Limit& limit) {
    return std::none_of(resources.begin(), resources.end(),
                        [&limit](const auto& each) { return each.name == limit.name; });
  });
  const AdId resized = add(std::move(subject), parts_[slot], slot);
  constrainSlot(resized);
  return resized;
}

AdId Scenario::addVariant(AdId ad, const std::string& name, Value value) {
  Subject subject = question_.subjects[ad];
  subject.sameAs = ad;
  subject.atAnotherTime = false;
  subject.free.clear();
  subject.limits.clear();
  const std::vector<solve::Derivation> derivations = question_.derivations;
  const AdId variant = add(std::move(subject), parts_[ad], ad);
  for (solve::Derivation derivation : derivations) {
    if (std::exchange(derivation.ad, variant) == ad) question_.derivations.push_back(std::move(derivation));
  }
  question_.derive(variant, name, {Expr::literal(std::move(value)), variant});
  return variant;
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
  return solve::isTrue(term(cat(kRunsOnSlot, dedicated ? "" : " && JobUniverse != 11"), job));
}

std::set<std::string, LessIgnoreCase> Scenario::namesRead() const {
  std::set<std::string, LessIgnoreCase> names;
  std::vector<Expr> waiting = expressions_;
  while (!waiting.empty()) {
    const Expr expr = std::move(waiting.back());
    waiting.pop_back();
    for (const std::string& name : classad::referencedNames(expr)) {
      if (!names.insert(name).second) continue;
      for (const Subject& subject : question_.subjects) {
        if (Expr definition = subject.fixed.find(name)) waiting.push_back(std::move(definition));
      }
    }
  }
  return names;
}

solve::Answer Scenario::ask() const {
  // HTCondor has some everyday words, such as Group and Type, in ads that are neither slots nor jobs.
  std::vector<std::string> foreign;
  for (const std::string& name : namesRead()) {
    const auto known = facts::findAttribute(name, question_.options.version, question_.options.resources);
    const bool isSlots = equalsIgnoreCase(name, "GPUs") || startsWithIgnoreCase(name, "Java");
    if (known && known->sides.empty() && !isSlots) foreign.push_back(name);
  }
  solve::Question question = question_;
  for (Subject& subject : question.subjects) {
    if (subject.lacking == solve::Lacking::Standard) leaveOut(subject, foreign);
  }
  solve::Answer answer = solve::ask(question);
  if (answer.unknown()) {
    // What few jobs have is also what the solver finds hardest, and an example seldom needs it.
    solve::Question plain = question;
    for (Subject& subject : plain.subjects) {
      if (subject.kind == solve::AdKind::Job) leaveOut(subject, splitAny(kSeldomSet));
    }
    if (solve::Answer found = solve::ask(plain); found.found()) {
      answer = std::move(found);
      question = std::move(plain);
    }
  }
  if (!answer.witness || !preference_ || answer.witness->evaluate(*preference_).isTrue()) return answer;
  question.require(solve::isTrue(*preference_));
  solve::Answer preferred = solve::ask(question);
  return preferred.found() ? preferred : answer;
}

}  // namespace condor_policy::prove
