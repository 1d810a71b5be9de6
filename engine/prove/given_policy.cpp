#include "engine/prove/given_policy.h"

#include <array>
#include <memory>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/schedd/gates.h"
#include "engine/schedd/jobs.h"
#include "engine/solve/domain.h"

namespace condor_policy::prove {
namespace {

struct JobLimit {
  std::string_view attribute;
  // Nothing if it does not end a job by itself, or not in a way that is modelled.
  std::optional<Cause> cause = {};
  // For a number of seconds, the date from which they count.
  std::string_view since = {};
};

constexpr auto kJobLimits = std::to_array<JobLimit>({
    {"PeriodicHold", Cause::SystemHold},
    {"PeriodicRemove", Cause::SystemRemove},
    {"AllowedJobDuration", Cause::SystemHold, "ShadowBday"},
    {"AllowedExecuteDuration", Cause::SystemHold, "JobCurrentStartDate"},
    {"PeriodicVacate"},
    {"TimerRemove"},
    {"MaxJobRetirementTime"},
    {"JobMaxVacateTime"},
    {"KillSigTimeout"},
});

constexpr CondorVersion kFirstWithAllowedDurations{9, 7, 0};

// The attribute of a job with these traits, once it is in the queue. Empty if that is not certain.
classad::Expr givenTo(const classad::Ad& traits, const schedd::SubmitHost& host, std::string_view attribute) {
  const classad::Ad job =
      classad::AdBuilder(schedd::plainJob({.schedd = &host.schedd()})).setAll(traits).build();
  const schedd::Arrival arrival = host.receive(job, solve::kOrdinaryTime);
  const classad::Expr given = arrival.queued.find(attribute);
  return arrival.isAccepted() == config::Taken::Yes && given && !given.hasUnknown() ? given : classad::Expr();
}

std::optional<Evictor> givenLimit(const std::shared_ptr<const schedd::SubmitHost>& host,
                                  const pool::Knob& source, const JobLimit& limit) {
  const classad::Expr given = limit.cause ? givenTo({}, *host, limit.attribute) : classad::Expr();
  if (!given || !limit.cause) return std::nullopt;
  const std::int64_t seconds = given.literal().toInteger().value_or(0);
  if (!limit.since.empty() && (seconds <= 0 || host->schedd().version() < kFirstWithAllowedDurations))
    return std::nullopt;
  const classad::Expr test = limit.since.empty()
                                 ? schedd::periodicTest(given)
                                 : classad::parseBuiltIn(cat("time() - MY.", limit.since, " > ", seconds));
  const auto add = [=, &source, cause = *limit.cause](Scenario& scenario, Placement start,
                                                      Placement running) -> EvictorStep {
    scenario.require(test, running.job);
    return {[=, &source](Story& story) {
      story.result().cause = cause;
      story.result().summary = cat("by the ", limit.attribute, " that the submit host gives it");
      story.tell(
          cat(story.when(running.job), " it is ", cause == Cause::SystemHold ? "put on hold" : "removed",
              " by its ", limit.attribute, ", which ", source.name(), " sets"),
          host->schedd(), source);
      story.blame();
      const classad::Expr again =
          givenTo(story.published(start.job).without(limit.attribute), *host, limit.attribute);
      return again && classad::sameExpression(again, given) && story.valueOf(test, running.job).isTrue();
    }};
  };
  return Evictor{cat("the ", limit.attribute, " of an ordinary job does not end it"), false, add};
}

}  // namespace

void addGivenPolicies(Inquiry& inquiry, const pool::Daemon& schedd, std::vector<Evictor>& evictors) {
  std::vector<const pool::Knob*> edits = {&schedd.knob("SUBMIT_ATTRS"), &schedd.knob("SUBMIT_EXPRS")};
  for (const std::string& name : schedd.knob("JOB_TRANSFORM_NAMES").list())
    edits.push_back(&schedd.knob("JOB_TRANSFORM_" + name));
  for (const JobLimit& limit : kJobLimits) {
    const pool::Knob* last = nullptr;
    for (const pool::Knob* edit : edits) {
      if (!containsIgnoreCase(edit->text(), limit.attribute)) continue;
      inquiry.doubt(
          {edit->nameSpan(), cat(edit->name(), " may set a job's ", limit.attribute, ", which is ",
                                 limit.cause ? "modelled only for an ordinary job" : "not modelled")});
      last = edit;
    }
    if (last == nullptr) continue;
    if (std::optional<Evictor> evictor =
            givenLimit(std::make_shared<const schedd::SubmitHost>(inquiry.pool(), schedd), *last, limit))
      evictors.push_back(*std::move(evictor));
  }
}

}  // namespace condor_policy::prove
