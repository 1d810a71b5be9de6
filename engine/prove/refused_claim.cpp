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

}  // namespace

std::optional<RefusedClaim> findRefusedClaim(const SampleSlot& sample) {
  if (!sample.kind().mayRefuseClaim() || sample.configured().find("Start").hasUnknown()) return std::nullopt;
  SlotKind kind = sample.asKind();
  for (const SlotResource& resource : kind.resources) {
    kind.attributes =
        kind.attributes.with(resource.name, classad::evaluateAttribute(resource.name, sample.idle()));
  }
  Scenario scenario({sample.options()});
  const AdId slot = scenario.addIdleSlot("slot", kind, nullptr);
  const AdId job = scenario.addJob("job", {});

  scenario.require("JobUniverse == 5 && RequestCpus >= 1 && RequestMemory >= 512 && RequestDisk >= 1048576",
                   job);
  scenario.require("MY.Requirements", job, slot);
  const classad::Expr& accepts = startd::policyTests().accepts;
  scenario.require(accepts, slot, job);
  const ClaimSteps steps = scenario.addClaimSteps(slot, job);
  scenario.require(solve::negated(steps.pass));
  const solve::Answer answer = scenario.askForEveryday();
  if (!answer.witness) return std::nullopt;

  classad::AdBuilder idle(sample.idle());
  for (const solve::ChosenAttribute& choice : answer.witness->choices) {
    const bool isSize = facts::isListedIn("Cpus Memory Disk GPUs", choice.name);
    if (choice.ad == slot && choice.value && !isSize) idle.set(choice.name, *choice.value);
  }
  const Property none;
  Story story(none, scenario, *answer.witness);
  if (!isRefused(sample, idle.build(), story.published(job))) return std::nullopt;

  const bool isAskedInVain = !story.valueOf(accepts, steps.asked.slot, steps.asked.job).isTrue();
  const Placement at = isAskedInVain ? steps.asked : steps.activated;
  if (story.valueOf(classad::parseBuiltIn("MY.Start"), at.slot, at.job).isTrue()) return std::nullopt;
  story.tell("", sample.startd(), &sample.knob("START"), at.slot, at.job);
  solve::Witness shown = narrowedTo(*answer.witness, sample.namesBehind({"Start"}));
  std::erase_if(shown.choices, [](const solve::ChosenAttribute& choice) { return !choice.value; });
  return RefusedClaim{shown.describe(job), isAskedInVain && kind.partitionable, story.result().events.back()};
}

}  // namespace condor_policy::prove
