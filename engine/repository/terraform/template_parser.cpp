// Quoted text, heredocs and template files. HCL takes literal text a line at a time, so `~` strips no
// further than the next or the last line end.
#include <algorithm>
#include <utility>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/terraform/parser.h"
#include "engine/source/text.h"

namespace condor_policy::repository::terraform {
namespace {

void dropStart(HclNode& text, std::size_t count) {
  text.value = Data::text(sliceFrom(text.value.asText(), count));
}

std::size_t indentOf(const HclNode& text) {
  return text.value.str().size() - trimLeft(text.value.str()).size();
}

}  // namespace

bool HclParser::atTemplateEnd(std::string_view end) {
  if (at_ == text_.size()) {
    if (!end.empty()) fail(cat("the closing ", end, " is missing"));
    return true;
  }
  if (end == "\"") {
    if (text_[at_] == '\n') fail("the closing \" is missing");
    return error_ || (text_[at_] == '"' && accept("\""));
  }
  if (end.empty() || text_[at_ - 1] != '\n') return false;
  const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
  if (trim(line) == end) at_ += line.size();
  return trim(line) == end;
}

TracedText HclParser::literalPart(bool isQuoted) {
  TracedText text;
  std::size_t run = at_;
  while (at_ < text_.size()) {
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with("${") || rest.starts_with("%{") ||
        (isQuoted && (rest.front() == '"' || rest.front() == '\n')))
      break;
    if (rest.starts_with("$${") || rest.starts_with("%%{")) {
      text.append(source_, {run, at_});
      run = at_ + 1;
      at_ += 3;
    } else if (isQuoted && rest.size() > 1 && rest.front() == '\\') {
      const std::size_t which = std::string_view("nrt\"\\").find(rest[1]);
      const std::size_t written = rest[1] == 'u' ? 6 : rest[1] == 'U' ? 10 : 2;
      const std::size_t length = std::min(written, rest.size());
      const Span span = source_.spanOf({at_, at_ + length});
      text.append(source_, {run, at_});
      text.append(which == std::string_view::npos ? holeFor(span) : madeAt(cat("\n\r\t\"\\"[which]), span));
      run = at_ += length;
    } else if (text_[at_++] == '\n') {
      break;
    }
  }
  text.append(source_, {run, at_});
  return text;
}

HclParser::TemplatePart HclParser::tagPart(bool& stripsAfter) {
  const std::size_t begin = at_;
  const bool before = std::exchange(skipsNewlines_, true);
  at_ += text_.substr(at_ + 2).starts_with('~') ? 3 : 2;
  TemplatePart part{{HclForm::Print}, text_[begin] == '%' ? word() : std::string()};
  if (part.word == "for") {
    readLoopHead(part.node);
  } else if (part.word.empty() || part.word == "if") {
    part.node.operands.push_back(expression());
  }
  stripsAfter = accept("~");
  expect("}");
  skipsNewlines_ = before;
  part.node.span = source_.spanOf({begin, at_});
  return part;
}

HclNode HclParser::nest(TemplateParts& parts, std::size_t& next) {
  HclNode whole{HclForm::Template};
  if (++depth_ > kMaxNesting) fail({});
  const auto closes = [&](std::string_view word) {
    return next < parts.size() && parts[next].word == word && ++next > 0;
  };
  while (!error_ && next < parts.size() &&
         (parts[next].word.empty() || parts[next].word == "if" || parts[next].word == "for")) {
    const std::string word = parts[next].word;
    HclNode& node = whole.operands.emplace_back(std::move(parts[next++].node));
    if (word.empty()) continue;
    node.kind = word == "if" ? HclForm::If : HclForm::For;
    node.operands.push_back(nest(parts, next));
    node.operands.back().span = node.span;
    if (word == "if" && closes("else")) {
      const Span tag = parts[next - 1].node.span;
      node.operands.push_back(nest(parts, next));
      node.operands.back().span = tag;
    }
    if (!closes("end" + word) && !error_)
      error_ = Diagnostic{cat("this '", word, "' has no 'end", word, "'"), node.span};
  }
  --depth_;
  return whole;
}

HclNode HclParser::readTemplate(std::string_view end, bool dedents) {
  TemplateParts parts;
  const auto isText = [](const TemplatePart& part) { return part.node.kind == HclForm::Text; };
  for (bool strips = false; !atTemplateEnd(end);) {
    const std::string_view rest = text_.substr(at_);
    if (!rest.starts_with("${") && !rest.starts_with("%{")) {
      parts.push_back({{.kind = HclForm::Text, .value = Data::text(literalPart(end == "\""))}});
      if (std::exchange(strips, false)) dropStart(parts.back().node, indentOf(parts.back().node));
      continue;
    }
    if (rest.substr(2).starts_with('~') && !parts.empty() && isText(parts.back())) {
      Data& last = parts.back().node.value;
      last = Data::text(last.asText().slice({0, trimRight(last.str()).size()}));
    }
    parts.push_back(tagPart(strips));
  }

  std::vector<HclNode*> lineStarts;
  std::size_t margin = SIZE_MAX;
  for (std::size_t i = 0; dedents && i < parts.size(); ++i) {
    const std::string& text = parts[i].node.value.str();
    if ((i > 0 && !parts[i - 1].node.value.str().ends_with('\n')) ||
        (trim(text).empty() && text.ends_with('\n')))
      continue;
    margin = std::min(margin, indentOf(parts[i].node));
    if (isText(parts[i])) lineStarts.push_back(&parts[i].node);
  }
  for (HclNode* const text : lineStarts) dropStart(*text, margin);

  std::size_t next = 0;
  HclNode whole = nest(parts, next);
  if (next < parts.size() && !error_)
    error_ = Diagnostic{cat("this '", parts[next].word, "' belongs to no open tag"), parts[next].node.span};
  if (error_) at_ = text_.size();
  return whole;
}

Result<HclNode> HclParser::readTemplateFile() {
  HclNode whole = readTemplate({});
  if (error_) return *error_;
  return whole;
}

}  // namespace condor_policy::repository::terraform
