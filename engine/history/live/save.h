#pragma once

#include <optional>
#include <string>

#include "engine/history/live/pool_query.h"
#include "engine/history/records.h"

namespace condor_policy::live {

// Where a saved folder has its logs.
inline constexpr std::string_view kSavedLogsName = "logs";

// An error unless the folder is missing or empty. Check it before anything is asked.
std::optional<Diagnostic> checkRoomToSave(const FileSystem& files, const std::string& folder);

// Writes what the tools printed, and the logs that said something of the jobs, for PoolQuery::openSaved().
std::optional<Diagnostic> save(const PoolQuery& query, const std::string& job,
                               const std::vector<const history::Logs*>& read, const std::string& folder);

// Ads, a log or a configuration without claim ids, tokens, passwords and jobs' environments. Each line keeps
// its number.
// A SecretKeeper must exist, as one does in the program.
std::string withoutPrivateParts(std::string_view text);

}  // namespace condor_policy::live
