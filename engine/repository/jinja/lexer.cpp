// Splits a template into text and tags, and a tag into tokens.
#include <algorithm>
#include <array>
#include <utility>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/values.h"
#include "engine/repository/jinja/syntax.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

class TokenScanner {
 public:
  TokenScanner(const TracedText& source, std::size_t from, bool literalBackslashes)
      : source_(source), text_(source.str()), at_(from), literalBackslashes_(literalBackslashes) {}

  // Stops before `close` and any sign that belongs to it. False if the tokens do not get there.
  bool scan(std::string_view close, std::vector<JinjaToken>& tokens) {
    for (int open = 0;;) {
      while (at_ < text_.size() && isSpace(text_[at_])) ++at_;
      const std::string_view rest = text_.substr(at_);
      if (rest.empty()) return close.empty();
      const bool hasSign = rest.front() == '-' || rest.front() == '+';
      if (open <= 0 && !close.empty() && rest.substr(hasSign ? 1 : 0).starts_with(close)) return true;
      if (rest.starts_with("{{") || rest.starts_with("{%")) return false;
      tokens.push_back(token());
      const JinjaToken& last = tokens.back();
      if (last.kind == JinjaTokenKind::End) return false;
      if (isWordOf(last.text, "( [ {")) ++open;
      if (isWordOf(last.text, ") ] }")) --open;
    }
  }
  std::size_t place() const { return at_; }

 private:
  JinjaToken token() {
    const char first = text_[at_];
    if (first == '"' || first == '\'') return quoted(first);
    if (isDigit(first)) return number();
    const std::size_t begin = at_;
    while (at_ < text_.size() && isWordCharacter(text_[at_])) ++at_;
    const std::string word(text_.substr(begin, at_ - begin));
    if (hasText(word, config::kHoleText)) return {JinjaTokenKind::Literal};
    if (!word.empty()) return {JinjaTokenKind::Name, word};
    for (const std::string_view sign : {"**", "//", "==", "!=", "<=", ">="}) {
      if (!text_.substr(at_).starts_with(sign)) continue;
      at_ += 2;
      return {JinjaTokenKind::Sign, std::string(sign)};
    }
    if (std::string_view("+-*/%~[](){}<>=.:|,").find(first) == kNowhere) return {};
    return {JinjaTokenKind::Sign, cat(text_[at_++])};
  }

  JinjaToken number() {
    const std::size_t begin = at_;
    const auto digitAt = [this](std::size_t at) { return at < text_.size() && isDigit(text_[at]); };
    const auto skipDigits = [&](std::size_t from) {
      for (at_ = from; digitAt(at_) || (digitAt(at_ + 1) && text_[at_] == '_');) ++at_;
    };
    skipDigits(at_);
    const std::size_t whole = at_;
    // In a.0.1 these are two indexes.
    if (begin == 0 || text_[begin - 1] != '.') {
      if (digitAt(at_ + 1) && text_[at_] == '.') skipDigits(at_ + 1);
      const bool hasSign = digitAt(at_ + 2) && (text_[at_ + 1] == '-' || text_[at_ + 1] == '+');
      if ((hasSign || digitAt(at_ + 1)) && toLower(text_[at_]) == 'e') skipDigits(at_ + (hasSign ? 2 : 1));
    }
    const std::string digits = replaceAll(text_.substr(begin, at_ - begin), "_", "");
    return {JinjaTokenKind::Literal, {}, at_ == whole ? parsedInteger(digits) : parsedReal(digits)};
  }

  JinjaToken quoted(char quote) {
    constexpr std::string_view kLetters = "ntr\\'\"\nabfv";
    constexpr std::string_view kMeanings = "\n\t\r\\'\" \a\b\f\v";
    TracedText value;
    bool isKnown = true;
    std::size_t run = ++at_;
    for (; at_ < text_.size() && text_[at_] != quote; ++at_) {
      if (text_[at_] != '\\' || at_ + 1 == text_.size()) continue;
      const char letter = text_[++at_];
      if (literalBackslashes_) continue;
      // An escape by number or by name.
      isKnown = isKnown && std::string_view("01234567xuUN").find(letter) == kNowhere;
      const std::size_t which = kLetters.find(letter);
      if (which == kNowhere) continue;
      value.append(source_, {run, at_ - 1});
      if (letter != '\n')
        value.append(madeAt(kMeanings.substr(which, 1), source_.spanOf({at_ - 1, at_ + 1})));
      run = at_ + 1;
    }
    if (at_ >= text_.size()) return {};
    if (run < at_) value.append(source_, {run, at_});
    ++at_;
    return {JinjaTokenKind::Literal, {}, Data::text(isKnown ? std::move(value) : holeFor({}))};
  }

  const TracedText& source_;
  std::string_view text_;
  std::size_t at_;
  bool literalBackslashes_;
};

class JinjaTagSplitter {
 public:
  JinjaTagSplitter(const TracedText& source, JinjaSettings& settings)
      : source_(source), text_(source.str()), settings_(settings) {}

  Result<std::vector<JinjaPiece>> run() {
    readHeader();
    const std::array<const std::string*, 3> starts{&settings_.variableStart, &settings_.blockStart,
                                                   &settings_.commentStart};
    for (std::size_t tag = at_; tag < text_.size();) {
      const std::string* start = nullptr;
      for (const std::string* const each : starts) {
        if (text_[tag] == each->front() && text_.substr(tag).starts_with(*each) &&
            (start == nullptr || each->size() > start->size()))
          start = each;
      }
      if (start != nullptr && !readTag(tag, *start))
        return Diagnostic{cat("this '", *start, "' is never closed"),
                          source_.spanOf({tag, tag + start->size()})};
      tag = start != nullptr ? at_ : tag + 1;
    }
    addText(text_.size());
    return std::move(pieces_);
  }

 private:
  // #jinja2: trim_blocks: False, lstrip_blocks: True
  void readHeader() {
    constexpr std::string_view kHeader = "#jinja2:";
    if (!text_.starts_with(kHeader)) return;
    at_ = std::min(text_.find('\n'), text_.size() - 1) + 1;
    for (const TracedText& setting : source_.slice({kHeader.size(), at_}).split(",")) {
      const std::size_t colon = setting.str().find(':');
      if (colon == kNowhere) continue;
      settings_.set(trim(std::string_view(setting.str()).substr(0, colon)),
                    parseExpression(setting.slice({colon + 1, setting.size()})).value);
    }
  }

  char signAt(std::size_t at) const {
    return at < text_.size() && (text_[at] == '-' || text_[at] == '+') ? text_[at] : '\0';
  }

  void addText(std::size_t end) {
    if (at_ < end) pieces_.push_back({JinjaPieceKind::Text, source_.slice({at_, end})});
  }

  void addTextBefore(std::size_t tag, char sign, bool isPrint) {
    std::size_t end = tag;
    while (end > at_ && isSpace(text_[end - 1]) && (sign == '-' || text_[end - 1] != '\n')) --end;
    const bool startsLine = end == 0 || text_[end - 1] == '\n';
    addText(sign == '-' || (sign != '+' && !isPrint && settings_.lstripBlocks && startsLine) ? end : tag);
  }

  void skipAfter(std::size_t end, char sign, bool trims) {
    at_ = end;
    while (sign == '-' && at_ < text_.size() && isSpace(text_[at_])) ++at_;
    if (sign != '\0' || !trims) return;
    if (text_.substr(at_).starts_with("\r\n")) ++at_;
    if (text_.substr(at_).starts_with('\n')) ++at_;
  }

  bool readTag(std::size_t tag, const std::string& start) {
    const bool isPrint = &start == &settings_.variableStart;
    const bool isComment = &start == &settings_.commentStart;
    const std::string& close = isPrint     ? settings_.variableEnd
                               : isComment ? settings_.commentEnd
                                           : settings_.blockEnd;
    const char sign = signAt(tag + start.size());
    const std::size_t inside = tag + start.size() + (sign != '\0' ? 1 : 0);
    addTextBefore(tag, sign, isPrint);

    JinjaPiece piece{isPrint ? JinjaPieceKind::Print : JinjaPieceKind::Block};
    TokenScanner scanner(source_, inside, isPrint && settings_.literalBackslashes);
    const bool isWhole = !isComment && scanner.scan(close, piece.tokens);
    const std::size_t end = text_.find(close, isWhole ? scanner.place() : inside);
    if (end == kNowhere) return false;
    // Its first word still says what kind of tag it is.
    if (!isWhole) piece.tokens.resize(std::min<std::size_t>(piece.tokens.size(), 1));
    if (!isWhole) piece.tokens.emplace_back();
    piece.span = source_.spanOf({tag, end + close.size()});

    const bool isRaw = !isPrint && piece.tokens.size() == 1 && piece.tokens.front().text == "raw";
    skipAfter(end + close.size(), end > inside ? signAt(end - 1) : '\0',
              settings_.trimBlocks && !isPrint && !isRaw);
    if (isRaw) return readRaw();
    if (!isComment) pieces_.push_back(std::move(piece));
    return true;
  }

  bool readRaw() {
    for (std::size_t tag = at_; (tag = text_.find(settings_.blockStart, tag)) != kNowhere; ++tag) {
      const char sign = signAt(tag + settings_.blockStart.size());
      std::string_view rest =
          trimLeft(text_.substr(tag + settings_.blockStart.size() + (sign != '\0' ? 1 : 0)));
      if (!rest.starts_with("endraw")) continue;
      rest = trimLeft(rest.substr(std::string_view("endraw").size()));
      const char lastSign = signAt(text_.size() - rest.size());
      rest.remove_prefix(lastSign != '\0' ? 1 : 0);
      if (!rest.starts_with(settings_.blockEnd)) continue;
      addTextBefore(tag, sign, false);
      skipAfter(text_.size() - rest.size() + settings_.blockEnd.size(), lastSign, settings_.trimBlocks);
      return true;
    }
    return false;
  }

  const TracedText& source_;
  std::string_view text_;
  JinjaSettings& settings_;
  // Where the text starts that is in no piece yet.
  std::size_t at_ = 0;
  std::vector<JinjaPiece> pieces_;
};

}  // namespace

void JinjaSettings::set(std::string_view name, const Data& value) {
  // Jinja asks only whether the value is true, so the text "False" turns a setting on.
  const bool isOn = value.asBoolean() || value.asInteger() != 0 || !value.str().empty();
  if (name == "trim_blocks") trimBlocks = isOn;
  if (name == "lstrip_blocks") lstripBlocks = isOn;
  if (value.str().empty()) return;
  if (name == "block_start_string") blockStart = value.str();
  if (name == "block_end_string") blockEnd = value.str();
  if (name == "variable_start_string") variableStart = value.str();
  if (name == "variable_end_string") variableEnd = value.str();
  if (name == "comment_start_string") commentStart = value.str();
  if (name == "comment_end_string") commentEnd = value.str();
}

Result<std::vector<JinjaPiece>> splitTemplate(const TracedText& source, JinjaSettings& settings) {
  return JinjaTagSplitter(source, settings).run();
}

std::vector<JinjaToken> tokensOf(const TracedText& expression) {
  std::vector<JinjaToken> tokens;
  if (!TokenScanner(expression, 0, false).scan({}, tokens)) tokens.emplace_back();
  return tokens;
}

}  // namespace condor_policy::repository::jinja
