#include "engine/prove/test_support.h"

namespace condor_policy::prove {
namespace {

TEST_CASE("idle-first") {
  CHECK(outcome(kRank + kSmall, {"idle-first"}) == "holds");
  CHECK(outcome(kRank, {"idle-first"}) == "rank-preemption");
  // A merged slot has no RemoteOwner, and a job's own Rank breaks a tie.
  // The solver does not find the merge within its limit.
  CHECK(outcome(kRank + kSmall + "ALLOW_PSLOT_PREEMPTION = true", {"idle-first"}) != "holds");
  CHECK(outcome(kRank + kSmall + "NEGOTIATOR_PRE_JOB_RANK = 0", {"idle-first"}) == "rank-preemption");
}

TEST_CASE("an idle slot may be running its benchmarks") {
  const std::string policy = kRank + "NEGOTIATOR_PRE_JOB_RANK = Activity == \"Idle\"\n";
  CHECK(outcome(policy + "RunBenchmarks = LastBenchmark == 0", {"idle-first"}) == "rank-preemption");
  CHECK(outcome(policy + "RunBenchmarks = false", {"idle-first"}) == "holds");
}

TEST_CASE("a partitionable slot whose dynamic slots are merged has a RemoteUser, but no RemoteOwner") {
  const std::string policy = kRank + "ALLOW_PSLOT_PREEMPTION = true\nNEGOTIATOR_PRE_JOB_RANK = ";
  CHECK(outcome(policy + "isUndefined(RemoteOwner)", {"idle-first"}) == "rank-preemption");
  CHECK(outcome(policy + "isUndefined(RemoteUser)", {"idle-first"}) == "holds");
}

TEST_CASE("an example cannot rest on a Rank that a transform replaces") {
  const std::string tied =
      kRank + kSmall + "NEGOTIATOR_PRE_JOB_RANK = 0\nNEGOTIATOR_POST_JOB_RANK = 0\nJOB_TRANSFORM_NAMES = a\n";
  CHECK(outcome(tied + "JOB_TRANSFORM_a = SET Rank 0", {"idle-first"}).starts_with("unknown"));
  CHECK(outcome(tied + "JOB_TRANSFORM_a = SET Site 0", {"idle-first"}) == "rank-preemption");
  const std::string hostile =
      tied + "NEGOTIATOR_POST_JOB_RANK = RemoteOwner =!= undefined\nJOB_TRANSFORM_a = SET Rank ";
  CHECK(outcome(hostile + "TARGET.RemoteOwner =?= undefined", {"idle-first"}).starts_with("unknown"));
  CHECK(outcome(hostile + "0", {"idle-first"}) == "rank-preemption");
}

}  // namespace
}  // namespace condor_policy::prove
