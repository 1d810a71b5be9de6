#include "engine/repository/erb/ruby.h"

#include "engine/source/text.h"

namespace condor_policy::repository::erb {
namespace {

constexpr std::string_view kLoopsLikeEach =
    "times upto each_slice each_key each_value reverse_each each_index each_pair each_with_index";
constexpr std::string_view kChangingMethods =
    "push append unshift prepend concat shift pop clear store update insert replace delete_at fill";

// Nothing if the object is not within the value.
std::optional<Data> withObjectReplaced(const Data& value, const void* object, const Data& replacement,
                                       std::size_t& visits) {
  ++visits;
  if (objectOf(value) == object) return replacement;
  if (!isCollection(value)) return std::nullopt;
  bool found = false;
  const Data whole = withEachPart(value, [&](const Data& part) {
    const std::optional<Data> changed = withObjectReplaced(part, object, replacement, visits);
    found = found || changed;
    return changed.value_or(part);
  });
  return found ? std::optional(whole) : std::nullopt;
}

Data classMethod(std::string_view type, std::string_view name, const Items& arguments) {
  if (name == "new" && arguments.empty()) {
    if (type == "Array") return Data::list({});
    if (type == "Hash") return Data::map({});
    if (type == "String") return Data::text("");
  }
  if (type == "Hash" && name == "[]" && arguments.size() == 1) return callMethod(arguments[0], "to_h");
  if (type != "File" || name != "join") return {};
  const Data path = callMethod(Data::list(arguments), "join", {Data::text("/")});
  return hasText(path.str(), "//") ? Data() : path;
}

Data strictNumber(const Data& value, bool whole) {
  const bool isPlain = !value.str().starts_with('0') &&
                       (whole ? parsedInteger(value.str()) : parsedReal(value.str())).isKnown();
  return isNumber(value) || isPlain ? callMethod(value, whole ? "to_i" : "to_f") : Data();
}

}  // namespace

Truth Ruby::hasOuterVariable(const std::string& name) {
  // Puppet passes no variable whose value is undef.
  const Data value = outerVariable(name);
  return value.is(Is::Unknown) ? std::nullopt : Truth(!isNil(value));
}

Data Ruby::variable(const RubySyntax& code) {
  const std::string& name = code.name;
  if (const Data* const local = valueAt(variables_, name)) return *local;
  if (name.empty() || name[0] == '$') return {};
  if (name[0] == '@') return variables_[name] = bounded(outerVariable(name.substr(1)));
  if (toLower(name[0]) != name[0]) return special(Special::Type, {Data::text(name)});
  if (name == "scope") return special(Special::Object, {Data::text(name)});
  return functions_.contains(name) ? call(code) : bounded(outerVariable(name));
}

void Ruby::assign(const RubySyntax& target, const Data& value) {
  if (target.form == RubyForm::Variable) {
    if (target.name.starts_with('@')) variables_.try_emplace(target.name);
    setVariable(target.name, value, false);
  } else if (target.form == RubyForm::List) {
    for (std::size_t i = 0; i < target.parts.size(); ++i)
      assign(target.parts[i], callMethod(asList(value), "[]", {countOf(i)}));
  } else if (target.form == RubyForm::Method) {
    const Data self = evaluate(target.parts[0]);
    Items arguments = argumentsOf(target, 1);
    arguments.push_back(value);
    if (const Items* object = fieldsOf(self, Special::Object)) {
      objectMethod(*object, target.name + '=', arguments);
    } else {
      change(self, callMethod(self, target.name + '=', arguments));
    }
  }
}

void Ruby::change(const Data& object, const Data& replacement) {
  const void* const identity = objectOf(object);
  if (identity == nullptr) return;
  for (auto& [name, value] : variables_) {
    std::size_t visits = 0;
    if (const std::optional<Data> changed = withObjectReplaced(value, identity, replacement, visits))
      value = bounded(*changed);
    if (!step(visits / 4 + 1)) return;
  }
}

Truth Ruby::matches(const Data& label, const Data& subject) {
  if (fieldsOf(label, Special::Regexp) != nullptr) keepGroups(firstMatch(label, subject), "$");
  return fitsLabel(label, subject);
}

Data Ruby::isDefined(const RubySyntax& code) {
  if (code.form != RubyForm::Variable) return {};
  const bool isOuter = code.name.starts_with('@');
  const auto local = variables_.find(code.name);
  Truth defined = true;
  if (local == variables_.end() || (isOuter && truthOf(local->second) != true)) {
    // A bare name is no method: Puppet answers for it only when it is called.
    defined = isOuter ? hasOuterVariable(code.name.substr(1)) : std::nullopt;
  }
  if (!defined) return {};
  return *defined ? Data::text(isOuter ? "instance-variable" : "local-variable") : Data::null();
}

void Ruby::define(const RubySyntax& definition) {
  functions_[definition.parts[0].parts[0].value.str()] = &definition.parts[1];
}

Data Ruby::apply(const RubySyntax& code) {
  if (code.form == RubyForm::Call) return call(code);
  if (code.form == RubyForm::Method) return method(code);
  if (code.form == RubyForm::Defined) return isDefined(code.parts[0]);
  if (code.form == RubyForm::Definition) define(code);
  if (code.form != RubyForm::Operator) return {};
  const Data left = evaluate(code.parts[0]);
  const Data right = evaluate(code.parts[1]);
  if (code.name == "<<") return changingMethod(left, code.name, {right});
  if (code.name == "=~") keepGroups(isSpecial(left) ? firstMatch(left, right) : firstMatch(right, left), "$");
  return operate(code.name, left, right).fromVariable(left.variable() ? left.variable() : right.variable());
}

Data Ruby::callFunction(const RubySyntax& block, Items arguments) {
  Variables callers = std::exchange(variables_, {});
  const std::vector<RubySyntax>& parameters = block.parts[0].parts;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const RubySyntax& parameter = parameters[i];
    Data& value = variables_[parameter.name];
    if (parameter.form == RubyForm::Splat) {
      value = callMethod(Data::list(arguments), "drop", {countOf(i)});
    } else if (i < arguments.size()) {
      value = std::move(arguments[i]);
    } else if (parameter.form == RubyForm::Parameter && parameter.parts.size() > 1) {
      const Data byDefault = evaluate(parameter.parts[1]);
      variables_[parameter.name] = byDefault;
    }
  }
  for (const auto& [name, value] : callers) {
    if (name.starts_with('@')) variables_[name] = value;
  }
  Data result = evaluateBody(block.parts[1]);
  for (const auto& [name, value] : variables_) {
    if (name.starts_with('@')) callers[name] = value;
  }
  variables_ = std::move(callers);
  return result;
}

Data Ruby::call(const RubySyntax& code) {
  const std::string& name = code.name;
  const Items arguments = argumentsOf(code);
  const Data& first = argumentAt(arguments, 0);
  if (const auto* const function = valueAt(functions_, name)) return callFunction(**function, arguments);
  if (name == "raise" || name == "fail") {
    flow_ = Flow::Fail;
    return {};
  }
  if (name == "has_variable?") return first.isKnown() ? dataOf(hasOuterVariable(first.str())) : Data();
  if (name == "Integer" || name == "Float") return strictNumber(first, name == "Integer");
  if (name == "String") return callMethod(first, "to_s");
  if (name == "Array" && !first.is(Is::Unknown))
    return Data::list(itemsOf(first).value_or(isNil(first) ? Items() : Items{first}));
  if (isWordOf(name, "format sprintf") && !arguments.empty()) return formatted(first, afterFirst(arguments));
  if (const RubySyntax* const block = code.block()) callBlockBlindly(*block);
  return objectMethod({}, name, arguments);
}

Data Ruby::objectMethod(const Items& /*object*/, const std::string& name, const Items& arguments) {
  const Data& first = argumentAt(arguments, 0);
  if (name.starts_with("function_"))
    return first.is(Is::List) ? outerFunction(name.substr(9), first.items()) : Data();
  if (!isKnownText(first)) return {};
  if (name == "lookupvar" || name == "[]") return outerVariable(first.str());
  if (isWordOf(name, "exist? include?"))
    return truthOf(outerVariable(first.str())) == true ? Data::boolean(true) : Data();
  if (name != "call_function" || arguments.size() < 2 || arguments[1].is(Is::Unknown)) return {};
  return outerFunction(first.str(), arguments[1].is(Is::List) ? arguments[1].items() : afterFirst(arguments));
}

Data Ruby::changingMethod(const Data& self, const std::string& name, const Items& arguments) {
  const bool bang = name.ends_with('!');
  Data changed = bounded(callMethod(self, bang ? name.substr(0, name.size() - 1) : name, arguments));
  change(self, changed);
  if (name == "shift" || name == "pop")
    return arguments.empty() ? callMethod(self, name == "pop" ? "last" : "first") : Data();
  // Most of these give nil if they changed nothing.
  const bool mayBeNil = bang && !isWordOf(name, "sort! reverse! merge!") && areEqual(self, changed) != false;
  return mayBeNil || name == "delete" || name == "store" ? Data() : changed;
}

Data Ruby::blockMethod(const Data& self, const RubySyntax& code, const Items& arguments) {
  std::string_view name = code.name;
  const bool changes = name.ends_with('!') || name == "delete_if" || name == "keep_if";
  if (name.ends_with('!')) name.remove_suffix(1);
  Data items = self;
  if (isWordOf(name, "times upto each_slice")) items = callMethod(self, name, arguments);
  if (name == "each_key" || name == "each_value")
    items = callMethod(self, name == "each_key" ? "keys" : "values");
  if (name == "reverse_each") items = callMethod(self, "reverse");
  if (name == "each_index") items = callMethod(callMethod(self, "size"), "times");
  const bool indexed = isWordOf(name, "each_with_index with_index");
  if (name == "with_index" && isWordOf(code.parts[0].name, "map collect")) {
    name = "map";
  } else if (isWordOf(name, kLoopsLikeEach) || (name == "with_index" && code.parts[0].name == "each")) {
    name = "each";
  }
  // Before Ruby 1.9 a string was a list of its lines, and old templates count on it.
  if (name == "each" && self.is(Is::Text)) items = self.isKnown() ? Data::list({self}) : Data();
  const Data offset = code.name == "with_index" && !arguments.empty() ? arguments[0] : Data::integer(0);
  Data result = iterate(items, name, arguments, *code.block(), [&](const Data& item, std::size_t index) {
    return indexed ? Items{item, operate("+", offset, countOf(index))} : Items{item};
  });
  if (changes) change(self, result);
  return name == "each" && !result.is(Is::Unknown) ? self : result;
}

Data Ruby::method(const RubySyntax& code) {
  const std::string& name = code.name;
  const Data self = evaluate(code.parts[0]);
  if (code.value.asBoolean() && isNil(self)) return Data::null();
  const Items arguments = argumentsOf(code, 1);
  if (const Items* object = fieldsOf(self, Special::Object)) return objectMethod(*object, name, arguments);
  const Items* const type = fieldsOf(self, Special::Type);
  Data result;
  if (code.block() != nullptr) {
    result = blockMethod(self, code, arguments);
  } else if (type != nullptr) {
    result = classMethod(argumentAt(*type, 0).str(), name, arguments);
  } else if (name.ends_with('!') || (name == "delete" && !self.is(Is::Text)) ||
             isWordOf(name, kChangingMethods)) {
    result = changingMethod(self, name, arguments);
  } else {
    result = callMethod(self, name, arguments);
    const bool mayMiss = self.is(Is::Map) && !hashesAreWhole() && isWordOf(name, "[] dig key? has_key?");
    if (mayMiss &&
        (name.ends_with('?') ? !result.asBoolean()
                             : isNil(result) && self.find(argumentAt(arguments, 0).str()) == nullptr))
      result = {};
  }
  return derivedFrom(result, self);
}

}  // namespace condor_policy::repository::erb
