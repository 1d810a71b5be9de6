#include <algorithm>
#include <utility>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/interpreter.h"
#include "engine/repository/shell/render.h"
#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {
namespace {

// Longer values are not matched against patterns, and longer ranges not written out.
constexpr std::size_t kMaxMatchedBytes = 1000;
constexpr std::int64_t kMaxRangeItems = 1000;

Data listOfTexts(const Arguments& texts) {
  return Data::list(mapEach(texts, [](const TracedText& text) { return Data::text(text); }));
}

bool isAllOfArray(const WordPart& part) {
  return part.kind == WordPartKind::Parameter && part.operation.empty() &&
         (part.name == "@" || (!part.subscript.empty() && part.subscript[0].bare() == "@"));
}

// a{b,c} and {1..4}. It takes the first pair of braces, and leaves any other to the next call.
void addWithBraces(const TracedText& text, Arguments& fields) {
  const std::size_t open = text.str().find('{');
  const std::size_t close = text.str().find('}', open);
  if (close == std::string::npos || fields.size() > kMaxRangeItems || text.size() > kMaxMatchedBytes)
    return fields.push_back(text);
  const TracedText inner = text.slice({open + 1, close});
  Arguments items;
  if (const std::size_t dots = inner.str().find(".."); dots != std::string::npos) {
    const std::int64_t first = parseInteger(inner.str().substr(0, dots)).value_or(-1);
    const std::int64_t last = parseInteger(inner.str().substr(dots + 2)).value_or(-1);
    const bool isPlain = first >= 0 && first <= last && last <= kMaxRangeItems && cat(first).size() == dots;
    for (std::int64_t item = first; isPlain && item <= last; ++item)
      items.push_back(madeAt(cat(item), inner.span()));
    if (!isPlain) items.push_back(holeFor(inner.span()));
  } else {
    std::size_t begin = 0;
    for (const std::string_view item : split(inner.str(), ',')) {
      items.push_back(inner.slice({begin, begin + item.size()}));
      begin += item.size() + 1;
    }
    if (items.size() < 2) return fields.push_back(text);
  }
  for (const TracedText& item : items)
    addWithBraces(joinTexts({text.slice({0, open}), item, sliceFrom(text, close + 1)}, ""), fields);
}

}  // namespace

Data ShellSession::valueOf(std::string_view name) const {
  const std::optional<Arguments>& arguments = frames_.back().arguments;
  if (const std::optional<std::int64_t> number = parseInteger(name)) {
    if (!arguments || *number < 1) return {};
    // A hole may have been any number of words.
    const bool mayHaveMore = !arguments->empty() && arguments->back().str() == config::kHoleText;
    if (mayHaveMore && static_cast<std::size_t>(*number) > arguments->size())
      return Data::text(arguments->back());
    return static_cast<std::size_t>(*number) <= arguments->size() ? Data::text((*arguments)[*number - 1])
                                                                  : Data::undefined();
  }
  if (name == "@" || name == "*") return arguments ? listOfTexts(*arguments) : Data();
  if (name == "#") return arguments ? Data::text(cat(arguments->size())) : Data();
  if (const Data* const value = given_.find(name))
    return Data::text(asShellText(*value, {})).fromVariable(value->variable());
  const auto found = variables_.find(name);
  return found != variables_.end() ? found->second.value.fromVariable(found->second.name) : Data();
}

Data ShellSession::parameter(const WordPart& part) {
  Data value = valueOf(part.name);
  if (part.name == "@" || part.name == "*") return value;
  const std::string index = part.subscript.empty() ? "0" : expand(part.subscript.front()).str();
  if (index == "@" || index == "*" || (index == "0" && !value.is(DataKind::List))) return value;
  const std::int64_t number = calculate(index).value_or(-1);
  if (number < 0 || static_cast<std::size_t>(number) >= value.items().size() || !value.isKnown())
    return Data::text(holeFor(part.span));
  return value.items()[number];
}

TracedText ShellSession::expand(const ShellWord& word) {
  TracedText text;
  for (const WordPart& part : word.parts) text.append(expand(part));
  return text;
}

TracedText ShellSession::expand(const WordPart& part) {
  if (!spend(part.text) || part.kind == WordPartKind::Opaque) return holeFor(part.span);
  if (part.kind == WordPartKind::Literal) return part.text;
  if (part.kind == WordPartKind::Arithmetic) {
    const std::optional<std::int64_t> number = calculate(expand(part.operands.front()).str());
    return number ? madeAt(cat(*number), part.span) : holeFor(part.span);
  }
  if (part.kind == WordPartKind::Substitution) {
    const TracedText text =
        files_.textOf(captured([&] { isolated([&] { return run(*part.command); }); }), route_);
    return printedAt(text.slice({0, text.str().find_last_not_of('\n') + 1}), part.span);
  }

  const Data value = parameter(part);
  const TracedText text = asShellText(value, part.span);
  if (!spend(text)) return holeFor(part.span);
  const std::string_view operation =
      std::string_view(part.operation).substr(part.operation.starts_with(':') ? 1 : 0);
  const bool isMissing = value.is(DataKind::Undefined) || (part.operation.starts_with(':') && text.empty());
  if ((operation == "-" || operation == "=") && (isMissing || value.is(DataKind::Unknown))) {
    TracedText fallback = expand(part.operands.front());
    // An empty default only keeps `set -u` quiet: the value is still the caller's.
    if (fallback.empty() && !isMissing) return holeFor(part.span);
    if (operation == "=") assign(madeAt(part.name, part.span), Data::text(fallback));
    return fallback;
  }
  if (operation == "+" && isMissing) return {};
  if (operation == "+")
    return text.str() == config::kHoleText ? holeFor(part.span) : expand(part.operands.front());
  if (operation == "?" && isMissing) return holeFor(part.span);
  if (operation == "length") {
    return value.isKnown()
               ? madeAt(cat(value.is(DataKind::List) ? value.items().size() : text.size()), part.span)
               : holeFor(part.span);
  }
  const bool isEdited = operation.find_first_of("#%/^,") == 0;
  return printedAt(isEdited ? edited(text, part) : text, part.span, value.variable());
}

TracedText ShellSession::edited(const TracedText& value, const WordPart& part) {
  const std::string& operation = part.operation;
  const std::optional<std::string> pattern = patternOf(part.operands.front());
  const std::string& text = value.str();
  if (value.hasHole() || !pattern || text.size() > kMaxMatchedBytes || !spend(text.size()))
    return holeFor(part.span);
  if (operation == "^^" || operation == ",,")
    return madeAt(operation == "^^" ? toUpper(text) : toLower(text));
  if (operation.front() == '/') {
    const TracedText sought = expand(part.operands.front());
    if (sought.str().find_first_of("*?[#%") != std::string::npos) return holeFor(part.span);
    return withReplaced(value, sought.str(), expand(part.operands.back()), operation == "/" ? 1 : SIZE_MAX);
  }
  for (std::size_t step = 0; step <= text.size(); ++step) {
    const std::size_t length = operation.size() == 1 ? step : text.size() - step;
    if (operation.front() == '#' && matchesGlob(text.substr(0, length), *pattern))
      return sliceFrom(value, length);
    if (operation.front() == '%' && matchesGlob(text.substr(text.size() - length), *pattern))
      return value.slice({0, text.size() - length});
  }
  return value;
}

std::optional<std::string> ShellSession::patternOf(const ShellWord& word) {
  std::string pattern;
  for (const WordPart& part : word.parts) {
    const TracedText text = expand(part);
    if (text.hasHole()) return std::nullopt;
    for (const char c : text.str()) pattern += part.quoted && !isWordCharacter(c) ? cat('\\', c) : cat(c);
  }
  return pattern;
}

void ShellSession::addFields(const ShellWord& word, Arguments& fields) {
  Arguments parted;
  bool isOpen = false;
  bool hasPattern = false;
  bool hasBraces = false;
  const auto add = [&](const TracedText& text) {
    if (!std::exchange(isOpen, true)) parted.emplace_back();
    parted.back().append(text);
  };
  for (const WordPart& part : word.parts) {
    if (const Data all = isAllOfArray(part) && part.quoted ? parameter(part) : Data();
        all.is(DataKind::List)) {
      for (const Data& item : all.items()) {
        if (&item != all.items().data()) isOpen = false;
        if (spend(item.asText())) add(item.asText());
      }
      continue;
    }
    const TracedText text = expand(part);
    const std::string& chars = text.str();
    hasPattern = hasPattern || (!part.quoted && chars.find_first_of("*?") != std::string::npos);
    if (part.quoted || part.kind == WordPartKind::Literal) {
      hasBraces = hasBraces || (!part.quoted && hasText(chars, "{"));
      add(text);
      continue;
    }
    const Data separators = valueOf("IFS");
    const std::string stops =
        separators.is(DataKind::Text) && separators.isKnown() ? separators.str() : " \t\n";
    for (std::size_t begin = 0; begin < chars.size() && spend();) {
      const std::size_t end = std::min(chars.find_first_of(stops, begin), chars.size());
      if (end > begin) add(text.slice({begin, end}));
      if (end < chars.size()) isOpen = false;
      begin = end + 1;
    }
  }
  for (const TracedText& field : parted) {
    Arguments forms;
    hasBraces ? addWithBraces(field, forms) : forms.push_back(field);
    for (const TracedText& form : forms) {
      if (!spend(form)) return;
      hasPattern ? addPaths(form, fields) : fields.push_back(form);
    }
  }
}

void ShellSession::addPaths(const TracedText& pattern, Arguments& fields) {
  const std::string whole = absolute(pattern.str());
  std::vector<std::string> paths = files_.matching(whole);
  const std::optional<std::string> folder =
      paths.empty() && pattern.str().find_first_of("./") != std::string::npos ? inCheckout(parentPath(whole))
                                                                              : std::nullopt;
  for (const std::string& file : folder ? files_.tree()->under(*folder) : std::span<const std::string>()) {
    if (spend() && parentPath(file) == *folder &&
        matchesGlob(std::string(fileName(file)), std::string(fileName(whole))))
      paths.push_back(joinPath(parentPath(whole), fileName(file)));
  }
  for (const std::string& path : paths) {
    const bool isHere = !hasText(pattern.str(), "/");
    if (spend())
      fields.push_back(printedAt(Data::text(isHere ? fileName(path) : path).asText(), pattern.span()));
  }
  // `ALLOW_READ = *` is text, but a path's pattern may match files that we do not know.
  if (paths.empty())
    fields.push_back(pattern.str().starts_with('/') ? withReplaced(pattern, "*", holeFor(pattern.span()))
                                                    : pattern);
}

void ShellSession::assign(const TracedText& name, Data value) {
  ShellVariable& variable = variables_[name.str()];
  variable.value = std::move(value);
  variable.name = name.span();
}

void ShellSession::exportVariable(const TracedText& name, Data value) {
  assign(name, std::move(value));
  variables_[name.str()].exported = true;
}

void ShellSession::assign(const ShellAssignment& assignment) {
  const TracedText& name = assignment.name;
  if (assignment.isElement) return assign(name, Data::text(holeFor(name.span())));
  const Data before = assignment.appends ? valueOf(name.str()) : Data::undefined();
  if (!assignment.isArray) {
    TracedText text = asShellText(before, name.span());
    text.append(expand(assignment.values.front()));
    if (spend(text)) assign(name, Data::text(std::move(text)));
    return;
  }
  Arguments items = mapEach(before.items(), &Data::asText);
  if (before.is(DataKind::Text)) items.push_back(before.asText());
  for (const ShellWord& word : assignment.values) addFields(word, items);
  if (spend(items.size())) assign(name, listOfTexts(items));
}

}  // namespace condor_policy::repository::shell
