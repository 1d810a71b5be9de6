#pragma once

#include <memory_resource>

namespace condor_policy {

// Memory whose large blocks the kernel may hand over in pages of 2 MiB. For a block that is filled at once,
// that saves nearly all of its page faults.
std::pmr::memory_resource* largePages();

}  // namespace condor_policy
