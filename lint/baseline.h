// Findings that a site has accepted for now. docs/lint.md gives the format.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/source/json.h"
#include "lint/finding.h"

namespace condor_policy::lint {

// Tells a finding by its rule and the words of its statement, so it outlasts moved lines, new indentation and
// a reworded message. Stored baselines depend on how this is computed.
std::string fingerprint(const Rule& rule, const Span& statement);
std::string fingerprint(std::string_view rule, const Span& statement);

class Baseline {
 public:
  struct AcceptedFinding {
    std::string fingerprint;
    // As it is stored, and as a real path.
    std::string file;
    std::string path;
    std::string rule = {};
    std::string knob = {};
  };

  static Result<Baseline> read(const SourceFile& file, const FileSystem& files);
  // The text of a baseline at `path` that accepts these findings, and still has the entries `kept`.
  static std::string write(const std::vector<Report>& reports, std::vector<AcceptedFinding> kept,
                           const std::string& path, const FileSystem& files);

  // For each finding, whether an entry accepts it. An entry accepts one, in its own file if it can.
  std::vector<bool> accepts(const std::vector<AcceptedFinding>& findings) const;
  bool has(const std::string& stored) const { return fingerprints_.contains(stored); }
  const std::vector<AcceptedFinding>& entries() const { return entries_; }
  std::size_t size() const { return entries_.size(); }

 private:
  std::vector<AcceptedFinding> entries_;
  std::set<std::string> fingerprints_;
};

}  // namespace condor_policy::lint
