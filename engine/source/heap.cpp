#include "engine/source/heap.h"

#include <malloc.h>

namespace condor_policy {

void keepFreedMemory() {
  // glibc's own maximum for a block that comes from the heap.
  constexpr int kLargestBlock = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestBlock);
}

}  // namespace condor_policy
