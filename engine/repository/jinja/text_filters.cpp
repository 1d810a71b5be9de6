#include <algorithm>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/jinja/filters.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

constexpr std::string_view kPythonSpace = " \t\n\r\f\v";

template <bool kLeft, bool kRight>
Data stripped(const FilterCall& call) {
  const std::string chars = call.text(0, kPythonSpace);
  const TracedText text = printed(call.subject);
  if (text.hasHole() && call.has(0)) return {};
  const std::size_t begin = kLeft ? text.str().find_first_not_of(chars) : 0;
  const std::size_t end = kRight ? text.str().find_last_not_of(chars) + 1 : text.size();
  return Data::text(begin < end ? text.slice({begin, end}) : TracedText());
}

Data replaced(const FilterCall& call) {
  if (call.text(0).empty() || !call.has(1)) return {};
  const std::size_t most = call.whole(2, -1) < 0 ? SIZE_MAX : call.whole(2, 0);
  return Data::text(withReplaced(call.subject.asText(), call.text(0), printed(call.get(1)), most));
}

Data splitText(const FilterCall& call) {
  const bool atSpace = !call.has(0) || call.get(0).is(DataKind::Null);
  const std::string separator = call.text(0);
  const TracedText& text = call.subject.asText();
  if (!atSpace && separator.empty()) return {};
  Data::Items parts;
  for (std::size_t from = 0; parts.size() <= kMaxJinjaValues;) {
    if (atSpace) from = text.str().find_first_not_of(kPythonSpace, from);
    if (from == std::string::npos) break;
    std::size_t end =
        atSpace ? text.str().find_first_of(kPythonSpace, from) : text.str().find(separator, from);
    if (static_cast<std::int64_t>(parts.size()) == call.whole(1, -1)) end = std::string::npos;
    parts.push_back(Data::text(text.slice({from, std::min(end, text.size())})));
    if (end == std::string::npos) break;
    from = end + (atSpace ? 1 : separator.size());
  }
  return Data::list(std::move(parts));
}

Data::Items splitLines(const TracedText& text) {
  Data::Items lines;
  for (std::size_t from = 0; from < text.size();) {
    const std::size_t end = std::min(text.str().find_first_of("\r\n", from), text.size());
    lines.push_back(Data::text(text.slice({from, end})));
    from = end + (text.str().compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return lines;
}

Data indented(const FilterCall& call) {
  const std::int64_t width = call.whole(0, 4);
  const std::string margin = call.get(0).is(DataKind::Text)
                                 ? call.text(0)
                                 : std::string(std::clamp<std::int64_t>(width, 0, 1001), ' ');
  if (!call.subject.is(DataKind::Text) || margin.size() > 1000) return {};
  Data::Items lines = splitLines(concatenated(call.subject.asText(), madeAt("\n")));
  if (lines.size() > kMaxJinjaValues) return {};
  for (Data& line : lines) {
    if (&line == lines.data() ? call.flag(1) : call.flag(2) || !line.str().empty())
      line = arithmetic("~", Data::text(margin), line);
  }
  return Data::text(joined(lines, madeAt("\n")));
}

// Ansible's, in its plain style.
Data commented(const FilterCall& call) {
  if (call.text(0, "plain") != "plain") return {};
  TracedText text = madeAt("#\n");
  for (const Data& line : splitLines(printed(call.subject))) {
    text.append(madeAt(line.str().empty() ? "#" : "# "));
    text.append(line.asText());
    text.append(madeAt("\n"));
  }
  return Data::text(concatenated(std::move(text), madeAt("#")));
}

template <bool kEachWord>
Data capitalized(const FilterCall& call) {
  std::string text = toLower(call.subject.str());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || (kEachWord && (isSpace(text[i - 1]) || hasText("-({[<", cat(text[i - 1])))))
      text[i] = toUpper(text[i]);
  }
  return Data::text(text);
}

template <bool kAtStart>
Data hasAffix(const FilterCall& call) {
  for (const Data& affix : oneOrMany(call.get(0))) {
    if (kAtStart ? call.subject.str().starts_with(affix.str()) : call.subject.str().ends_with(affix.str()))
      return Data::boolean(true);
  }
  return Data::boolean(false);
}

Data shellQuoted(const FilterCall& call) {
  const std::string& text = call.subject.str();
  const auto isSafe = [](char c) { return isWordCharacter(c) || hasText("@%+=:,./-", cat(c)); };
  if (!text.empty() && std::ranges::all_of(text, isSafe)) return call.subject;
  return Data::text(cat('\'', replaceAll(text, "'", R"('"'"')"), '\''));
}

// '{} and {0} and {name}'.format(...)
Data bracesFilled(const FilterCall& call) {
  if (!isAscii(call.subject)) return {};
  const Data named = Data::map(call.named);
  std::string text;
  std::size_t next = 0;
  for (std::string_view rest = call.subject.str(); !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("{{") || rest.starts_with("}}")) {
      rest.remove_prefix(1);
    } else if (rest.starts_with('{')) {
      const std::size_t end = rest.find('}');
      if (end == std::string_view::npos || text.size() > kMaxRenderedBytes) return {};
      const std::string_view field = rest.substr(1, end - 1);
      const std::optional<std::int64_t> index =
          field.empty() ? static_cast<std::int64_t>(next++) : parseInteger(field);
      text += printed(index ? call.get(*index) : named[field]).str();
      rest.remove_prefix(end);
      continue;
    }
    text += rest.front();
  }
  return Data::text(text);
}

Data extensionSplit(const FilterCall& call) {
  const std::string_view path = call.subject.str();
  const std::size_t name = path.find_first_not_of('.', path.rfind('/') + 1);
  const std::size_t dot = path.rfind('.');
  const std::size_t end = dot != std::string_view::npos && dot > name ? dot : path.size();
  return Data::list({Data::text(path.substr(0, end)), Data::text(path.substr(end))});
}

}  // namespace

std::vector<JinjaFilter> textFilters() {
  return {
      {"string", "", Need::Nothing, [](Call call) { return Data::text(printed(call.subject)); }},
      {"safe", "", Need::Kind, [](Call call) { return Data::text(printed(call.subject)); }},
      {"upper .upper", "", Need::Text, [](Call call) { return Data::text(toUpper(call.subject.str())); }},
      {"lower .lower", "", Need::Text, [](Call call) { return Data::text(toLower(call.subject.str())); }},
      {"capitalize .capitalize", "", Need::Text, capitalized<false>},
      {"title", "", Need::Text, capitalized<true>},
      {"trim .strip", "chars", Need::Kind, stripped<true, true>},
      {".lstrip", "chars", Need::Kind, stripped<true, false>},
      {".rstrip", "chars", Need::Kind, stripped<false, true>},
      {"replace .replace", "old new count", Need::Text, replaced},
      {"split .split", "sep maxsplit", Need::Text, splitText},
      {".splitlines", "", Need::Text,
       [](Call call) { return Data::list(splitLines(call.subject.asText())); }},
      {"indent", "width first blank", Need::Kind, indented},
      {"comment", "style", Need::Nothing, commented},
      {".startswith", "prefix", Need::Text, hasAffix<true>},
      {".endswith", "suffix", Need::Text, hasAffix<false>},
      {".find", "sub", Need::Text,
       [](Call call) {
         return Data::integer(static_cast<std::int64_t>(call.subject.str().find(call.text(0))));
       }},
      {".join", "iterable", Need::Nothing,
       [](Call call) {
         const std::optional<Data::Items> items = itemsOf(call.get(0));
         return items ? Data::text(joined(*items, printed(call.subject))) : Data();
       }},
      {"quote", "", Need::Text, shellQuoted},
      {"format", "*", Need::Nothing,
       [](Call call) {
         return call.named.empty() ? formatted(Data::text(printed(call.subject)), Data::list(call.arguments))
                                   : Data();
       }},
      {".format", "*", Need::Nothing, bracesFilled},
      {"basename", "", Need::Text,
       [](Call call) { return Data::text(call.subject.str().substr(call.subject.str().rfind('/') + 1)); }},
      {"dirname", "", Need::Text,
       [](Call call) {
         const std::size_t slash = call.subject.str().rfind('/');
         return Data::text(
             call.subject.str().substr(0, slash == std::string::npos ? 0 : std::max<std::size_t>(slash, 1)));
       }},
      {"splitext", "", Need::Text, extensionSplit},
      {"path_join", "", Need::Known,
       [](Call call) {
         std::string path = call.subject.str();
         for (const Data& part : call.subject.items())
           path = path.empty() ? part.str() : joinPath(path, part.str());
         return Data::text(path);
       }},
  };
}

}  // namespace condor_policy::repository::jinja
