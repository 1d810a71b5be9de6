#include "engine/source/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace condor_policy {

void forEachTask(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) return work(0);
  // Neighbouring tasks have much of their data in common, so each thread starts on a range of its own. Cores
  // differ in speed, so it goes on to what the others have left.
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), count);
  std::vector<std::atomic_flag> isTaken(count);
  const auto runFrom = [&](std::size_t first) {
    for (std::size_t step = 0; step < count; ++step) {
      if (const std::size_t task = (first + step) % count; !isTaken[task].test_and_set()) work(task);
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread) {
    others.push_back(
        std::async(std::launch::async | std::launch::deferred, runFrom, count * thread / threads));
  }
  runFrom(0);
  for (std::future<void>& other : others) other.get();
}

std::size_t findFirstTask(std::size_t count, const std::function<bool(std::size_t)>& passes) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> first = count;
  // The tests begin in order, so that few are made in vain.
  forEachTask(count, [&](std::size_t /*turn*/) {
    const std::size_t task = next++;
    if (task > first || !passes(task)) return;
    std::size_t known = first;
    while (task < known && !first.compare_exchange_weak(known, task)) {
    }
  });
  return first;
}

std::size_t partsOf(std::size_t count) {
  constexpr std::size_t kLeastToShare = 4096;
  constexpr std::size_t kParts = 64;
  return count < kLeastToShare ? 1 : kParts;
}

void forEachPart(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t parts = partsOf(count);
  if (parts == 1) return work(0, count);
  forEachTask(parts, [&](std::size_t part) { work(count * part / parts, count * (part + 1) / parts); });
}

void touchInParallel(std::span<std::byte> unused) {
  constexpr std::size_t kStep = 512;
  forEachPart(unused.size() / kStep, [unused](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) unused[at * kStep] = {};
  });
}

}  // namespace condor_policy
