#include <algorithm>

#include "engine/solve/hints.h"
#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

constexpr std::size_t kMostAlternatives = 4;
constexpr std::size_t kMostPatternLength = 400;
constexpr std::int64_t kMostRepeats = 32;

// Writes the shortest text that a pattern seems to ask for. It is only a guess, which the evaluator tests.
class PatternSampler {
 public:
  PatternSampler(std::string_view pattern, std::size_t alternative)
      : rest_(pattern), alternative_(alternative) {}

  // Up to the end of the pattern or of the group.
  std::string alternatives() {
    std::vector<std::string> options(1);
    while (!rest_.empty() && !take(')') && options.back().size() < kMostPatternLength) {
      if (take('|')) {
        options.emplace_back();
      } else {
        const std::string text = atom();
        for (std::int64_t count = repeats(); count > 0; --count) options.back() += text;
      }
    }
    return options[std::min(alternative_, options.size() - 1)];
  }

 private:
  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view takeThrough(std::string_view ends) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(std::min(rest_.size(), taken.size() + 1));
    return taken;
  }

  static std::string escaped(char letter) {
    if (letter == 'd') return "1";
    if (letter == 's') return " ";
    if (letter == 'w' || letter == 'S' || letter == 'D') return "x";
    return isLetter(letter) ? "" : std::string(1, letter);
  }

  std::string atom() {
    const char first = rest_.front();
    rest_.remove_prefix(1);
    if (first == '^' || first == '$') return "";
    if (first == '.') return ".";
    if (first == '(') return group();
    if (first == '[') return memberOf(takeThrough("]"));
    if (first != '\\' || rest_.empty()) return {first};
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return escaped(letter);
  }

  std::string group() {
    // (?i) sets options and (?:x) is a group.
    if (take('?')) {
      const bool isGroup = rest_.find(':') < rest_.find(')');
      takeThrough(":)");
      if (!isGroup) return "";
    }
    return alternatives();
  }

  static std::string memberOf(std::string_view set) {
    if (set.empty() || set.front() == '^') return "x";
    return set.size() > 1 && set.front() == '\\' ? escaped(set[1]) : std::string(1, set.front());
  }

  std::int64_t repeats() {
    std::int64_t count = 1;
    if (take('*') || take('?')) {
      count = 0;
    } else if (take('{')) {
      count = std::min(kMostRepeats, parseInteger(split(takeThrough("}"), ',').front()).value_or(1));
    } else if (!take('+')) {
      return count;
    }
    take('?');
    return count;
  }

  std::string_view rest_;
  std::size_t alternative_;
};

}  // namespace

std::vector<std::string> stringsLike(std::string_view pattern) {
  std::vector<std::string> samples;
  if (pattern.size() > kMostPatternLength) return samples;
  for (std::size_t alternative = 0; alternative < kMostAlternatives; ++alternative)
    addOnce(samples, PatternSampler(pattern, alternative).alternatives());
  return samples;
}

}  // namespace condor_policy::solve
