#include "engine/repository/shell/options.h"

#include <algorithm>

#include "engine/repository/common/text_edits.h"

namespace condor_policy::repository::shell {

CommandOptions::CommandOptions(const std::vector<TracedText>& arguments, std::string_view valued,
                               bool stopAtOperand) {
  bool hasEnded = false;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at].str();
    if (hasEnded || word.size() < 2 || word.front() != '-') {
      operands.push_back(arguments[at]);
      hasEnded = hasEnded || stopAtOperand;
    } else if (word.starts_with("--")) {
      hasEnded = word.size() == 2;
      const std::size_t equals = std::min(word.find('='), word.size());
      options.emplace_back(word.substr(2, equals - 2), sliceFrom(arguments[at], equals + 1));
    } else {
      for (std::size_t letter = 1; letter < word.size(); ++letter) {
        TracedText& value = options.emplace_back(word.substr(letter, 1), TracedText()).second;
        if (valued.find(word[letter]) == std::string_view::npos) continue;
        value = letter + 1 == word.size() && at + 1 < arguments.size() ? arguments[++at]
                                                                       : sliceFrom(arguments[at], letter + 1);
        break;
      }
    }
  }
}

std::vector<TracedText> CommandOptions::values(std::string_view letter, std::string_view longName) const {
  std::vector<TracedText> found;
  for (const auto& [name, value] : options) {
    if (!name.empty() && (name == letter || name == longName)) found.push_back(value);
  }
  return found;
}

std::pair<TracedText, std::optional<TracedText>> nameAndValue(const TracedText& word) {
  const std::size_t equals = word.str().find('=');
  if (equals == std::string::npos) return {word, std::nullopt};
  return {word.slice({0, equals}), sliceFrom(word, equals + 1)};
}

}  // namespace condor_policy::repository::shell
