#pragma once

#include <string_view>

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// Names come from logs, and only a plain one may go into a command that the user will paste.
bool isPlainName(std::string_view name);

// Says what the evidence leaves open about an eviction, and which commands fetch what would settle it.
void listWhatIsMissing(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                       RunVerdict& verdict);

}  // namespace condor_policy::eviction
