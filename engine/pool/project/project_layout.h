// Which project file applies to a command, and the pool that it describes.
#pragma once

#include <string>
#include <vector>

#include "engine/pool/project/project_file.h"

namespace condor_policy::project {

// With no paths, the project file in the working folder or the nearest above it. Else the one in the only
// folder given, or the one in the working folder if the paths all lie under it. There may be none.
Result<Project> findProject(const std::vector<std::string>& paths, Sources& sources);

// Whether these paths, which may be none, stand for the project as a whole.
bool isWholeProject(const Project& project, const std::vector<std::string>& paths, const FileSystem& files);

// The hosts that it lists, or else those discovered in its folder, with its settings and promises.
Result<pool::Layout> layoutOf(const Project& project, Sources& sources);

// For hosts that come from elsewhere. A promise is about the whole pool, so it is not among the settings.
void applySettings(const Project& project, pool::Layout& layout);

}  // namespace condor_policy::project
