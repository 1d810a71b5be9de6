#include "engine/classad/parser.h"

#include <doctest/doctest.h>

#include <random>

#include "engine/classad/evaluate.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"

namespace condor_policy::classad {
namespace {

// "guilty text | message".
std::string refusalOf(std::string_view text, const ParseOptions& options = {}) {
  const auto parsed = parse(text, options);
  return parsed ? "parses" : cat(parsed.error().range.of(text), " | ", parsed.error().message);
}

std::string valueIn(CondorVersion version, std::string_view text) {
  const auto parsed = parse(text, {.version = version});
  return parsed ? unparse(evaluate(*parsed, {}, nullptr, {.version = version})) : "syntax error";
}

TEST_CASE("every node has the range of its own text") {
  constexpr std::string_view kText = " !(MY.a + 1) && f( x , \"s\" )";
  std::vector<std::string_view> parts;
  forEachNode(parseBuiltIn(kText), [&](const Expr& node) { parts.push_back(node.range().of(kText)); });
  CHECK(join(parts, "#") ==
        "!(MY.a + 1) && f( x , \"s\" )#!(MY.a + 1)#(MY.a + 1)#MY.a + 1#MY.a#1#f( x , \"s\" )#x#\"s\"");
}

TEST_CASE("a syntax error names its cause and its place") {
  CHECK(refusalOf("") == " | the expression is empty");
  CHECK(refusalOf("a = 1") == "= | '=' does not compare; use '==' or '=?='");
  CHECK(refusalOf("a AND b") == "AND | 'AND' is not an operator; use '&&'");
  CHECK(refusalOf("a => 1") == "=> | '=>' is not an operator; use '>='");
  CHECK(refusalOf("(a && (b)") == "( | this '(' is never closed");
  CHECK(refusalOf("a &&") == "&& | the expression ends after '&&', where a value must follow");
  CHECK(refusalOf("a ? b") == "? | this '?' has no ':' and second branch");
  CHECK(refusalOf("a == \"b") == "\"b | this string has no closing '\"'");
  CHECK(refusalOf("a == \u201Cb\u201D") == "\u201Cb\u201D | this is a typographic quote; use a plain '\"'");
  CHECK(refusalOf("a < 4G").starts_with("4G | '4G' is not a number"));
  CHECK(refusalOf("0x1F").starts_with("0x1F | '0x1F' is hexadecimal"));
}

TEST_CASE("text after a complete ternary is dropped, as HTCondor drops it") {
  constexpr std::string_view kText = "a ? b : c) && d";
  const std::optional<Range> ignored = ignoredText(kText, parseBuiltIn(kText));
  REQUIRE(ignored);
  CHECK(ignored->of(kText) == ") && d");
  CHECK_FALSE(ignoredText("a ? b : c // why", parseBuiltIn("a ? b : c // why")));
}

TEST_CASE("the language is that of the release") {
  CHECK(valueIn({10, 1, 0}, "10 ?: 1 * 2") == "10");
  CHECK(valueIn({24, 0, 1}, "10 ?: 1 * 2") == "20");
  CHECK(valueIn({8, 4, 0}, "10 ?: 1") == "syntax error");
  CHECK(valueIn({10, 1, 0}, "10K") == "10240.0");
  CHECK(valueIn({24, 0, 1}, "10K") == "syntax error");
  CHECK(valueIn({10, 1, 0}, "isRelTime(relTime(\"90\"))") == "true");
  CHECK(valueIn({10, 1, 0}, "sum({1, undefined})") == "error");
  CHECK(valueIn({10, 0, 6}, "sum({1, undefined})") == "1");
  CHECK(valueIn({9, 0, 0}, "countMatches(true, {})") == "error");
}

TEST_CASE("a hole is an unknown value, and may excuse an error") {
  const auto inString = parse("a == \"x HOLE\"", {.holes = {{8, 12}}});
  REQUIRE(inString);
  CHECK(unparse(*inString) == "a == <unknown>");

  const auto mayBeOperator = parse("a HOLE b", {.holes = {{2, 6}}});
  REQUIRE_FALSE(mayBeOperator);
  CHECK(mayBeOperator.error().holeMayBeCause);

  const auto brokenBefore = parse("a = 1 && HOLE", {.holes = {{9, 13}}});
  REQUIRE_FALSE(brokenBefore);
  CHECK_FALSE(brokenBefore.error().holeMayBeCause);
}

TEST_CASE("deep nesting is refused, and a long chain is not") {
  for (const char opener : {'(', '{', '!', '-'}) {
    CHECK(refusalOf(std::string(100'000, opener)).ends_with("which is the limit"));
  }
  std::string text = "1";
  for (int i = 1; i < 50'000; ++i) text += " + 1";
  const Expr sum = parseBuiltIn(text);
  CHECK(evaluate(sum).toInteger() == 50'000);
  CHECK(unparse(sum) == text);
}

TEST_CASE("any run of tokens either parses or has an error within the text") {
  const std::vector<std::string_view> tokens =
      splitAny("( ) [ ] { } , ; . ? : ?: = == =?= ! - && \" ' \\ /* // 0 1.5 e a MY size \xE2 0x", " ");
  std::mt19937 random(1);
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (std::size_t left = random() % 9; left > 0; --left) text += tokens[random() % tokens.size()];
    const auto parsed = parse(text);
    const Range range = parsed ? parsed->range() : parsed.error().range;
    REQUIRE_MESSAGE((range.begin <= range.end && range.end <= text.size()), text);
  }
}

TEST_CASE("each style of unparsing") {
  const Expr expr = parseBuiltIn(R"(!a && f(1.5, {1,2}) is "x\y")");
  CHECK(unparse(expr) == R"(!a && f(1.5, {1, 2}) =?= "x\y")");
  CHECK(unparse(expr, Style::Old) == R"( !a && f(1.5,{ 1,2 }) =?= "x\y")");
  CHECK(unparse(expr, Style::New) == R"( !a && f(1.500000000000000E+00,{ 1,2 }) is "x\\y")");
}

TEST_CASE("a tree built in code is unparsed with the parentheses that it needs") {
  const Expr sum = parseBuiltIn("a + b");
  CHECK(unparse(Expr::binary(Op::Multiply, sum, sum)) == "(a + b) * (a + b)");
  CHECK(unparse(Expr::binary(Op::Subtract, sum, sum)) == "a + b - (a + b)");
  CHECK(unparse(Expr::unary(Op::Not, sum)) == "!(a + b)");
  CHECK(unparse(Expr::select(parseBuiltIn("0"), "a")) == "(0).a");
}

TEST_CASE("walks") {
  CHECK(flatten(parseBuiltIn("(a && (b)) && (c || d)"), Op::And).size() == 3);
  CHECK(join(referencedNames(parseBuiltIn("a + MY.A + [b = 1; c = b + d].c")), " ") == "a d");
  const std::vector<SumTerm> terms = sumTerms(parseBuiltIn("a - (b - c)"));
  REQUIRE(terms.size() == 3);
  CHECK((terms[1].negated && !terms[2].negated));
  CHECK(sameExpression(parseBuiltIn("(A) + 1"), parseBuiltIn("a+1")));
  CHECK_FALSE(sameExpression(parseBuiltIn("MY.a"), parseBuiltIn("a")));
  const auto twoForA = [](const Expr& node) { return node.isAttribute("a") ? parseBuiltIn("2") : Expr(); };
  CHECK(unparse(rewrite(parseBuiltIn("f(a, b) * a"), twoForA)) == "f(2, b) * 2");
}

}  // namespace
}  // namespace condor_policy::classad
