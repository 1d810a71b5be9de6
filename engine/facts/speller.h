// Finds the name in a table that another is a misspelling of. Private to engine/facts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/facts/knobs.h"
#include "engine/facts/pattern.h"
#include "engine/facts/table.h"

namespace condor_policy::facts {

class Speller {
 public:
  Speller(std::string_view table, const std::vector<NamePattern>& patterns);

  // Only rows that `isWanted` are suggested.
  [[nodiscard]] std::optional<Suggestion> nearest(std::string_view name, const Vocabulary& vocabulary,
                                                  const std::function<bool(const Row&)>& isWanted) const;

 private:
  struct Word {
    Row row;
    std::string squeezed;  // Without underscores, which people add and drop freely.
    LetterCounts letters;
  };

  std::vector<Word> words_;
  const std::vector<NamePattern>& patterns_;
};

}  // namespace condor_policy::facts
