#pragma once

#include <vector>

#include "engine/config/record.h"

namespace condor_policy::config {

// Every use of a macro's name, in the order of the statements.
std::vector<Mention> findMentions(const Record& record);

}  // namespace condor_policy::config
