#include "engine/config/line_reader.h"

#include <algorithm>

#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

// The backslash may be an earlier line's: after `\\`, a blank line continues as well.
bool dropFinalBackslash(std::vector<Range>& parts, std::string_view text) {
  if (parts.empty() || text[parts.back().end - 1] != '\\') return false;
  if (--parts.back().end == parts.back().begin) parts.pop_back();
  return true;
}

}  // namespace

std::optional<LogicalLine> LineReader::next(bool oldComments) {
  using Role = PhysicalLine::Role;
  const std::string_view text = text_.str();
  if (at_ == text.size()) return std::nullopt;
  LogicalLine logical;
  std::vector<Range> parts;
  for (bool continued = true; continued && at_ < text.size();) {
    const Range whole{at_, std::min(text.find('\n', at_), text.size())};
    const std::size_t begin = whole.end - trimLeft(whole.of(text)).size();
    Range kept{begin, begin + trim(whole.of(text)).size()};
    if (logical.lines.empty()) logical.offset = begin;
    PhysicalLine& line = logical.lines.emplace_back(PhysicalLine{.span = text_.spanOf(kept)});
    at_ = std::min(whole.end + 1, text.size());
    if (whole.end == text.size()) {
      parts.push_back(whole);
      break;
    }
    ++newlines_;

    const bool isComment = kept.of(text).starts_with('#') && !oldComments;
    const bool isFirst = parts.empty();
    if (isComment && !isFirst) kept.begin = kept.end - 1;
    if (kept.begin < kept.end) parts.push_back(kept);
    continued = line.continued = dropFinalBackslash(parts, text) && !(isComment && isFirst);
    if (isComment && !isFirst) line.role = continued ? Role::SkippedComment : Role::EndingComment;
    if (kept.begin == kept.end && !isFirst && !continued) line.role = Role::EndingBlank;
  }
  for (const Range part : parts) logical.text.append(text_, part);
  return logical;
}

}  // namespace condor_policy::config
