// A whole submission on its way into the queue.
#pragma once

#include <cstdint>
#include <optional>

#include "engine/schedd/jobs.h"
#include "engine/schedd/submit_host.h"

namespace condor_policy::schedd {

// Makes each job's ad the one that the queue would hold, with the transforms' lines among its spans, and adds
// to the notes. If the schedd refuses one job it refuses them all, and the result says why.
std::optional<SubmitRefusal> admit(const SubmitHost& host, Submission& submission, std::int64_t now);

// The limit on jobs that so many in one submission would pass. A factory's jobs are made a few at a time.
std::optional<SubmitRefusal> refusalOfCount(const pool::Daemon& schedd, double jobs);

}  // namespace condor_policy::schedd
