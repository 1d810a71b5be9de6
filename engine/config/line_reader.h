// Joins continued lines as HTCondor does.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/config/statement.h"
#include "engine/config/traced_text.h"

namespace condor_policy::config {

struct LogicalLine {
  TracedText text;
  std::vector<PhysicalLine> lines;
  // Of its first visible byte in the reader's text.
  std::size_t offset = 0;
};

// Each line is trimmed, except a last line that has no newline. Comments and blank lines are returned too.
class LineReader {
 public:
  // The text must outlive the reader.
  explicit LineReader(const TracedText& text) : text_(text) {}

  // For `oldComments`, see Dialect.
  std::optional<LogicalLine> next(bool oldComments = false);
  // The newlines passed so far, which is what HTCondor gives as the line number.
  int newlines() const { return newlines_; }

 private:
  const TracedText& text_;
  std::size_t at_ = 0;
  int newlines_ = 0;
};

}  // namespace condor_policy::config
