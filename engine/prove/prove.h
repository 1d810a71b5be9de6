// Checks what a pool promises, over all jobs and slot states. docs/promises.md states the model.
//
//   for (const CheckedPromise& checked : checkPromises(pool, pool.layout().promises)) {
//     if (checked.proof && checked.proof->verdict == Verdict::Fails) show(*checked.proof->counterexample);
//   }
#pragma once

#include <vector>

#include "engine/pool/pool.h"
#include "engine/prove/proof.h"

namespace condor_policy::prove {

// It is an error if no job can meet a selector, or `on` is no execute host.
Result<Proof> prove(const pool::Pool& pool, const Property& property);

struct CheckedPromise {
  pool::Promise promise;
  // An error points at the promise.
  Result<Proof> proof;
};

// The promises need not be the pool's own.
std::vector<CheckedPromise> checkPromises(const pool::Pool& pool, const std::vector<pool::Promise>& promises);

}  // namespace condor_policy::prove
