#include "engine/repository/erb/values.h"

#include <cmath>

#include "engine/repository/common/text_edits.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {
namespace {

TracedText inspected(const Data& value, const Span& place) {
  if (isNil(value)) return madeAt("nil");
  if (!value.is(Is::Text)) return printed(value, place);
  if (!value.isKnown()) return holeFor(place);
  std::string quoted = "\"";
  for (const char c : value.str()) {
    const std::size_t escape = std::string_view("\"\\\n\t\r").find(c);
    if (quoted.back() == '#' && (c == '{' || c == '$' || c == '@')) quoted.insert(quoted.size() - 1, "\\");
    quoted += escape == std::string_view::npos ? cat(c) : cat('\\', "\"\\ntr"[escape]);
  }
  return madeAt(quoted + '"');
}

Data wholeNumber(double real) {
  return std::abs(real) < 9e15 ? Data::integer(static_cast<std::int64_t>(real)) : Data();
}

Data numberMethod(const Data& self, std::string_view name, const Items& arguments) {
  const double real = self.asReal();
  const bool whole = self.is(Is::Integer);
  if (arguments.size() == 1 && name == "upto")
    return special(Special::Range, {self, arguments[0], Data::boolean(false)});
  if (arguments.size() == 1 && name == "round" && !whole && arguments[0].asInteger() > 0 &&
      arguments[0].asInteger() < 10) {
    const double scale = std::pow(10.0, arguments[0].asReal());
    // Ruby settles a near tie by finer means.
    const bool nearTie = std::abs(std::abs(std::fmod(real * scale, 1.0)) - 0.5) < 1e-6;
    return nearTie || std::abs(real) > 1e6 ? Data() : Data::real(std::round(real * scale) / scale);
  }
  if (!arguments.empty()) return {};
  if (name == "-@" || (name == "abs" && real < 0)) return operate("*", self, Data::integer(-1));
  if (name == "abs" || (whole && isWordOf(name, "to_i to_int floor ceil round"))) return self;
  if (name == "to_f") return Data::real(real);
  if (name == "to_i") return wholeNumber(real);
  if (name == "floor") return wholeNumber(std::floor(real));
  if (name == "ceil") return wholeNumber(std::ceil(real));
  if (name == "round") return wholeNumber(std::round(real));
  if (name == "zero?") return Data::boolean(real == 0);
  if (name == "positive?") return Data::boolean(real > 0);
  if (name == "negative?") return Data::boolean(real < 0);
  if (!whole) return {};
  if (name == "even?" || name == "odd?")
    return Data::boolean((self.asInteger() % 2 == 0) == (name == "even?"));
  if (name == "succ" || name == "next") return operate("+", self, Data::integer(1));
  return name == "times" ? special(Special::Range, {Data::integer(0), self, Data::boolean(true)}) : Data();
}

Truth sameItems(const Items& one, const Items& other, bool ignoreCase) {
  if (one.size() != other.size()) return false;
  Truth all = true;
  for (std::size_t i = 0; i < one.size(); ++i) {
    const Truth same = areEqual(one[i], other[i], ignoreCase);
    if (same == false) return false;
    if (!same) all.reset();
  }
  return all;
}

}  // namespace

Data special(Special kind, Items fields) {
  return Data::map({{cat('\0', static_cast<char>(kind)), Data::list(std::move(fields))}});
}

bool isSpecial(const Data& value) {
  if (!value.is(Is::Map) || value.members().size() != 1) return false;
  const auto& [key, fields] = value.members()[0];
  return key.size() == 2 && key[0] == '\0' && fields.is(Is::List);
}

const Items* fieldsOf(const Data& value, Special kind) {
  const bool fits = isSpecial(value) && value.members()[0].first[1] == static_cast<char>(kind);
  return fits ? &value.members()[0].second.items() : nullptr;
}

const Data& argumentAt(const Items& arguments, std::size_t index) {
  static const Data kAbsent = Data::undefined();
  return index < arguments.size() ? arguments[index] : kAbsent;
}

Items afterFirst(const Items& arguments) {
  return arguments.empty() ? Items() : Items(arguments.begin() + 1, arguments.end());
}

Truth truthOf(const Data& value) {
  if (value.is(Is::Unknown)) return std::nullopt;
  return value.is(Is::Boolean) ? value.asBoolean() : !isNil(value);
}

Truth areEqual(const Data& one, const Data& other, bool ignoreCase) {
  if (one.is(Is::Unknown) || other.is(Is::Unknown)) return std::nullopt;
  if (isNil(one) || isNil(other)) return isNil(one) && isNil(other);
  // A secret is text with a hole, and may as well be a number or a switch.
  if ((one.is(Is::Text) && !one.isKnown()) || (other.is(Is::Text) && !other.isKnown())) return std::nullopt;
  if (isNumber(one) && isNumber(other)) return orderOf(one, other) == 0;
  if (one.kind() != other.kind()) return false;
  if (one.is(Is::List)) return sameItems(one.items(), other.items(), ignoreCase);
  if (!one.isKnown() || !other.isKnown()) return std::nullopt;
  return one.is(Is::Text) && ignoreCase ? equalsIgnoreCase(one.str(), other.str()) : one.isSameAs(other);
}

std::optional<int> orderOf(const Data& one, const Data& other) {
  const auto compare = [](const auto& a, const auto& b) { return a < b ? -1 : b < a ? 1 : 0; };
  if (one.is(Is::Integer) && other.is(Is::Integer)) return compare(one.asInteger(), other.asInteger());
  if (isNumber(one) && isNumber(other)) return compare(one.asReal(), other.asReal());
  if (isKnownText(one) && isKnownText(other)) return compare(one.str(), other.str());
  if (!one.is(Is::List) || !other.is(Is::List)) return std::nullopt;
  for (std::size_t i = 0; i < std::min(one.items().size(), other.items().size()); ++i) {
    if (const std::optional<int> order = orderOf(one.items()[i], other.items()[i]); order != 0) return order;
  }
  return compare(one.items().size(), other.items().size());
}

Truth holds(const Items& items, const Data& item, bool ignoreCase) {
  return isTrueOfAny(items, [&](const Data& held) { return areEqual(held, item, ignoreCase); });
}

Truth isOfType(const Data& value, std::string_view type) {
  if (value.is(Is::Unknown) || isSpecial(value)) return std::nullopt;
  if (type == "String") return value.is(Is::Text);
  if (type == "Array") return value.is(Is::List);
  if (type == "Hash") return value.is(Is::Map);
  if (type == "Integer" || type == "Fixnum") return value.is(Is::Integer);
  if (type == "Float") return value.is(Is::Real);
  if (type == "Numeric") return isNumber(value);
  if (type == "Boolean") return value.is(Is::Boolean);
  if (type == "TrueClass" || type == "FalseClass")
    return value.is(Is::Boolean) && value.asBoolean() == (type == "TrueClass");
  if (type == "NilClass" || type == "Undef") return isNil(value);
  if (type == "NotUndef") return !isNil(value);
  return std::nullopt;
}

Truth fitsLabel(const Data& label, const Data& subject) {
  if (subject.is(Is::Unknown)) return std::nullopt;
  if (const Items* type = fieldsOf(label, Special::Type))
    return type->size() == 1 ? isOfType(subject, type->front().str()) : std::nullopt;
  if (fieldsOf(label, Special::Regexp) != nullptr)
    return subject.is(Is::Text) ? truthOf(firstMatch(label, subject)) : false;
  if (const Items* range = fieldsOf(label, Special::Range)) {
    const std::optional<int> low = orderOf(argumentAt(*range, 0), subject);
    const std::optional<int> high = orderOf(subject, argumentAt(*range, 1));
    if (!low || !high) return std::nullopt;
    return *low <= 0 && *high < (argumentAt(*range, 2).asBoolean() ? 0 : 1);
  }
  return areEqual(label, subject);
}

Data eitherOf(const Data& one, const Data& other) {
  // What neither arm touched keeps its known parts.
  const bool untouched = one.kind() == other.kind() && objectOf(one) == objectOf(other) && !one.isKnown();
  return untouched || one.isSameAs(other) || (isNil(one) && isNil(other)) ? one : Data();
}

TracedText printed(const Data& value, const Span& place) {
  const double size = std::abs(value.asReal());
  const bool needsExponent = value.is(Is::Real) && !(size < 1e15 && (size == 0 || size >= 1e-3));
  if (value.is(Is::Unknown) || isSpecial(value) || needsExponent) return holeFor(place);
  if (value.is(Is::Text)) return citing(value.asText(), value.variable());
  if (isCollection(value)) {
    const auto show = [&place](const Data& part) { return inspected(part, place); };
    const auto before = [&show](const std::string& key) { return show(Data::text(key)).str() + "=>"; };
    return citing(listed(value, show, before), value.variable());
  }
  if (!value.is(Is::Real)) return citing(madeAt(plainText(value).value_or("")), value.variable());
  const std::string_view sign = std::signbit(value.asReal()) ? "-" : "";
  return citing(madeAt(cat(sign, size, size == std::floor(size) ? ".0" : "")), value.variable());
}

TracedText listed(const Data& collection, const std::function<TracedText(const Data&)>& show,
                  const std::function<std::string(const std::string&)>& before) {
  TracedText text = madeAt(collection.is(Is::List) ? "[" : "{");
  for (const Data& item : collection.items()) {
    if (&item != collection.items().data()) text.append(madeAt(", "));
    text.append(show(item));
  }
  for (const auto& [key, member] : collection.members()) {
    text.append(Data::text(cat(text.size() > 1 ? ", " : "", before(key))).asText());
    text.append(show(member));
  }
  return concatenated(std::move(text), madeAt(collection.is(Is::List) ? "]" : "}"));
}

std::optional<std::string> keyOf(const Data& value) {
  if (!value.isKnown() || isCollection(value)) return std::nullopt;
  return value.is(Is::Text) ? value.str() : printed(value).str();
}

std::optional<Items> itemsOf(const Data& value) {
  if (value.is(Is::List)) return value.items();
  Items items;
  if (const Items* range = fieldsOf(value, Special::Range)) {
    const Data length = operate("-", argumentAt(*range, 1), argumentAt(*range, 0));
    if (!length.is(Is::Integer) || length.asInteger() >= static_cast<std::int64_t>(kMaxValueItems))
      return std::nullopt;
    for (std::int64_t i = 0; i < length.asInteger() + (argumentAt(*range, 2).asBoolean() ? 0 : 1); ++i)
      items.push_back(Data::integer(range->front().asInteger() + i));
    return items;
  }
  if (!value.is(Is::Map) || isSpecial(value)) return std::nullopt;
  for (const auto& [key, member] : value.members()) {
    const Data named = derivedFrom(member, value);
    items.push_back(Data::list({derivedFrom(Data::text(key), named), named}));
  }
  return items;
}

Data asList(const Data& value) {
  return value.is(Is::List) || value.is(Is::Unknown) ? value : Data::list({value});
}

Items flattened(const Items& items) {
  Items flat;
  for (const Data& item : items) addAll(flat, item.is(Is::List) ? flattened(item.items()) : Items{item});
  return flat;
}

Data sortedBy(const Items& items, const Items& keys) {
  bool comparable = true;
  Items sorted = sortedByKeys(items, keys, [&comparable](const Data& a, const Data& b) {
    const std::optional<int> order = orderOf(a, b);
    comparable = comparable && order;
    return order.value_or(0) < 0;
  });
  return comparable ? Data::list(std::move(sorted)) : Data();
}

Data operate(std::string_view sign, const Data& left, const Data& right) {
  if (sign == "==") return dataOf(areEqual(left, right));
  if (sign == "!=") return dataOf(negated(areEqual(left, right)));
  if (sign == "===") return dataOf(fitsLabel(left, right));
  if (sign == ".." || sign == "...")
    return special(Special::Range, {left, right, Data::boolean(sign == "...")});
  if (sign == "!~") return dataOf(negated(truthOf(operate("=~", left, right))));
  if (sign == "=~") {
    if (isNil(left) || isNil(right)) return Data::null();
    return left.is(Is::Text)    ? textMethod(left, "index", {right})
           : right.is(Is::Text) ? textMethod(right, "index", {left})
                                : Data();
  }
  if (isWordOf(sign, "< <= > >= <=>")) {
    const std::optional<int> order = orderOf(left, right);
    if (!order) return {};
    if (sign == "<=>") return Data::integer(*order);
    return Data::boolean(*order == 0 ? sign.size() == 2 : (*order < 0) == (sign[0] == '<'));
  }
  // Between integers, Ruby rounds down.
  if (left.is(Is::Integer) && right.is(Is::Integer))
    return wholeArithmetic(sign == "/" ? "//" : sign, left.asInteger(), right.asInteger());
  if (isNumber(left) && isNumber(right))
    return sign == "%" ? Data() : realArithmetic(sign, left.asReal(), right.asReal());
  // Only a string can be added to a string.
  if (sign == "+" && left.is(Is::Unknown) && right.is(Is::Text))
    return textMethod(Data::text(holeFor({})), sign, {right});
  return left.is(Is::Text) || left.is(Is::List) ? callMethod(left, sign, {right}) : Data();
}

Data callMethod(const Data& self, std::string_view name, const Items& arguments) {
  if (name == "to_s" && arguments.empty()) return Data::text(printed(self));
  if (self.is(Is::Unknown)) return {};
  if (name == "nil?") return Data::boolean(isNil(self));
  if (name == "inspect") return Data::text(inspected(self, {}));
  if (name == "freeze" || name == "itself") return self;
  if (isWordOf(name, "eql? equal?") && self.is(Is::Text))
    return operate("==", self, argumentAt(arguments, 0));
  if (isWordOf(name, "is_a? kind_of? instance_of?")) return dataOf(fitsLabel(argumentAt(arguments, 0), self));
  if (name == "respond_to?" && isWordOf(argumentAt(arguments, 0).str(), "each join"))
    return Data::boolean(self.is(Is::List) || (self.is(Is::Map) && arguments[0].str() == "each"));
  if (name == "class") {
    for (const std::string_view type :
         {"String", "Array", "Hash", "Integer", "Float", "TrueClass", "FalseClass", "NilClass"}) {
      if (isOfType(self, type) == true) return special(Special::Type, {Data::text(type)});
    }
  }
  if (fieldsOf(self, Special::Regexp) != nullptr && isWordOf(name, "match match?"))
    return callMethod(argumentAt(arguments, 0), name, {self});
  if (fieldsOf(self, Special::Range) != nullptr) {
    if (isWordOf(name, "include? cover?")) return dataOf(fitsLabel(self, argumentAt(arguments, 0)));
    const std::optional<Items> items = itemsOf(self);
    return items ? listMethod(Data::list(*items), name, arguments) : Data();
  }
  if (isSpecial(self)) return {};
  if (self.is(Is::Text)) return textMethod(self, name, arguments);
  if (self.is(Is::List)) return listMethod(self, name, arguments);
  if (self.is(Is::Map)) return hashMethod(self, name, arguments);
  if (name == "dup" || name == "clone") return self;
  if (isNumber(self)) return numberMethod(self, name, arguments);
  if (isNil(self) && name == "to_a") return Data::list({});
  return isNil(self) && name == "to_i" ? Data::integer(0) : Data();
}

}  // namespace condor_policy::repository::erb
