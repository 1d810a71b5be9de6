#include "engine/repository/erb/values.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/repository/common/text_edits.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {
namespace {

void addWorkedOut(TracedText& text, std::string_view chars) { text.append(madeAt(chars)); }

TracedText inspected(const Data& value, const Span& place) {
  TracedText text;
  if (isNil(value)) {
    addWorkedOut(text, "nil");
  } else if (value.is(Is::Text) && value.isKnown()) {
    std::string quoted = "\"";
    for (const char c : value.str()) {
      const std::size_t escape = std::string_view("\"\\\n\t\r").find(c);
      if (quoted.back() == '#' && (c == '{' || c == '$' || c == '@')) quoted.insert(quoted.size() - 1, "\\");
      quoted += escape == std::string_view::npos ? cat(c) : cat('\\', "\"\\ntr"[escape]);
    }
    addWorkedOut(text, quoted + '"');
  } else {
    text = value.is(Is::Text) ? holeFor(place) : printed(value, place);
  }
  return text;
}

Data integerOperation(std::string_view sign, std::int64_t a, std::int64_t b) {
  std::int64_t result = 1;
  bool overflows = true;
  if (sign == "+") overflows = __builtin_add_overflow(a, b, &result);
  if (sign == "-") overflows = __builtin_sub_overflow(a, b, &result);
  if (sign == "*") overflows = __builtin_mul_overflow(a, b, &result);
  if (sign == "**" && b >= 0 && b < 64) {
    for (overflows = false; b > 0 && !overflows; --b) overflows = __builtin_mul_overflow(result, a, &result);
  }
  if ((sign == "/" || sign == "%") && b != 0 && a != INT64_MIN) {
    // Ruby rounds down.
    const bool adjusts = a % b != 0 && (a < 0) != (b < 0);
    return Data::integer(sign == "/" ? a / b - (adjusts ? 1 : 0) : a % b + (adjusts ? b : 0));
  }
  return overflows ? Data() : Data::integer(result);
}

Data realOperation(std::string_view sign, double a, double b) {
  double result = NAN;
  if (sign == "+") result = a + b;
  if (sign == "-") result = a - b;
  if (sign == "*") result = a * b;
  if (sign == "/" && b != 0) result = a / b;
  if (sign == "**") result = std::pow(a, b);
  return std::isfinite(result) ? Data::real(result) : Data();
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
  if (name == "abs" || (whole && isOneOf(name, "to_i to_int floor ceil round"))) return self;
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

Data fromTruth(Truth truth) { return truth ? Data::boolean(*truth) : Data(); }
Data countOf(std::size_t count) { return Data::integer(static_cast<std::int64_t>(count)); }
bool isNil(const Data& value) { return value.is(Is::Null) || value.is(Is::Undefined); }
bool isNumber(const Data& value) { return value.is(Is::Integer) || value.is(Is::Real); }
Truth negated(Truth truth) { return truth ? Truth(!*truth) : truth; }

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
  if (one.is(Is::Text) && other.is(Is::Text) && one.isKnown() && other.isKnown())
    return compare(one.str(), other.str());
  if (!one.is(Is::List) || !other.is(Is::List)) return std::nullopt;
  for (std::size_t i = 0; i < std::min(one.items().size(), other.items().size()); ++i) {
    if (const std::optional<int> order = orderOf(one.items()[i], other.items()[i]); order != 0) return order;
  }
  return compare(one.items().size(), other.items().size());
}

Truth holds(const Items& items, const Data& item, bool ignoreCase) {
  Truth any = false;
  for (const Data& held : items) {
    const Truth same = areEqual(held, item, ignoreCase);
    if (same == true) return true;
    if (!same) any.reset();
  }
  return any;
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
  const bool untouched = one.kind() == other.kind() && &one.items() == &other.items() &&
                         &one.members() == &other.members() && &one.asText() == &other.asText() &&
                         !one.isKnown();
  return untouched || one.isSameAs(other) || (isNil(one) && isNil(other)) ? one : Data();
}

TracedText printed(const Data& value, const Span& place) {
  TracedText text;
  if (value.is(Is::Text)) {
    text = value.asText();
  } else if (value.is(Is::Boolean)) {
    addWorkedOut(text, value.asBoolean() ? "true" : "false");
  } else if (value.is(Is::Integer)) {
    addWorkedOut(text, cat(value.asInteger()));
  } else if (const double size = std::abs(value.asReal());
             value.is(Is::Real) && size < 1e15 && (size == 0 || size >= 1e-3)) {
    const std::string digits = formatNumber(size);
    addWorkedOut(text,
                 cat(std::signbit(value.asReal()) ? "-" : "", digits, size == std::floor(size) ? ".0" : ""));
  } else if (value.is(Is::List) || (value.is(Is::Map) && !isSpecial(value))) {
    addWorkedOut(text, value.is(Is::List) ? "[" : "{");
    for (const Data& item : value.items()) {
      if (text.size() > 1) addWorkedOut(text, ", ");
      text.append(inspected(item, place));
    }
    for (const auto& [key, member] : value.members()) {
      addWorkedOut(text, cat(text.size() > 1 ? ", " : "", inspected(Data::text(key), place).str(), "=>"));
      text.append(inspected(member, place));
    }
    addWorkedOut(text, value.is(Is::List) ? "]" : "}");
  } else if (!isNil(value)) {
    return holeFor(place);
  }
  if (!value.variable()) return text;
  TracedText named;
  for (config::Segment segment : text.segments()) {
    if (!segment.variable) segment.variable = value.variable();
    named.append(segment.range.of(text.str()), segment);
  }
  return named;
}

std::optional<std::string> keyOf(const Data& value) {
  if (!value.isKnown() || value.is(Is::List) || value.is(Is::Map)) return std::nullopt;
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
    const Span& variable = member.variable() ? member.variable() : value.variable();
    items.push_back(Data::list({Data::text(key).fromVariable(variable), member.fromVariable(variable)}));
  }
  return items;
}

Items flattened(const Items& items) {
  Items flat;
  for (const Data& item : items) {
    const Items inner = item.is(Is::List) ? flattened(item.items()) : Items{item};
    flat.insert(flat.end(), inner.begin(), inner.end());
  }
  return flat;
}

Data sortedBy(const Items& items, const Items& keys) {
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  bool comparable = true;
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    const std::optional<int> found = orderOf(keys[a], keys[b]);
    comparable = comparable && found;
    return found.value_or(0) < 0;
  });
  Items sorted;
  for (const std::size_t index : order) sorted.push_back(items[index]);
  return comparable ? Data::list(std::move(sorted)) : Data();
}

Data operate(std::string_view sign, const Data& left, const Data& right) {
  if (sign == "==") return fromTruth(areEqual(left, right));
  if (sign == "!=") return fromTruth(negated(areEqual(left, right)));
  if (sign == "===") return fromTruth(fitsLabel(left, right));
  if (sign == ".." || sign == "...")
    return special(Special::Range, {left, right, Data::boolean(sign == "...")});
  if (sign == "!~") return fromTruth(negated(truthOf(operate("=~", left, right))));
  if (sign == "=~") {
    if (isNil(left) || isNil(right)) return Data::null();
    return left.is(Is::Text)    ? textMethod(left, "index", {right})
           : right.is(Is::Text) ? textMethod(right, "index", {left})
                                : Data();
  }
  if (isOneOf(sign, "< <= > >= <=>")) {
    const std::optional<int> order = orderOf(left, right);
    if (!order) return {};
    if (sign == "<=>") return Data::integer(*order);
    return Data::boolean(*order == 0 ? sign.size() == 2 : (*order < 0) == (sign[0] == '<'));
  }
  if (left.is(Is::Integer) && right.is(Is::Integer))
    return integerOperation(sign, left.asInteger(), right.asInteger());
  if (isNumber(left) && isNumber(right)) return realOperation(sign, left.asReal(), right.asReal());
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
  if (isOneOf(name, "eql? equal?") && self.is(Is::Text)) return operate("==", self, argumentAt(arguments, 0));
  if (isOneOf(name, "is_a? kind_of? instance_of?"))
    return fromTruth(fitsLabel(argumentAt(arguments, 0), self));
  if (name == "respond_to?" && isOneOf(argumentAt(arguments, 0).str(), "each join")) {
    return Data::boolean(self.is(Is::List) || (self.is(Is::Map) && arguments[0].str() == "each"));
  }
  if (name == "class") {
    for (const std::string_view type :
         {"String", "Array", "Hash", "Integer", "Float", "TrueClass", "FalseClass", "NilClass"}) {
      if (isOfType(self, type) == true) return special(Special::Type, {Data::text(type)});
    }
  }
  if (fieldsOf(self, Special::Regexp) != nullptr && isOneOf(name, "match match?"))
    return callMethod(argumentAt(arguments, 0), name, {self});
  if (fieldsOf(self, Special::Range) != nullptr) {
    if (isOneOf(name, "include? cover?")) return fromTruth(fitsLabel(self, argumentAt(arguments, 0)));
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
