#pragma once

#include <cstddef>
#include <future>

namespace condor_policy {

// Before work on a large pool: the main thread's heap keeps what is freed for the next list of slots, and
// another thread takes the page faults for about so many bytes of it. A small run would only lose by it.
//
// Huge pages are no substitute. A virtual machine returns free ones to its host, and they then cost eight
// times as much as small ones.
[[nodiscard]] std::future<void> prepareHeap(std::size_t bytes);

}  // namespace condor_policy
