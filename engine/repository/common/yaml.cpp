#include "engine/repository/common/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/values.h"
#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

using config::Range;

// With aliases written out.
constexpr std::size_t kMaxYamlValues = 1'000'000;

// YAML takes a leading '!' for a tag and drops it, which would turn a condition into its opposite.
constexpr const char* kUnquotedTag = "a value that starts with '!' must be in quotes";

std::string_view charsOf(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

// The parser counts characters and refuses other encodings, so it gets a text of as many ASCII letters.
// Values are then taken from the real text.
std::string masked(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return !isSpace(c) && (c < ' ' || c > '~'); }, 'x');
  return text;
}

// A tab counts as one blank where it indents a line or an item of a list.
void blankIndentingTabs(std::string& text) {
  bool isIndent = true;
  for (char& c : text) {
    if (isIndent && c == '\t') c = ' ';
    isIndent = c == '\n' || c == '\r' || (isIndent && (c == ' ' || c == '-'));
  }
}

// Directives, and the end of a document that has not begun, become comments.
void skipPreamble(std::string& text) {
  for (const std::string_view line : splitAny(text, "\r\n")) {
    if (line.starts_with('%') || trimRight(line) == "...")
      text[static_cast<std::size_t>(line.data() - text.data())] = '#';
    if (!trim(line).empty() && !trim(line).starts_with('#')) return;
  }
}

// The commas of `[a,, b]` and `[, a]` that follow no item.
void blankSpareCommas(std::string& text) {
  const std::string original = text;
  yaml_parser_t scanner;
  yaml_parser_initialize(&scanner);
  yaml_parser_set_input_string(&scanner, reinterpret_cast<const yaml_char_t*>(original.data()),
                               original.size());
  bool awaitsItem = false;
  yaml_token_t token;
  // The scanner slows with each open bracket, and the parser refuses what lies deeper.
  while (scanner.flow_level <= kMaxNesting && yaml_parser_scan(&scanner, &token) != 0 &&
         token.type != YAML_NO_TOKEN) {
    const bool isComma = token.type == YAML_FLOW_ENTRY_TOKEN;
    if (isComma && awaitsItem) text[token.start_mark.index] = ' ';
    awaitsItem = isComma || token.type == YAML_FLOW_SEQUENCE_START_TOKEN ||
                 token.type == YAML_FLOW_MAPPING_START_TOKEN;
    yaml_token_delete(&token);
  }
  yaml_parser_delete(&scanner);
}

// Finds each byte of a scalar's value in the text that it was written as.
class ScalarTracer {
 public:
  ScalarTracer(const TracedText& source, std::string_view plain, Range written, yaml_scalar_style_t style)
      : source_(source), plain_(plain.substr(0, written.end)), at_(written.begin), style_(style) {
    // An anchor or a tag comes first.
    while (at_ < plain_.size() && (plain_[at_] == '&' || plain_[at_] == '!'))
      at_ = plain_.find_first_not_of(" \t\r\n", plain_.find_first_of(" \t\r\n", at_));
    if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE) at_ = plain_.find('\n', at_);
    if (style != YAML_PLAIN_SCALAR_STYLE && at_ < plain_.size()) ++at_;
    run_ = at_ = std::min(at_, plain_.size());
  }

  TracedText trace(std::string_view value) && {
    while (!value.empty()) {
      const char written = at_ < plain_.size() ? plain_[at_] : '\0';
      if (written == '\\' && style_ == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
        value.remove_prefix(readEscape(value));
      } else if (written == value.front()) {
        ++at_;
        value.remove_prefix(1);
        if (written == '\'' && style_ == YAML_SINGLE_QUOTED_SCALAR_STYLE) replace(1, {});
      } else if (isSpace(written) && !(written == '\n' && value.front() == ' ')) {
        replace(1, {});
      } else {
        replace(written == '\n' ? 1 : 0, value.substr(0, 1));
        value.remove_prefix(1);
      }
    }
    replace(0, {});
    return std::move(result_);
  }

 private:
  // Returns how many bytes of the value it gave.
  std::size_t readEscape(std::string_view value) {
    const char letter = at_ + 1 < plain_.size() ? plain_[at_ + 1] : '\0';
    if (letter == '\n' || letter == '\r') {
      replace(std::min(plain_.find_first_not_of(" \t\r\n", at_ + 1), plain_.size()) - at_, {});
      return 0;
    }
    std::size_t bytes = 1;
    while (bytes < value.size() && (value[bytes] & 0xC0) == 0x80) ++bytes;
    replace(letter == 'x' ? 4 : letter == 'u' ? 6 : letter == 'U' ? 10 : 2, value.substr(0, bytes));
    return bytes;
  }

  // The next `length` bytes of the text give `meaning`.
  void replace(std::size_t length, std::string_view meaning) {
    result_.append(source_, {run_, at_});
    const std::size_t end = std::min(at_ + length, plain_.size());
    if (!meaning.empty()) result_.append(madeAt(meaning, source_.spanOf({at_, end})));
    run_ = at_ = end;
  }

  const TracedText& source_;
  std::string_view plain_;
  std::size_t at_;
  // Where the bytes start that were taken as they stand, and are not in the result yet.
  std::size_t run_ = 0;
  yaml_scalar_style_t style_;
  TracedText result_;
};

// Unknown if it is text.
Data typedValue(std::string_view text) {
  if (isWordOf(text, "~ null Null NULL")) return Data::null();
  if (isWordOf(text, "true True TRUE yes Yes YES on On ON")) return Data::boolean(true);
  if (isWordOf(text, "false False FALSE no No NO off Off OFF")) return Data::boolean(false);
  if (text.empty() || !(isDigit(text.front()) || text.front() == '-' || text.front() == '.')) return {};
  const std::string digits = replaceAll(text, "_", "");
  return hasText(digits, ".") ? parsedReal(digits) : parsedIntegerLiteral(digits);
}

class YamlParser {
 public:
  YamlParser(const TracedText& text, const YamlOptions& options)
      : text_(text), plain_(masked(text.str())), options_(options) {
    if (options.forgiving) {
      blankIndentingTabs(plain_);
      skipPreamble(plain_);
      blankSpareCommas(plain_);
    }
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(plain_.data()),
                                 plain_.size());
  }
  YamlParser(const YamlParser&) = delete;
  YamlParser& operator=(const YamlParser&) = delete;
  ~YamlParser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Result<std::vector<Data>> readDocuments() {
    std::vector<Data> documents;
    while (advance() && event_.type != YAML_STREAM_END_EVENT) {
      if (event_.type == YAML_DOCUMENT_START_EVENT && advance())
        documents.push_back(readValue(0, options_.typed));
    }
    if (error_) return *error_;
    return documents;
  }

 private:
  struct Anchored {
    Data value;
    std::size_t count = 0;
  };

  bool advance() {
    yaml_event_delete(&event_);
    if (!error_ && yaml_parser_parse(&parser_, &event_) == 0) {
      const std::size_t at = std::min(parser_.problem_mark.index, trimRight(plain_).size());
      const std::string_view line =
          std::string_view(plain_).substr(0, at).substr(at == 0 ? 0 : plain_.rfind('\n', at - 1) + 1);
      if (options_.strict && hasText(line, ": !")) fail(kUnquotedTag, text_.spanOf({at, at}));
      fail(cat("this is not valid YAML: ", parser_.problem != nullptr ? parser_.problem : "it is too large"),
           text_.spanOf({at, at}));
    }
    return !error_;
  }

  Range range() const {
    return {std::min(event_.start_mark.index, plain_.size()), std::min(event_.end_mark.index, plain_.size())};
  }
  Span place() const { return text_.spanOf(range()); }

  void fail(std::string message, const Span& span) {
    if (!error_) error_ = Diagnostic{std::move(message), span};
  }

  Data readValue(int depth, bool typed) {
    if (depth > kMaxNesting) fail(cat("this is nested past the limit of ", kMaxNesting, " levels"), place());
    if (++values_ > kMaxYamlValues)
      fail(cat("with its aliases written out, this passes the limit of ", kMaxYamlValues, " values"),
           place());
    if (error_) return {};
    if (event_.type == YAML_ALIAS_EVENT) return readAlias();

    const bool isScalar = event_.type == YAML_SCALAR_EVENT;
    const bool isList = event_.type == YAML_SEQUENCE_START_EVENT;
    const auto& data = event_.data;
    const std::string anchor(charsOf(isScalar ? data.scalar.anchor
                                     : isList ? data.sequence_start.anchor
                                              : data.mapping_start.anchor));
    const std::string tag(charsOf(isScalar ? data.scalar.tag
                                  : isList ? data.sequence_start.tag
                                           : data.mapping_start.tag));
    const Span start = place();
    if (options_.strict && !tag.empty()) fail(kUnquotedTag, start);

    const std::size_t before = values_;
    Data value = isScalar ? readScalar(typed && tag.empty()) : isList ? readList(depth) : readMap(depth);
    // CloudFormation's !Sub leaves its ${name} in the text, where it becomes a hole.
    const bool keepsText = tag == "!unsafe" || (isScalar && tag == "!Sub");
    if (tag.starts_with('!') && !keepsText) value = Data::text(holeFor(start));
    if (!anchor.empty()) anchors_[anchor] = {value, values_ - before};
    return value;
  }

  Data readAlias() {
    const auto found = anchors_.find(std::string(charsOf(event_.data.alias.anchor)));
    if (options_.strict) {
      fail("YAML aliases are not supported; if this is a pattern that starts with '*', put it in quotes",
           place());
    } else if (found == anchors_.end()) {
      fail("this is not valid YAML: the alias has no anchor", place());
    }
    if (error_) return {};
    values_ += found->second.count;
    return found->second.value;
  }

  Data readScalar(bool typed) const {
    const auto& scalar = event_.data.scalar;
    const std::string_view value(charsOf(scalar.value).data(), scalar.length);
    if (scalar.style == YAML_PLAIN_SCALAR_STYLE) {
      if (value.empty()) return Data::null();
      if (Data other = typed ? typedValue(value) : Data(); other.isKnown()) return other;
    }
    return Data::text(ScalarTracer(text_, plain_, range(), scalar.style).trace(value));
  }

  Data readList(int depth) {
    Data::Items items;
    while (advance() && event_.type != YAML_SEQUENCE_END_EVENT)
      items.push_back(readValue(depth + 1, options_.typed));
    return Data::list(std::move(items));
  }

  Data readMap(int depth) {
    Data::Members merged;
    Data::Members members;
    std::set<std::string> keys;
    while (advance() && event_.type != YAML_MAPPING_END_EVENT) {
      const Span written = place();
      const Data key = readValue(depth + 1, false);
      const Span name = key.str().empty() ? written : key.asText().span();
      if (options_.strict && !key.is(DataKind::Text)) fail("a key must be a plain name", written);
      if (options_.strict && !keys.insert(key.str()).second)
        fail(cat("'", key.str(), "' is given twice"), name);
      if (!advance()) break;
      const Data value = readValue(depth + 1, options_.typed);
      if (key.str() != "<<" || options_.strict) {
        members.emplace_back(key.str(), value.fromVariable(name));
        continue;
      }
      // Of several maps to merge, the first wins.
      for (const Data& map : oneOrMany(value))
        merged.insert(merged.begin(), map.members().begin(), map.members().end());
    }
    members.insert(members.begin(), merged.begin(), merged.end());
    return Data::map(std::move(members));
  }

  const TracedText& text_;
  std::string plain_;
  YamlOptions options_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchored> anchors_;
  std::size_t values_ = 0;
  std::optional<Diagnostic> error_;
};

}  // namespace

Result<std::vector<Data>> parseYaml(const TracedText& text, const YamlOptions& options) {
  if (text.str().find('\0') != std::string::npos)
    return Diagnostic{
        cat(text.span() ? text.span().file->name() : "this", " is binary or UTF-16; save it as UTF-8")};
  return YamlParser(text, options).readDocuments();
}

std::string yamlScalar(std::string_view text) {
  const auto isPlain = [](char c) { return isWordCharacter(c) || c == '.' || c == '/' || c == '-'; };
  if (!text.empty() && text.front() != '-' && std::ranges::all_of(text, isPlain)) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const bool isControl = static_cast<unsigned char>(c) < ' ' || c == '\x7F';
    quoted += isControl ? cat("\\x", percentEncode({&c, 1}, [](char) { return true; }).substr(1)) : cat(c);
  }
  return quoted + '"';
}

}  // namespace condor_policy::repository
