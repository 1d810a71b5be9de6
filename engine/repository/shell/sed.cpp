#include "engine/repository/shell/sed.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/text_edits.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {
namespace {

std::string inPerlSyntax(std::string_view pattern, char delimiter, bool extended) {
  static constexpr std::string_view kSwapped = "(){}+?|";
  std::string result;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const bool isEscaped = pattern[at] == '\\' && at + 1 < pattern.size();
    const char c = pattern[isEscaped ? ++at : at];
    if (isEscaped && (c == '<' || c == '>')) {
      result += "\\b";
    } else if (isEscaped && c == delimiter) {
      result += cat('\\', c);
    } else if (!isEscaped && !extended && c == '$' && at + 1 < pattern.size() &&
               !pattern.substr(at + 1).starts_with("\\)")) {
      result += "\\$";
    } else {
      const bool swaps = !extended && kSwapped.find(c) != std::string_view::npos;
      result += isEscaped != swaps ? cat('\\', c) : cat(c);
    }
  }
  return result;
}

class SedParser {
 public:
  SedParser(const TracedText& script, bool extended)
      : script_(script), text_(script.str()), extended_(extended) {}

  std::optional<SedScript> read() {
    SedScript commands;
    while (skip(" \t\n;")) {
      if (!readCommand(commands.emplace_back())) return std::nullopt;
    }
    return commands;
  }

 private:
  // Returns whether anything is left.
  bool skip(std::string_view characters) {
    return (at_ = std::min(text_.find_first_not_of(characters, at_), text_.size())) < text_.size();
  }

  std::optional<TracedText> readUpTo(char delimiter) {
    for (const std::size_t begin = at_; at_ < text_.size(); at_ += text_[at_] == '\\' ? 2 : 1) {
      if (text_[at_] == delimiter) return script_.slice({begin, at_++});
    }
    return std::nullopt;
  }

  bool readPattern(char delimiter, std::string& pattern) {
    const std::optional<TracedText> written = readUpTo(delimiter);
    if (!written || written->hasHole()) return false;
    pattern = inPerlSyntax(written->str(), delimiter, extended_);
    return true;
  }

  bool readCommand(SedCommand& command) {
    const std::size_t begin = at_;
    if (text_[at_] == '/') {
      ++at_;
      if (!readPattern('/', command.address)) return false;
    } else if (text_[at_] == '$') {
      ++at_;
      command.line = -1;
    } else if (skip("0123456789") && at_ > begin) {
      command.line = parseInteger(text_.substr(begin, at_ - begin)).value_or(0);
    }
    if (!skip(" \t")) return false;
    command.letter = text_[at_++];
    if (command.letter == 'a' || command.letter == 'i' || command.letter == 'c') {
      skip(" \t");
      skip("\\\n");
      const std::size_t first = at_;
      const TracedText line = readUpTo('\n').value_or(sliceFrom(script_, first));
      command.text = withEscapes(withReplaced(withReplaced(line, "\\\n", madeAt("\n")), "\\/", madeAt("/")));
      return true;
    }
    if (command.letter != 's' || at_ == text_.size()) return command.letter == 'd';
    const char delimiter = text_[at_++];
    if (!readPattern(delimiter, command.pattern)) return false;
    if (command.pattern.empty()) command.pattern = command.address;
    const std::optional<TracedText> replacement = readUpTo(delimiter);
    if (!replacement) return false;
    command.text = *replacement;
    const std::size_t flags = at_;
    const bool hasMore = skip("giI");
    command.flags = toLower(text_.substr(flags, at_ - flags));
    return !hasMore || isSpace(text_[at_]) || text_[at_] == ';';
  }

  const TracedText& script_;
  std::string_view text_;
  bool extended_;
  std::size_t at_ = 0;
};

TracedText filledIn(const TracedText& replacement, const TracedText& line,
                    const std::vector<config::Range>& groups) {
  const std::string& text = replacement.str();
  // What fills in a placeholder stands there. A whole new statement stands in the script.
  const bool isInPlace = groups.front().begin > 0 || groups.front().end < line.size();
  TracedText result;
  const auto add = [&](const TracedText& own) {
    result.append(isInPlace ? printedAt(own, line.spanOf(groups.front()), own.span()) : own);
  };
  for (std::size_t at = 0; at < text.size() && result.size() <= kMaxRenderedBytes;) {
    const std::size_t end = std::min(text.find_first_of("\\&", at), text.size());
    add(replacement.slice({at, end}));
    if (end == text.size()) break;
    const char c = text[end] == '&' ? '0' : text[end + 1];
    at = std::min(end + (text[end] == '&' ? 1 : 2), text.size());
    if (isDigit(c)) {
      if (const std::size_t group = c - '0'; group < groups.size() && groups[group].end <= line.size())
        result.append(line, groups[group]);
    } else {
      add(c == 'n' || c == 't' ? withEscapes(replacement.slice({end, at}))
                               : replacement.slice({end + 1, at}));
    }
  }
  return result;
}

// The lines that take this one's place. If the edit is not `sure`, a part that it fills in is a hole.
std::optional<TracedText> editedLine(const SedScript& script, const TracedText& whole, std::int64_t number,
                                     bool isLast, bool sure) {
  std::size_t length = whole.size();
  if (whole.str().ends_with('\n')) length -= whole.str().ends_with("\r\n") ? 2 : 1;
  TracedText line = whole.slice({0, length});
  TracedText before;
  TracedText after = sliceFrom(whole, length);
  for (const SedCommand& command : script) {
    const std::optional<bool> applies =
        !command.address.empty()
            ? hasMatch(line.str(), command.address)
            : command.line == 0 || command.line == number || (command.line < 0 && isLast);
    if (!applies) return std::nullopt;
    if (!*applies) continue;
    if (command.letter == 's') {
      const auto replace = [&](const std::vector<config::Range>& groups) {
        const bool isPlaceholder = !sure && groups.front().begin > 0;
        return isPlaceholder ? holeFor(line.spanOf(groups.front())) : filledIn(command.text, line, groups);
      };
      std::optional<TracedText> result =
          withMatchesReplaced(line, command.pattern, hasText(command.flags, "i") ? "i" : "", replace,
                              hasText(command.flags, "g") ? SIZE_MAX : 1);
      if (!result) return std::nullopt;
      line = *std::move(result);
      continue;
    }
    const TracedText added = joinTexts({command.text, {}}, "\n");
    if (command.letter == 'a' && after.empty()) after = madeAt("\n", whole.span());
    if (command.letter != 'd') (command.letter == 'a' ? after : before).append(added);
    if (command.letter == 'c' || command.letter == 'd')
      return joinTexts({before, sliceFrom(after, whole.size() - length)}, "");
  }
  return joinTexts({before, line, after}, "");
}

}  // namespace

std::optional<SedScript> parseSed(const TracedText& script, bool extended) {
  return SedParser(script, extended).read();
}

std::optional<Chunks> applySed(const SedScript& script, const Chunks& chunks, const BranchPath& route,
                               const MachineFiles& files) {
  Chunks result;
  std::int64_t number = 0;
  std::size_t bytes = 0;
  for (const Chunk& chunk : chunks) {
    const bool sure = liesWithin(chunk.route, route);
    const std::vector<TracedText> lines = linesOf(files.textOf(chunk));
    Chunk next = chunk;
    TracedText text;
    const auto flush = [&](TracedText part, const BranchPath& where) {
      if (part.empty()) return;
      result.push_back(
          {chunk.source, std::move(part), chunk.span, where, std::exchange(next.replaces, false)});
    };
    for (const TracedText& line : lines) {
      const bool isLast = &chunk == &chunks.back() && &line == &lines.back();
      const std::optional<TracedText> edited = editedLine(script, line, ++number, isLast, sure);
      if (!edited || (bytes += edited->size() + edited->segments().size()) > kMaxRenderedBytes)
        return std::nullopt;
      if (sure || edited->str() == line.str() || edited->holes().size() > line.holes().size()) {
        text.append(*edited);
        continue;
      }
      flush(std::exchange(text, {}), chunk.route);
      BranchPath arm = chunk.route;
      arm.push_back({.choice = newChoice(), .tag = route.back().tag});
      flush(*edited, arm);
      ++arm.back().arm;
      flush(line, arm);
    }
    flush(std::move(text), chunk.route);
  }
  return result;
}

}  // namespace condor_policy::repository::shell
