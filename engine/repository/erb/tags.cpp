// Parts a template into its text and the code of its tags.
#include "engine/repository/erb/syntax.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {
namespace {

class ErbTagSplitter {
 public:
  ErbTagSplitter(const TracedText& source, Trim trim) : source_(source), text_(source.str()), trim_(trim) {}

  Result<Script> split() {
    for (std::size_t open = 0; (open = text_.find("<%", at_)) != std::string_view::npos;) {
      if (text_.substr(open).starts_with("<%%")) {
        keep(open + 2);
        ++at_;
        continue;
      }
      std::size_t close = text_.find("%>", open + 2);
      while (close != std::string_view::npos && close > open + 2 && text_[close - 1] == '%')
        close = text_.find("%>", close + 2);
      if (close == std::string_view::npos)
        return Diagnostic{"this tag has no closing '%>'", source_.spanOf({open, open + 2})};
      tag(open, close);
    }
    keep(text_.size());
    flush();
    return std::move(script_);
  }

 private:
  void mark(std::string_view marks) { script_.code.append(marks, {}); }

  void keep(std::size_t end) {
    for (std::size_t escape = 0;
         trim_ == Trim::Epp && (escape = text_.substr(0, end).find("%%>", at_)) < end;) {
      pending_.append(source_, {at_, escape});
      at_ = escape + 1;
    }
    pending_.append(source_, {at_, end});
    at_ = end;
  }

  // A line end in the code is what ends a Ruby comment, so it stands where ERB puts one.
  void flush() {
    if (pending_.empty()) return;
    const bool endsLine = hasText(pending_.str(), "\n");
    script_.literals.emplace(script_.code.size(), std::exchange(pending_, {}));
    mark(cat(Script::kLiteral, endsLine ? "\n" : ""));
  }

  std::size_t pastBlanks(std::size_t from) const {
    return std::min(text_.find_first_not_of(" \t", from), text_.size());
  }
  std::size_t pastLineEnd(std::size_t from) const {
    const std::string_view rest = text_.substr(from);
    return from + (rest.starts_with("\n") ? 1 : 0) + (rest.starts_with("\r\n") ? 2 : 0);
  }

  void tag(std::size_t open, std::size_t close) {
    const char sign = text_[open + 2];
    const std::size_t begin = open + (sign == '=' || sign == '#' || sign == '-' ? 3 : 2);
    const bool dash = close > begin && text_[close - 1] == '-';
    std::size_t indent = open;
    while (indent > at_ && (text_[indent - 1] == ' ' || text_[indent - 1] == '\t')) --indent;
    const bool startsLine = indent == 0 || text_[indent - 1] == '\n';
    const std::size_t blanksEnd = pastBlanks(close + 2);

    bool trimsLeft = false;
    std::size_t next = close + 2;
    if (trim_ == Trim::Dash) {
      trimsLeft = sign == '-' && (startsLine || indent == at_);
      if (dash) next = pastLineEnd(next);
    } else if (trim_ == Trim::Epp) {
      trimsLeft = sign == '-' || text_.substr(open).starts_with("<%#-");
      if (dash) next = pastLineEnd(blanksEnd);
    } else if (pastLineEnd(blanksEnd) > blanksEnd) {
      trimsLeft = sign != '=' && startsLine;
      if (trimsLeft || (sign == '=' && dash)) next = pastLineEnd(blanksEnd);
    }
    keep(trimsLeft ? indent : open);
    flush();

    script_.tags[script_.code.size()] = source_.spanOf({open, close + 2});
    if (sign != '#') {
      if (sign == '=') mark(cat(Script::kPrint));
      script_.code.append(source_, {begin, close - (dash ? 1 : 0)});
      if (trim_ != Trim::Dash) mark("\n");
      mark(cat(Script::kTagEnd));
    }
    if (next > close + 2) mark("\n");
    at_ = next;
  }

  const TracedText& source_;
  std::string_view text_;
  Trim trim_;
  std::size_t at_ = 0;
  TracedText pending_;
  Script script_;
};

}  // namespace

Result<Script> scriptOfTemplate(const TracedText& source, Trim trim) {
  return ErbTagSplitter(source, trim).split();
}

}  // namespace condor_policy::repository::erb
