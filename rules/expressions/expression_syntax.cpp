#include "rules/expressions/expression_knobs.h"

namespace condor_policy::rules {
namespace {

Result<classad::Expr, classad::ParseError> parseAlone(const ExpressionKnob& where,
                                                      const config::Reference& macro) {
  const config::TracedText text = where.knob->expansion().text.slice(macro.range);
  return classad::parse(text.str(), {.version = where.daemon->version(), .holes = text.holes()});
}

// A bracket that a macro leaves open is noticed only later, in the text around it.
classad::ParseError errorAtItsSource(const ExpressionKnob& where) {
  classad::ParseError error = *where.knob->parseError();
  // Each macro is parsed anew, which for a value extended thousands of times would take minutes.
  constexpr std::size_t kMostMacros = 500;
  if (where.knob->expansion().references.size() > kMostMacros) return error;
  for (const config::Reference& macro : where.knob->expansion().references) {
    if (macro.insideFunction) continue;
    const auto alone = parseAlone(where, macro);
    if (alone || alone.error().message != error.message) continue;
    error.range = {macro.range.begin + alone.error().range.begin,
                   macro.range.begin + alone.error().range.end};
  }
  return error;
}

// A macro that parses by itself is not at fault; the place where it is used is.
Span guiltySpan(const ExpressionKnob& where, classad::Range range) {
  Span span = where.knob->spanOf(range);
  for (const config::Reference* macro : where.knob->expansion().chainAt(range.begin)) {
    if (range.end > macro->range.end || !parseAlone(where, *macro)) break;
    if (macro->span) span = macro->span;
  }
  return span;
}

std::string effectOfNotParsing(const ExpressionKnob& where) {
  const std::string& name = where.knob->name();
  const std::string daemon = toLower(where.daemon->subsystem());
  if (where.mustParse) return cat("the ", daemon, " will not start, since ", name, " does not parse");
  if (where.purpose == Purpose::Advertised)
    return cat(name, " is left out of the ad, since it does not parse");
  // The schedd keeps as much of a submit requirement as makes an expression.
  if (where.purpose == Purpose::SubmitRequirement)
    return cat(name, " is not enforced as written, since it does not parse");
  return cat(name, " cannot take effect, since it does not parse");
}

void reportParseError(lint::RuleContext& context, const ExpressionKnob& where) {
  const classad::ParseError error = errorAtItsSource(where);
  lint::Finding finding = {.message = cat(effectOfNotParsing(where), ": ", error.message),
                           .primary = guiltySpan(where, error.range)};
  if (!where.knob->valueSpan().contains(finding.primary) && where.knob->valueSpan()) {
    finding.related.push_back({where.knob->valueSpan(), cat(where.knob->name(), " takes in that text here")});
  }
  if (error.replacement && finding.primary == where.knob->spanOf(error.range)) {
    finding.fix =
        where.rewrite(error.range, *error.replacement,
                      error.replacement->empty() ? "remove it" : cat("write '", *error.replacement, '\''));
  }
  where.report(context, std::move(finding));
}

void checkExpressionSyntax(lint::RuleContext& context, const ExpressionKnob& where) {
  const pool::Knob& knob = *where.knob;
  if (const classad::ParseError* error = knob.parseError()) {
    if (!error->holeMayBeCause && !isUnquotedText(where)) reportParseError(context, where);
  } else if (const auto ignored = classad::ignoredText(knob.expansion().text.str(), knob.expr())) {
    // One bracket too many at the very end loses nothing.
    if (splitAny(ignored->of(knob.expansion().text.str()), "); \t\n").empty()) return;
    where.report(context, {.message = cat("HTCondor silently drops the rest of ", knob.name(),
                                          ": the expression is complete after its 'a ? b : c'"),
                           .primary = knob.spanOf(*ignored),
                           .fix = lint::Fix::advice("check the parentheses before this point")});
  }
}

}  // namespace

extern const lint::Rule kExpressionSyntax{
    .name = "expression-syntax",
    .group = &lint::kExpressions,
    .severity = Severity::Error,
    .summary = "A policy expression that does not parse.",
    .why = R"(The config reader takes any text as a value, so the mistake shows only when a daemon parses
it. The startd, the negotiator and the defrag daemon then exit. The schedd runs on without the submit
requirement or periodic policy.

Common causes are an unbalanced parenthesis or quote, `=` for `==`, `and` for `&&`, and a size such as
`4G`, which HTCondor read until 23.9.)",
    .exceptions = R"(`is`, `isnt`, `?:` and `//` comments are legal. A macro need not parse by itself,
only the knob that uses it.)",
    .bad = R"(use ROLE : Execute
START = Owner = "alice"
)",
    .good = R"(use ROLE : Execute
START = Owner == "alice"
)",
    .upstream = "condor_startd.V6/util.cpp, `configInsert`",
    .checkHost = lint::forEach<ExpressionKnobs, checkExpressionSyntax>,
};

}  // namespace condor_policy::rules
