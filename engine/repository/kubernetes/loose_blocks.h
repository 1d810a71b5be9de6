// Config in YAML that no container is seen to get: it counts by its content.
#pragma once

#include <map>
#include <string>

#include "engine/repository/kubernetes/manifests.h"

namespace condor_policy::repository::kubernetes {

class LooseBlocks {
 public:
  // Their text has its place, and is not taken again.
  void notePlaced(const Deployments& deployments);
  // Adds each text within `value` that is config, or a script that writes some.
  void add(const Data& value, config::Taken taken, SetAside& arms, Deployment& deployment);

 private:
  void addText(const std::string& key, const Data& value, config::Taken taken, SetAside& arms,
               Deployment& deployment);
  void notePlaced(const TracedText& text);
  bool isPlaced(const TracedText& text) const;

  // For each file, where each piece ends, by where it begins.
  std::map<const SourceFile*, std::map<std::size_t, std::size_t>> placed_;
};

}  // namespace condor_policy::repository::kubernetes
