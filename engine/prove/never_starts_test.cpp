#include "engine/prove/test_support.h"

namespace condor_policy::prove {
namespace {

TEST_CASE("an example has no slot that the startd cannot make") {
  const std::vector<std::string> words = {"never-starts", "--job", "RequestCpus == 1"};
  CHECK(outcome("START = IsLocalStartd", words) == "holds");
  CHECK(outcome("START = IsLocalStartd\nIS_LOCAL_STARTD = true", words) == "starts");
  CHECK(eviction("PREEMPT = ParentSlotId != SlotID") == "holds");
  CHECK(eviction("PREEMPT = MY.StarterPid > 0") == "holds");
}

TEST_CASE("never-starts") {
  CHECK(outcome("NUM_CPUS = 8", {"never-starts", "--job", "RequestCpus > 8"}) == "holds");
  CHECK(outcome("", {"never-starts", "--job", "RequestCpus > 800"}) == "starts");
  CHECK(outcome("START = Group =?= \"a\"", {"never-starts", "--job", "Group =!= \"a\""}) == "holds");
  // On a claim that another job has left. The slot still shows that job's universe when it tests the next.
  CHECK(outcome("START = DynamicSlot =?= true || Lab", {"never-starts", "--job", "Lab is undefined"}) ==
        "starts");
  CHECK(outcome("START = JobUniverse == 5", {"never-starts", "--job", "JobUniverse != 5"}) == "starts");
  CHECK(outcome(kRank + "START = TARGET.JobUniverse == 5", {"never-starts", "--job", "JobUniverse != 5"}) ==
        "holds");
  // Two users who name one accounting group are one submitter.
  CHECK(outcome(R"(START = (RemoteOwner ?: TARGET.User) != "guest@a")",
                {"never-starts", "--job", R"(User == "guest@a")"}) == "starts");
}

TEST_CASE("the schedd may keep a job from every slot") {
  const std::vector<std::string> guests = {"never-starts", "--job",
                                           R"(Owner == "guest" && JobUniverse == 5)"};
  CHECK(outcome(R"(START_VANILLA_UNIVERSE = JOB.Owner != "guest")", guests) == "holds");
  CHECK(outcome(R"(APPEND_REQUIREMENTS = MY.Owner != "guest")", guests) == "starts");
  CHECK(outcome(R"(START = allCompare("!=", {"guest", "demo"}, TARGET.Owner))", guests) == "holds");
  CHECK(outcome(R"(START = [guest = 0; ann = 4][TARGET.Owner] > 0)", guests) == "holds");
}

}  // namespace
}  // namespace condor_policy::prove
