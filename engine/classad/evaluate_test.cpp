// What recordings cannot show: unknown values, limits, overlays and traces.
#include "engine/classad/evaluate.h"

#include <doctest/doctest.h>

#include <random>

#include "engine/classad/functions.h"
#include "engine/classad/parser.h"
#include "engine/classad/pattern.h"
#include "engine/classad/trace.h"
#include "engine/classad/unparse.h"

namespace condor_policy::classad {
namespace {

std::string withUnknownU(std::string_view text) {
  return unparse(evaluate(parseBuiltIn(text), Ad().with("U", Expr::unknown())));
}

std::string limitOf(std::string_view text, const Ad& my = {}) {
  Reads reads;
  CHECK(evaluate(parseBuiltIn(text), my, nullptr, {.reads = &reads}).isUnknown());
  CHECK(reads.limitReached);
  return reads.limit;
}

// Each deciding term, with its inputs or its cause.
std::string decidedBy(std::string_view text) {
  const Ad slot = Ad::fromText("Memory = 2048\nFits = RequestMemory <= Memory\nLoop = Back\nBack = Loop");
  const Ad job = Ad::fromText("RequestMemory = 4096\nOwner = \"ann\"");
  const Trace steps = trace(parseBuiltIn(text), slot, &job);
  std::vector<std::string> terms;
  for (const DecidingTerm& term : decidingTerms(steps)) {
    const Step& step = steps.steps[term.step];
    std::vector<std::string> details;
    for (const Input& input : term.inputs) details.push_back(describe(input));
    terms.push_back(
        cat(unparse(step.expr), ": ", term.reason == Reason::Error ? step.cause : join(details, ", ")));
  }
  return join(terms, "; ");
}

TEST_CASE("an unknown value spreads only where it could matter") {
  CHECK(withUnknownU("false && U") == "false");
  CHECK(withUnknownU("true ? 1 : U") == "1");
  CHECK(withUnknownU("error + U") == "error");
  for (const char* text :
       {"U && false", "U =?= undefined", "isError(U)", "U ?: 1", "U ? 1 : 2", "sum({1, U})"}) {
    CHECK_MESSAGE(withUnknownU(text) == "<unknown>", text);
  }
}

TEST_CASE("the clock, chance and user maps come from the context") {
  const std::vector<std::string> maps = {"Groups"};
  const Context context = {.now = 100, .seed = 7, .userMaps = maps};
  CHECK(evaluate(parseBuiltIn("time()")).isUnknown());
  CHECK(evaluate(parseBuiltIn("time() + CurrentTime"), {}, nullptr, context).toInteger() == 200);
  const Expr draw = parseBuiltIn("random(1000000)");
  CHECK(evaluate(draw).isUnknown());
  CHECK(evaluate(draw, {}, nullptr, context).toInteger().value() ==
        evaluate(draw, {}, nullptr, context).toInteger().value());
  CHECK(evaluate(parseBuiltIn(R"(userMap("groups", "ann"))"), {}, nullptr, context).isUnknown());
  CHECK(evaluate(parseBuiltIn(R"(userMap("other", "ann"))"), {}, nullptr, context).isUndefined());
}

TEST_CASE("reads list what a result depended on") {
  const Ad job = Ad::fromText("B = 0");
  Reads reads;
  evaluate(parseBuiltIn("A && B && C"), Ad::fromText("A = 1"), &job, {.reads = &reads});
  std::vector<std::string> seen;
  for (const AttributeRead& read : reads.attributes) {
    seen.push_back(cat(read.side == Side::My ? "MY." : "TARGET.", read.name, read.present ? "" : "?"));
  }
  CHECK(join(seen, " ") == "MY.A MY.B? TARGET.B");
  CHECK_FALSE(reads.clock);
}

TEST_CASE("runaway work stops at a limit") {
  AdBuilder doubling;
  doubling.setInteger("A0", 1).setString("S0", "text");
  for (int i = 1; i <= 60; ++i) {
    doubling.set(cat('A', i), parseBuiltIn(cat('A', i - 1, " + A", i - 1)));
    doubling.set(cat('S', i), parseBuiltIn(cat("strcat(S", i - 1, ", S", i - 1, ')')));
  }
  CHECK(limitOf("A60", doubling.build()).find("steps") != std::string::npos);
  CHECK(limitOf("S60", doubling.build()).find("steps") != std::string::npos);
  CHECK_FALSE(limitOf(cat(R"(regexp("^(a|aa)+$", ")", std::string(80, 'a'), "b\")")).empty());
}

TEST_CASE("an attribute hides MY or TARGET in its own ad alone") {
  const Ad plain = Ad::fromText("A = 1\nOwn = MY.A\nTheirs = TARGET.A");
  const Ad hiding = Ad::fromText("A = 2\nMY = [A = 3]\nTARGET = [A = 4]\nOwn = MY.A\nTheirs = TARGET.A");
  const Expr all = parseBuiltIn("strcat(Own, Theirs, other.Own, other.Theirs)");
  CHECK(evaluate(all, plain, &hiding).toString() == "1234");
  CHECK(evaluate(all, hiding, &plain).toString() == "3412");
  CHECK(evaluateAttribute("Theirs", plain).isUndefined());
}

TEST_CASE("a match that is remembered has the result and the cost of one that is made") {
  std::mt19937 random(1);
  const auto pick = [&random](std::vector<const char*> texts) { return texts[random() % texts.size()]; };
  for (int round = 0; round < 500; ++round) {
    const std::string pattern = pick({"^a", "b$", "(a|b)*c", "A.", ""});
    const std::string subject = cat(pick({"a", "A", "b"}), pick({"", "ab", "abababababababab", "c"}));
    const std::string options = pick({"", "i"});
    const Context context{.stepBudget = 4 + random() % 4};
    const PatternMatch match = Pattern(pattern, options).match(subject, 0, false, kMaxPatternWork);
    // The call, its arguments, and the match.
    const std::size_t steps = 1 + 3 + 1 + match.work / 16;
    const Value wanted = steps > context.stepBudget ? Value::unknown()
                                                    : Value::boolean(match.outcome == PatternOutcome::Found);
    const Expr call = parseBuiltIn(cat("regexp(\"", pattern, "\", \"", subject, "\", \"", options, "\")"));
    REQUIRE(unparse(evaluate(call, {}, nullptr, context)) == unparse(wanted));
  }
}

TEST_CASE("a relative time is converted as whole seconds in 32 bits") {
  CHECK(evaluate(parseBuiltIn("string(relTime(-4000.5))")).toString() == "-01:06:40");
  CHECK(evaluate(parseBuiltIn("real(relTime(90) * 2147483648)")).toNumber() == -2147483648.0);
}

TEST_CASE("an overlay leaves the original as it was") {
  const Ad original = Ad::fromText("Cpus = 8\nTwice = 2 * Cpus");
  const Ad changed = original.with("CPUS", Value::integer(1));
  CHECK(evaluateAttribute("Twice", changed).toInteger() == 2);
  CHECK(evaluateAttribute("Twice", changed.without("cpus")).isUndefined());
  CHECK(evaluateAttribute("Twice", original).toInteger() == 16);
  CHECK(toLongForm(original) == "Cpus = 8\nTwice = 2 * Cpus\n");
}

TEST_CASE("a trace finds the terms that decided") {
  CHECK(decidedBy("Memory > 1 && Fits") == "RequestMemory <= Memory: RequestMemory is 4096, Memory is 2048");
  CHECK(decidedBy(R"(Owner == "bob" || Owner == "ann")") == R"(Owner == "ann": Owner is "ann")");
  CHECK(decidedBy("Memory > 1 && Project == 1") == "Project: Project is not defined");
  CHECK(decidedBy(R"((Owner == "ann") * 10 + Fits * 5)") == R"((Owner == "ann") * 10: Owner is "ann")");
  CHECK(decidedBy("1 + Memory / 0") == "Memory / 0: division by zero");
  CHECK(decidedBy("Loop").ends_with("Loop refers to itself: Loop -> Back -> Loop"));
}

TEST_CASE("calls and patterns that cannot work are explained") {
  CHECK(callProblem("strlen", 1, {}) == "HTCondor has no function strlen()");
  CHECK(callProblem("SUBSTR", 1, {}) == "substr() takes 2 or 3 arguments, not 1");
  CHECK(callProblem("countMatches", 2, {9, 0, 0}) == "countMatches() needs HTCondor 9.8.0 or newer");
  CHECK_FALSE(callProblem("strcat", 9, {}));
  CHECK(patternProblem("(a"));
  CHECK_FALSE(patternProblem("(a)"));
}

}  // namespace
}  // namespace condor_policy::classad
