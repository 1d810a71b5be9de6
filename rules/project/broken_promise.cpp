#include "engine/prove/prove.h"
#include "lint/rule.h"

namespace condor_policy::rules {
namespace {

lint::Finding breachOf(const pool::Promise& promise, const prove::Proof& proof) {
  const prove::Counterexample& example = *proof.counterexample;
  const prove::StoryEvent& culprit = example.events[example.culprit];
  lint::Finding finding{.message = cat("the promise '", promise.name, "' is broken: ", example.summary),
                        .primary = culprit.span ? culprit.span : promise.span,
                        .knob = culprit.knob != nullptr ? culprit.knob->name() : "",
                        .host = culprit.host};
  if (culprit.span)
    finding.related.push_back({promise.span, "the promise is that " + proof.property.inWords()});
  for (const prove::Actor& actor : example.actors) {
    if (!actor.traits.empty())
      finding.evidence.push_back(cat("the ", actor.role, " has ", listInWords(actor.traits)));
  }
  for (const prove::StoryEvent& event : example.events) {
    if (event.knob != nullptr) finding.restsOn.push_back(event.knob);
    if (&event != &culprit && event.span) {
      finding.related.push_back({event.span, event.text});
    } else if (&event == &culprit || event.knob != nullptr) {
      finding.evidence.push_back(event.text);
    }
  }
  finding.fix =
      lint::Fix::advice("change the policy or the promise; `condor-policy prove` gives the whole example");
  return finding;
}

void checkPromises(lint::RuleContext& context) {
  const pool::Pool& pool = context.pool();
  for (const auto& [promise, proof] : prove::checkPromises(pool, pool.layout().promises)) {
    if (!proof) {
      context.add(
          {.message = proof.error().message, .primary = promise.span, .related = proof.error().notes});
    } else if (proof->counterexample) {
      context.add(breachOf(promise, *proof));
    } else if (proof->verdict == prove::Verdict::Unknown) {
      context.add({.message = cat("the promise '", promise.name, "' could be neither proved nor refuted"),
                   .primary = promise.span,
                   .related = proof->doubts,
                   .severity = Severity::Note});
    }
  }
}

}  // namespace

extern const lint::Rule kBrokenPromise{
    .name = "broken-promise",
    .group = &lint::kProject,
    .severity = Severity::Error,
    .summary = "A promise in `.condor-policy.yaml` that the configuration does not keep.",
    .why = R"(The site has told its users that something never happens, and there is a job and a slot for
which it does. The finding stands at the term that decides, and gives the example. `condor-policy prove`
checks the same promises, and says what each proof assumes.)",
    .exceptions = R"(A promise that can be neither proved nor refuted, because a host is missing or a term
is not modelled, is a note.)",
    .bad = R"(# promise: four-days: never-evicted --within 4d
use ROLE : Personal
RANK = Lab =?= "optics"
)",
    .good = R"(# promise: four-days: never-evicted --within 4d
use ROLE : Personal
RANK = Lab =?= "optics"
MaxJobRetirementTime = 4 * 24 * $(HOUR)
)",
    .checkPool = checkPromises,
};

}  // namespace condor_policy::rules
