#include "engine/source/parallel.h"

#include <doctest/doctest.h>

#include <numeric>
#include <stdexcept>
#include <utility>

namespace condor_policy {

TEST_CASE("every index is in exactly one part") {
  for (const std::size_t count : {0, 1, 4095, 4096, 100'003}) {
    std::vector<int> visits(count);
    forEachPart(count, [&visits](std::size_t begin, std::size_t end) {
      for (std::size_t at = begin; at < end; ++at) ++visits[at];
    });
    CHECK(visits == std::vector<int>(count, 1));
  }
}

TEST_CASE("a parallel map keeps the order") {
  std::vector<int> numbers(10'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const std::vector<int> next = mapInParallel(numbers, [](int number) { return number + 1; });
  std::iota(numbers.begin(), numbers.end(), 1);
  CHECK(next == numbers);
}

TEST_CASE("the results of parts come in their order") {
  std::size_t next = 0;
  const auto bounds = [](std::size_t begin, std::size_t end) { return std::pair(begin, end); };
  for (const std::pair<std::size_t, std::size_t>& part : mapParts(10'000, bounds)) {
    CHECK(part.first == next);
    next = part.second;
  }
  CHECK(next == 10'000);
}

TEST_CASE("the first task that passes is found, and each before it is tested once") {
  for (const std::size_t first : {0, 1, 777, 1000}) {
    std::vector<int> tests(1000);
    CHECK(findFirstTask(tests.size(), [&](std::size_t task) { return ++tests[task] > 0 && task >= first; }) ==
          first);
    tests.resize(first);
    CHECK(tests == std::vector<int>(first, 1));
  }
}

TEST_CASE("an exception in any part reaches the caller") {
  const auto failAtTheEnd = [](std::size_t, std::size_t end) {
    if (end == 10'000) throw std::length_error("too long");
  };
  CHECK_THROWS_AS(forEachPart(10'000, failAtTheEnd), std::length_error);
}

}  // namespace condor_policy
