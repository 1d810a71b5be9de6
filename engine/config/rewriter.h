// Replaces macros in traced text.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/macro_syntax.h"
#include "engine/config/traced_text.h"

namespace condor_policy::config {

// HTCondor replaces the leftmost macro and searches the whole text again, so a replacement can join with the
// text around it to make a new macro. This gives the same result in linear time, by setting aside the text
// that can no longer change.
//
//   while (const auto found = rewriter.next()) rewriter.replace(...);
//
// Empty segments keep their place, so that a macro that expands to nothing can still be located.
class Rewriter {
 public:
  struct Found {
    MacroFunction function;
    TracedText text;

    MacroCall call() const { return {function, text.str()}; }
    // Stands for the whole macro, for text that is made from it.
    Segment place() const;
  };

  Rewriter(const TracedText& text, MacroSearch search);

  // Takes the leftmost macro out of the text. Nothing if there is none, or past kMaxScannedBytes.
  std::optional<Found> next();
  // Puts this where the last macro was.
  void replace(const TracedText& replacement);
  TracedText finish() &&;

  std::size_t size() const { return settled_.size() + pending().size(); }
  // The bytes scanned and copied so far.
  std::size_t work() const { return work_; }

 private:
  std::string_view pending() const { return std::string_view(buffer_).substr(head_); }
  void moveTo(TracedText& destination, std::size_t bytes);
  void prepend(const TracedText& text);

  MacroSearch search_;
  TracedText settled_;
  // Between next() and replace(): the unsettled text before the macro, and the empty segments inside it.
  TracedText held_;
  // The rest of the text is at the end of the buffer, so that it can grow at the front.
  std::string buffer_;
  std::size_t head_ = 0;
  // Its segments, last first. Only the length of their ranges means anything.
  std::vector<Segment> segments_;
  std::size_t work_ = 0;
};

}  // namespace condor_policy::config
