// The options by which `why` and `explain` ask a live pool, and the files that come of it.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "explain/why/gather.h"

namespace condor_policy::cli {

// --pool, --name, --timeout and --save.
std::vector<Option> liveOptions();

// Of the folder that --save wrote, if one is among the paths, which then lose it. With other paths, or with
// `isOffline`, nothing will be asked, so it is an error to give an option that is only for asking.
Result<live::PoolQuery> openQuery(const Invocation& invocation, std::vector<std::string>& paths,
                                  bool isOffline);

// --config, --host or a project file by name.
bool namesConfig(const Invocation& invocation);

// The command as if the user had also named these files, which `sources` can read.
Invocation withGatheredFiles(const Invocation& invocation, const Command& command,
                             const std::vector<why::HostFile>& hosts,
                             const std::optional<why::CycleFiles>& cycle, Sources& sources);

// If --save was given.
std::optional<Diagnostic> saveIfAsked(const Invocation& invocation, const live::PoolQuery& query,
                                      const std::string& job, const std::vector<const history::Logs*>& read);

// Runs `explain` for the job that the operand or --job names: on the user's files or, with none, on the
// pool's.
using ExplainStep = Result<ExitStatus> (*)(Invocation&, const std::optional<std::string>& job,
                                           const live::PoolQuery&);
Result<ExitStatus> explainGivenOrLive(Invocation& invocation, const Command& command, ExplainStep explain);

}  // namespace condor_policy::cli
