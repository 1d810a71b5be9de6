// A proof as text, as JSON and as files of ads.
#pragma once

#include <string>
#include <vector>

#include "engine/prove/prove.h"
#include "engine/source/file_writer.h"
#include "engine/source/json.h"
#include "engine/source/terminal.h"

namespace condor_policy::explanation {

// With `inFull`, a counterexample has the negotiator's steps, and a proof the ranges that it assumed.
std::string renderProof(const pool::Pool& pool, const prove::Proof& proof, bool inFull, Palette palette = {});
// A line for each promise, and the detail of those that do not hold. None may be an error.
std::string renderPromises(const pool::Pool& pool, const std::vector<prove::CheckedPromise>& promises,
                           bool inFull, Palette palette = {});

// docs/schemas/prove.json describes it.
Json toJson(const pool::Pool& pool, const prove::Proof& proof);

// slots.ads, jobs.ads and, if the negotiator has a part, userprio.ads: what `explain` and `eval` read.
std::vector<FileWrite> filesOf(const prove::Counterexample& counterexample, const std::string& folder);

}  // namespace condor_policy::explanation
