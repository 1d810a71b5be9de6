#pragma once

#include <cstddef>
#include <string_view>

#include "engine/classad/ad_formats.h"
#include "engine/classad/ad_index.h"

namespace condor_policy::classad {

// What the scanners of the bracketed forms (JSON, XML and new) have in common.
struct AdCursor {
  std::string_view text;
  std::size_t at;
  AdIndex& index;

  bool atEnd() const { return at >= text.size(); }
  char peek() const { return atEnd() ? '\0' : text[at]; }
  const char* here() const { return text.data() + at; }
  std::string_view rest() const { return text.substr(at); }
  std::string_view since(std::size_t begin) const { return text.substr(begin, at - begin); }

  void skipSpace() {
    while (isSpace(peek())) ++at;
  }
  bool accept(std::string_view word) {
    if (!rest().starts_with(word)) return false;
    at += word.size();
    return true;
  }
  // To the end of the text, and false, if the mark never comes.
  bool skipPast(std::string_view mark);
  // From an opening quote to past the closing one, minding backslashes.
  bool skipQuoted();
  // A line between ads, with a warning unless it is a banner.
  void skipLine();

  // Ends the scan inside an ad. At the end of the text the dump was cut short, and what was read is kept;
  // anywhere else it is malformed.
  void giveUp(std::string_view wanted);
};

}  // namespace condor_policy::classad
