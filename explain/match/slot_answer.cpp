// The answer for one slot.
#include "engine/negotiator/read_policy.h"
#include "explain/match/steps.h"
#include "explain/match/verdict.h"

namespace condor_policy::explanation {

void answerForOtherSlot(Scene& scene, const negotiator::SlotVerdict& slot, const std::string& goesTo,
                        const classad::Ad& runningJob) {
  Explanation& answer = scene.answer;
  answer.askedSlot = {.stop = slot.stop, .goesTo = goesTo};
  answer.uncertain = slot.cannotTell;
  addSlotSteps(scene, slot, false);
  if (slot.matches()) {
    answer.outcome = slot.kind;
    answer.slots = {slot.name};
    answer.victims = victimsOn(scene, slot, runningJob);
    const negotiator::SlotVerdict* winner = scene.choice().winner();
    if (winner != nullptr && winner != &slot && winner->name == goesTo) {
      answer.tie = scene.add(outrankedStep(scene, slot)).topic == Topic::Tie;
    }
  } else if (slot.stop == negotiator::Stop::RolledUp) {
    // Its fate is in the merge of its parent, if one was tried.
    const auto* parent = firstThat(scene.verdicts(), [&](const negotiator::SlotVerdict& other) {
      return hasItem(other.children, slot.name, &negotiator::ChildVerdict::name);
    });
    if (parent != nullptr) scene.add(mergeStep(scene, *parent));
  }
  answer.verdict = verdictOnOtherSlot(scene, slot);
}

Explanation explainSlot(const pool::Pool& pool, const classad::Ad& job, const std::vector<classad::Ad>& slots,
                        std::size_t slot, const Circumstances& circumstances) {
  const negotiator::Policy policy = circumstances.negotiator != nullptr
                                        ? negotiator::readPolicy(*circumstances.negotiator)
                                        : negotiator::readPolicy(pool);
  const negotiator::Choice choice =
      negotiator::chooseSlot(policy, job, slots, circumstances.priorities, circumstances.now);
  Scene scene(pool, policy, choice, job, circumstances);
  Explanation& answer = scene.answer;

  const negotiator::SlotVerdict& asked = choice.verdicts.at(slot);
  const negotiator::SlotVerdict* winner = choice.winner();
  if (winner == nullptr || (winner != &asked && !hasItem(winner->victims, asked.name))) {
    answerForOtherSlot(scene, asked, winner != nullptr ? winner->name : "", circumstances.runningJob);
  } else {
    answer.askedSlot = {.taken = true};
    answer.outcome = winner->kind;
    answer.slots = {winner->name};
    answer.victims = victimsOn(scene, *winner, circumstances.runningJob);
    answer.tie = !choice.tiedWith.empty() || choice.victimsTie;
    answer.verdict = verdictOnStart(scene);
    addSlotSteps(scene, *winner, false);
    addSortingSteps(scene);
    addTiming(scene, !winner->children.empty());
  }
  return answer;
}

}  // namespace condor_policy::explanation
