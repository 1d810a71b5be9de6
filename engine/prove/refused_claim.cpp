#include "engine/prove/refused_claim.h"

#include "engine/classad/parser.h"
#include "engine/facts/policy.h"
#include "engine/prove/story.h"
#include "engine/source/text.h"
#include "engine/startd/slot.h"

namespace condor_policy::prove {
namespace {

bool isRefused(const SampleSlot& sample, const classad::Ad& idle, const classad::Ad& job) {
  if (!classad::evaluate(startd::policyTests().accepts, idle, &job, sample.context()).isTrue()) return false;
  startd::Slot slot(idle);
  return sample.isPartitionable() ? !slot.carve(job, sample.claimRules(), sample.context())
                                  : slot.start(job, sample.claimRules(), sample.context()).has_value();
}

// An everyday job that the negotiator matches with the idle slot.
Placement addMatch(Scenario& scenario, const SlotKind& kind) {
  const AdId slot = scenario.addIdleSlot("slot", kind, nullptr);
  const AdId job = scenario.addJob("job", {});
  scenario.require("JobUniverse == 5 && RequestCpus >= 1 && RequestMemory >= 512 && RequestDisk >= 1048576",
                   job);
  scenario.require("MY.Requirements", job, slot);
  scenario.require(startd::policyTests().accepts, slot, job);
  return {slot, job};
}

bool isRefusedIn(const SampleSlot& sample, const Scenario& scenario, const solve::Witness& witness,
                 Placement match) {
  classad::AdBuilder idle(sample.idle());
  for (const solve::ChosenAttribute& choice : witness.choices) {
    const bool isSize = facts::isListedIn("Cpus Memory Disk GPUs", choice.name);
    if (choice.ad == match.slot && choice.value && !isSize) idle.set(choice.name, *choice.value);
  }
  return isRefused(sample, idle.build(), Story({}, scenario, witness).published(match.job));
}

}  // namespace

std::optional<RefusedClaim> findRefusedClaim(const SampleSlot& sample) {
  if (!sample.kind().mayRefuseClaim() || sample.configured().find("Start").hasUnknown()) return std::nullopt;
  SlotKind kind = sample.asKind();
  for (const SlotResource& resource : kind.resources) {
    kind.attributes =
        kind.attributes.with(resource.name, classad::evaluateAttribute(resource.name, sample.idle()));
  }
  // What takes Z3 long to find is no everyday job.
  Surroundings surroundings{sample.options()};
  surroundings.options.proofLimit /= 20;
  Scenario scenario(surroundings);
  const Placement match = addMatch(scenario, kind);
  const auto [slot, job] = match;
  // The whole claim is a large question, and is asked only if the plainest job that matches is refused.
  const solve::Answer plainest = scenario.askForEveryday();
  if (!plainest.witness || !isRefusedIn(sample, scenario, *plainest.witness, match)) return std::nullopt;

  const ClaimSteps steps = scenario.addClaimSteps(slot, job);
  scenario.require(solve::negated(steps.pass));
  const solve::Answer answer = scenario.askForEveryday();
  if (!answer.witness || !isRefusedIn(sample, scenario, *answer.witness, match)) return std::nullopt;
  const Property none;
  Story story(none, scenario, *answer.witness);
  const classad::Expr& accepts = startd::policyTests().accepts;
  const bool isAskedInVain = !story.holds(accepts, steps.asked.slot, steps.asked.job);
  const Placement at = isAskedInVain ? steps.asked : steps.activated;
  if (story.holds(ownAttribute("Start"), at.slot, at.job)) return std::nullopt;
  story.tell("", sample.startd(), &sample.knob("START"), at.slot, at.job);
  solve::Witness shown = narrowedTo(*answer.witness, sample.namesBehind({"Start"}));
  std::erase_if(shown.choices, [](const solve::ChosenAttribute& choice) { return !choice.value; });
  return RefusedClaim{shown.describe(job), isAskedInVain && kind.partitionable, story.result().events.back()};
}

}  // namespace condor_policy::prove
