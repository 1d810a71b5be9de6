#include "engine/source/collections.h"

#include <doctest/doctest.h>

#include <map>
#include <string>

namespace condor_policy {
namespace {

struct NamedSize {
  std::string name;
  int size = 0;
  bool isLarge() const { return size > 1; }
};

TEST_CASE("a search gives the first item, or null") {
  std::vector<NamedSize> items = {{"a", 1}, {"b", 2}, {"b", 3}};
  CHECK(firstWith(items, &NamedSize::name, "b") == &items[1]);
  CHECK(firstWith(items, &NamedSize::name, "c") == nullptr);
  CHECK(firstThat(items, &NamedSize::isLarge) == &items[1]);
  CHECK(hasItem(items, 3, &NamedSize::size));
  CHECK_FALSE(hasItem(items, 4, &NamedSize::size));
  std::map<std::string, int> sizes = {{"a", 1}};
  CHECK(valueAt(sizes, "a") == &sizes.at("a"));
  CHECK(valueAt(sizes, "b") == nullptr);
}

TEST_CASE("lists that are made of others keep the order") {
  const std::vector<NamedSize> items = {{"a", 3}, {"b", 1}, {"c", 2}};
  std::vector<int> sizes = mapEach(allThat(items, &NamedSize::isLarge), &NamedSize::size);
  CHECK(sizes == std::vector{3, 2});
  CHECK_FALSE(addOnce(sizes, 3));
  CHECK(addOnce(sizes, 1));
  addAll(sizes, std::vector{2, 5});
  CHECK(sizes == std::vector{3, 2, 1, 2, 5});
  sortAndDropRepeats(sizes);
  CHECK(sizes == std::vector{1, 2, 3, 5});
}

}  // namespace
}  // namespace condor_policy
