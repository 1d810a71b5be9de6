#include <cmath>
#include <limits>

#include "rules/preemption/examples.h"
#include "rules/preemption/wording.h"

namespace condor_policy::rules {
namespace {

constexpr std::int64_t kLongestRetirement = std::numeric_limits<std::int32_t>::max();

// A job that is offered too much by the config's own numbers, and not by a number of its own.
std::optional<solve::Witness> findOverlongOffer(const prove::SampleSlot& sample,
                                                const pool::Knob& retirement) {
  const solve::PairedAds busy = sample.anyBusySlot();
  solve::Question question = solve::questionAbout(busy);
  question.require(solve::above({solve::termIn(busy, retirement.expr())},
                                {{classad::Expr::literal(classad::Value::integer(kLongestRetirement))}}));
  std::optional<solve::Witness> witness = solve::ask(question).witness;
  const auto isLarge = [](const solve::ChosenAttribute& choice) {
    return choice.value && std::abs(choice.value->toNumber().value_or(0)) > 1024;
  };
  if (witness && std::ranges::any_of(witness->choices, isLarge)) return std::nullopt;
  return witness;
}

void checkRetirementOverflows(lint::RuleContext& context, const prove::SampleSlot& sample) {
  const pool::Knob& retirement = sample.knob("MaxJobRetirementTime");
  if (!retirement.isWritten() || !retirement.isSet() || !retirement.isKnown()) return;
  const std::optional<solve::Witness> witness = findOverlongOffer(sample, retirement);
  if (!witness) return;
  const auto secondsOf = [&](const classad::Expr& expr) {
    return witness->evaluate({expr, solve::kMy, solve::kTarget}).toInteger().value_or(0);
  };
  const std::int64_t granted = secondsOf(startd::policyTests().retirementOffer);
  if (granted >= kLongestRetirement / 2) return;
  const std::string advice = cat("use at most ", kLongestRetirement, ", which is 68 years");
  context.add({
      .message = cat(retirement.name(), " is too large, so jobs get ",
                     granted > 0 ? lengthInWords(granted) + " of" : "no", " retirement"),
      .primary = retirement.valueSpan(),
      .evidence = {cat("for ", describePolicyExample(*witness), " it is ", secondsOf(retirement.expr()),
                       ", which the startd cuts to 32 bits: ", granted)},
      .fix = constantTruth(retirement) ? assign(sample.startd(), retirement, cat(kLongestRetirement), advice)
                                       : lint::Fix::advice(advice),
      .restsOn = {&retirement},
  });
}

}  // namespace

extern const lint::Rule kRetirementOverflows{
    .name = "retirement-overflows",
    .group = &lint::kPreemption,
    .summary = "A MaxJobRetirementTime of over 68 years wraps round, and protects no job.",
    .why =
        R"(The startd reads MaxJobRetirementTime into a 32-bit integer. A value above 2147483647 wraps round, and
a negative result means no retirement at all. So 100 years, meant as "never evict", lets a job be evicted at once.)",
    .exceptions =
        R"(It is silent if the value is that large only for a job that gives a large number itself, and if what
is left after wrapping is still 34 years or more.)",
    .bad = R"(use ROLE : Execute
MaxJobRetirementTime = 100 * 365 * 24 * 3600
)",
    .good = R"(use ROLE : Execute
MaxJobRetirementTime = 2147483647
)",
    .upstream = "condor_startd.V6/Resource.cpp, `evalRetirementRemaining`",
    .daemon = pool::DaemonKind::Startd,
    .check = lint::forEach<SampleSlots, checkRetirementOverflows>,
};

}  // namespace condor_policy::rules
