#include "engine/prove/story.h"

#include <algorithm>
#include <utility>

#include "engine/classad/trace.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/autoclusters.h"
#include "engine/source/collections.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using classad::Ad;
using classad::Value;

// The negotiator adds these to its own copies.
constexpr std::string_view kPriorityAttributes = "RemoteUserPrio SubmitterUserPrio SubmittorPrio";
// And these, from all the claims in the pool.
constexpr std::string_view kAccountingAttributes =
    "RemoteUserResourcesInUse RemoteGroup RemoteGroupQuota RemoteGroupResourcesInUse "
    "SubmitterUserResourcesInUse "
    "SubmitterGroup SubmitterGroupQuota SubmitterGroupResourcesInUse SubmitterNegotiatingGroup "
    "SubmitterAutoregroup";

std::string dateInWords(std::int64_t date, std::int64_t now) {
  return cat("time()", date == now ? "" : date < now ? cat(" - ", now - date) : cat(" + ", date - now));
}

std::string inputInWords(const classad::Input& input, const classad::Context& context) {
  const auto known = facts::findAttribute(input.name, context.version);
  const bool isDate = known && known->unit == facts::Unit::Timestamp && input.value.toInteger() > 0;
  if (!isDate) return classad::describe(input);
  return cat(input.name, " is ", dateInWords(input.value.toInteger().value_or(0), context.now.value_or(0)));
}

std::string traitOf(const solve::ChosenAttribute& choice, std::int64_t now) {
  if (choice.name.starts_with(schedd::kAsSubmitted)) {
    solve::ChosenAttribute submitted = choice;
    submitted.name.erase(0, schedd::kAsSubmitted.size());
    return traitOf(submitted, now) + " when it is submitted";
  }
  if (!choice.value) return cat("no ", choice.name);
  if (choice.name == kNamesWithheld)
    return "Requirements that name its own usage, so that the negotiator is sent it";
  if (choice.name == kClaimIdleTime)
    return cat("a claim that has been idle for ", formatDuration(choice.value->asInteger()));
  if (choice.name == kClaimAge)
    return cat("a claim ", formatDuration(choice.value->asInteger()), " older than the job");
  if (choice.name == kActivityAge)
    return cat(formatDuration(choice.value->asInteger()), " in its present activity");
  const std::int64_t date = choice.date ? choice.value->toInteger().value_or(0) : 0;
  if (date <= 0) return cat(choice.name, " = ", classad::unparse(*choice.value));
  return cat(choice.name, " = ", dateInWords(date, now));
}

}  // namespace

Story::Story(const Property& property, const Scenario& scenario, solve::Witness witness)
    : property_(property), scenario_(scenario), witness_(std::move(witness)) {
  const auto read = scenario.namesRead();
  for (AdId id = 0; id < witness_.ads.size(); ++id) {
    ads_.push_back(scenario.parts()[id].kind != nullptr ? finishedSlot(id, read) : finishedJob(id));
  }
}

Ad Story::finishedSlot(AdId id, const NameSet& read) const {
  const std::vector<Scenario::Part>& parts = scenario_.parts();
  const Scenario::Part& part = parts[id];
  const Ad& found = witness_.ads[id];
  classad::AdBuilder slot(found);
  // The config's own trees lead back to its lines, but a job's attribute or a cron job's may have replaced
  // one.

  for (const std::string_view name : part.kind->attributes.names()) {
    const bool isCopied = copiesFromJob(part.kind->claimRules, name);
    const bool isChosen = std::ranges::any_of(witness_.choices, [&](const solve::ChosenAttribute& choice) {
      return choice.ad == id && equalsIgnoreCase(choice.name, name);
    });
    const bool isCarved = part.dynamic && part.kind->plan->findResource(name) != nullptr;
    const bool isClaims = part.stage >= Scenario::Stage::Claimed &&
                          facts::isWrittenByClaim(facts::slotLifeOf(name, witness_.version));
    if (!isCopied && !isChosen && !isCarved && !isClaims) slot.set(name, part.kind->attributes.find(name));
  }
  slot.remove("CurrentTime").remove(kClaimAge).remove(kClaimIdleTime).remove(kActivityAge);
  const auto fillIn = [&](classad::Name name, const std::string& value) {
    if (!read.contains(name.text())) slot.setString(name, value);
  };
  // A second machine of one host needs a name of its own.
  const bool isSecond = std::any_of(parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(part.machine),
                                    [&part](const Scenario::Part& other) {
                                      return other.kind != nullptr && other.kind->startd == part.kind->startd;
                                    });
  const std::string machine = read.contains("Machine")
                                  ? negotiator::machineOf(found)
                                  : part.kind->startd->host().name() + (isSecond ? "-2" : "");
  fillIn("Machine", machine);
  fillIn("Name", cat("slot", negotiator::integerIn(found, "SlotID").value_or(1), part.dynamic ? "_1@" : "@",
                     machine));
  if (found.has("JobStart")) fillIn("JobId", "1.0");
  return slot.build();
}

Ad Story::finishedJob(AdId id) const {
  classad::AdBuilder job(witness_.ads[id]);
  job.remove("CurrentTime").remove(negotiator::kSubmitterAttribute);
  for (const std::string_view name : witness_.ads[id].names()) {
    if (name.starts_with(schedd::kAsSubmitted)) job.remove(name);
  }
  if (classad::evaluateAttribute(kNamesWithheld, witness_.ads[id]) == Value::boolean(true)) {
    std::vector<classad::Expr> terms = {witness_.ads[id].find("Requirements")};
    for (const std::string& name : scenario_.withheld()) {
      terms.push_back(classad::Expr::binary(classad::Op::Is, ownAttribute(name), ownAttribute(name)));
    }
    job.set("Requirements", classad::chain(classad::Op::And, terms));
  }
  job.remove(kNamesWithheld);
  if (!witness_.ads[id].has("MyType")) job.setString("MyType", "Job");
  const bool waits = witness_.ads[id].has(negotiator::kSubmitterAttribute);
  if (waits && !scenario_.namesRead().contains("ClusterId")) job.setInteger("ClusterId", 2);
  return job.build();
}

Ad Story::published(AdId id) const {
  classad::AdBuilder ad(ads_[id]);
  const std::string unpublished = cat(kPriorityAttributes, ' ', kAccountingAttributes);
  for (const std::string_view name : splitAny(unpublished)) {
    if (name != "RemoteGroup") ad.remove(name);
  }
  const SlotKind* kind = scenario_.parts()[id].kind;
  return kind == nullptr ? ad.build() : kind->asPublished(ad.remove(startd::kPledgedVacateTime).build());
}

std::string Story::nameOf(AdId slot) const { return negotiator::nameOf(ads_[slot]); }

classad::Context Story::contextAt(AdId id) const {
  return {.now = witness_.now + ageAt(id), .version = witness_.version, .seed = witness_.seed};
}

std::int64_t Story::ageAt(AdId id) const {
  return witness_.evaluate({classad::Expr::attribute("CurrentTime"), id}).toInteger().value_or(witness_.now) -
         witness_.now;
}

std::string Story::when(AdId id) const {
  return ageAt(id) == 0 ? "at once" : "after " + formatDuration(ageAt(id));
}

Value Story::valueOf(const classad::Expr& expr, AdId my, std::optional<AdId> target) const {
  return expr ? classad::evaluate(expr, ads_[my], target ? &ads_[*target] : nullptr, contextAt(my)) : Value();
}

bool Story::isWorthSaying(const solve::ChosenAttribute& choice) const {
  // The events give the run time, and sizes are in the slot's own terms.
  if (choice.name == "TotalJobRunTime") return false;
  if (choice.name == kNamesWithheld) return choice.value == Value::boolean(true);
  if (!choice.ordinary) return true;
  if (scenario_.parts()[choice.ad].kind != nullptr) return false;
  const bool isCustom = !facts::findAttribute(choice.name, witness_.version);
  return isCustom || property_.job.reads(choice.name) || property_.by.reads(choice.name);
}

void Story::introduce(AdId id, const std::string& role) {
  Actor actor{role, published(id)};
  const std::vector<Scenario::Part>& parts = scenario_.parts();
  for (const solve::ChosenAttribute& choice : witness_.choices) {
    const Scenario::Part& part = parts[choice.ad];
    if (part.self != parts[id].self || !isWorthSaying(choice)) continue;
    const Value present = classad::evaluateAttribute(choice.name, witness_.ads[id]);
    const bool hasChanged = choice.ad != id && choice.name != kClaimAge && choice.name != kClaimIdleTime &&
                            present != choice.value.value_or(Value());
    addOnce(actor.traits, cat(traitOf(choice, witness_.now + ageAt(id)),
                              hasChanged && !part.moment.empty() ? " " + part.moment : ""));
  }
  if (witness_.clockMatters && result_.actors.empty())
    actor.traits.push_back(cat("time() = ", witness_.now + ageAt(id)));
  result_.actors.push_back(std::move(actor));
}

void Story::tell(std::string text, const pool::Daemon& daemon, const pool::Knob& knob) {
  result_.events.push_back({std::move(text), &daemon.host(), &knob, knob.valueSpan()});
}

void Story::tell(std::string text, const pool::Daemon& daemon, const pool::Knob* knob, AdId my,
                 std::optional<AdId> target) {
  if (knob == nullptr) return tell(std::move(text));
  tell(std::move(text), daemon, *knob);
  if (!knob->expr()) return;
  StoryEvent& event = result_.events.back();
  const classad::Trace trace =
      classad::trace(knob->expr(), ads_[my], target ? &ads_[*target] : nullptr, contextAt(my));
  std::optional<classad::Range> range;
  bool allInKnob = true;
  for (const classad::DecidingTerm& term : classad::decidingTerms(trace)) {
    const classad::Step& step = trace.steps[term.step];
    const classad::Range own = step.expr.range();
    allInKnob = allInKnob && step.owner.empty() && step.inOwnerText;
    range = range ? classad::Range{std::min(range->begin, own.begin), std::max(range->end, own.end)} : own;
    for (classad::Input input : term.inputs) {
      const auto isNamesake = [&input](const classad::Input& other) {
        return other.side && other.side != input.side && equalsIgnoreCase(other.name, input.name);
      };
      if (input.side && std::ranges::any_of(term.inputs, isNamesake))
        input.name.insert(0, input.side == classad::Side::My ? "MY." : "TARGET.");
      addOnce(event.inputs, inputInWords(input, contextAt(my)));
    }
  }
  if (!range || !allInKnob) return;
  if (const Span narrow = knob->spanOf(*range)) event.span = narrow;
}

void Story::blame() {
  if (blamed_ && !result_.events.back().span) return;
  blamed_ = true;
  result_.culprit = result_.events.size() - 1;
}

bool Story::negotiate(const Negotiator& negotiator, AdId job, std::optional<AdId> claimedSlot,
                      std::vector<Ad> slots,
                      const std::function<bool(const negotiator::Choice&)>& isAsExpected) {
  MatchAttempt negotiation{&negotiator.daemon(), published(job), std::move(slots)};
  if (claimedSlot) {
    const Ad& slot = ads_[*claimedSlot];
    negotiation.priorities[negotiator::claimantOf(slot).value_or("")].priority =
        negotiator::numberIn(slot, "RemoteUserPrio");
  }
  negotiation.priorities[negotiator::submitterOf(ads_[job])].priority =
      negotiator::numberIn(ads_[job], "SubmitterUserPrio");
  result_.now = *contextAt(job).now;
  const Ad request = scenario_.withheld().empty()
                         ? negotiation.job
                         : negotiator::Autoclusters(negotiator.policy(), negotiation.slots, false)
                               .add(negotiation.job)
                               .request;
  negotiation.standsAlone = isAsExpected(negotiator::chooseSlot(
      negotiator.policy(), request, negotiation.slots, negotiation.priorities, result_.now));
  result_.slots = negotiation.slots;
  result_.negotiation = std::move(negotiation);

  const auto read = scenario_.namesRead();

  return result_.negotiation->standsAlone ||
         std::ranges::any_of(splitAny(kAccountingAttributes),
                             [&read](std::string_view name) { return read.contains(name); });
}

Attempt attempt(Inquiry& inquiry, const Scenario& scenario, const Teller& teller) {
  solve::Answer answer = inquiry.ask(scenario);
  if (!answer.witness) return {answer.impossible()};
  const bool byChance = answer.witness->seed.has_value();
  Story story(inquiry.property(), scenario, std::move(*answer.witness));
  if (byChance) story.tell("random() happens to draw what is needed");
  if (teller(story)) return {false, std::move(story.result())};
  const Counterexample& told = story.result();
  inquiry.doubt(told.culprit < told.events.size() ? told.events[told.culprit].span : Span(),
                "it may be that ", told.summary, ", but the example found did not replay");
  return {};
}

}  // namespace condor_policy::prove
