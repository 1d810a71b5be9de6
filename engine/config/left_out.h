// What reports say of the files that were not read.
#pragma once

#include <string>
#include <vector>

#include "engine/config/config.h"
#include "engine/source/json.h"

namespace condor_policy::config {

class LeftOut {
 public:
  // Each file is kept once, however many hosts ask for it. The config must outlive this.
  void add(const Config& config);

  // Those that may set something, and the optional ones that are not there.
  const std::vector<const UnreadFile*>& unread() const { return unread_; }
  const std::vector<const UnreadFile*>& absent() const { return absent_; }
  // With what packages and images add, which every host of their kind has, and which casts no doubt.
  std::vector<const UnreadFile*> all() const;

  // A paragraph for each of the two lists that is not empty.
  std::string render() const;
  // One for what packages and images add.
  std::string renderElsewhere() const;

 private:
  std::vector<const UnreadFile*> unread_;
  std::vector<const UnreadFile*> absent_;
  std::vector<const UnreadFile*> elsewhere_;
};

// {name, reason, absent, span}
Json toJson(const UnreadFile& file);

// A clause that can stand alone.
std::string describeLeftOut(const UnreadFile& file);

}  // namespace condor_policy::config
