// Holds the solver to the evaluator on random expressions. SOLVE_SEEDS=N runs N seeds of each.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/solve/candidates.h"
#include "engine/solve/encoder.h"
#include "engine/solve/solve.h"
#include "engine/solve/trial.h"
#include "engine/solve/z3_solver.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

using classad::Value;

constexpr std::string_view kNumbers = "0 1 2 3 -1 -7 6 128 1024 0.5 1.2 -2.5 0.0 2.0 true false";
constexpr std::string_view kHugeNumbers =
    "9223372036854775807 -9223372036854775807 9007199254740993 1e308 -1e308";
constexpr std::string_view kStrings = R"("ann" "Ann" "bob" "" "7" "ann,bob" "ann@x.org" "ANN@x.org")";
constexpr std::string_view kOddities = R"(undefined error {} {1,"ann"} [a=1] absTime(5) relTime(2))";

unsigned seedCount(unsigned usual) {
  const char* asked = std::getenv("SOLVE_SEEDS");
  return asked == nullptr ? usual : static_cast<unsigned>(parseInteger(asked).value_or(usual));
}

class RandomClassAds {
 public:
  explicit RandomClassAds(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t count) { return random_() % count; }

  // Mostly well typed. A form has B for a truth, N for a number, S for a string and X for anything.
  std::string expression(char type, int depth) {
    if (type == 'X' || below(12) == 0) type = "BNS"[below(3)];
    if (below(40) == 0) return oneOf(kOddities);
    std::string text;
    for (const char c : oneOf(depth == 0 ? leavesOf(type) : formsOf(type))) {
      text += (text.ends_with('$') ? expression(c, static_cast<int>(below(depth))) : std::string(1, c));
    }
    std::erase(text, '$');
    return cat('(', text, ')');
  }

  classad::Ad slot() {
    return classad::Ad::fromText(cat("ClockDay = ", below(7),
                                     "\nMemory = ", oneOf("0 1 128 1024 1099511627776"),
                                     "\nLoadAvg = ", oneOf("0.0 0.5 1.2 2.5 3.0"), '\n', kSlotText));
  }

  classad::Ad job() {
    const std::string owner = oneOf("ann Ann bob 7 carol");
    classad::AdBuilder ad;
    ad.setString("Owner", owner).setString("User", owner + "@x.org");
    ad.setInteger("RequestCpus", static_cast<std::int64_t>(below(8)));
    if (below(2) == 0) ad.set("MemoryUsage", valueFrom("0 1 129 2000"));
    for (const char* name : {"Foo", "Bar"}) {
      const std::string_view kinds[] = {kNumbers, kNumbers, kStrings, kHugeNumbers, kOddities};
      if (below(6) != 0) ad.set(name, valueFrom(kinds[below(5)]));
    }
    return ad.build();
  }

  static constexpr std::string_view kSlotText =
      "Quota = Memory / 2 + TARGET.RequestCpus\nLoop = Foo > 2 || Loop\n";

 private:
  std::string oneOf(std::string_view words) {
    const std::vector<std::string_view> each = splitAny(words, " ");
    return std::string(each[below(each.size())]);
  }

  Value valueFrom(std::string_view words) { return classad::evaluate(classad::parseBuiltIn(oneOf(words))); }

  std::string leavesOf(char type) {
    if (type == 'B') return below(20) == 0 ? "Loop" : "Foo Bar true false Foo=?=true ClockDay>3";
    if (type == 'S') return below(2) == 0 ? std::string(kStrings) : "Owner User Foo TARGET.Bar";
    if (below(20) == 0) return std::string(kHugeNumbers);
    return below(2) == 0 ? std::string(kNumbers)
                         : "Foo Bar ClockDay MY.Memory LoadAvg RequestCpus MemoryUsage Quota";
  }

  static std::string formsOf(char type) {
    if (type == 'B') {
      return R"($B&&$B $B&&$B $B||$B !$B $N<$N $N<=$N $N>$N $N>=$N $N==$N $N!=$N $S==$S $S!=$S $S<$S $X=?=$X )"
             R"($S=!=$S $B?$B:$B isUndefined($X) isError($X) isString($X) isInteger($X) isBoolean($X) isReal($X) )"
             R"(stringListMember($S,"ann,Bob") stringListIMember($S,"ANN;7",";") stringListMember($S,$S) )"
             R"(member($X,{$X,1,"ann"}) identicalMember($X,{1,"ann",undefined}) regexp("^a",$S) )"
             R"(anyCompare("<",{$X,2},$X) allCompare("!=",{"ann",$X},$X) [ann=true;Bob=0][$S] )"
             R"(regexp("nn",$S,"i") regexp("^[^a]",$S) bool($X))";
    }
    if (type == 'S') {
      return R"(toLower($S) toUpper($S) strcat($S,$X) substr($S,1) splitUserName($S)[0] split($S,"n")[0] )"
             R"(string($X) $S?:$S ifThenElse($B,$S,$S))";
    }
    return "$N+$N $N-$N $N*$N $N/$N $N%$N $N*3 $N*1.2 $N/2 $B*10 -$N +$N ~$N $N&$N $N?:$N $B?$N:$N int($N) "
           "real($N) "
           "floor($N) ceiling($N) round($N) min({$N,$N}) max({$N,$N}) sum({$N,$N}) quantize($N,4) "
           "quantize($N,{4}) "
           "size($S) strcmp($S,$S) stricmp($S,$S) pow($N,2)";
  }

  std::mt19937 random_;
};

PairedAds randomScene() { return {anySlot(classad::Ad::fromText(RandomClassAds::kSlotText)), anyJob()}; }

TEST_CASE("every example replays, and sampling finds nothing that was called impossible") {
  unsigned found = 0;
  unsigned impossible = 0;
  const unsigned seeds = seedCount(100);
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomClassAds random(seed);
    std::string text = random.expression('B', 3);
    text += "&&" + random.expression('B', 3);
    const auto outcome = static_cast<Outcome>(random.below(2) == 0 ? 0 : random.below(7));
    INFO("seed ", seed, ", outcome ", static_cast<int>(outcome), ": ", text);
    const classad::Expr expr = classad::parseBuiltIn(text);
    PairedAds scene = randomScene();
    scene.options.searchLimit = seed % 2 == 0 ? 0 : 200;
    const Answer answer = canBe(outcome, expr, scene);
    if (answer.witness) {
      ++found;
      CHECK(hasOutcome(answer.witness->evaluate({expr, kMy, kTarget}), outcome));
    }
    if (!answer.impossible()) continue;
    ++impossible;
    for (int sample = 0; sample < 200; ++sample) {
      const classad::Ad slot = random.slot();
      const classad::Ad job = random.job();
      INFO(classad::toLongForm(slot), classad::toLongForm(job));
      REQUIRE(!hasOutcome(classad::evaluate(expr, slot, &job), outcome));
    }
  }
  CHECK(found > seeds / 5);
  CHECK(impossible > seeds / 10);
  CHECK(found + impossible > seeds * 8 / 10);
}

// Sharper than the above, since it tests the value of every expression and not only the impossible ones.
TEST_CASE("the formulas allow whatever the evaluator does") {
  for (unsigned seed = 0; seed < seedCount(100); ++seed) {
    RandomClassAds random(seed + 1'000'000);
    const std::string text = random.expression('X', 4);
    const classad::Expr expr = classad::parseBuiltIn(text);
    const Question question = questionAbout(randomScene());
    World world(question);
    Encoder encoder(world);
    Symbols& symbols = encoder.symbols();
    const Symbolic probe = encoder.valueOf({expr, kMy, kTarget});
    symbols.arithmetic().relateRoundings();
    Z3Solver solver(symbols.graph(), question.options.proofLimit);
    for (int sample = 0; sample < 8; ++sample) {
      const std::vector<classad::Ad> ads = {random.slot(), random.job()};
      const Value value = classad::evaluate(expr, ads[kMy], &ads[kTarget]);
      if (value.isUnknown()) continue;
      std::vector<Formula> facts{areSame(probe, symbols.constant(value))};
      for (const auto& [id, unknown] : encoder.unknowns()) {
        const Variable& variable = world.variables()[id];
        const classad::Ad& ad = ads[variable.ad];
        const Value setting = classad::evaluateAttribute(variable.domain.name, ad);
        facts.push_back(ad.has(variable.domain.name)
                            ? !unknown.absent && areSame(unknown.value, symbols.constant(setting))
                            : unknown.absent);
      }
      encoder.opaque().tabulate();
      symbols.updateStringFacts();
      INFO("seed ", seed, ": ", text, " is ", classad::unparse(value), " for\n",
           classad::toLongForm(ads[kMy]), classad::toLongForm(ads[kTarget]));
      const Satisfiable result = solver.check(facts);
      REQUIRE(result != Satisfiable::No);
      if (result == Satisfiable::GaveUp) break;
      // What is learnt from one solution must not rule out a later sample.
      const Model model = [&solver](Formula formula) { return solver.valueOf(formula); };
      Symbols::Invented invented;
      symbols.arithmetic().refine(model);
      encoder.opaque().refine(model, invented);
    }
  }
}

// Two moments of a slot and of a job. A derivation may read itself or a later one, and Left may name an ad.
Question randomQuestion(RandomClassAds& random) {
  Question question = questionAbout(randomScene());
  for (const AdId first : {kMy, kTarget}) {
    Subject later = question.subjects[first];
    later.sameAs = first;
    later.atAnotherTime = true;
    question.add(later);
  }
  const auto term = [&random](const std::string& text) {
    return Term{classad::parseBuiltIn(text), kMy + 2 * random.below(2), kTarget + 2 * random.below(2)};
  };
  for (int count = 0; count < 4; ++count) {
    const AdId ad = random.below(4);
    const char* const name = std::array{"Foo", "Bar", "Quota"}[random.below(3)];
    const Term source = term(random.expression('X', 2));
    if (count % 2 == 0) {
      question.deriveIfDefined(ad, name, source);
    } else {
      question.derive(ad, name, source);
    }
  }
  for (int count = 0; count < 4; ++count) question.require(isTrue(term(random.expression('B', 3))));
  for (const char* text : {"TARGET.Left =?= 2", "time() - TARGET.QDate > 60", "size(TARGET) > 3"})
    question.require(isTrue(term(text)));
  return question;
}

TEST_CASE("a trial that has moved answers as a new one does") {
  std::map<Status, unsigned> seen;
  for (unsigned seed = 0; seed < seedCount(40); ++seed) {
    RandomClassAds random(seed + 2'000'000);
    const Question question = randomQuestion(random);
    World world(question);
    world.variableFor(kTarget, "Left");
    const Hints hints = findHints(world);
    Assignment assignment;
    Trial moved(world, assignment);
    for (int move = 0; move < 40; ++move) {
      const VariableId variable = random.below(world.variables().size());
      const std::vector<AttributeValue> candidates = candidatesFor(variable, world, hints, assignment);
      assignment.erase(variable);
      if (random.below(8) != 0 && !candidates.empty())
        assignment[variable] = candidates[random.below(std::min<std::size_t>(candidates.size(), 4))];
      moved.moveTo(assignment);
      Trial fresh(world, assignment);
      for (std::size_t demand = 0; demand < moved.demandCount(); ++demand) {
        if (random.below(4) == 0) continue;
        INFO("seed ", seed, ", move ", move, ", demand ", demand);
        const TrialResult& result = moved.checkDemand(demand);
        REQUIRE(result.status == fresh.checkDemand(demand).status);
        REQUIRE(result.reads == fresh.checkDemand(demand).reads);
        ++seen[result.status];
      }
    }
  }
  CHECK(seen.size() == 4);
}

}  // namespace
}  // namespace condor_policy::solve
