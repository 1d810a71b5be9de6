#include "engine/repository/jinja/values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "engine/repository/common/output.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

std::string speltReal(double number) {
  const double size = std::abs(number);
  const bool isPlain = size == 0 || (size >= 1e-4 && size < 1e16);
  std::array<char, 64> buffer{};
  const std::string text(buffer.data(),
                         std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                                       isPlain ? std::chars_format::fixed : std::chars_format::scientific)
                             .ptr);
  return isPlain && !hasText(text, ".") ? text + ".0" : text;
}

std::string speltText(std::string_view text, bool asJson) {
  const char quote = asJson || (hasText(text, "'") && !hasText(text, "\"")) ? '"' : '\'';
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == '\n' || c == '\t' || c == '\r') {
      quoted += c == '\n' ? "\\n" : c == '\t' ? "\\t" : "\\r";
    } else if (c < ' ' || c > '~') {
      return cat(quote, config::kHoleText, quote);
    } else {
      quoted += c == quote || c == '\\' ? cat('\\', c) : cat(c);
    }
  }
  return quoted + quote;
}

bool isVague(const Data& value) { return isOpaque(value) || (value.is(DataKind::Text) && !value.isKnown()); }

}  // namespace

bool isAscii(const Data& value) {
  return isKnownText(value) && std::ranges::all_of(value.str(), [](char c) { return (c & 0x80) == 0; });
}

Data truncated(double number) {
  return std::abs(number) < 9e18 ? Data::integer(static_cast<std::int64_t>(number)) : Data();
}

Truth truthOf(const Data& value) {
  if (isOpaque(value)) return std::nullopt;
  if (isNumeric(value)) return realOf(value) != 0;
  if (value.is(DataKind::Text) && !value.isKnown())
    return value.asText().holes().size() < value.asText().segments().size() ? Truth(true) : std::nullopt;
  return !value.str().empty() || !value.items().empty() || !value.members().empty();
}

Truth switchOf(const Data& value) {
  if (isVague(value)) return std::nullopt;
  return realOf(value) == 1 || hasItem(std::array{"yes", "on", "1", "true"}, toLower(value.str()));
}

TracedText printed(const Data& value) {
  return citing((value.is(DataKind::Text) ? value : Data::text(spelt(value))).asText(), value.variable());
}

std::string spelt(const Data& value, bool asJson) {
  std::vector<std::string> parts;
  switch (value.kind()) {
    case DataKind::Null: return asJson ? "null" : "None";
    case DataKind::Boolean:
      return value.asBoolean() ? (asJson ? "true" : "True") : (asJson ? "false" : "False");
    case DataKind::Integer: return cat(value.asInteger());
    case DataKind::Real: return speltReal(value.asReal());
    case DataKind::Text:
      return value.isKnown() ? speltText(value.str(), asJson) : std::string(config::kHoleText);
    case DataKind::List:
      for (const Data& item : value.items()) parts.push_back(spelt(item, asJson));
      return cat('[', join(parts, ", "), ']');
    case DataKind::Map:
      for (const auto& [key, member] : value.members())
        parts.push_back(cat(speltText(key, asJson), ": ", spelt(member, asJson)));
      return cat('{', join(parts, ", "), '}');
    default: return std::string(config::kHoleText);
  }
}

Truth areEqual(const Data& left, const Data& right) {
  if (isVague(left) || isVague(right)) return std::nullopt;
  if (isNumeric(left) && isNumeric(right)) return orderOf(left, right) == 0;
  if (left.kind() != right.kind() || left.items().size() != right.items().size() ||
      left.members().size() != right.members().size())
    return false;
  if (!left.isKnown() || !right.isKnown()) return std::nullopt;
  for (std::size_t i = 0; i < left.items().size(); ++i) {
    if (const Truth same = areEqual(left.items()[i], right.items()[i]); same != true) return same;
  }
  for (const auto& [key, member] : left.members()) {
    if (right.find(key) == nullptr) return false;
    if (const Truth same = areEqual(member, right[key]); same != true) return same;
  }
  return left.str() == right.str();
}

std::optional<int> orderOf(const Data& left, const Data& right) {
  const auto order = [](const auto& a, const auto& b) { return a < b ? -1 : b < a ? 1 : 0; };
  if (isWhole(left) && isWhole(right)) return order(wholeOf(left), wholeOf(right));
  if (isNumeric(left) && isNumeric(right)) return order(realOf(left), realOf(right));
  if (!left.isKnown() || !right.isKnown() || left.kind() != right.kind()) return std::nullopt;
  if (left.is(DataKind::Text)) return order(left.str(), right.str());
  if (!left.is(DataKind::List)) return std::nullopt;
  for (std::size_t i = 0; i < std::min(left.items().size(), right.items().size()); ++i) {
    if (areEqual(left.items()[i], right.items()[i]) != true)
      return orderOf(left.items()[i], right.items()[i]);
  }
  return order(left.items().size(), right.items().size());
}

Truth holds(const Data& container, const Data& item) {
  if (container.is(DataKind::List))
    return isTrueOfAny(container.items(), [&item](const Data& each) { return areEqual(each, item); });
  if (isVague(item)) return std::nullopt;
  if (container.is(DataKind::Map)) return container.find(printed(item).str()) != nullptr;
  if (!isKnownText(container) || !item.is(DataKind::Text)) return std::nullopt;
  return hasText(container.str(), item.str());
}

Truth compare(std::string_view sign, const Data& left, const Data& right) {
  if (sign == "==") return areEqual(left, right);
  if (sign == "!=") return negated(areEqual(left, right));
  if (sign == "in") return holds(right, left);
  if (sign == "not") return negated(holds(right, left));
  const std::optional<int> order = orderOf(left, right);
  if (!order) return std::nullopt;
  return *order == 0 ? sign.ends_with('=') : sign.starts_with(*order < 0 ? '<' : '>');
}

std::optional<Data::Items> itemsOf(const Data& value) {
  if (!isCollection(value) && !isAscii(value)) return std::nullopt;
  if (value.str().size() > kMaxJinjaValues) return std::nullopt;
  Data::Items items;
  for (const Data& item : value.items()) items.push_back(derivedFrom(item, value));
  for (const auto& [key, member] : value.members()) items.push_back(derivedFrom(Data::text(key), member));
  for (const char c : value.str()) items.push_back(Data::text(cat(c)));
  return items;
}

Data memberOf(const Data& owner, const Data& key) {
  if (owner.is(DataKind::Undefined)) return owner;
  if (isVague(owner) || isVague(key)) return {};
  if (owner.is(DataKind::Map)) return derivedFrom(owner[printed(key).str()], owner);
  if (!isWhole(key) || !(owner.is(DataKind::List) || owner.is(DataKind::Text))) return Data::undefined();
  if (owner.is(DataKind::Text) && !isAscii(owner)) return {};
  const auto size = static_cast<std::int64_t>(owner.items().size() + owner.str().size());
  const std::int64_t index = wholeOf(key) < 0 ? wholeOf(key) + size : wholeOf(key);
  if (index < 0 || index >= size) return Data::undefined();
  return derivedFrom(owner.is(DataKind::List) ? owner.items()[index] : Data::text(cat(owner.str()[index])),
                     owner);
}

Data sliceOf(const Data& owner, const Data& start, const Data& stop, const Data& step) {
  const auto isBound = [](const Data& bound) { return bound.is(DataKind::Null) || isWhole(bound); };
  if (!(owner.is(DataKind::List) || isAscii(owner)) || !isBound(start) || !isBound(stop) || !isBound(step))
    return {};
  const auto size = static_cast<std::int64_t>(owner.items().size() + owner.str().size());
  const std::int64_t stride = step.is(DataKind::Null) ? 1 : std::clamp(wholeOf(step), -size - 1, size + 1);
  if (stride == 0) return {};
  const std::int64_t least = stride > 0 ? 0 : -1;
  const auto place = [&](const Data& bound, bool isLow) {
    if (bound.is(DataKind::Null)) return isLow ? least : size + least;
    return std::clamp(wholeOf(bound) < 0 ? wholeOf(bound) + size : wholeOf(bound), least, size + least);
  };
  Data::Items items;
  std::string text;
  const std::int64_t end = place(stop, stride < 0);
  for (std::int64_t at = place(start, stride > 0); stride > 0 ? at < end : at > end; at += stride) {
    if (owner.is(DataKind::List)) items.push_back(owner.items()[at]);
    if (owner.is(DataKind::Text)) text += owner.str()[at];
  }
  return owner.is(DataKind::List) ? Data::list(std::move(items)) : Data::text(text);
}

std::optional<std::size_t> weightOf(const Data& value) {
  const auto fits = [](const Bulk& sum) {
    return sum.values <= kMaxJinjaValues && sum.bytes + 8 * sum.segments <= kMaxRenderedBytes;
  };
  Bulk bulk;
  if (!bulk.add(value, fits)) return std::nullopt;
  return bulk.values / 4 + (bulk.bytes + 8 * bulk.segments) / 64;
}

}  // namespace condor_policy::repository::jinja
