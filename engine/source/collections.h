#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

// What C++20's algorithms leave out. A function that is passed may also be a pointer to a member.
namespace condor_policy {

template <typename Items, typename Wanted, typename Key = std::identity>
bool hasItem(const Items& items, const Wanted& wanted, Key key = {}) {
  return std::any_of(std::begin(items), std::end(items),
                     [&](const auto& item) { return std::invoke(key, item) == wanted; });
}

// The first item that passes the test, or null.
template <typename Items, typename Test>
auto* firstThat(Items& items, Test test) {
  const auto found = std::find_if(std::begin(items), std::end(items), std::ref(test));
  return found == std::end(items) ? nullptr : std::addressof(*found);
}

// The last item that passes the test, or null.
template <typename Items, typename Test>
auto* lastThat(Items& items, Test test) {
  const auto found = std::find_if(items.rbegin(), items.rend(), std::ref(test));
  return found == items.rend() ? nullptr : &*found;
}

// The first item with this key, or null:  firstWith(hosts, &Host::name, "cm")
template <typename Items, typename Key, typename Wanted>
auto* firstWith(Items& items, Key key, const Wanted& wanted) {
  return firstThat(items, [&](const auto& item) { return std::invoke(key, item) == wanted; });
}

// A map's value for the key, or null.
template <typename Map, typename Key>
auto* valueAt(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : std::addressof(found->second);
}

// False if the item was there already.
template <typename Item>
bool addOnce(std::vector<Item>& items, std::type_identity_t<Item> item) {
  if (hasItem(items, item)) return false;
  items.push_back(std::move(item));
  return true;
}

template <typename Item, typename Items>
void addAll(std::vector<Item>& items, const Items& more) {
  items.insert(items.end(), std::begin(more), std::end(more));
}

// What `convert` makes of each item.
template <typename Items, typename Convert>
auto mapEach(const Items& items, Convert convert) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Convert&, decltype(*std::begin(items))>>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(convert, item));
  return results;
}

// Copies of the items that pass the test.
template <typename Items, typename Test>
auto allThat(const Items& items, Test test) {
  std::vector<std::remove_cvref_t<decltype(*std::begin(items))>> kept;
  std::copy_if(std::begin(items), std::end(items), std::back_inserter(kept), std::ref(test));
  return kept;
}

template <typename Item>
void sortAndDropRepeats(std::vector<Item>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace condor_policy
