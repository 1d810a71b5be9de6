#include "lint/runner.h"

#include <doctest/doctest.h>

#include "lint/example.h"

namespace condor_policy::lint {
namespace {

// Stand-ins for real rules: each objects to one value, and replaces it with another.
void objectTo(RuleContext& context, const pool::Host& host, std::string_view value, const char* better,
              Safety safety) {
  for (const config::Statement& statement : host.config().statements()) {
    if (statement.valueSpan.text() != value) continue;
    context.add({.message = cat("it is ", value),
                 .primary = statement.valueSpan,
                 .fix = Fix::replace(statement.valueSpan, better, safety, "improve it")});
  }
}

const Rule kWorst{
    .name = "worst", .group = &kSyntax, .checkHost = [](RuleContext& context, const pool::Host& host) {
      objectTo(context, host, "worst", "bad", Safety::Safe);
    }};
const Rule kBad{
    .name = "bad", .group = &kKnobs, .checkHost = [](RuleContext& context, const pool::Host& host) {
      objectTo(context, host, "bad", "good", Safety::ChangesBehaviour);
    }};
const Rules kStandIns = {&kWorst, &kBad};

// The places of the findings that a baseline of `before` leaves in `after`.
std::string newFindings(std::string_view before, std::string_view after) {
  const pool::Pool old = Example::parse(before).load();
  const std::string text =
      Baseline::write(run(old, {kStandIns}).reports, {}, "baseline", old.sources().fileSystem());
  const Result<Baseline> baseline =
      Baseline::read(*old.sources().add("baseline", text, Origin::File), old.sources().fileSystem());
  REQUIRE(baseline);
  const pool::Pool pool = Example::parse(after).load();
  std::vector<std::string> places;
  for (const Report& report : run(pool, {.rules = kStandIns, .baseline = *baseline}).reports) {
    for (const FindingPlace& place : report.places) places.push_back(place.span.place());
  }
  return join(places, " ");
}

}  // namespace

TEST_CASE("like hosts give one finding, and like lines of one host do not") {
  const pool::Pool pool = Example::parse("# host: a\nX = bad\nX = bad\n# host: b\nX = bad\n").load();
  const LintOutcome outcome = run(pool, {kStandIns});
  REQUIRE(outcome.reports.size() == 2);
  CHECK(outcome.reports[0].hosts.size() == 2);
  CHECK(outcome.reports[1].hosts.size() == 1);
}

TEST_CASE("errors come first, at the severity that the site chose") {
  const pool::Pool pool = Example::parse("X = worst\nY = bad\n").load();
  const LintOutcome outcome = run(pool, {kStandIns, {{&kBad, Severity::Error}}});
  REQUIRE(outcome.reports.size() == 2);
  CHECK(outcome.reports[0].knob == "Y");
  CHECK(outcome.count(Severity::Error) == 1);
}

TEST_CASE("a baseline outlasts moved lines, and accepts no more than it was given") {
  CHECK(newFindings("X = bad\nY = bad\n", "# moved\r\nY=bad\r\n\r\n  X = \\\r\n bad").empty());
  CHECK(newFindings("# host: a\nX = bad\n", "# host: renamed\nX = bad\n").empty());
  CHECK(newFindings("X = bad\n", "X = bad\nY = bad\n") == "host.conf:2");
  CHECK(newFindings("X = bad\n", "X = bad\nX = bad\n") == "host.conf:2");
  CHECK(
      newFindings("# host: b\nX = bad\n", "# host: a\nX = bad\n# host: b\nX = bad\n").starts_with("a.conf:"));
}

TEST_CASE("a fingerprint is the same in every release") {
  Sources sources;
  const SourceFile* const file = sources.add("a", "X = bad", Origin::File);
  // The MD5 of "bad:X=bad".
  CHECK(fingerprint(kBad, file->spanOf(file->text())) == "85e60ef0dac88477a8d8723c83b9c8e5");
}

}  // namespace condor_policy::lint
