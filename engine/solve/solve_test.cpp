#include "engine/solve/solve.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

using classad::Ad;
using classad::parseBuiltIn;

PairedAds pairing(std::string_view slot = "") { return {anySlot(Ad::fromText(slot)), anyJob()}; }

Answer whenTrue(std::string_view text, const PairedAds& scene = pairing()) {
  return canBeTrue(parseBuiltIn(text), scene);
}

std::string exampleOf(std::string_view text, const PairedAds& scene = pairing()) {
  const Answer answer = whenTrue(text, scene);
  if (!answer.witness) return answer.impossible() ? "impossible" : answer.reason;
  return answer.witness->describe();
}

TEST_CASE("an example names only what matters") {
  CHECK(exampleOf(R"(Experiment == "Alert")") == R"(a job with Experiment = "Alert")");
  CHECK(exampleOf("Experiment is undefined") == "a job with no Experiment");
  CHECK(exampleOf("true") == "an ordinary job");
  CHECK(exampleOf("RequestCpus > 4 || false") == "a job with RequestCpus = 8");
  CHECK(exampleOf("KeyboardIdle < 60") == "a slot with KeyboardIdle = 30");
  CHECK(exampleOf("time() - QDate > 3600") == "a job with QDate = time() - 7200");
  CHECK(exampleOf(R"(regexp("^cms[0-9]+$", Owner))") == R"(a job with Owner = "cms0")");
}

TEST_CASE("what can never be true is proved so") {
  for (const char* text : {
           R"(Owner == "alice" && Owner == "bob")",
           R"(Owner == "alice@example.org")",
           R"(User == "alice")",
           R"(User == "alice@example.org" && Owner != "alice")",
           R"(Owner == "a" && (Owner == "b" || "c"))",
           R"(JobUniverse == "vanilla")",
           R"(Lab =?= "optics" && Lab != "OPTICS")",
           R"(Lab == "42" && Lab =!= "42")",
           "ClockDay == 7",
           "ClockMin > 1200 && ClockMin < 300",
           "Foo == undefined",
           "Foo > 3 && Foo < 2",
           "isInteger(Foo) && Foo > 3 && Foo < 4",
           "Foo =?= true && Foo =?= 1",
           "error || Foo",
           "RequestCpus % 4 == 4",
           "RequestMemory / 1024 > 4 && RequestMemory < 5120",
           "RequestMemory / RequestCpus > 4096 && RequestMemory <= 4096 * RequestCpus",
           "RemoteUserPrio > 1.2 * SubmitterUserPrio && RemoteUserPrio < SubmitterUserPrio",
           "time() < QDate",
           R"(stringListMember(Owner, "ann, bob") && Owner != "ann" && Owner != "bob")",
           R"(stringListMember(Owner, "ann") && Owner =!= "ann")",
           R"(member(Lab, {"a", "b"}) && Lab == "c")",
           R"(toLower(Owner) =?= "Ann")",
           R"(regexp("^guest", Owner) && Owner == "christopher")",
           R"(regexp("^guest", Owner) && !regexp("^guest", Owner))",
           R"(split(AccountingGroup, ".")[0] == "cms" && AccountingGroup == "atlas.ann")",
           "ifThenElse(Foo is undefined, 1, 2) > 2",
           "max({RequestCpus, 2}) < 2",
           "quantize(RequestMemory, {128}) < RequestMemory",
           "int(LoadAvg) > LoadAvg",
           R"(eval(Text) && ClockDay > 6)",
       }) {
    INFO(std::string(text));
    CHECK(exampleOf(text) == "impossible");
  }
}

TEST_CASE("what needs an odd value is found") {
  for (const char* text : {
           R"(Lab == "optics" && Lab =!= "optics")",
           R"(stringListIMember(Owner, "ann") && !stringListMember(Owner, "ann"))",
           R"(regexp("^guest", Owner, "i") && !regexp("^guest", Owner))",
           "Foo > 3 && Foo < 4",
           "Foo == 1 && Foo =!= 1 && Foo =!= true",
           "isError(Foo + 1)",
           "Foo > 0 && Foo + 1 < 0",
           "RequestCpus * 7 + RequestMemory * 3 == 1000 && RequestCpus > 50 && RequestMemory > 50",
           "RequestMemory / RequestCpus == 77 && RequestCpus > 5",
           "MY.Memory > 3 * RequestMemory + 11 && MY.Memory < 3 * RequestMemory + 13 && RequestMemory > 999",
       }) {
    INFO(std::string(text));
    const Answer answer = whenTrue(text);
    INFO(answer.reason);
    REQUIRE(answer.witness);
    CHECK(answer.witness->evaluate({parseBuiltIn(text), kMy, kTarget}).isTrue());
  }
}

TEST_CASE("constants and ranges settle a question without Z3") {
  PairedAds scene = pairing("Enabled = false\nLimit = 2000");
  scene.options.proofLimit = 0;
  CHECK(whenTrue("Enabled && Foo > 3", scene).impossible());
  CHECK(whenTrue("Foo > 3 && Foo < 2", scene).unknown());
  scene.options.searchLimit = 0;
  CHECK(whenTrue("ClockMin > Limit", scene).impossible());
  CHECK(whenTrue(R"((Lab =?= "x") * 10 > 10)", scene).impossible());
}

TEST_CASE("a proof lists its assumptions") {
  CHECK(whenTrue("ClockMin > 1439").assumptions ==
        std::vector<std::string>{"ClockMin is an integer from 0 to 1439"});
}

TEST_CASE("overflow is passed over only on request, and the proof says so") {
  PairedAds scene = pairing();
  scene.options.ignoreOverflow = true;
  const Answer answer = whenTrue("Foo < 3 && Foo * 10 > 30", scene);
  CHECK(answer.impossible());
  CHECK(std::count(answer.assumptions.begin(), answer.assumptions.end(), kNoOverflow) == 1);
  CHECK(whenTrue("Foo < 3 && Foo * 10 > 30").found());
  CHECK(whenTrue("Foo > 1e15 && Foo * 10 > 30", scene).found());
  CHECK(whenTrue("Foo > 0 && Foo * 4611686018427387904 < 0", scene).found());
}

TEST_CASE("what is not modelled is unknown, and is named") {
  const Answer answer = whenTrue(R"(regexp("^a", Owner) && regexp("^b", Owner))");
  REQUIRE(answer.unknown());
  CHECK(answer.unmodelled.isCall("regexp"));
  CHECK(exampleOf("random(10) > 20") == "random(10) could not be modelled");

  const auto holed = classad::parse("RequestCpus > X", {.holes = {{14, 15}}});
  CHECK(canBeTrue(*holed, pairing()).unknown());
}

TEST_CASE("a limit gives unknown") {
  PairedAds scene = pairing();
  scene.options.proofLimit = 1;
  CHECK(exampleOf("Foo > 3 && Foo < 2", scene) == "the solver reached its limit");
}

TEST_CASE("a cycle spoils the whole expression") {
  const PairedAds scene = pairing("A = B\nB = A");
  CHECK(!alwaysTrue(parseBuiltIn("Foo > 0 =?= true || isError(A) || true"), scene));
}

TEST_CASE("a bare name is the slot's before it is the job's") {
  CHECK(whenTrue("Lab == 2", pairing("Lab = 1")).impossible());
  CHECK(whenTrue("TARGET.Lab == 2", pairing("Lab = 1")).found());
  CHECK(whenTrue("Lab == 2", pairing("Lab = undefined")).impossible());
  CHECK(whenTrue("MY.Lab == 2").impossible());
  CHECK(whenTrue("TARGET.KeyboardIdle > 0").impossible());
}

TEST_CASE("ranks") {
  static constexpr AdId kLowerRanked = 2;
  const auto differently = [](std::string_view text) {
    const classad::Expr rank = parseBuiltIn(text);
    Question question{.subjects = {anySlot(), anyJob(), anyJob()}};
    question.require(above({{rank, kMy, kTarget}}, {{rank, kMy, kLowerRanked}}));
    return ask(question);
  };
  CHECK(differently("Memory * 2").impossible());
  CHECK(differently(R"(Owner == "a" && Owner == "b")").impossible());
  const Answer answer = differently(R"((Lab =?= "optics") * 1000)");
  REQUIRE(answer.witness);
  CHECK(answer.witness->settings(kTarget) == R"(Lab = "optics")");
  CHECK(answer.witness->settings(kLowerRanked) == "no Lab");
}

TEST_CASE("single precision can erase a small term") {
  const auto canWin = [](std::string_view higher, std::string_view lower) {
    Question question = questionAbout(pairing());
    question.require(above({{parseBuiltIn(higher)}, 0, true}, {{parseBuiltIn(lower)}, 0, true}));
    return ask(question);
  };
  CHECK(canWin("1000000 + ClockDay", "1000000").found());
  CHECK(canWin("1000000000 + ClockDay", "1000000000").impossible());
  CHECK(canWin("Memory * 1000", "Memory * 1000 + 1").impossible());
}

TEST_CASE("a derived attribute follows another ad") {
  Question question;
  const AdId slot = question.add(anySlot());
  const AdId job = question.add(anyJob());
  question.derive(slot, "RemoteUser", {parseBuiltIn("User"), job});
  question.require(isTrue({parseBuiltIn(R"(RemoteUser == "ann@example.org")"), slot}));
  const Answer answer = ask(question);
  REQUIRE(answer.witness);
  CHECK(answer.witness->evaluate({parseBuiltIn(R"(Owner == "ann")"), job}).isTrue());
  question.require(isTrue({parseBuiltIn(R"(Owner == "bob")"), job}));
  CHECK(ask(question).impossible());
}

TEST_CASE("two moments of one job share what does not change") {
  const auto canDifferIn = [](std::string_view name) {
    Question question;
    const AdId early = question.add(anyJob());
    Subject later = anyJob();
    later.sameAs = early;
    later.atAnotherTime = true;
    const AdId late = question.add(later);
    question.require(negated(sameValue({parseBuiltIn(name), early}, {parseBuiltIn(name), late})));
    return ask(question);
  };
  CHECK(canDifferIn("MemoryUsage").found());
  CHECK(canDifferIn("RequestMemory").impossible());
  CHECK(canDifferIn("MaxRunTime").impossible());
}

TEST_CASE("a limit narrows an attribute") {
  PairedAds scene = pairing();
  scene.my.limits = {{"Cpus", 2, 48}};
  CHECK(whenTrue("Cpus > 48", scene).impossible());
  CHECK(whenTrue("true", scene).witness->evaluate({parseBuiltIn("Cpus")}) == classad::Value::integer(2));
}

TEST_CASE("a copy of an undefined attribute is absent") {
  Question question = questionAbout(pairing());
  const AdId running = question.add(anyJob());
  question.deriveIfDefined(kMy, "Lab", {parseBuiltIn("Lab"), running});
  question.require(isTrue({parseBuiltIn("Lab == 1 && MY.Lab is undefined"), kMy, kTarget}));
  CHECK(ask(question).found());
  question.require(isTrue({parseBuiltIn("Lab > 0"), running}));
  CHECK(ask(question).impossible());
}

TEST_CASE("equivalence depends on the use") {
  const auto term = [](std::string_view text) { return termIn(pairing(), parseBuiltIn(text)); };
  const auto alwaysHolds = [](const Condition& condition) {
    Question question = questionAbout(pairing());
    question.require(negated(condition));
    return ask(question).impossible();
  };
  const Term a = term("Foo > 1 && Bar > 1");
  const Term b = term("Bar > 1 && Foo > 1");
  CHECK(alwaysHolds(anyOf({allOf({isTrue(a), isTrue(b)}), allOf({notTrue(a), notTrue(b)})})));
  CHECK(!alwaysHolds(sameValue(a, b)));
  CHECK(alwaysHolds(tied({term("RequestCpus * 2")}, {term("RequestCpus + RequestCpus")})));
  CHECK(alwaysHolds(sameValue(term("RequestMemory * 1.5"), term("1.5 * RequestMemory"))));
}

TEST_CASE("a very long chain is no danger") {
  std::string text = "false";
  for (int index = 0; index < 1500; ++index) text += cat(" || Owner == \"user", index, '"');
  CHECK(whenTrue(cat('(', text, ") && ClockDay > 6")).impossible());
}

}  // namespace
}  // namespace condor_policy::solve
