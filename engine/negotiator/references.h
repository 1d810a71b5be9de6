#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>

#include "engine/classad/ad.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {

// The names, with every name that their expressions in the ad may look up in that same ad, and so on.
NameSet withOwnReferences(const classad::Ad& ad, NameSet names);

// Whether the attribute's expression may come back to itself in that ad. HTCondor then gives the evaluation
// up.
bool refersToItself(const classad::Ad& ad, const std::string& name);

// Turns attributes into bytes that are equal only if the expressions are, so that ads can be sorted into
// kinds.
class Fingerprints {
 public:
  void append(const classad::Ad& ad, classad::Name name, std::string& bytes);

 private:
  std::uint32_t numberOf(const classad::Expr& expr);

  // Holding the Expr keeps its identity from being reused.
  std::unordered_map<const void*, std::pair<classad::Expr, std::uint32_t>> byIdentity_;
  std::unordered_map<std::string, std::uint32_t> byText_;
};

template <typename Plain>
void appendBytes(const Plain& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace condor_policy::negotiator
