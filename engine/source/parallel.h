#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace condor_policy {

// Works on each index below `count`, on all cores and in no fixed order.
void forEachTask(std::size_t count, const std::function<void(std::size_t task)>& work);

// The least index below `count` that passes the test, or else `count`. The tests are made on all cores, once
// for each index up to that one, and perhaps for some after it.
std::size_t findFirstTask(std::size_t count, const std::function<bool(std::size_t task)>& passes);

// Does both, at once if there is a core for each.
template <typename First, typename Second>
void runTogether(const First& first, const Second& second) {
  forEachTask(2, [&](std::size_t task) { task == 0 ? first() : second(); });
}

// Cuts the indexes below `count` into consecutive parts and works on them at once. A few thousand are one
// part. The cuts depend on `count` alone, so that no result can depend on the number of cores.
void forEachPart(std::size_t count, const std::function<void(std::size_t begin, std::size_t end)>& work);
std::size_t partsOf(std::size_t count);

// What `work` gives for each of those parts, in their order.
template <typename Work>
auto mapParts(std::size_t count, const Work& work) {
  using Made = std::invoke_result_t<const Work&, std::size_t, std::size_t>;
  const std::size_t parts = partsOf(count);
  std::vector<Made> made(parts);
  forEachTask(parts,
              [&](std::size_t part) { made[part] = work(count * part / parts, count * (part + 1) / parts); });
  return made;
}

// Writes to each page of memory that holds nothing yet.
void touchInParallel(std::span<std::byte> unused);

// So many default items. Most of the cost of a long list is its page faults, which all cores take.
template <typename Item>
std::vector<Item> longList(std::size_t count) {
  std::vector<Item> items;
  items.reserve(count);
  touchInParallel({reinterpret_cast<std::byte*>(items.data()), count * sizeof(Item)});
  items.resize(count);
  return items;
}

// What `make` gives for each item, in their order.
template <typename Item, typename Make>
auto mapInParallel(const std::vector<Item>& items, const Make& make) {
  using Made = std::invoke_result_t<const Make&, const Item&>;
  static_assert(!std::is_same_v<Made, bool>, "the items of a vector<bool> share their bytes");
  std::vector<Made> made(items.size());
  forEachPart(items.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) made[at] = make(items[at]);
  });
  return made;
}

}  // namespace condor_policy
