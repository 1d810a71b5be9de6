// For the tests: a promise checked on a pool that is given as text.
#pragma once

#include <doctest/doctest.h>

#include "engine/prove/prove.h"
#include "engine/source/text.h"

namespace condor_policy::prove {

inline const std::string kRank = "RANK = (Lab =?= \"optics\") * 1000\n";
inline const std::string kSmall = "NUM_CPUS = 4\nMEMORY = 16000\n";
inline const std::string kDefrag =
    "DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nDEFRAG_DRAINING_MACHINES_PER_HOUR = 1\n";

// "holds", the cause if it fails, "unknown: " and why, or "error: " and why.
inline std::string outcomeOn(const pool::Pool& pool, const std::vector<std::string>& words) {
  const Result<Property> property = parseProperty(words, pool.sources(), pool.version());
  const Result<Proof> proof = property ? prove(pool, *property) : property.error();
  if (!proof) return "error: " + proof.error().message;
  if (proof->counterexample) return std::string(causeName(proof->counterexample->cause));
  return proof->doubts.empty() ? "holds" : "unknown: " + proof->doubts.front().message;
}

inline std::string outcome(const std::string& config, const std::vector<std::string>& words) {
  return outcomeOn(pool::Pool::fromTexts({{"host", "use ROLE : Personal\n" + config + '\n'}}), words);
}

inline std::string eviction(const std::string& config, std::vector<std::string> options = {}) {
  options.insert(options.begin(), "never-evicted");
  return outcome(config, options);
}

}  // namespace condor_policy::prove
