#include "engine/source/text_numbers.h"

#include <doctest/doctest.h>

#include <map>
#include <random>

namespace condor_policy {
namespace {

TEST_CASE("texts are numbered as a map would number them") {
  std::mt19937 random(7);
  TextNumbers numbers;
  std::map<std::string, std::size_t> expected;
  for (int round = 0; round < 3000; ++round) {
    std::string text(random() % 7, '\0');
    for (char& c : text) c = std::string_view("aA\0", 3)[random() % 3];
    REQUIRE(numbers.find(text).has_value() == expected.contains(text));
    const auto [entry, isNew] = expected.try_emplace(text, expected.size());
    const TextNumbers::Added added = numbers.add(text);
    REQUIRE(added.isNew == isNew);
    REQUIRE(added.number == entry->second);
    REQUIRE(numbers.find(text) == added.number);
    REQUIRE(numbers[added.number] == text);
  }
  CHECK(numbers.size() == expected.size());
}

TEST_CASE("a list is numbered as its texts would be one by one") {
  std::vector<std::string> texts(5000);
  for (std::size_t at = 0; at < texts.size(); ++at) texts[at] = std::to_string(at % 3000);
  const std::vector<TextNumbers::Added> added = TextNumbers().addAll({texts.begin(), texts.end()});
  REQUIRE(added.size() == texts.size());
  for (std::size_t at = 0; at < texts.size(); ++at) {
    REQUIRE(added[at].number == at % 3000);
    REQUIRE(added[at].isNew == (at < 3000));
  }
}

}  // namespace
}  // namespace condor_policy
