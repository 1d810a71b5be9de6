#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/classad/same_bytes.h"
#include "engine/source/text.h"

namespace condor_policy::classad {

// An attribute's name as a key: a view of the text, and a hash that is blind to case. Any string converts to
// one. For an inner loop, hash once:  constexpr Name kCpus = "Cpus";
class Name {
 public:
  constexpr Name() : Name(std::string_view()) {}
  constexpr Name(std::string_view text) : text_(text), hash_(hashOf(text)) {}
  constexpr Name(const char* text) : Name(std::string_view(text)) {}
  Name(const std::string& text) : Name(std::string_view(text)) {}
  // For a text whose hash was kept.
  constexpr Name(std::string_view text, std::uint32_t hash) : text_(text), hash_(hash) {}

  constexpr std::string_view text() const { return text_; }
  constexpr std::uint32_t hash() const { return hash_; }

  friend bool operator==(const Name& a, const Name& b) {
    return a.hash_ == b.hash_ && (sameBytes(a.text_, b.text_) || equalsIgnoreCase(a.text_, b.text_));
  }

 private:
  static constexpr std::uint32_t hashOf(std::string_view text) {
    std::uint32_t hash = 2166136261U;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(toLower(c))) * 16777619U;
    return hash ^ (hash >> 15);
  }

  std::string_view text_;
  std::uint32_t hash_;
};

}  // namespace condor_policy::classad
