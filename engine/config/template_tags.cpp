#include "engine/config/template_tags.h"

#include <algorithm>
#include <map>
#include <optional>

#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

using TagKind = TemplateTag::Kind;

bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool hasExtension(std::string_view name, std::initializer_list<std::string_view> extensions) {
  const std::size_t dot = name.rfind('.');
  return dot != std::string_view::npos && isAmong(toLower(name.substr(dot + 1)), extensions);
}

bool mayHavePlaceholders(std::string_view name) {
  return hasExtension(name, {"in", "template", "tmpl", "tpl"});
}

std::string_view leadingWord(std::string_view code) {
  return code.substr(0, std::find_if_not(code.begin(), code.end(), isWordCharacter) - code.begin());
}

// Without the marks that trim white space: `{%- x -%}`.
std::string_view bareCode(std::string_view code) {
  if (!code.empty() && (code.front() == '-' || code.front() == '+')) code.remove_prefix(1);
  if (code.ends_with('-') || code.ends_with('+')) code.remove_suffix(1);
  return trim(code);
}

TagKind jinjaStatementKind(std::string_view code) {
  const std::string_view word = leadingWord(code);
  if (isAmong(word, {"if", "for", "macro", "block", "filter", "call", "with", "raw"})) return TagKind::Open;
  if (word == "set" && code.find('=') == std::string_view::npos) return TagKind::Open;
  if (isAmong(word, {"else", "elif"})) return TagKind::Next;
  if (word.starts_with("end")) return TagKind::Close;
  return isAmong(word, {"include", "extends"}) ? TagKind::Output : TagKind::Silent;
}

// Go's templates put their control words in the brackets that Jinja keeps for output.
TagKind doubleBraceKind(std::string_view code) {
  const std::string_view word = leadingWord(code);
  if (isAmong(word, {"if", "range", "with", "define"}) && code.substr(word.size()).starts_with(' ')) {
    return TagKind::Open;
  }
  if (code == "end") return TagKind::Close;
  if (code.starts_with("/*")) return TagKind::Silent;
  return word == "else" ? TagKind::Next : TagKind::Output;
}

// One statement of Ruby or of Puppet's language.
TagKind rubyStatementKind(std::string_view code) {
  if (code.starts_with('#')) return TagKind::Silent;
  code = trimRight(code.substr(0, code.find(" # ")));
  const std::string_view word = leadingWord(code);
  const bool closes = word == "end" || code.starts_with('}');
  if (code.ends_with('|') && code.size() > 1)
    code = trimRight(code.substr(0, code.rfind('|', code.size() - 2)));
  const bool opens = code.ends_with('{') || code.ends_with(" do") || code.ends_with(")do");
  if (isAmong(word, {"else", "elsif", "when", "rescue"})) return opens ? TagKind::Open : TagKind::Next;
  if (closes) return opens ? TagKind::Next : TagKind::Close;
  const bool isComplete = code.ends_with(" end") || code.ends_with('}');
  const bool isKeyword = isAmong(word, {"if", "unless", "case", "while", "until", "for", "begin", "def"});
  return opens || (isKeyword && !isComplete) ? TagKind::Open : TagKind::Silent;
}

// No config has a line that is just `@NAME@`, unless it closes a block of that odd name.
bool hasPlaceholderLine(std::string_view text) {
  if (text.find('@') == std::string_view::npos) return false;
  for (std::string_view line : splitAny(text, "\n")) {
    line = trim(line);
    if (line.size() > 2 && line.front() == '@' && line.back() == '@' &&
        leadingWord(line.substr(1)).size() == line.size() - 2) {
      return text.find(cat("@=", line.substr(1))) == std::string_view::npos;
    }
  }
  return false;
}

class TagScanner {
 public:
  TagScanner(std::string_view text, std::string_view fileName)
      : text_(text),
        named_(isNamedAsTemplate(fileName)),
        placeholders_(mayHavePlaceholders(fileName) || hasPlaceholderLine(text)) {}

  std::vector<TemplateTag> run() {
    const std::string_view starts = placeholders_ ? "{<$@" : "{<";
    for (std::size_t at = 0; (at = text_.find_first_of(starts, at)) != std::string_view::npos;) {
      const std::size_t before = tags_.size();
      scanAt(at);
      at = tags_.size() > before ? tags_.back().range.end : at + 1;
    }
    return tags_;
  }

 private:
  void scanAt(std::size_t at) {
    if (std::optional<TemplateTag> tag = between(at, "{{", "}}")) {
      // A ClassAd list of lists starts the same way.
      if (!named_ && (tag->code.find_first_of("{}") != std::string_view::npos || tag->code.empty() ||
                      isDigit(tag->code.front()))) {
        return;
      }
      add(*tag, doubleBraceKind(tag->code));
    } else if ((tag = between(at, "{%", "%}"))) {
      add(*tag, jinjaStatementKind(tag->code));
    } else if ((tag = named_ ? between(at, "{#", "#}") : std::nullopt) || (tag = between(at, "<%#", "%>"))) {
      add(*tag, TagKind::Silent);
    } else if ((tag = between(at, "<%=", "%>"))) {
      add(*tag, TagKind::Output);
    } else if ((tag = between(at, "<%", "%>"))) {
      addRubyCode(*tag);
    } else if (placeholders_) {
      scanPlaceholder(at);
    }
  }

  std::optional<TemplateTag> between(std::size_t at, std::string_view open, std::string_view close) {
    if (!text_.substr(at).starts_with(open)) return std::nullopt;
    // Remembered, or a file of unclosed tags would be searched once for each.
    std::size_t& end = nextClose_[close];
    if (end < at + open.size()) end = text_.find(close, at + open.size());
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view code = Range{at + open.size(), end}.of(text_);
    if (!named_ && code.size() > kLongestUnannouncedTag) return std::nullopt;
    return TemplateTag{.range = {at, end + close.size()}, .code = bareCode(code)};
  }

  void add(TemplateTag tag, TagKind kind) {
    tag.kind = kind;
    tags_.push_back(tag);
  }

  void addRubyCode(TemplateTag tag) {
    std::vector<TagKind> effects;
    for (const std::string_view statement : splitAny(tag.code, "\n;")) {
      const TagKind kind = rubyStatementKind(trim(statement));
      const bool isInsideTag = !effects.empty() && effects.back() == TagKind::Open;
      if (isInsideTag && kind == TagKind::Close) {
        effects.pop_back();
      } else if (kind != TagKind::Silent && !(isInsideTag && kind == TagKind::Next)) {
        effects.push_back(kind);
      }
    }
    if (effects.empty()) effects.push_back(TagKind::Silent);
    for (const TagKind kind : effects) {
      add(tag, kind);
      tag.range.begin = tag.range.end;
    }
  }

  void scanPlaceholder(std::size_t at) {
    if (const std::optional<TemplateTag> braced = between(at, "${", "}"))
      return add(*braced, TagKind::Output);
    const std::string_view name = leadingWord(text_.substr(at + 1));
    if (name.empty() || isDigit(name.front())) return;
    const std::size_t end = at + 1 + name.size();
    if (text_[at] == '@' && text_.substr(end).starts_with('@')) {
      add({.range = {at, end + 1}, .code = name}, TagKind::Output);
    } else if (text_[at] == '$' && !text_.substr(end).starts_with('(')) {
      add({.range = {at, end}, .code = name}, TagKind::Output);
    }
  }

  // In a file whose name does not say that it is a template.
  static constexpr std::size_t kLongestUnannouncedTag = 400;

  std::string_view text_;
  bool named_;
  bool placeholders_;
  std::map<std::string_view, std::size_t> nextClose_;
  std::vector<TemplateTag> tags_;
};

}  // namespace

std::vector<TemplateTag> findTemplateTags(std::string_view text, std::string_view fileName) {
  return TagScanner(text, fileName).run();
}

bool isNamedAsTemplate(std::string_view fileName) {
  return mayHavePlaceholders(fileName) || hasExtension(fileName, {"j2", "jinja", "jinja2", "erb", "epp"});
}

}  // namespace condor_policy::config
