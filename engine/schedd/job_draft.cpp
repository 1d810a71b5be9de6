#include "engine/schedd/job_draft.h"

#include <algorithm>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/facts/defaults.h"
#include "engine/facts/submit_commands.h"
#include "engine/pool/host.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {
namespace {

std::vector<classad::Range> holesIn(std::string_view text) {
  std::vector<classad::Range> holes;
  for (std::size_t at = text.find(config::kHoleText); at != std::string_view::npos;
       at = text.find(config::kHoleText, at + config::kHoleText.size())) {
    holes.push_back({at, at + config::kHoleText.size()});
  }
  return holes;
}

}  // namespace

SubmitValue JobDraft::command(std::string_view name, std::string_view alias) const {
  if (facts::whySubmitCommandIsUnread(name, version())) return {};
  for (const std::string_view spelling : {name, alias}) {
    if (const SubmitValue* value = valueAt(commands_, spelling); value != nullptr && *value) return *value;
  }
  return {};
}

SubmitValue JobDraft::knob(std::string_view name) const {
  if (config_ == nullptr) {
    const auto builtIn = facts::findDefault(name, version());
    return {std::string(builtIn ? builtIn->value : "")};
  }
  const pool::Knob& found = config_->knob(name);
  if (!found.isSet()) return {};
  return {std::string(trim(found.expansion().text.str())), found.valueSpan()};
}

bool JobDraft::flag(std::string_view name, std::string_view alias) {
  const SubmitValue value = command(name, alias);
  if (!value) return false;
  const std::optional<bool> truth = classad::evaluate(parse(value, name)).toBool();
  if (!truth) refuseValue(name, "true or false", value);
  return truth.value_or(false);
}

classad::Expr JobDraft::parse(const SubmitValue& value, std::string_view what) {
  const auto parsed = classad::parse(value.text, {.version = version(), .holes = holesIn(value.text)});
  if (parsed) return *parsed;
  const classad::ParseError& error = parsed.error();
  if (error.holeMayBeCause) return classad::Expr::unknown();
  const bool asWritten = value.span.text() == value.text;
  Diagnostic refusal = asWritten ? error.toDiagnostic(value.span) : Diagnostic{error.message, value.span};
  refusal.message = cat(what, " is not a valid expression: ", refusal.message);
  if (!asWritten) refusal.notes.push_back({{}, cat("with its macros expanded it is: ", value.text)});
  refuse(std::move(refusal));
  return {};
}

void JobDraft::set(std::string_view attribute, classad::Expr expr, Span span) {
  if (!expr) return;
  ad_.set(attribute, std::move(expr));
  spans_.insert_or_assign(std::string(attribute), span);
}

void JobDraft::set(std::string_view attribute, classad::Value value, Span span) {
  set(attribute, classad::Expr::literal(std::move(value)), span);
}

void JobDraft::setExpression(std::string_view attribute, const SubmitValue& value) {
  set(attribute, parse(value, attribute), value.span);
}

void JobDraft::setText(std::string_view attribute, const SubmitValue& value) {
  set(attribute, value.hasHole() ? classad::Value::unknown() : classad::Value::string(value.text),
      value.span);
}

bool JobDraft::isKnown(const Span& value) const {
  return std::ranges::none_of(commands_, [&value](const auto& command) {
    return value && command.second.span == value && command.second.hasHole();
  });
}

void JobDraft::refuse(Diagnostic error) {
  if (!fault_ && isKnown(error.span)) fault_ = {std::move(error)};
}

void JobDraft::refuseValue(std::string_view name, std::string_view expected, const SubmitValue& value) {
  refuse({cat(name, " must be ", expected, ", not '", value.text, "'"), value.span});
}

void JobDraft::giveUp(Diagnostic error) {
  if (!fault_) fault_ = {std::move(error), true};
}

void JobDraft::warn(Diagnostic warning) {
  warning.severity = Severity::Warning;
  if (isKnown(warning.span)) warnings_.push_back(std::move(warning));
}

void JobDraft::assume(Diagnostic remark) {
  remark.severity = Severity::Note;
  warnings_.push_back(std::move(remark));
}

std::string withoutQuotes(const std::string& text) {
  const bool isQuoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
  return isQuoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace condor_policy::schedd
