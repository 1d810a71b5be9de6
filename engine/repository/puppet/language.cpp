#include "engine/repository/puppet/language.h"

#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

// "facts.os.family" for $facts['os']['family'], or nothing.
std::string dottedName(const RubySyntax& code) {
  if (code.form == RubyForm::Variable)
    return isWordOf(code.name, "facts ::facts trusted ::trusted") ? code.name : "";
  if (code.form != RubyForm::Method || code.parts.size() != 2) return "";
  const RubySyntax& key = code.parts[1].parts.size() == 1 ? code.parts[1].parts[0] : code.parts[1];
  const std::string outer = dottedName(code.parts[0]);
  return outer.empty() || !key.value.is(Is::Text) ? "" : cat(outer, '.', key.value.str());
}

}  // namespace

void Language::bind(const RubySyntax& parameters, const Data& arguments) {
  for (const RubySyntax& parameter : parameters.parts) {
    Data value = arguments[parameter.name];
    // Passing undef asks for the default.
    if (isNil(value) && parameter.parts.size() > 1) value = evaluate(parameter.parts[1]);
    variables_[parameter.name] = derivedFrom(definedOr(value), parameter.span);
  }
}

void Language::assign(const RubySyntax& target, const Data& value) {
  if (target.form == RubyForm::Variable) setVariable(target.name, derivedFrom(value, target.span), true);
  for (std::size_t i = 0; target.form == RubyForm::List && i < target.parts.size(); ++i)
    assign(target.parts[i],
           indexInto(value, {value.is(Is::Map) ? Data::text(target.parts[i].name) : countOf(i)}));
}

Truth Language::matches(const Data& label, const Data& subject) {
  if (erb::fieldsOf(label, Special::Regexp) != nullptr) keepGroups(erb::firstMatch(label, subject), "");
  return isSelectedBy(label, subject);
}

Data Language::callNamed(const std::string& name, const Items& arguments, const Span& span) {
  const std::optional<Data> pure = callPureFunction(name, arguments);
  return pure ? derivedFrom(*pure, argumentAt(arguments, 0)) : callTool(name, arguments, span);
}

Data Language::callWithLambda(const RubySyntax& code, const Items& arguments) {
  const RubySyntax& lambda = *code.block();
  const std::string& name = code.name;
  const Data& first = argumentAt(arguments, 0);
  if (name == "with") return callBlock(lambda, arguments);
  if (name == "then" || name == "lest") {
    if (first.is(Is::Unknown)) callBlockBlindly(lambda);
    return !first.is(Is::Unknown) && isNil(first) == (name == "lest") ? callBlock(lambda, arguments) : first;
  }
  if (!isWordOf(name, "each reverse_each map filter reduce any all")) return {};
  Data items = first.is(Is::Integer) ? callMethod(first, "times") : first;
  if (name == "reverse_each") items = callMethod(items, "reverse");
  const bool indexed = lambda.parts[0].parts.size() == 2 && !first.is(Is::Map);
  const std::string method = name == "any" || name == "all" ? name + '?'
                             : name == "reverse_each"       ? "each"
                                                            : name;
  return iterate(items, method, arguments.size() > 1 ? Items{arguments[1]} : Items(), lambda,
                 [indexed](const Data& item, std::size_t index) {
                   return indexed ? Items{countOf(index), item} : Items{item};
                 });
}

Data Language::apply(const RubySyntax& code) {
  if (code.form == RubyForm::Resource) declare(code);
  if (code.form == RubyForm::Resource || code.form == RubyForm::Definition) return {};
  Items arguments = argumentsOf(code);
  if (code.form == RubyForm::Call)
    return code.block() != nullptr ? callWithLambda(code, arguments)
                                   : callNamed(code.name, arguments, code.span);
  if (arguments.size() < 2) return {};
  const Data left = arguments[0];
  arguments.erase(arguments.begin());
  if (code.form == RubyForm::Method && left.is(Is::Unknown)) return fact(dottedName(code));
  if (code.name == "=~" && erb::fieldsOf(arguments[0], Special::Type) == nullptr)
    keepGroups(erb::firstMatch(arguments[0], left), "");
  const Data result = code.form == RubyForm::Method ? indexInto(left, arguments)
                                                    : applyOperator(code.name, left, arguments[0]);
  return derivedFrom(result, left);
}

}  // namespace condor_policy::repository::puppet
