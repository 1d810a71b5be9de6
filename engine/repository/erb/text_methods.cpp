// Ruby's methods of strings, and its regular expressions.
#include <charconv>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/erb/values.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {
namespace {

using config::Range;

// Where a string or a regular expression is found, up to `most` times.
std::optional<std::vector<MatchGroups>> findAll(const Data& pattern, const std::string& text,
                                                std::size_t most) {
  if (!pattern.isKnown()) return std::nullopt;
  if (const Items* fields = fieldsOf(pattern, Special::Regexp)) {
    // In Ruby ^ and $ always match at each line, and `m` is about the dot.
    const std::string options = replaceAll(argumentAt(*fields, 1).str(), "m", "s") + 'm';
    return findMatches(text, argumentAt(*fields, 0).str(), options, most);
  }
  if (!pattern.is(Is::Text)) return std::nullopt;
  std::vector<MatchGroups> all;
  const std::string& part = pattern.str();
  for (std::size_t at = 0; all.size() < most && (at = text.find(part, at)) != std::string::npos;) {
    all.push_back({{at, at + part.size()}});
    at += std::max<std::size_t>(part.size(), 1);
  }
  return all;
}

Data pieceOf(const Data& self, Range range) { return Data::text(self.asText().slice(range)); }

Data substituted(const Data& self, const Data& pattern, const Data& replacement, std::size_t most) {
  const auto found = findAll(pattern, self.str(), most);
  if (!found || !replacement.is(Is::Text)) return {};
  const std::string& with = replacement.str();
  TracedText result;
  std::size_t done = 0;
  for (const MatchGroups& groups : *found) {
    result.append(self.asText(), {done, groups[0].begin});
    done = groups[0].end;
    for (std::size_t i = 0; i < with.size(); ++i) {
      const char next = with[i] == '\\' && i + 1 < with.size() ? with[i + 1] : '\0';
      if (next == 'k' || next == '`' || next == '\'' || result.size() > kMaxValueBytes) return {};
      if (isDigit(next) || next == '&') {
        const auto group = static_cast<std::size_t>(next == '&' ? 0 : next - '0');
        if (group < groups.size()) result.append(self.asText(), groups[group]);
      } else {
        result.append(replacement.asText(), {i, i + 1});
      }
      if (isDigit(next) || next == '&' || next == '\\') ++i;
    }
  }
  result.append(self.asText(), {done, self.str().size()});
  return Data::text(std::move(result));
}

Data splitText(const Data& self, const Data& separator, std::int64_t limit) {
  Items pieces;
  if (isNil(separator) || (separator.is(Is::Text) && separator.str() == " ")) {
    for (TracedText& word : self.asText().split(" \t\r\n\f\v")) pieces.push_back(Data::text(std::move(word)));
    return limit == 0 ? Data::list(std::move(pieces)) : Data();
  }
  const auto found = findAll(separator, self.str(), SIZE_MAX);
  if (!found) return {};
  std::size_t done = 0;
  for (const MatchGroups& groups : *found) {
    if (groups.size() > 1) return {};
    if (static_cast<std::int64_t>(pieces.size()) + 1 == limit) break;
    if (groups[0].end == done) continue;
    pieces.push_back(pieceOf(self, {done, groups[0].begin}));
    done = groups[0].end;
  }
  if (!self.str().empty()) pieces.push_back(pieceOf(self, {done, self.str().size()}));
  while (limit == 0 && !pieces.empty() && pieces.back().str().empty()) pieces.pop_back();
  return Data::list(std::move(pieces));
}

Data leadingNumber(std::string_view text, bool whole) {
  text = trimLeft(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  std::size_t size = text.starts_with('-') ? 1 : 0;
  const auto passDigits = [&] {
    while (size < text.size() && isDigit(text[size])) ++size;
  };
  passDigits();
  if (!whole && size + 1 < text.size() && text[size] == '.' && isDigit(text[size + 1])) {
    ++size;
    passDigits();
  }
  if (size == 0 || !isDigit(text[size - 1])) return whole ? Data::integer(0) : Data::real(0);
  if (size < text.size() && (text[size] == '_' || (!whole && toLower(text[size]) == 'e'))) return {};
  return whole ? parsedInteger(text.substr(0, size)) : parsedReal(text.substr(0, size));
}

Data withoutIndent(const Data& self) {
  const std::string& text = self.str();
  std::size_t least = SIZE_MAX;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty()) least = std::min(least, line.size() - trimLeft(line).size());
  }
  TracedText result;
  for (const std::string_view line : split(text, '\n')) {
    const auto begin = static_cast<std::size_t>(line.data() - text.data());
    result.append(self.asText(),
                  {begin + std::min(least, line.size()), std::min(begin + line.size() + 1, text.size())});
  }
  return Data::text(std::move(result));
}

// Those that hold for text with holes too.
std::optional<Data> piecewiseMethod(const Data& self, std::string_view name, const Data& first) {
  const std::string& text = self.str();
  if (isWordOf(name, "to_str to_sym intern dup clone")) return Data::text(self.asText());
  if (name == "strip_heredoc") return withoutIndent(self);
  if (name == "strip") return Data::text(self.asText().trimmed());
  if (name == "lstrip") return pieceOf(self, {text.size() - trimLeft(text).size(), text.size()});
  if (name == "rstrip") return pieceOf(self, {0, trimRight(text).size()});
  if (name == "chomp" && isNil(first)) {
    const std::size_t end = text.ends_with("\r\n") ? 2 : text.ends_with('\n') ? 1 : 0;
    return pieceOf(self, {0, text.size() - end});
  }
  if (isWordOf(name, "+ << concat")) {
    if (!first.is(Is::Text) && !first.is(Is::Unknown)) return Data();
    return Data::text(concatenated(printed(self), printed(first)));
  }
  return std::nullopt;
}

Data searchMethod(const Data& self, std::string_view name, const Items& arguments) {
  const Data& first = argumentAt(arguments, 0);
  const std::string& text = self.str();
  if (name == "split") return splitText(self, first, argumentAt(arguments, 1).asInteger());
  if (name == "sub" || name == "gsub")
    return substituted(self, first, argumentAt(arguments, 1), name == "sub" ? 1 : SIZE_MAX);
  if (name == "match") return firstMatch(first, self);
  if (name == "match?") return dataOf(truthOf(firstMatch(first, self)));
  if (isWordOf(name, "start_with? end_with?")) {
    if (!std::ranges::all_of(arguments, [](const Data& one) { return one.is(Is::Text); })) return {};
    return Data::boolean(std::ranges::any_of(arguments, [&](const Data& part) {
      return name == "start_with?" ? text.starts_with(part.str()) : text.ends_with(part.str());
    }));
  }
  if (isWordOf(name, "chomp delete_suffix") && first.is(Is::Text))
    return pieceOf(self, {0, text.size() - (text.ends_with(first.str()) ? first.str().size() : 0)});
  if (name == "delete_prefix" && first.is(Is::Text))
    return pieceOf(self, {text.starts_with(first.str()) ? first.str().size() : 0, text.size()});
  if ((name == "tr" || name == "delete") && first.str().size() == 1 &&
      argumentAt(arguments, 1).str().size() <= 1)
    return substituted(self, first, name == "tr" ? argumentAt(arguments, 1) : Data::text(""), SIZE_MAX);
  if (!isWordOf(name, "include? index scan") || arguments.size() != 1) return {};
  const auto found = findAll(first, text, name == "scan" ? SIZE_MAX : 1);
  if (!found) return {};
  if (name == "include?") return Data::boolean(!found->empty());
  if (name == "index") return found->empty() ? Data::null() : countOf(found->front()[0].begin);
  Items all;
  for (const MatchGroups& groups : *found) {
    if (groups.size() > 1) return {};
    all.push_back(pieceOf(self, groups[0]));
  }
  return Data::list(std::move(all));
}

// One conversion of a format, such as "-10s" or ".2f".
std::optional<std::string> converted(std::string_view flags, char kind, const Data& value) {
  const std::size_t dot = std::min(flags.find('.'), flags.size());
  const std::int64_t width = dot == 0 ? 0 : parseInteger(flags.substr(0, dot)).value_or(1000);
  const std::int64_t precision = dot == flags.size() ? 6 : parseInteger(flags.substr(dot + 1)).value_or(-1);
  if (width > 200 || width < -200 || precision < 0 || precision > 20 || !value.isKnown()) return std::nullopt;
  std::string text;
  if (kind == 'f' && isNumber(value)) {
    text.resize(400);
    const auto written = std::to_chars(text.data(), text.data() + text.size(), value.asReal(),
                                       std::chars_format::fixed, static_cast<int>(precision));
    text.resize(static_cast<std::size_t>(written.ptr - text.data()));
  } else if (dot == flags.size() &&
             (kind == 's' || ((kind == 'd' || kind == 'i') && value.is(Is::Integer)))) {
    text = printed(value).str();
  } else {
    return std::nullopt;
  }
  const std::size_t pad = std::max(static_cast<std::size_t>(std::abs(width)), text.size()) - text.size();
  if (width < 0) return text.append(pad, ' ');
  const bool zeros = flags.starts_with('0') && kind != 's';
  return text.insert(zeros && text.starts_with('-') ? 1 : 0, pad, zeros ? '0' : ' ');
}

}  // namespace

Data firstMatch(const Data& pattern, const Data& text) {
  if (!isKnownText(text)) return {};
  const Data regexp = pattern.is(Is::Text) ? special(Special::Regexp, {pattern}) : pattern;
  const auto found = findAll(regexp, text.str(), 1);
  if (!found || found->empty()) return found ? Data::null() : Data();
  return Data::list(mapEach(found->front(), [&text](Range group) { return pieceOf(text, group); }));
}

Data formatted(const Data& format, const Items& arguments) {
  if (!format.is(Is::Text)) return {};
  const std::string& text = format.str();
  TracedText result;
  std::size_t next = 0;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = text.find('%', done)) != std::string::npos;) {
    const std::size_t kind = text.find_first_not_of("-.0123456789", at + 1);
    if (kind == std::string::npos || result.size() > kMaxValueBytes) return {};
    result.append(format.asText(), {done, at + (text[kind] == '%' ? 1 : 0)});
    done = kind + 1;
    if (text[kind] == '%') continue;
    if (next == arguments.size() || !isLetter(text[kind])) return {};
    const std::optional<std::string> piece =
        converted(std::string_view(text).substr(at + 1, kind - at - 1), text[kind], arguments[next++]);
    result.append(piece ? Data::text(*piece).asText() : holeFor({}));
  }
  result.append(format.asText(), {done, text.size()});
  return Data::text(std::move(result));
}

Data textMethod(const Data& self, std::string_view name, const Items& arguments) {
  const Data& first = argumentAt(arguments, 0);
  const std::string& text = self.str();
  if (std::optional<Data> result = piecewiseMethod(self, name, first)) return *result;
  if (name == "%") return formatted(self, first.is(Is::List) ? first.items() : arguments);
  if (!self.isKnown() || !Data::list(arguments).isKnown()) return {};
  if (name == "empty?") return Data::boolean(text.empty());
  if (name == "to_i" || name == "to_f")
    return arguments.empty() ? leadingNumber(text, name == "to_i") : Data();
  if (name == "*") {
    const auto times = static_cast<std::size_t>(first.asInteger());
    if (!first.is(Is::Integer) || times > kMaxValueBytes / (text.size() + 1)) return {};
    std::string repeated;
    for (std::size_t i = 0; i < times && !text.empty(); ++i) repeated += text;
    return Data::text(repeated);
  }
  // These count or change characters, and we know only ASCII's.
  if (!isWordOf(name, "length size upcase downcase capitalize reverse chop ljust rjust [] slice"))
    return searchMethod(self, name, arguments);
  if (std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; })) return {};
  if (name == "length" || name == "size") return countOf(text.size());
  if (name == "upcase") return Data::text(toUpper(text));
  if (name == "downcase") return Data::text(toLower(text));
  if (name == "capitalize") return Data::text(withCapital(toLower(text)));
  if (name == "reverse") return Data::text(std::string(text.rbegin(), text.rend()));
  if (name == "chop")
    return pieceOf(self, {0, text.size() - (text.ends_with("\r\n") ? 2 : text.empty() ? 0 : 1)});
  if (name == "ljust" || name == "rjust") {
    const std::string fill = arguments.size() > 1 ? arguments[1].str() : " ";
    if (!first.is(Is::Integer) || first.asInteger() < 0 || first.asInteger() > 1000 || fill.size() != 1)
      return {};
    const std::string pad(std::max(static_cast<std::size_t>(first.asInteger()), text.size()) - text.size(),
                          fill[0]);
    return Data::text(name == "ljust" ? text + pad : pad + text);
  }
  if (fieldsOf(first, Special::Regexp) != nullptr) {
    const Data groups = firstMatch(first, self);
    const Data which = Data::integer(argumentAt(arguments, 1).asInteger());
    return groups.is(Is::List) ? listMethod(groups, "[]", {which}) : groups;
  }
  const std::optional<std::vector<std::size_t>> picked = pickedRange(arguments, text.size());
  if (!picked) return {};
  return picked->empty() ? Data::null() : pieceOf(self, {picked->front(), picked->back()});
}

}  // namespace condor_policy::repository::erb
