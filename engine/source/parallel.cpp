#include "engine/source/parallel.h"

#include <algorithm>
#include <bit>
#include <future>
#include <thread>

namespace condor_policy {

void forEachPart(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t kLeastPart = 2048;
  constexpr std::size_t kMostParts = 8;
  const std::size_t parts = std::bit_floor(std::clamp<std::size_t>(count / kLeastPart, 1, kMostParts));
  if (parts == 1) return work(0, count);

  // Neighbouring parts have much of their data in common, so they go to the same thread.
  const std::size_t threads = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, parts);
  const auto run = [&](std::size_t thread) {
    for (std::size_t part = parts * thread / threads; part < parts * (thread + 1) / threads; ++part) {
      work(count * part / parts, count * (part + 1) / parts);
    }
  };
  std::vector<std::future<void>> others;
  for (std::size_t thread = 1; thread < threads; ++thread) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, run, thread));
  }
  run(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace condor_policy
