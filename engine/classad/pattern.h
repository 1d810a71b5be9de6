#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/expr.h"

struct pcre2_real_code_8;

namespace condor_policy::classad {

enum class PatternOutcome { Found, NotFound, Failed, TooMuchWork };

struct PatternMatch {
  PatternOutcome outcome = PatternOutcome::NotFound;
  // The whole match, then each group up to the last that took part.
  std::vector<Range> groups;
  // Pattern items tried and characters passed.
  std::size_t work = 0;
};

// A compiled regular expression. Of the letters in `options`, i, m, s and x count.
class Pattern {
 public:
  Pattern(std::string_view text, std::string_view options);

  bool isFor(std::string_view text, std::string_view options) const {
    return text == text_ && options == options_;
  }
  // Why it does not compile. Such a pattern may not be matched.
  const std::optional<std::string>& problem() const { return problem_; }

  // With `nonEmptyHere`, only a match that starts at `from` and is not empty will do.
  PatternMatch match(std::string_view subject, std::size_t from, bool nonEmptyHere,
                     std::size_t mostWork) const;

 private:
  std::string text_;
  std::string options_;
  std::shared_ptr<pcre2_real_code_8> code_;
  std::optional<std::string> problem_;
};

// The last few patterns of one call, which is usually run on many ads. Safe from several threads.
class PatternCache {
 public:
  std::shared_ptr<const Pattern> compiled(std::string_view text, std::string_view options) const;

 private:
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<const Pattern>> patterns_;
};

}  // namespace condor_policy::classad
