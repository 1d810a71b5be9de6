#include "engine/classad/ad_cursor.h"

namespace condor_policy::classad {

bool AdCursor::skipPast(std::string_view mark) {
  const std::size_t found = text.find(mark, at);
  at = found == std::string_view::npos ? text.size() : found + mark.size();
  return found != std::string_view::npos;
}

bool AdCursor::skipQuoted() {
  const char quote = text[at];
  for (std::size_t close = text.find(quote, at + 1); close != std::string_view::npos;
       close = text.find(quote, close + 1)) {
    std::size_t backslashes = 0;
    while (text[close - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 != 0) continue;
    at = close + 1;
    return true;
  }
  at = text.size();
  return false;
}

void AdCursor::skipLine() {
  if (accept(kByteOrderMark)) return;
  const std::string_view line = lineFrom(text, at);
  at += line.size();
  if (!isBanner(line) && !line.starts_with('#')) index.passOver(trimRight(line), "this is no part of an ad");
}

void AdCursor::giveUp(std::string_view wanted) {
  if (trimLeft(rest()).empty()) {
    const std::string_view content = trimRight(text);
    index.warn(content.substr(content.size() - 1),
               "the file ends in the middle of an ad, which may lack attributes");
    index.endAd(text.data() + text.size());
  } else {
    index.refuse(text.substr(at, 1), cat("this ad is malformed: ", wanted, " must come here"));
  }
  at = text.size();
}

}  // namespace condor_policy::classad
