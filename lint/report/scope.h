// What a run looked at, assumed and left out, in words that every format shares.
#pragma once

#include <string>
#include <vector>

#include "engine/config/left_out.h"
#include "lint/runner.h"

namespace condor_policy::lint {

// The files that a host read, each once.
std::vector<std::string> filesOf(const pool::Host& host);

config::LeftOut leftOutOf(const pool::Pool& pool);

// The configs beside the project file that none of its hosts reads.
std::vector<std::string> unlistedFiles(const pool::Pool& pool);

std::vector<std::string> assumptionsOf(const pool::Pool& pool);

// "fix", "fix (safe)" or "fix (changes behaviour)", and what to do.
std::string describeFix(const Fix& fix);

// The edits that a report may hold: none if they would show a secret.
std::vector<Edit> editsToShow(const Fix& fix);

std::vector<std::string> hostNames(const Report& report);

}  // namespace condor_policy::lint
