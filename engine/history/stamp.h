#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/history/log_time.h"

namespace condor_policy::history {

struct Stamp {
  LogTime time;
  std::size_t length = 0;
};

// The time at the start of a text, in any usual arrangement of numbers and English names.
std::optional<Stamp> parseStamp(std::string_view text);

// Finds where the stamps of one daemon log end. Few lines are kept, so it compares a line's shape with that
// of the one before, and works out a time only when asked.
class StampReader {
 public:
  // The values of DEBUG_TIME_FORMAT that the configuration knows; they are tried before parseStamp().
  explicit StampReader(const std::vector<std::string>& formats);

  // The length of the line's stamp, or 0 if it has none.
  std::size_t measure(std::string_view line);
  // The time of the last stamp measured.
  std::optional<LogTime> time() const;

 private:
  std::optional<Stamp> parse(std::string_view line) const;

  std::vector<std::string> formats_;
  std::string last_;
};

}  // namespace condor_policy::history
