#include "engine/source/large_pages.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstddef>

namespace condor_policy {
namespace {

constexpr std::size_t kPage = 2 << 20;

class LargePages final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    void* block = std::pmr::new_delete_resource()->allocate(size, size < kPage ? alignment : kPage);
    if (size >= kPage) madvise(block, size, MADV_HUGEPAGE);  // only advice, so a refusal changes nothing
    return block;
  }
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, size, size < kPage ? alignment : kPage);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource* largePages() {
  static LargePages resource;
  return &resource;
}

void growHeapInLargePages() {
  // glibc's own maximum for a block that comes from the heap.
  constexpr int kLargestBlock = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestBlock);
  // The advice stays with the addresses when the block is freed.
  constexpr std::size_t kAdvised = kLargestBlock - 2 * kPage;
  largePages()->deallocate(largePages()->allocate(kAdvised), kAdvised);
}

}  // namespace condor_policy
