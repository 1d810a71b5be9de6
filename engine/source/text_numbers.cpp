#include "engine/source/text_numbers.h"

#include <bit>
#include <functional>
#include <utility>

#include "engine/source/parallel.h"

namespace condor_policy {
namespace {

std::uint32_t shortHashOf(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
}

}  // namespace

TextNumbers::TextNumbers(std::size_t expected) : buckets_(std::bit_ceil(expected + expected / 2 + 2)) {
  ends_.reserve(expected + 1);
}

std::size_t TextNumbers::bucketOf(std::string_view text, std::uint32_t hash) const {
  for (std::size_t at = hash;; ++at) {
    at &= buckets_.size() - 1;
    const Bucket& bucket = buckets_[at];
    if (bucket.number == kFree || (bucket.hash == hash && (*this)[bucket.number] == text)) return at;
  }
}

std::optional<std::size_t> TextNumbers::find(std::string_view text) const {
  const std::uint32_t number = buckets_[bucketOf(text, shortHashOf(text))].number;
  return number == kFree ? std::nullopt : std::optional<std::size_t>(number);
}

TextNumbers::Added TextNumbers::add(std::string_view text) { return add(text, shortHashOf(text)); }

std::vector<TextNumbers::Added> TextNumbers::addAll(const std::vector<std::string_view>& texts) {
  constexpr std::size_t kReadAhead = 12;
  const std::vector<std::uint32_t> hashes = mapInParallel(texts, shortHashOf);
  std::size_t bytes = texts_.size();
  for (const std::string_view text : texts) bytes += text.size();
  texts_.reserve(bytes);
  std::vector<Added> added(texts.size());
  for (std::size_t at = 0; at < texts.size(); ++at) {
    if (at + kReadAhead < texts.size())
      __builtin_prefetch(&buckets_[hashes[at + kReadAhead] & (buckets_.size() - 1)]);
    added[at] = add(texts[at], hashes[at]);
  }
  return added;
}

TextNumbers::Added TextNumbers::add(std::string_view text, std::uint32_t hash) {
  Bucket& bucket = buckets_[bucketOf(text, hash)];
  if (bucket.number != kFree) return {bucket.number, false};
  bucket = {hash, static_cast<std::uint32_t>(size())};
  ends_.push_back(texts_.append(text).size());
  if (3 * size() > 2 * buckets_.size()) grow();
  return {size() - 1, true};
}

void TextNumbers::grow() {
  for (const Bucket& bucket : std::exchange(buckets_, std::vector<Bucket>(2 * buckets_.size()))) {
    if (bucket.number != kFree) buckets_[bucketOf((*this)[bucket.number], bucket.hash)] = bucket;
  }
}

}  // namespace condor_policy
