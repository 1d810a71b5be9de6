// Traces one expression for one slot, and finds where its deciding terms were written.
#pragma once

#include <string_view>
#include <vector>

#include "engine/classad/trace.h"
#include "explain/match/scene.h"

namespace condor_policy::explanation {

// Two ads as the negotiator pairs them: the slot is MY.
struct Pair {
  classad::Ad slot;
  classad::Ad job;

  static Pair of(const negotiator::SlotVerdict& verdict) { return {verdict.slot, verdict.job}; }
  classad::Value evaluate(const classad::Expr& expr, const classad::Context& context) const {
    return classad::evaluate(expr, slot, &job, context);
  }
};

inline constexpr classad::Side kSlotSide = classad::Side::My;
inline constexpr classad::Side kJobSide = classad::Side::Target;

// MY.name or TARGET.name.
classad::Expr attributeOf(classad::Side side, std::string_view name);

// The first few deciding terms of an attribute of the slot or the job. There are none if it is absent.
std::vector<Citation> citeAttribute(Scene& scene, classad::Side side, std::string_view name,
                                    const Pair& pair);
// Likewise for one clause of the job's Requirements.
std::vector<Citation> citeClause(Scene& scene, const classad::Expr& clause, const Pair& pair);
// Likewise for a knob of the negotiator.
std::vector<Citation> citeKnob(Scene& scene, std::string_view name, const Pair& pair);
// The knob's whole value, if the site sets it; otherwise nothing.
std::vector<Citation> citeSetting(const pool::Knob& knob);
// The whole of a slot's attribute, if the site's config gives it that value.
std::vector<Citation> citeSlotSetting(Scene& scene, std::string_view name, const classad::Ad& slot);

}  // namespace condor_policy::explanation
