// A command's arguments, parted as getopt would.
#pragma once

#include <initializer_list>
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

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words);

}  // namespace condor_policy::repository::shell
