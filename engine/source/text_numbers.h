#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace condor_policy {

// Numbers distinct texts from 0, in order of arrival. Unlike a standard map it allocates nothing for each
// text, which is most of the cost of one that holds a name for every slot.
class TextNumbers {
 public:
  struct Added {
    std::size_t number;
    bool isNew;
  };

  TextNumbers() : TextNumbers(0) {}
  explicit TextNumbers(std::size_t expected);

  std::size_t size() const { return ends_.size() - 1; }
  std::string_view operator[](std::size_t number) const {
    return {texts_.data() + ends_[number], ends_[number + 1] - ends_[number]};
  }
  std::optional<std::size_t> find(std::string_view text) const;
  Added add(std::string_view text);
  // As add() for each in turn, but several times as fast for a long list.
  std::vector<Added> addAll(const std::vector<std::string_view>& texts);

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;
  struct Bucket {
    std::uint32_t hash = 0;
    std::uint32_t number = kFree;
  };

  std::size_t bucketOf(std::string_view text, std::uint32_t hash) const;
  Added add(std::string_view text, std::uint32_t hash);
  void grow();

  std::string texts_;
  std::vector<std::size_t> ends_ = {0};
  std::vector<Bucket> buckets_;
};

}  // namespace condor_policy
