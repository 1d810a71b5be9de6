#include "engine/prove/comparison.h"

#include <utility>

namespace condor_policy::prove {

Comparison compare(const Variant& before, const Variant& after, Reader reader, solve::Use use,
                   const solve::Options& options) {
  solve::Question question{options};
  const solve::AdId oldSlot = question.add(solve::anySlot(before.slot));
  solve::Subject sameSlot = solve::anySlot(after.slot);
  sameSlot.sameAs = oldSlot;
  const solve::AdId newSlot = question.add(std::move(sameSlot));
  const solve::AdId job = question.add(solve::anyJob());
  const auto termOf = [reader, job](const Variant& variant, solve::AdId slot) -> solve::Term {
    if (reader == Reader::SlotAndJob) return {variant.expr, slot, job};
    return {variant.expr, reader == Reader::SlotAlone ? slot : job};
  };
  question.require(solve::differ(termOf(before, oldSlot), termOf(after, newSlot), use));

  const solve::Answer answer = solve::ask(question);
  if (!answer.witness)
    return {.likeness = answer.impossible() ? Likeness::Same : Likeness::Unknown, .reason = answer.reason};
  const solve::Witness& witness = *answer.witness;
  return {Likeness::Different,
          witness.describe(),
          witness.ads[oldSlot],
          witness.ads[job],
          witness.evaluate(termOf(before, oldSlot)),
          witness.evaluate(termOf(after, newSlot))};
}

}  // namespace condor_policy::prove
