// A command's arguments, parted as getopt would.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/repository/common/data.h"

namespace condor_policy::repository::shell {

struct CommandOptions {
  // `valued` are the letters that take a value. With `stopAtOperand`, all after the first operand is one too.
  CommandOptions(const std::vector<TracedText>& arguments, std::string_view valued = {},
                 bool stopAtOperand = false);

  bool has(std::string_view letter, std::string_view longName = {}) const {
    return !values(letter, longName).empty();
  }
  std::vector<TracedText> values(std::string_view letter, std::string_view longName = {}) const;

  std::vector<std::pair<std::string, TracedText>> options;
  std::vector<TracedText> operands;
};

// NAME=value as its two parts, or NAME alone.
std::pair<TracedText, std::optional<TracedText>> nameAndValue(const TracedText& word);

}  // namespace condor_policy::repository::shell
