// Shell scripts, read and never run.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::shell {

struct ScriptSetting {
  // A Map of the variables that it starts with. Any other is a hole, unless the script gives it a default.
  Data environment = Data::map({});
  // Where it runs, if that is known.
  std::string workingFolder = {};
  // With these, a file that it copies or sources is looked for in this folder of the repository and above.
  const Tree* tree = nullptr;
  std::string checkout = {};
  // Of the task that runs it.
  config::Taken taken = config::Taken::Yes;
};

// Adds the config files that the script writes, and the environment of daemons that it starts.
void readScript(const TracedText& script, const ScriptSetting& setting, Deployment& deployment);

// The scripts that configure HTCondor, each as a machine. Those in `followed` belong to one already.
Deployments readScripts(const Tree& tree, const Data& given, std::set<std::string> followed = {});

// For a machine. The root is `fallback`, since each checkout of a repository may be called something else.
std::string nameOfFolder(const Tree& tree, const std::string& folder, std::string_view fallback);
// It starts with #! and a shell.
bool hasShellLine(std::string_view text);
// It gives HTCondor a file or a setting.
bool configuresCondor(const Deployment& deployment);

}  // namespace condor_policy::repository::shell
