#pragma once

#include <string>
#include <vector>

#include "engine/history/records.h"
#include "engine/pool/pool.h"

namespace condor_policy::why {

// The logs and history files that the configuration names, as far as they exist here.
std::vector<std::string> configuredLogPaths(const pool::Pool& pool, const FileSystem& files);
// The files of the working folder that are named like a job's event log.
std::vector<std::string> nearbyLogPaths(const FileSystem& files);
// The values of DEBUG_TIME_FORMAT.
std::vector<std::string> logTimeFormats(const pool::Pool& pool);

// What the files hold, for a user whose job is not in them.
std::vector<std::string> describeContents(const history::Logs& all);

}  // namespace condor_policy::why
