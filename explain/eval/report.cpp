#include "explain/eval/report.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/classad/unparse.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kMostEvalTerms = 20;
constexpr std::size_t kMostEvalSteps = 200;
// In the order of classad::Reason.
constexpr std::array<std::string_view, 8> kReasonNames = {"false", "true",    "missing", "undefined",
                                                          "error", "unknown", "addend",  "value"};

std::string abridged(std::string text) {
  constexpr std::size_t kWidest = 64;
  if (text.size() <= kWidest) return text;
  return text.substr(0, characterStart(text, kWidest - 3)) + "...";
}

Span spanOfStep(const Evaluation& evaluation, const classad::Step& step) {
  if (step.owner.empty()) {
    const Span& text = evaluation.text;
    return step.inOwnerText ? Span{text.file, step.expr.range().begin, step.expr.range().end} : text;
  }
  const classad::Ad& ad = step.ownerSide == classad::Side::My ? evaluation.my : evaluation.target;
  return step.inOwnerText ? ad.spanOf(step.owner, step.expr) : ad.spanOf(step.owner);
}

// "false: Memory is 2048", "error: division by zero".
std::string labelOfTerm(const classad::Step& step, const classad::DecidingTerm& term) {
  std::vector<std::string> details;
  if (!step.cause.empty()) details.push_back(step.cause);
  if (term.reason != classad::Reason::Missing) {
    for (const classad::Input& input : term.inputs) details.push_back(abridged(describe(input)));
  }
  std::string label = abridged(unparse(step.value));
  if (term.reason == classad::Reason::Addend) label = cat(term.negated ? "subtracts " : "adds ", label);
  return details.empty() ? label : cat(label, ": ", listInWords(details, "and", 5));
}

std::string renderEvalTerms(const Evaluation& evaluation, Palette palette) {
  const std::vector<classad::DecidingTerm> terms = decidingTerms(evaluation.trace);
  std::string text = terms.empty() ? "  every term is 0\n" : "";
  for (std::size_t i = 0; i < std::min(terms.size(), kMostEvalTerms); ++i) {
    const classad::Step& step = evaluation.trace.steps[terms[i].step];
    const Span span = spanOfStep(evaluation, step);
    const std::string place = step.owner.empty() ? "" : span.place() + ": ";
    text += renderExcerpt(span, "  " + place, labelOfTerm(step, terms[i]), palette);
  }
  if (terms.size() > kMostEvalTerms) text += cat("  and ", terms.size() - kMostEvalTerms, " more\n");
  return text;
}

// Literals, parentheses and the inner links of a chain such as a && b && c would only repeat their parents.
bool isWorthARow(const classad::Step& step, const classad::Step& parent) {
  if (step.expr.kind() == classad::Kind::Literal || step.expr.kind() == classad::Kind::Parentheses)
    return false;
  return step.expr.kind() != classad::Kind::Binary || step.expr.op() != parent.expr.op() ||
         step.expr.identity() != parent.expr.child(0).identity();
}

std::string renderEvalSteps(const classad::Trace& trace) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::size_t> depths(trace.steps.size());
  std::vector<bool> shown(trace.steps.size(), true);
  for (std::size_t at = 0; at < trace.steps.size(); ++at) {
    const classad::Step& step = trace.steps[at];
    for (const std::size_t child : step.children) {
      depths[child] = depths[at] + (shown[at] ? 1 : 0);
      shown[child] = isWorthARow(trace.steps[child], step);
    }
    if (!shown[at] || rows.size() == kMostEvalSteps) continue;
    const std::string_view source = !step.foundIn ? "" : step.foundIn == classad::Side::My ? "MY" : "TARGET";
    rows.push_back({std::string(2 * depths[at], ' ') + abridged(unparse(step.expr)),
                    abridged(unparse(step.value)), source.empty() ? "" : cat("from ", source)});
  }
  const std::size_t more = std::ranges::count(shown, true) - rows.size();
  return table(rows, {}, "  ") +
         (more > 0 ? cat("  and ", trace.complete ? "" : "over ", more, " more\n") : "");
}

// {type, value}
Json typedValueJson(const classad::Value& value) {
  Json json = Json::object({{"type", typeName(value.type())}});
  switch (value.type()) {
    case classad::Type::Undefined:
    case classad::Type::Error:
    case classad::Type::Unknown: return json;
    case classad::Type::Boolean: return json.set("value", value.asBoolean());
    case classad::Type::Integer: return json.set("value", value.asInteger());
    case classad::Type::String: return json.set("value", value.asString());
    case classad::Type::Real:
      if (std::isfinite(value.asReal())) return json.set("value", value.asReal());
      return json.set("value", std::isnan(value.asReal()) ? "nan" : value.asReal() < 0 ? "-inf" : "inf");
    default: return json.set("value", unparse(value, classad::Style::Old));
  }
}

Json evalSideJson(std::optional<classad::Side> side) {
  if (!side) return {};
  return side == classad::Side::My ? "my" : "target";
}

Json evalTermJson(const Evaluation& evaluation, const classad::DecidingTerm& term) {
  const classad::Step& step = evaluation.trace.steps[term.step];
  const auto inputJson = [](const classad::Input& input) {
    return typedValueJson(input.value).set("name", input.name).set("ad", evalSideJson(input.side));
  };
  return typedValueJson(step.value)
      .set("reason", kReasonNames.at(static_cast<std::size_t>(term.reason)))
      .set("expression", unparse(step.expr))
      .set("span", toJson(spanOfStep(evaluation, step)))
      .set("step", term.step)
      .set("negated", term.negated)
      .set("cause", textOrNull(step.cause))
      .set("inputs", Json::array(term.inputs, inputJson));
}

// A step has a span and no text, which would grow with the square of a chain's length.
Json evalStepJson(const Evaluation& evaluation, const classad::Step& step) {
  return typedValueJson(step.value)
      .set("span", toJson(spanOfStep(evaluation, step)))
      .set("attribute", textOrNull(step.owner))
      .set("found_in", evalSideJson(step.foundIn))
      .set("children", Json::array(step.children));
}

}  // namespace

std::string renderEvaluation(const Evaluation& evaluation, bool withTrace, Palette palette) {
  const classad::Value& value = evaluation.trace.value();
  std::string text = printable(unparse(value)) + '\n';
  if (!withTrace) return text;
  return cat(text, '\n', palette(Colour::Bold, "Decided by:"), '\n', renderEvalTerms(evaluation, palette),
             '\n', palette(Colour::Bold, "Steps:"), '\n', renderEvalSteps(evaluation.trace));
}

Json evaluationJson(const Evaluation& evaluation, bool withTrace) {
  Json report = typedValueJson(evaluation.trace.value());
  report.set("condor_version", evaluation.version.text());
  report.set("diagnostics", Json::array(evaluation.warnings, [](const Diagnostic& d) { return toJson(d); }));
  if (!withTrace) return report;
  const auto termJson = [&](const classad::DecidingTerm& term) { return evalTermJson(evaluation, term); };
  const auto stepJson = [&](const classad::Step& step) { return evalStepJson(evaluation, step); };
  return report.set("trace",
                    Json::object({{"deciding_terms", Json::array(decidingTerms(evaluation.trace), termJson)},
                                  {"steps", Json::array(evaluation.trace.steps, stepJson)},
                                  {"complete", evaluation.trace.complete}}));
}

Json syntaxErrorJson(const Diagnostic& error, CondorVersion version) {
  return Json::object({{"type", "syntax-error"},
                       {"condor_version", version.text()},
                       {"diagnostics", Json::array().push(toJson(error))}});
}

}  // namespace condor_policy::explanation
