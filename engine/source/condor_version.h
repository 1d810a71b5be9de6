#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace condor_policy {

// An HTCondor release:  version >= CondorVersion{8, 7, 9}. The default is the one that was recorded.
struct CondorVersion {
  int major = 25;
  int minor = 7;
  int patch = 2;

  constexpr CondorVersion() = default;
  constexpr CondorVersion(int majorNumber, int minorNumber, int patchNumber = 0)
      : major(majorNumber), minor(minorNumber), patch(patchNumber) {}

  // The first release with the present configuration language.
  static constexpr CondorVersion oldest() { return {6, 0}; }
  // The last release of which we have the facts.
  static CondorVersion newestKnown();
  bool isNewerThanFacts() const { return *this > newestKnown(); }

  // Takes "25.7.2", "25.7", "25", or the "$CondorVersion: 25.7.2 ... $" of an ad.
  static std::optional<CondorVersion> parse(std::string_view text);
  std::string text() const;

  friend constexpr std::strong_ordering operator<=>(const CondorVersion&, const CondorVersion&) = default;
};

}  // namespace condor_policy
