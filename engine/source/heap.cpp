#include "engine/source/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory_resource>

namespace condor_policy {

std::future<void> prepareHeap(std::size_t bytes) {
  // glibc's own maximum for a block that comes from the heap.
  constexpr std::size_t kLargestBlock = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestBlock);

  // This finds the addresses that the heap will give out next.
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = std::min(bytes, kLargestBlock - 2 * page);
  void* const block = std::pmr::new_delete_resource()->allocate(size, page);
  std::pmr::new_delete_resource()->deallocate(block, size, page);
  // It alters no byte, so it does not matter who has them by then, or whether the kernel refuses.
  return std::async([block, size] { madvise(block, size, MADV_POPULATE_WRITE); });
}

}  // namespace condor_policy
