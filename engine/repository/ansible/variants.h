// Runs a playbook or a role for one host, once for each alternative that it offers.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/repository/ansible/runner.h"

namespace condor_policy::repository::ansible {

struct HostRun {
  // Those that it stands for, the one that it was made for first.
  std::vector<const InventoryHost*> hosts;
  // Of the alternatives that were chosen.
  std::vector<std::string> labels;
  Deployment deployment;
  std::set<std::string> usedFiles;
  bool readsHostName = false;
};

struct RunRequest {
  const AnsibleSite& site;
  const InventoryHost& host;
  const Data& given;
  jinja::JinjaBudget& budget;
  std::function<void(TaskRunner&)> run;
  // The defaults of a role that is run alone, whose switches for HTCondor's roles are tried.
  VariableLayers defaults = {};
};

// It is or may be installed, where HTCondor may read it.
bool isForCondor(const Installation& file);
// "central_manager", "is_submit", "workers".
bool namesAPoolRole(std::string_view name);

std::vector<HostRun> runVariants(const RunRequest& request);

}  // namespace condor_policy::repository::ansible
