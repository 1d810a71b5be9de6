#include "engine/source/large_pages.h"

#include <sys/mman.h>

#include <cstddef>

namespace condor_policy {
namespace {

class LargePages final : public std::pmr::memory_resource {
  static constexpr std::size_t kPage = 2 << 20;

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

}  // namespace condor_policy
