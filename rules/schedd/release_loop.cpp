#include "engine/solve/solve.h"
#include "engine/startd/clock.h"
#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {
namespace {

constexpr std::array<std::string_view, 9> kGrowingCounts = {
    "NumHolds",    "NumJobStarts", "NumSystemHolds",      "NumShadowStarts",    "JobRunCount",
    "NumRestarts", "NumVacates",   "NumShadowExceptions", "RemoteWallClockTime"};
constexpr std::array<std::string_view, 2> kAgeingDates = {"QDate", "JobStartDate"};

// A held job that has gone round for ten years.
classad::Ad veteranJob() {
  constexpr std::int64_t kRounds = 10'000;
  constexpr std::int64_t kTenYears = std::int64_t{3650} * 86400;
  classad::AdBuilder job;
  job.setInteger("JobStatus", 5);
  for (const std::string_view count : kGrowingCounts) job.setInteger(count, kRounds);
  for (const std::string_view date : kAgeingDates) job.setInteger(date, startd::kDefaultNow - kTenYears);
  return job.setInteger("RemoteWallClockTime", kTenYears).build();
}

// A removal that looks at a count or at the age is taken to end the loop.
bool removesVeterans(const ExpressionKnob& removal) {
  if (removal.knob->expr().hasUnknown()) return true;
  const classad::Ad veteran = veteranJob().without("JobStatus");
  return std::ranges::any_of(ownReferences(removal.knob->expr()), [&veteran](const classad::Expr& reference) {
    return veteran.has(reference.name());
  });
}

void checkReleaseLoop(lint::RuleContext& context, const ExpressionKnob& where) {
  if (where.purpose != Purpose::PeriodicRelease) return;
  const pool::Daemon& schedd = *where.daemon;
  const pool::Knob& most = schedd.knob("SYSTEM_MAX_RELEASES");
  if (lint::isKnobRead(most.name(), schedd.version()) && most.isSet() && most.integer().value_or(0) >= 0)
    return;
  const auto endsLoop = [&](const ExpressionKnob& other) {
    return other.daemon == &schedd && other.purpose == Purpose::PeriodicRemove && removesVeterans(other);
  };
  if (std::ranges::any_of(context.shared<ExpressionKnobs>(schedd.host()), endsLoop)) return;
  // The counts by reason are bounds too, but not ones that the veteran has.
  if (containsIgnoreCase(where.knob->text(), "ByReason")) return;

  solve::Subject job = solve::anyJob(veteranJob());
  // A job that asks for it with an attribute of its own has chosen to go round.
  job.lacking = solve::Lacking::Standard;
  const solve::Answer answer =
      solve::canBeTrue(where.knob->expr(),
                       {job, {}, {.version = schedd.version(), .now = startd::kDefaultNow, .proofLimit = 0}});
  if (!answer.witness) return;
  const std::string settings = answer.witness->settings(solve::kMy);
  const bool hasNumHolds = facts::findAttribute("NumHolds", schedd.version()).has_value();
  where.report(
      context,
      {.message = cat("a job that keeps failing is held and released without end: ", where.knob->name(),
                      " sets no limit on the number of tries"),
       .primary = where.knob->valueSpan(),
       .evidence = {cat("it still releases a job that has been held 10000 times",
                        settings.empty() ? "" : ", with " + settings)},
       .fix = lint::Fix::advice(hasNumHolds ? "add '&& NumHolds < 5', which counts every kind of hold"
                                            : "add '&& NumShadowStarts < 5'"),
       .restsOn = {&most, &schedd.knob("SYSTEM_PERIODIC_REMOVE")},
       .isAboutMissing = true});
}

}  // namespace

extern const lint::Rule kReleaseLoop{
    .name = "release-loop",
    .group = &lint::kSchedd,
    .summary = "A periodic release with no limit on the number of tries.",
    .why = R"(A job that fails the same way each time is held and released for ever, and takes a slot on
every round. Only a hold by `condor_hold` is exempt. Of the counters, only NumHolds bounds every loop:
NumJobStarts and NumSystemHolds stay 0 while input transfer fails.)",
    .exceptions = R"(A bound on a counter or on the job's age, here or in SYSTEM_PERIODIC_REMOVE; or
SYSTEM_MAX_RELEASES, from 24.7.)",
    .bad = R"(use ROLE : Submit
SYSTEM_PERIODIC_RELEASE = time() - EnteredCurrentStatus > 600
)",
    .good = R"(use ROLE : Submit
SYSTEM_PERIODIC_RELEASE = time() - EnteredCurrentStatus > 600 && NumHolds < 5
)",
    .upstream = "condor_utils/user_job_policy.cpp, `AnalyzePolicy`",
    .checkHost = lint::forEach<ExpressionKnobs, checkReleaseLoop>,
};

}  // namespace condor_policy::rules
