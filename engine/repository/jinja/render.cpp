#include "engine/repository/jinja/render.h"

#include <algorithm>

#include "engine/repository/jinja/interpreter.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

class GivenVariables : public JinjaContext {
 public:
  GivenVariables(JinjaBudget& budget, const Data& variables) : JinjaContext(budget), variables_(variables) {}

  Data variable(const std::string& name) override {
    const Data* const value = variables_.find(name);
    return value != nullptr ? *value : Data();
  }

 private:
  const Data& variables_;
};

bool isOnlyLiterals(const JinjaExpression& expression) {
  if (expression.kind == JinjaForm::Literal) return expression.value.isKnown();
  return (expression.kind == JinjaForm::List || expression.kind == JinjaForm::Dict) &&
         std::ranges::all_of(expression.operands, isOnlyLiterals);
}

std::size_t lastNewlines(std::string_view text) { return text.size() - (text.find_last_not_of('\n') + 1); }

Data expandText(const TracedText& source, JinjaContext& context) {
  JinjaSettings settings{.literalBackslashes = true};
  const Result<JinjaBody> body = parseTemplate(withoutLastNewline(source), settings);
  if (!context.budget().spend(source.size() / 16) || !body) return {};
  Output out;
  JinjaInterpreter interpreter(context, settings, out);
  TracedText text;
  if (body->size() == 1 && body->front().kind == JinjaTag::Print) {
    Data value = interpreter.evaluate(body->front().value);
    if (!value.is(DataKind::Text) || !source.str().ends_with('\n')) return value;
    text = printed(value);
  } else {
    interpreter.runTemplate(*body);
    text = out.asText();
  }
  if (out.failure()) return {};

  // Ansible reads a result that spells a list, a map or a boolean as one.
  const std::string& chars = text.str();
  if (chars.starts_with('[') || chars.starts_with('{') || chars == "True" || chars == "False") {
    const JinjaExpression literal = parseExpression(text);
    if (isOnlyLiterals(literal)) return interpreter.evaluate(literal);
    if (text.hasHole() && hasText(source.str(), "{%")) return Data::text(holeFor(source.span()));
  }
  for (std::size_t have = lastNewlines(chars), wanted = lastNewlines(source.str()); have < wanted; ++have)
    text.append(source, {source.size() - 1, source.size()});
  return Data::text(std::move(text));
}

Data expandWithin(const Data& value, JinjaContext& context) {
  if (!context.budget().spend()) return {};
  if (value.is(DataKind::Text))
    return hasTags(value.str()) ? derivedFrom(expandText(value.asText(), context), value) : value;
  if (value.items().empty() && value.members().empty()) return value;
  // One undefined part is an error, and does not make the whole undefined.
  const auto part = [&context](const Data& each) { return definedOr(expandWithin(each, context)); };
  ++context.budget().depth;
  const Data expanded = withEachPart(value, part);
  --context.budget().depth;
  return derivedFrom(expanded, value);
}

}  // namespace

TracedText withoutLastNewline(const TracedText& source) {
  const std::size_t length = source.str().ends_with("\r\n") ? 2 : source.str().ends_with('\n') ? 1 : 0;
  return source.slice({0, source.size() - length});
}

void render(const TracedText& source, const Data& variables, Output& out) {
  JinjaBudget budget;
  GivenVariables context(budget, variables);
  render(source, context, {}, out);
}

void render(const TracedText& source, JinjaContext& context, JinjaSettings settings, Output& out) {
  const Result<JinjaBody> body = parseTemplate(source, settings);
  if (!body) return out.fail(body.error().message, body.error().span);
  context.budget().spend(source.size() / 16);
  JinjaInterpreter(context, settings, out).runTemplate(*body);
}

bool hasTags(std::string_view text) {
  return hasText(text, "{{") || hasText(text, "{%") || hasText(text, "{#");
}

Data expand(const Data& value, JinjaContext& context) {
  return bounded(expandWithin(value, context), context.budget());
}

std::optional<bool> isMet(const TracedText& condition, JinjaContext& context) {
  const JinjaSettings settings;
  Output out;
  context.budget().spend(condition.size() / 16);
  const Truth truth = JinjaInterpreter(context, settings, out).decide(parseExpression(condition));
  return out.failure() ? std::nullopt : truth;
}

}  // namespace condor_policy::repository::jinja
