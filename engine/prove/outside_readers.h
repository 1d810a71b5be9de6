// A slot advertises some of its policy, and other expressions of the pool may take more from it than the
// startd does.
#pragma once

#include <string_view>

#include "engine/pool/pool.h"
#include "engine/prove/equivalence.h"

namespace condor_policy::prove {

// For a knob of two startds that comparePolicy() finds the same. `pool` is that of `after`.
Equivalence compareForOutsideReaders(std::string_view knob, const pool::Daemon& before,
                                     const pool::Daemon& after, const pool::Pool& pool);

// For a knob of another daemon that comparePolicy() finds the same. That does not allow for the attributes of
// jobs that the pool's startds put in their slots, where a bare name finds them first.
Equivalence compareOnPoolsSlots(std::string_view knob, const pool::Daemon& before, const pool::Daemon& after,
                                const pool::Pool& pool);

// For a knob over a slot that comparePolicy() finds the same. That takes a slot's copy of a job's attribute
// to have the job's value, and a job to have no attribute of the knob's name.
Equivalence compareOnCopies(std::string_view knob, const pool::Daemon& before, const pool::Daemon& after,
                            const pool::Pool& pool);

}  // namespace condor_policy::prove
