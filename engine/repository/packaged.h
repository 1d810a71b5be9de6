// What a host has that its repository does not: the files of HTCondor's packages, of HTCondor-CE's, and of
// the official container images. Only facts are kept: which knobs they set, and which daemons they start.
#pragma once

#include <string>
#include <string_view>

#include "engine/pool/layout.h"

namespace condor_policy::repository {

// `image` is the container image that the host starts from, if any.
void addPackaged(pool::HostLayout& host, bool isCe, std::string_view image = {});

// Further files of the host that may set anything. `why` is a clause.
config::Elsewhere unseenPart(std::string why, const Span& span = {});

}  // namespace condor_policy::repository
