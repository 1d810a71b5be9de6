// Judges fixes by what they do. A rule only proposes one, and says whether its intent is beyond doubt.
#pragma once

#include "lint/fix/effect.h"
#include "lint/fix/trial.h"
#include "lint/runner.h"

namespace condor_policy::lint {

// Whether the fix is of a line that HTCondor refuses. Such fixes are judged apart from others.
bool mendsRefusal(const Report& report);

// What the batch does to every host that reads one of its files.
FixEffect effectOfBatch(const FixBatch& batch, const EditedPool& before, const Result<EditedPool>& after);

// Tries each fix. One that is not safe then says so, and one that does harm is only advice.
void judgeFixes(std::vector<Report>& reports, const EditedPool& pool, const Reload& reload);

LintOutcome runAndJudge(const EditedPool& pool, const RunOptions& options, const Reload& reload);

}  // namespace condor_policy::lint
