#include "engine/config/causes.h"

#include <algorithm>
#include <array>

#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

struct PastedCharacter {
  std::string_view bytes;
  std::string_view description;
  std::string_view plain;
};

constexpr std::array<PastedCharacter, 10> kLookalikes = {{
    {"\xC2\xA0", "a no-break space (U+00A0)", " "},
    {"\xE2\x80\xAF", "a narrow no-break space (U+202F)", " "},
    {"\xE2\x80\x8B", "a zero-width space (U+200B)", ""},
    {"\xEF\xBB\xBF", "a byte-order mark (U+FEFF)", ""},
    {"\xE2\x80\x9C", "a typographic quote (U+201C)", "\""},
    {"\xE2\x80\x9D", "a typographic quote (U+201D)", "\""},
    {"\xE2\x80\x98", "a typographic quote (U+2018)", "'"},
    {"\xE2\x80\x99", "a typographic quote (U+2019)", "'"},
    {"\xE2\x80\x93", "a typographic dash (U+2013)", "-"},
    {"\xE2\x80\x94", "a typographic dash (U+2014)", "-"},
}};

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [text](auto prefix) { return text.starts_with(prefix); });
}

// The line was meant to be part of the statement before it.
std::optional<std::string> brokenContinuation(std::string_view line, const Statement* previous) {
  if (previous == nullptr || previous->kind != StatementKind::Assignment || previous->lines.empty()) {
    return std::nullopt;
  }
  const PhysicalLine& last = previous->lines.back();
  const std::string stray = cat("this line is not part of ", previous->name, ": ");
  if (last.role == PhysicalLine::Role::EndingComment) {
    return stray + "a comment with no backslash of its own ends a continued value";
  }
  if (last.role == PhysicalLine::Role::EndingBlank) return stray + "a blank line ends a continued value";
  const std::string_view value = trim(previous->value.str());
  const bool dangles = !value.empty() && hasText("&|,(+?", value.substr(value.size() - 1));
  if (dangles || startsWithAny(line, {"&&", "||", "(", ")", ",", "?", "+ "})) {
    return stray + "the line before it does not end in a backslash";
  }
  return std::nullopt;
}

// Mistakes that are known by the line's first word.
std::optional<std::string> knownSlip(std::string_view line, const ParsedLine& parsed) {
  const std::string word = toLower(parsed.name.str());
  if (startsWithAny(line, {"<<<<<<<", "=======", ">>>>>>>"})) return "a merge conflict was left in the file";
  if (startsWithAny(line, {";", "//", "/*"})) return "a comment starts with '#'";
  if (line.starts_with('[')) return "a [heading] must be alone on its line, with no space, '=' or ':' in it";
  if (word.ends_with('@') && parsed.statement.op == "=") return "'@=' needs a space before it";
  if (word.size() > 1 && word.ends_with('+') && parsed.statement.op == "=") {
    const std::string_view name = line.substr(0, word.size() - 1);
    return cat("'+=' needs HTCondor 25.11 or later, and a space before it; write ", name, " = $(", name,
               ") ...");
  }
  if (line.starts_with('@')) return cat("'", parsed.name.str(), "' closes no '@=' block");
  if (startsWithAny(word, {"if(", "if$", "if!"})) return "'if' needs a space after it";
  if (!parsed.statement.op.empty()) return std::nullopt;
  if (line.find('+') < line.find('=') && hasText(line, "="))
    return "between '+' and '=' only one of , ; | & * may stand, once or twice";
  if (word == "fi" || word == "end") return cat("'", word, "' is not a keyword; an 'if' ends with 'endif'");
  if (word == "elseif" || word == "elsif") return cat("'", word, "' is not a keyword; write 'elif'");
  if (word == "use") return "'use' needs a colon, as in 'use ROLE : Execute'";
  if (word == "include" || word == "error" || word == "warning")
    return cat("'", word, "' needs a colon after it");
  return std::nullopt;
}

std::string whyIllegalName(std::string_view written, std::string_view name) {
  if (written.empty()) return "there is no name before the operator";
  if (name.empty()) return cat("the name ", written, " expands to nothing");
  const std::string_view expansion = written == name ? "" : ", once expanded,";
  return cat("'", name, "'", expansion,
             " is not a legal name: only letters, digits, '_', '.' and '/' are allowed");
}

}  // namespace

std::size_t findBareCarriageReturn(std::string_view text, std::size_t from) {
  for (std::size_t at = from; (at = text.find('\r', at)) != std::string_view::npos;) {
    const std::size_t next = text.find_first_not_of(" \t\r", at);
    if (next != std::string_view::npos && text[next] != '\n') return at;
    at = next;
  }
  return std::string_view::npos;
}

std::optional<OddCharacter> findOddCharacter(std::string_view text) {
  std::optional<OddCharacter> first;
  for (const PastedCharacter& each : kLookalikes) {
    const std::size_t at = text.find(each.bytes);
    if (at != std::string_view::npos && (!first || at < first->range.begin)) {
      first = {{at, at + each.bytes.size()}, std::string(each.description), each.plain};
    }
  }
  const std::size_t at = findBareCarriageReturn(text);
  if (at != std::string_view::npos && (!first || at < first->range.begin))
    first = {{at, at + 1}, "a carriage return with no line feed", "\n"};
  return first;
}

void blameOddCharacter(SyntaxError& error) {
  using Kind = SyntaxErrorKind;
  const bool isAboutSpelling = error.kind == Kind::BadCondition || error.kind == Kind::UnknownTemplate ||
                               error.kind == Kind::BadInclude || error.kind == Kind::MissingFile ||
                               error.kind == Kind::Expansion;
  const std::optional<OddCharacter> odd =
      isAboutSpelling ? findOddCharacter(error.span.text()) : std::nullopt;
  if (!odd) return;
  error.message += cat("; note that it holds ", odd->description);
  error.span = error.span.file->spanOf(odd->range.of(error.span.text()));
}

std::optional<std::string> whyNotText(std::string_view bytes) {
  // Without a byte-order mark, ASCII in UTF-16 shows as every other byte being zero.
  const auto isWideAt = [bytes](std::size_t at) {
    return bytes.size() > 3 && bytes[at] == 0 && bytes[at + 2] == 0 && bytes[1 - at] != 0 &&
           bytes[3 - at] != 0;
  };
  if (startsWithAny(bytes, {"\xFF\xFE", "\xFE\xFF"}) || isWideAt(0) || isWideAt(1)) {
    return "it is UTF-16 text, which HTCondor cannot read; save it as UTF-8";
  }
  if (bytes.find('\0') != std::string_view::npos) return "it holds binary data, not text";
  return std::nullopt;
}

SyntaxError explainBadLine(const TracedText& line, const ParsedLine& parsed, std::string_view name,
                           const Statement* previous) {
  const bool hasOperator = !parsed.statement.op.empty();
  SyntaxError error{.kind = hasOperator ? SyntaxErrorKind::IllegalName : SyntaxErrorKind::MissingOperator,
                    .span = hasOperator ? parsed.statement.nameSpan : line.trimmed().span()};
  const std::optional<std::string> continuation = brokenContinuation(line.str(), previous);
  if (const auto odd = findOddCharacter(parsed.name.str())) {
    error.span = parsed.name.spanOf(odd->range);
    error.message = cat("HTCondor takes ", odd->description, " for part of the name; ",
                        odd->plain == " " ? "use a plain space" : "remove it");
  } else if (const auto slip = knownSlip(line.str(), parsed)) {
    error.message = *slip;
  } else if (continuation) {
    error.message = *continuation;
  } else if (hasOperator) {
    error.message = whyIllegalName(parsed.name.str(), name);
  } else if (line.str().find('@', parsed.name.size()) != std::string::npos) {
    error.message = "expected '=' or '@=' after the name";
  } else {
    error.message = "this line has no '=', so it is neither a setting nor a comment";
  }
  return error;
}

}  // namespace condor_policy::config
