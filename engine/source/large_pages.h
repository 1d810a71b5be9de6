#pragma once

#include <memory_resource>

namespace condor_policy {

// Memory whose large blocks the kernel may hand over in pages of 2 MiB. For a block that is filled at once,
// that saves nearly all of its page faults.
std::pmr::memory_resource* largePages();

// Before work on a large pool: the main thread's heap takes such pages too, and keeps what is freed for the
// next list of slots. A small run would only lose by it.
void growHeapInLargePages();

}  // namespace condor_policy
