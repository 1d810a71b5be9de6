// The answer for one slot.
#include "explain/match/slot_answer.h"

#include <algorithm>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/read_policy.h"
#include "explain/match/funnel.h"
#include "explain/match/verdict.h"

namespace condor_policy::explanation {
namespace {

// The partitionable slot in whose merge a dynamic slot has its fate; null if none was tried.
const negotiator::SlotVerdict* mergingParent(const negotiator::Choice& choice, const std::string& child) {
  for (const negotiator::SlotVerdict& verdict : choice.verdicts) {
    const auto isChild = [&](const negotiator::ChildVerdict& other) { return other.name == child; };
    if (std::any_of(verdict.children.begin(), verdict.children.end(), isChild)) return &verdict;
  }
  return nullptr;
}

}  // namespace

Explanation blankAnswer(const Scene& scene) {
  return {.job = scene.job().has("ClusterId") ? negotiator::idOf(scene.job()).text() : "",
          .submitter = negotiator::submitterOf(scene.job()),
          .version = scene.policy().version,
          .uncertain = scene.choice().uncertain,
          .funnel = funnelOf(scene.choice())};
}

void answerForOtherSlot(Scene& scene, const negotiator::SlotVerdict& slot, const std::string& goesTo,
                        const classad::Ad& runningJob, Explanation& answer) {
  answer.askedSlot = {.stop = slot.stop, .goesTo = goesTo};
  answer.uncertain = slot.cannotTell;
  addSlotSteps(scene, slot, "the slot", answer.steps);
  if (slot.matches()) {
    answer.outcome = slot.kind;
    answer.slots = {slot.name};
    answer.victims = victimsOn(scene, slot, runningJob);
    const negotiator::SlotVerdict* winner = scene.choice().winner();
    if (winner != nullptr && winner != &slot && winner->name == goesTo) {
      answer.steps.push_back(outrankedStep(scene, slot));
      answer.tie = answer.steps.back().topic == Topic::Tie;
    }
  } else if (slot.stop == negotiator::Stop::RolledUp) {
    const negotiator::SlotVerdict* parent = mergingParent(scene.choice(), slot.name);
    if (parent != nullptr) answer.steps.push_back(mergeStep(scene, *parent));
  }
  answer.verdict = verdictOnOtherSlot(scene, answer, slot);
}

Explanation explainSlot(const pool::Pool& pool, const classad::Ad& job, const std::vector<classad::Ad>& slots,
                        std::size_t slot, const Circumstances& circumstances) {
  const negotiator::Policy policy = circumstances.negotiator != nullptr
                                        ? negotiator::readPolicy(*circumstances.negotiator)
                                        : negotiator::readPolicy(pool);
  const negotiator::Choice choice =
      negotiator::chooseSlot(policy, job, slots, circumstances.priorities, circumstances.now);
  Scene scene(pool, policy, choice, job, circumstances);
  Explanation answer = blankAnswer(scene);

  const negotiator::SlotVerdict& asked = choice.verdicts.at(slot);
  const negotiator::SlotVerdict* winner = choice.winner();
  if (winner == nullptr ||
      (winner != &asked && std::count(winner->victims.begin(), winner->victims.end(), asked.name) == 0)) {
    answerForOtherSlot(scene, asked, winner != nullptr ? winner->name : "", circumstances.runningJob, answer);
  } else {
    answer.askedSlot = {.taken = true};
    answer.outcome = winner->kind;
    answer.slots = {winner->name};
    answer.victims = victimsOn(scene, *winner, circumstances.runningJob);
    answer.tie = !choice.tiedWith.empty() || choice.victimsTie;
    answer.verdict = verdictOnStart(scene, answer, scene.slotName(winner->name));
    addSlotSteps(scene, *winner, "the slot", answer.steps);
    addSortingSteps(scene, answer.steps);
    if (!answer.victims.empty())
      answer.steps.push_back(timingStep(scene, answer.victims, !winner->children.empty()));
  }
  scene.finish(answer);
  return answer;
}

}  // namespace condor_policy::explanation
