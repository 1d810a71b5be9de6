// Python's binary operators.
#include <algorithm>
#include <array>
#include <charconv>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/jinja/values.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

Data repeated(const Data& value, std::int64_t times) {
  const auto size = static_cast<std::int64_t>(value.str().size() + value.items().size());
  if (size > 0 && times > static_cast<std::int64_t>(kMaxJinjaValues) / size) return {};
  Data::Items items;
  std::string text;
  for (std::int64_t i = 0; size > 0 && i < times; ++i) {
    addAll(items, value.items());
    text += value.str();
  }
  return value.is(DataKind::List) ? Data::list(std::move(items)) : Data::text(text);
}

// One %-directive, without its percent sign: flags, width, precision and letter.
std::optional<std::string> formatOne(std::string_view directive, const Data& value) {
  const char letter = directive.back();
  directive.remove_suffix(1);
  const std::string_view flags = directive.substr(0, directive.find_first_not_of("-0"));
  const std::vector<std::string_view> sizes = split(directive.substr(flags.size()), '.');
  const std::int64_t width = sizes.empty() ? 0 : parseInteger(sizes.front()).value_or(0);
  const std::int64_t precision = sizes.size() > 1 ? parseInteger(sizes[1]).value_or(0) : -1;
  if (width > 1000 || precision > 50 || (precision >= 0 && letter != 'f')) return std::nullopt;

  std::string text(config::kHoleText);
  if (!value.isKnown() || isOpaque(value)) return text;
  if (letter == 's') {
    text = printed(value).str();
  } else if ((letter == 'd' || letter == 'i') && isNumeric(value)) {
    text = spelt(isWhole(value) ? Data::integer(wholeOf(value)) : truncated(value.asReal()));
  } else if (letter == 'f' && isNumeric(value)) {
    std::array<char, 400> buffer{};
    text.assign(buffer.data(),
                std::to_chars(buffer.data(), buffer.data() + buffer.size(), realOf(value),
                              std::chars_format::fixed, precision < 0 ? 6 : static_cast<int>(precision))
                    .ptr);
  } else {
    return std::nullopt;
  }
  const std::size_t padding = std::max<std::int64_t>(width - static_cast<std::int64_t>(text.size()), 0);
  if (hasText(flags, "-")) return text.append(padding, ' ');
  if (flags.empty() || letter == 's') return text.insert(0, padding, ' ');
  return text.insert(text.starts_with('-') ? 1 : 0, padding, '0');
}

}  // namespace

Data formatted(const Data& pattern, const Data& values) {
  if (!pattern.isKnown()) return {};
  const Data::Items given = oneOrMany(values);
  std::string text;
  std::size_t used = 0;
  std::string_view rest = pattern.str();
  for (std::size_t at = 0; (at = rest.find('%')) != std::string_view::npos;) {
    text += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    const std::size_t letter = rest.find_first_not_of("-.0123456789");
    if (letter == std::string_view::npos || (rest.front() != '%' && used == given.size())) return {};
    const std::optional<std::string> part =
        rest.front() == '%' ? "%" : formatOne(rest.substr(0, letter + 1), given[used++]);
    if (!part || text.size() > kMaxRenderedBytes) return {};
    text += *part;
    rest.remove_prefix(letter + 1);
  }
  return used == given.size() ? Data::text(cat(text, rest)) : Data();
}

Data arithmetic(std::string_view sign, const Data& left, const Data& right) {
  const auto isText = [](const Data& value) { return value.is(DataKind::Text); };
  const auto isList = [](const Data& value) { return value.is(DataKind::List); };
  // Only text can be added to text.
  const bool addsText = (isText(left) || isText(right)) && (isText(left) || isOpaque(left)) &&
                        (isText(right) || isOpaque(right));
  if (sign == "~" || (sign == "+" && addsText))
    return Data::text(concatenated(printed(left), printed(right)));
  // Python's integers have no limit. Ours become Unknown at 64 bits.
  if (isWhole(left) && isWhole(right) && sign != "/" && (sign != "**" || wholeOf(right) >= 0))
    return wholeArithmetic(sign, wholeOf(left), wholeOf(right));
  if (isNumeric(left) && isNumeric(right)) return realArithmetic(sign, realOf(left), realOf(right));
  if (sign == "+" && isList(left) && isList(right)) {
    Data::Items items = *itemsOf(left);
    for (const Data& item : right.items()) items.push_back(derivedFrom(item, right));
    return Data::list(std::move(items));
  }
  if (sign == "*" && isWhole(left)) return arithmetic(sign, right, left);
  if (sign == "*" && isWhole(right) && (isList(left) || isAscii(left))) return repeated(left, wholeOf(right));
  return sign == "%" && isText(left) ? formatted(left, right) : Data();
}

}  // namespace condor_policy::repository::jinja
