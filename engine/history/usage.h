#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/classad/ad.h"

namespace condor_policy::history {

// What a job used, asked for and was given. Memory is in MB, and the other sizes are in KB.
struct ResourceUse {
  struct Amounts {
    std::optional<double> used;
    std::optional<double> requested;
    std::optional<double> allocated;
  };
  Amounts cpus;
  Amounts gpus;
  Amounts memory;
  Amounts disk;
  std::optional<double> imageSize;
  std::optional<double> residentSetSize;

  // Takes what a later record gives.
  void update(const ResourceUse& later);
  // Of a job's ad, or of an event in the XML or JSON form.
  static ResourceUse fromAd(const classad::Ad& ad);
};

// Reads the lines of one event that give such amounts.
class UsageReader {
 public:
  // False if the line is not one of them.
  bool read(std::string_view line, ResourceUse& use);

 private:
  void readRow(std::string_view cells, ResourceUse::Amounts& amounts) const;

  // Where the table's headings Usage, Request and Allocated end, counted from the colon; 0 for one that it
  // lacks.
  std::array<std::size_t, 3> columnEnds_ = {};
};

// A glidein: a startd that itself runs as a job of another site, for a limited time.
struct Pilot {
  std::string site;
  // When it was due to shut down.
  std::optional<std::int64_t> toDie;

  bool isKnown() const { return !site.empty() || toDie; }
  // Takes a GLIDEIN_* attribute of the slot, if it is one that we use.
  void learn(std::string_view name, std::string_view value);
  // From the attributes of its slots that a job's ad keeps: those of the last match, or of so many before it.
  static Pilot fromAd(const classad::Ad& job, std::size_t matchesAgo = 0);
};

// condor_adstash writes the numbers that it has no mapping for as strings.
std::optional<double> numberIn(const classad::Ad& ad, std::string_view name);
// Empty if it is no string.
std::string stringIn(const classad::Ad& ad, std::string_view name);

}  // namespace condor_policy::history
