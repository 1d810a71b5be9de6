// What a reader of one deployment tool finds: which text goes to which path, on which kinds of machine.
// Discovery makes hosts of these. It puts a machine's files in HTCondor's reading order, parts a CE's from
// the batch system's, folds machines that get the same text into one, and groups the files that nothing
// installs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/rendered_text.h"
#include "engine/repository/common/data.h"
#include "engine/repository/common/output.h"
#include "engine/source/diagnostic.h"

namespace condor_policy::repository {

// Text that the repository puts in a file on a machine.
struct Installation {
  // "/etc/condor/config.d/10-site.conf", with kHoleText for any part that is unknown. Empty if we cannot tell
  // where the text goes, as for a role's template that no task names: its content then decides.
  std::string destination;
  // The file of the repository that holds the text: the template, or the YAML or script around a block.
  std::string source;
  // Absent if the source is copied as it stands, or is of no interest: see mayBeConfigPath().
  std::optional<config::RenderedText> text = {};
  // It adds to what the file has, as `echo >>` and lineinfile do. Otherwise it replaces it.
  bool appends = false;
  // Unknown under a condition that cannot be decided. No if it is installed only under other settings.
  config::Taken taken = config::Taken::Yes;
  // The task, resource or command that installs it.
  Span span = {};
  // Why the template could not be rendered. The file then counts as unread.
  std::optional<Diagnostic> failure = {};

  static Installation of(std::string destination, std::string source, const Output& rendered,
                         const Span& span);
};

// A variable in the environment of HTCondor's daemons. Those named _condor_KNOB set a knob, CONDOR_CONFIG
// names the root file, and $ENV() reads the rest.
struct EnvironmentVariable {
  TracedText name;
  TracedText value;
};

// One kind of machine, container or pod. Alternatives, such as one for each OS, site or role, are one each.
struct Deployment {
  // As the repository calls it: the play's group, the class, the image, the workload.
  std::string name;
  // To follow "found as": "the play for 'workers' in site.yml".
  std::string reason;
  // Machines are compared only with those of the same pool: the folder of the inventory, module or chart.
  std::string pool;
  // In the order of installation. Also list, without text, the files that go to other programs' folders:
  // that is how we know not to read them.
  std::vector<Installation> files = {};
  std::vector<EnvironmentVariable> environment = {};
  // The image that it starts from, if that is not built in this repository: "htcondor/execute:23.0-el8".
  std::string image = {};
  // What else may configure it that we cannot see, each a clause: "the role geerlingguy.x is not in the
  // repository". Leave out what has nothing to do with HTCondor.
  std::vector<Note> unseen = {};
};

using Deployments = std::vector<Deployment>;

// Whether HTCondor may read a file at this path as configuration: /etc/condor/config.d/x,
// /etc/condor-ce/condor_config, a path with an unknown folder. Only such a file needs rendering.
bool mayBeConfigPath(std::string_view destination);

// Whether the text reads as HTCondor configuration, for a block that goes we know not where.
bool looksLikeConfig(std::string_view text);

}  // namespace condor_policy::repository
