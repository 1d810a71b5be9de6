#include <doctest/doctest.h>

#include "engine/config/test_host.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

Span placeOfPart(const Expansion& value, std::string_view part) {
  const std::size_t at = value.text.str().find(part);
  REQUIRE_NE(at, std::string::npos);
  return value.spanOf({at, at + part.size()});
}

std::string failureOf(const std::string& text, std::string_view knob) {
  const TestHost host = TestHost::of(text);
  const Expansion value = host->expand(knob);
  REQUIRE_EQ(value.failures.size(), 1);
  CHECK_FALSE(value.known());
  return value.failures.front().message;
}

TEST_CASE("each character leads back to the line that wrote it") {
  const TestHost host = TestHost::of(
      "Idle = KeyboardIdle > 15 * $(MINUTE)\nSTART = $(Idle) && \\\n    Owner == \"ann\"\nSTART = ($(START)) "
      "|| Test\n");
  const Expansion start = host->expand("START");
  CHECK_EQ(start.text.str(), "(KeyboardIdle > 15 * 60 && Owner == \"ann\") || Test");
  CHECK(placeOfPart(start, "KeyboardIdle").position() == Position{1, 8});
  CHECK(placeOfPart(start, "Owner").position() == Position{3, 5});
  CHECK(placeOfPart(start, "Test").position() == Position{4, 23});
  CHECK_EQ(std::string(placeOfPart(start, "60").text()), "$(MINUTE)");
  CHECK_EQ(std::string(placeOfPart(start, "60 &&").text()), "$(Idle) &&");
  std::vector<std::string> chain;
  for (const Reference* each : start.chainAt(start.text.str().find("60"))) chain.push_back(each->name);
  CHECK_EQ(join(chain, " "), "MINUTE Idle START");
}

TEST_CASE("a function takes a knob with no value for plain text") {
  const TestHost host = TestHost::of("Empty =\nA = <$STRING(STARTD_ATTRS)> <$STRING(Empty)>\n");
  CHECK_EQ(host->expand("A").text.str(), "<STARTD_ATTRS> <>");
}

TEST_CASE("a template's text leads to the use line, and its argument to itself") {
  const TestHost host = TestHost::of("\nuse POLICY : Limit_Job_Runtimes(4321)\n");
  const Expansion preempt = host->expand("PREEMPT");
  CHECK_EQ(preempt.setting.statement->written().span.position().line, 2);
  CHECK_EQ(std::string(placeOfPart(preempt, "4321").text()), "4321");
}

TEST_CASE("an undefined macro keeps its place") {
  const TestHost host = TestHost::of("A = x $(Nope) $(Other:y)\n");
  const Expansion value = host->expand("A");
  REQUIRE_EQ(value.undefinedMacros().size(), 1);
  CHECK_EQ(std::string(value.undefinedMacros().front()->span.text()), "$(Nope)");
  CHECK_EQ(value.undefinedMacros().front()->range.begin, 2);
}

TEST_CASE("a cycle is shown as its loop") {
  CHECK_EQ(failureOf("OLD = $(START)\nSTART = $(OLD) && x\n", "START"),
           "START refers to itself: START -> OLD -> START");
  CHECK_EQ(failureOf("A = $(B)\nB = $(C)\nC = $(B)\n", "A"), "B refers to itself: B -> C -> B");
  CHECK_EQ(failureOf("A = $(NOPE:$(A))\n", "A"), "A refers to itself: A -> NOPE -> A");
  CHECK_EQ(failureOf("A = $INT(B)\nB = $(A)\n", "A"), "A refers to itself: A -> B -> A");
  CHECK_EQ(TestHost::of("A = $(B) $(B)\nB = $(C)\nC = c\n").value("A"), "c c");
}

TEST_CASE("a function that would stop HTCondor is a failure") {
  CHECK_EQ(failureOf("A = $INT(B)\nB = two\n", "A"), "$INT(B): 'two' does not evaluate to an integer");
  CHECK(containsIgnoreCase(failureOf("A = $CHOICE(2, x, y)\n", "A"), "outside a list of 2 items"));
  CHECK(containsIgnoreCase(failureOf("A = $INT(1,%n)\n", "A"), "not a format"));
}

TEST_CASE("a doubling chain of 40 macros is refused at a named limit") {
  std::string throughOthers = "M0 = x\n";
  std::string throughItself = "M40 = x\n";
  for (int step = 1; step <= 40; ++step) {
    throughOthers += cat("M", step, " = $(M", step - 1, ")$(M", step - 1, ")\n");
    throughItself += "M40 = $(M40)$(M40)\n";
  }
  CHECK_EQ(failureOf(throughOthers, "M40"), "expanding M40 passes the limit of 250000 macro references");
  CHECK_EQ(failureOf(throughItself, "M40"), "expanding M40 passes the limit of 16 MiB");
}

TEST_CASE("a value extended 10,000 times is within the limits") {
  constexpr int kTimes = 10'000;
  std::string text = "START = x\n";
  for (int step = 0; step < kTimes; ++step) text += "START = ($(START)) && $(MINUTE)\n";
  const TestHost host = TestHost::of(text);
  const Expansion start = host->expand("START");
  CHECK_EQ(start.text.size(), 1 + kTimes * std::string("() && 60").size());
  CHECK_EQ(placeOfPart(start, "x").position().line, 1);
}

TEST_CASE("hardware is assumed unless stated") {
  CHECK(TestHost::of("")->expand("DETECTED_CPUS").restsOnHardware());
  const TestHost host =
      TestHost::of("A = $(HOSTNAME) $(DETECTED_CPUS)\n", {.machine = {"ep1.example.org", 6}});
  CHECK_EQ(host.value("A"), "ep1 6");
  CHECK_FALSE(host->expand("A").restsOnHardware());
}

}  // namespace
}  // namespace condor_policy::config
