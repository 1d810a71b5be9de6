#include "engine/schedd/transform_edits.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/classad/pattern.h"
#include "engine/classad/unparse.h"
#include "engine/schedd/user_maps.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;
using Effect = TransformStep::Effect;

// Each is tried as a name, as a number and as nothing.
constexpr std::size_t kMostHolesTried = 4;

// Whether what a job puts in the holes could make the text parse. If not, `error` becomes that of a typical
// job.
bool mayParse(const config::TracedText& text, classad::ParseOptions options, classad::ParseError& error) {
  const std::vector<classad::Range> holes = std::exchange(options.holes, {});
  const auto isAnyText = [](const config::Segment& segment) {
    return segment.hole != config::Hole::None && segment.hole != kJobHole;
  };
  if (std::ranges::any_of(text.segments(), isAnyText)) return true;
  constexpr std::string_view kFillers = "x1 ";
  std::size_t trials = kFillers.size();
  for (std::size_t at = 1; at < std::min(holes.size(), kMostHolesTried); ++at) trials *= kFillers.size();
  while (trials-- > 0) {
    std::string filled = text.str();
    std::size_t choices = trials;
    for (std::size_t at = 0; at < holes.size(); ++at) {
      const std::size_t size = holes[at].end - holes[at].begin;
      filled.replace(holes[at].begin, size, size, kFillers[choices % kFillers.size()]);
      if (at + 1 < kMostHolesTried) choices /= kFillers.size();
    }
    const auto parsed = classad::parse(filled, options);
    if (parsed) return true;
    error = parsed.error();
  }
  for (const classad::Range hole : holes) {
    const std::string filler(hole.end - hole.begin, 'x');
    if (const std::size_t at = error.message.find(filler); at != std::string::npos)
      error.message.replace(at, filler.size(), "...");
  }
  return false;
}

void skip(TransformStep& step, std::string message, Span span) {
  step.fail(Effect::Skipped, {std::move(message), span});
}

// Parses the step's value into step.expr. A value that is no expression makes the step Skipped.
void parseValue(TransformStep& step, classad::ParseOptions options) {
  const config::TracedText& text = step.value.text;
  options.holes = text.holes();
  const auto parsed = classad::parse(text.str(), options);
  if (parsed) {
    step.expr = *parsed;
    step.dropped = classad::ignoredText(text.str(), *parsed);
    return;
  }
  classad::ParseError error = parsed.error();
  if (error.holeMayBeCause && mayParse(text, options, error)) {
    step.expr = Expr::unknown({0, text.size()});
  } else if (trim(text.str()).empty()) {
    skip(step, "its value expands to nothing", step.statement->value.span());
  } else {
    const Span span = step.value.spanOf(error.range);
    skip(step, "its value does not parse: " + error.message, span ? span : step.statement->value.span());
  }
}

void edit(TransformStep& step, TransformState& state, const std::string& attribute, const Expr& value) {
  step.edits.push_back({attribute, state.ad().find(attribute), value});
  state.setAttribute(attribute, value);
}

// EVALMACRO prints an ad with no brackets and a line for each attribute, so its text is no expression.
std::string printedByEvalMacro(const Expr& compound) {
  std::vector<std::string> parts;
  for (const Expr& child : compound.children()) {
    parts.push_back(
        child.kind() == classad::Kind::Member
            ? cat(child.name(), " = ", classad::unparse(child.child(0), classad::Style::Old), '\n')
            : printedByEvalMacro(child));
  }
  if (compound.kind() == classad::Kind::Record) return join(parts, "");
  return compound.kind() == classad::Kind::List ? cat("{ ", join(parts, ","), " }")
                                                : classad::unparse(compound, classad::Style::Old);
}

void setValue(TransformStep& step, TransformState& state, CondorVersion version) {
  const TransformStatement& statement = *step.statement;
  const std::string& name = statement.name.str();
  const bool evaluates = statement.verb == Verb::EvalSet || statement.verb == Verb::EvalMacro;
  parseValue(step, {.version = version,
                    .syntax = evaluates ? classad::Syntax::New : classad::Syntax::Old,
                    .stopsEarly = evaluates});
  Expr value = step.expr;
  if (value && evaluates) {
    const std::optional<classad::Value> result = state.evaluate(value);
    if (!result) return skip(step, "an attribute in it refers to itself", statement.value.span());
    value = Expr::literal(*result);
    const bool isCompound = result->type() == classad::Type::Record || result->type() == classad::Type::List;
    if (statement.verb == Verb::EvalMacro && isCompound && !value.hasUnknown())
      value = Expr::literal(classad::Value::string(printedByEvalMacro(result->asCompound())));
  }
  if (statement.verb == Verb::Default && !statement.nameIsSpoilt) {
    const Expr present = state.attribute(name);
    if (present && present.kind() != classad::Kind::Unknown) step.effect = Effect::Done;
    if (present) return;
  }
  if (!value) return;
  if (statement.verb == Verb::EvalMacro) {
    state.setMacro(name, macroTextOf(value, statement.span()));
  } else if (statement.nameIsSpoilt) {
    step.edits.push_back({name, state.ad().find(name), value});
  } else {
    edit(step, state, name, value);
  }
}

void moveOne(TransformStep& step, TransformState& state, const std::string& from, const std::string& to) {
  const Verb verb = step.statement->verb;
  if (verb != Verb::Delete && !isAttributeName(to))
    return skip(step, cat("'", to, "' cannot be the name of an attribute"), step.statement->value.span());
  const Expr value = state.attribute(from);
  if (!value) return;
  if (verb != Verb::Copy) edit(step, state, from, {});
  if (verb != Verb::Delete) edit(step, state, to, value);
}

void moveMatching(TransformStep& step, TransformState& state, bool isAnyJob) {
  const config::TracedText& written = step.statement->name;
  const classad::Pattern pattern(written.str(), "i");
  if (pattern.problem())
    return skip(step, "the regular expression is malformed: " + pattern.problem().value_or(""),
                written.span());
  if (isAnyJob) return state.forgetAttributes();
  std::map<std::string, std::string> moves;
  for (const std::string_view name : state.ad().names()) {
    const classad::PatternMatch match = pattern.match(name, 0, false, classad::kMaxPatternWork / 1000);
    if (match.outcome == classad::PatternOutcome::Found)
      moves.emplace(name, withGroups(step.value.text.str(), name, match.groups));
    if (match.outcome == classad::PatternOutcome::TooMuchWork)
      return step.fail(Effect::MayFail, {"matching its regular expression takes too long", written.span()});
  }
  for (const auto& [from, to] : moves) moveOne(step, state, from, to);
}

}  // namespace

void carryOut(TransformStep& step, TransformState& state, CondorVersion version, bool isAnyJob) {
  const TransformStatement& statement = *step.statement;
  const bool moves = statement.movesOrDeletes();
  if (statement.name.hasHole() || (moves && statement.verb != Verb::Delete && step.value.text.hasHole())) {
    if (isAnyJob) return statement.verb == Verb::EvalMacro ? state.forgetMacros() : state.forgetAttributes();
    step.fail(Effect::MayFail, {"we cannot tell which attribute it changes", statement.span()});
  } else if (!moves) {
    setValue(step, state, version);
  } else if (statement.isPattern) {
    moveMatching(step, state, isAnyJob);
  } else if (!statement.nameIsSpoilt) {
    moveOne(step, state, statement.name.str(), step.value.text.str());
  }
}

}  // namespace condor_policy::schedd
