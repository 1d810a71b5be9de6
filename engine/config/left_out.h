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

  // Those that may set something.
  const std::vector<const UnreadFile*>& unread() const { return unread_; }
  // With the optional ones that are not there, and with what packages and images add, which every host of
  // their kind has, and which casts no doubt.
  std::vector<const UnreadFile*> all() const;

  // A paragraph for those that may set something, and one for the optional ones.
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
