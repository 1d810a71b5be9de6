#include "engine/prove/test_support.h"

namespace condor_policy::prove {
namespace {

TEST_CASE("an example must meet what a transform adds to a job's Requirements") {
  const auto starts = [](const std::string& added) {
    return outcome(
        cat("GuestOK = false\nSTARTD_ATTRS = GuestOK\nJOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T @=end\n",
            "REQUIREMENTS Owner == \"guest\"\nSET Requirements ($(MY.Requirements)) && ", added, "\n@end"),
        {"never-starts", "--job", "Owner == \"guest\""});
  };
  CHECK(starts("TARGET.GuestOK").starts_with("unknown: JOB_TRANSFORM_T may change the job's Requirements"));
  CHECK(starts("!TARGET.GuestOK") == "starts");
  CHECK(starts("TARGET.OpSysMajorVer == 9") == "starts");
}

TEST_CASE("a slot's copy of a job's attribute need not have the job's value") {
  const auto withBig = [](const std::string& verb) {
    return eviction(cat("JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = ", verb, " Big MY.RequestCpus > 4\n",
                        "STARTD_JOB_ATTRS = Big\nPREEMPT = Big =!= true"),
                    {"--job", "RequestCpus == 8"});
  };
  CHECK(withBig("SET").starts_with("unknown: JOB_TRANSFORM_T gives a job its Big as an expression"));
  CHECK(withBig("EVALSET") == "holds");
  CHECK(eviction("PREEMPT = MY.ImageSize > 2000", {"--job", "ImageSize <= 1000"}) == "startd-preempt");
  CHECK(eviction("PREEMPT = TARGET.ImageSize > 2000", {"--job", "ImageSize <= 1000"}) == "holds");
}

TEST_CASE("a TimerRemove that is not a number puts a running job on hold") {
  const std::string transform = "JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = SET TimerRemove ";
  CHECK(eviction(transform + "undefined") == "system-hold");
  CHECK(eviction(transform + "-1") == "holds");
}

TEST_CASE("a TimerRemove is cut to 32 bits") {
  const std::string transform = "JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = SET TimerRemove ";
  CHECK(eviction(transform + "9999999999", {"--within", "1h"}) == "system-remove");
  CHECK(eviction(transform + "3000000000", {"--within", "1h"}) == "holds");
}

TEST_CASE("a submit requirement that only warns still refuses a job for which it is UNDEFINED") {
  const std::string site =
      "SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = Lab == \"x\"\nSUBMIT_REQUIREMENT_R_IS_WARNING = "
      "true";
  CHECK(outcome(site, {"never-starts", "--job", "Lab is undefined"}) == "holds");
  CHECK(outcome(site, {"never-starts", "--job", "Lab == \"y\""}) == "starts");
}

TEST_CASE("a bare name in a submit requirement finds the schedd's attribute first") {
  for (const char* list : {"SCHEDD_ATTRS", "SYSTEM_SCHEDD_ATTRS"}) {
    CAPTURE(list);
    CHECK(outcome(cat("Cap = 8\n", list,
                      " = Cap\nSUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = RequestCpus <= Cap"),
                  {"never-starts", "--job", "Cap == 1 && RequestCpus == 4"}) == "starts");
  }
}

TEST_CASE("a job is one that the submit host lets into its queue") {
  const std::string refusing = "SUBMIT_REQUIREMENT_NAMES = a\nSUBMIT_REQUIREMENT_a = Lab =!= \"optics\"\n";
  CHECK(eviction(kRank + refusing) == "holds");
  CHECK(eviction(kRank + refusing + "SUBMIT_REQUIREMENT_a_IS_WARNING = true") == "rank-preemption");
  CHECK(outcome(refusing, {"never-starts", "--job", "Lab == \"optics\" && Lab =?= \"optics\""}) == "holds");
  CHECK(outcome(refusing, {"can-start", "--job", "Lab =?= \"optics\""}).starts_with("unknown: no such job"));

  const std::string transform = kRank + "JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a @=end\n";
  CHECK(eviction(transform + "SET Lab \"none\"\n@end") == "holds");
  CHECK(eviction(transform + "DEFAULT Lab \"none\"\n@end") == "rank-preemption");
  CHECK(eviction(transform + "REQUIREMENTS Owner == \"kim\"\nSET Lab \"none\"\n@end") == "rank-preemption");
  CHECK(eviction(transform + "SET Lab \"none\"\nCOPY Wish Lab\n@end") == "rank-preemption");
  CHECK(eviction(transform + "SET Lab \"none\"\nRENAME Lab Was\n@end") == "holds");
  CHECK(eviction(transform + "EVALSET Lab Lab =?= \"optics\" ? \"none\" : Lab\n@end") == "holds");
  CHECK(eviction(transform + "REQUIREMENTS Lab =?= \"optics\"\nDELETE Lab\n@end") == "holds");
  CHECK(eviction(transform + "REQUIREMENTS Lab =?= \"optics\"\nerror : closed\n@end") == "holds");
  CHECK(eviction(transform + "if defined NOTHING\nSET Lab \"none\"\nendif\n@end") == "rank-preemption");
  CHECK(eviction(transform + "EVALSET Lab userMap(\"labs\", Owner)\n@end").starts_with("unknown"));
  // No job of the model has a request that is a fraction, but those that come to one must not be lost.
  CHECK(eviction(transform + "EVALSET RequestMemory RequestMemory * 1.5\n@end") == "rank-preemption");

  const std::string submit = "use ROLE : Submit\n";
  const std::string rest = "use ROLE : Personal\n" + kRank + refusing;
  CHECK(outcomeOn(pool::Pool::fromTexts({{"a", rest}, {"b", submit}}), {"never-evicted"}) ==
        "rank-preemption");
}

TEST_CASE("what a match writes into a job is not as the transform left it") {
  CHECK(eviction("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET NegotiatorMatchExprPool 0\n"
                 "SYSTEM_PERIODIC_HOLD = NegotiatorMatchExprPool == 1") != "holds");
  CHECK(eviction("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET Where \"$$(Site)\"\nSYSTEM_PERIODIC_HOLD = "
                 "Where == \"cloud\"") != "holds");
  CHECK(eviction("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET NetworkOut 0\nSYSTEM_PERIODIC_HOLD = "
                 "NetworkOut > 9") != "holds");
}

TEST_CASE("a limit that the submit host gives each job ends it") {
  const std::string transform = "JOB_TRANSFORM_NAMES = Site\nJOB_TRANSFORM_Site = ";
  CHECK(eviction(transform + "DEFAULT AllowedExecuteDuration 7200") == "system-hold");
  CHECK(eviction(transform + "DEFAULT AllowedExecuteDuration 7200", {"--within", "1h"}) == "holds");
  CHECK(eviction(transform + "SET PeriodicVacate NumJobStarts > 3") == "system-vacate");
  CHECK(eviction(transform + "EVALSET TimerRemove QDate + 86400") == "system-remove");
  CHECK(eviction("PeriodicHold = NumJobStarts > 3\nSYSTEM_SUBMIT_ATTRS = PeriodicHold") == "system-hold");
  const std::string retiring = kRank + "MaxJobRetirementTime = 86400\n" + transform;
  CHECK(eviction(retiring + "SET MaxJobRetirementTime 600", {"--within", "1h"}) == "rank-preemption");
  CHECK(eviction(retiring + "SET MaxJobRetirementTime 7200", {"--within", "1h"}) == "holds");
  CHECK(eviction(transform + "SET PeriodicRemove time() - QDate > 86400") == "system-remove");
}

TEST_CASE("a transform is followed as HTCondor runs it") {
  const auto evicts = [](const std::string& test, const std::string& body) {
    return eviction(
        cat("PREEMPT = ", test, "\nJOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a @=end\n", body, "\n@end"));
  };
  // A job that is given a name of the slots' is still a job.
  CHECK(evicts("KeyboardIdle < 60", "EVALSET Memory RequestMemory") == "startd-preempt");
  CHECK(evicts("TARGET.Team is undefined", "EVALSET Team Wish\nDEFAULT Team 1") == "startd-preempt");
  CHECK(evicts("TARGET.Team is undefined", "DELETE Team\nDEFAULT Team 1") == "holds");
  CHECK(evicts("TARGET.Kept != 2", "SET Tier 1\nSET Level Tier\nCOPY Level Kept\nSET Tier 2") == "holds");
  CHECK(evicts("TARGET.Safe =!= true", "DELETE /^Vi/\nEVALSET Safe Vip =?= true") != "holds");
  CHECK(evicts("TARGET.RequestCpus > 8", "EVALSET RequestCpus min({RequestCpus, 8})") == "holds");
  CHECK(evicts("TARGET.Big && TARGET.Used < 9", "SET Big Used > 4000\nSET Used MemoryUsage") == "holds");
  CHECK(evicts("TARGET.Big\nSTART = TARGET.Big =!= true", "SET Big Used > 4000\nSET Used MemoryUsage") ==
        "startd-preempt");
  CHECK(evicts("TARGET.Big\nSTART = TARGET.Big =!= true", "SET Big MemoryUsage > $(MY.RequestMemory)") !=
        "holds");
}

TEST_CASE("a submit host's policy is for its own jobs") {
  const std::string strict =
      "use ROLE : Personal\nSUBMIT_REQUIREMENT_NAMES = a\nSUBMIT_REQUIREMENT_a = RequestCpus <= 8\n"
      "SYSTEM_PERIODIC_HOLD = RequestCpus > 8\n";
  CHECK(outcomeOn(pool::Pool::fromTexts({{"a", strict}, {"b", "use ROLE : Submit\n"}}), {"never-evicted"}) ==
        "holds");
  const std::string required = "SUBMIT_REQUIREMENT_NAMES = a\nSUBMIT_REQUIREMENT_a = ";
  CHECK(eviction(required + "JobMaxVacateTime <= 600\nPREEMPT = KeyboardIdle < 60") == "startd-preempt");
  CHECK(outcome(required + R"(!stringListMember(Owner, "guest,temp"))",
                {"never-starts", "--job", R"(Owner =?= "guest")"}) == "holds");
}

TEST_CASE("an expression that the submit host gives a job may come to another value later on") {
  const std::string policy =
      "START = TARGET.Late =!= true\nPREEMPT = TARGET.Late =?= true\nSUBMIT_ATTRS = Late\n";
  CHECK(eviction(policy + "Late = time() - QDate > 86400") == "startd-preempt");
  CHECK(eviction(policy + "Late = RequestCpus > 8") == "holds");
}

TEST_CASE("what a submit host gives a job may keep it from starting") {
  for (const std::string statement :
       {"SET IsNoopJob true", "SET Where \"$$(Rack)\"", "SET PeriodicHold true"}) {
    CAPTURE(statement);
    CHECK(outcome("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = " + statement, {"can-start", "--job", "true"})
              .starts_with("unknown"));
  }
  CHECK(eviction("PREEMPT = TARGET.Tag =?= 5") == "startd-preempt");
}

TEST_CASE("a job that can start has what the transforms give it") {
  const std::string site = "START = TARGET.Lab == 1\nJOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET Lab ";
  CHECK(outcome(site + "1", {"can-start", "--job", "true"}) == "holds");
  CHECK(outcome(site + "2", {"can-start", "--job", "true"}) == "refused");
  CHECK(outcome(site + "TARGET.Cpus > 0 ? 1 : 2", {"can-start", "--job", "true"}) == "holds");
}

TEST_CASE("a concurrency limit that a transform gives may be too small for one job") {
  const std::string config = "JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET ConcurrencyLimits \"lic:5\"\n";
  CHECK(outcome(config + "LIC_LIMIT = 2", {"can-start", "--job", "RequestCpus == 1"})
            .starts_with("unknown: JOB_TRANSFORM_a"));
  CHECK(outcome(config + "LIC_LIMIT = 5", {"can-start", "--job", "RequestCpus == 1"}) == "holds");
}

TEST_CASE("the queue has what later statements do not see") {
  const std::string body = "JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a @=end\n";
  CHECK(eviction(body + "SET AllowedJobDuration, 600\n@end") == "system-hold");
  CHECK(eviction(body + "SET TimerRemove 5\nDELETE TimerRemove\n@end") == "system-hold");
  CHECK(eviction(body + "DELETE TimerRemove\n@end") == "holds");
}

TEST_CASE("a transform sees a job before its start") {
  CHECK(eviction("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a @=end\nREQUIREMENTS JobStatus == 2\nSET "
                 "AllowedJobDuration 600\n@end") != "system-hold");
}

TEST_CASE("nothing holds if a factory's jobs are not each transformed") {
  CHECK(eviction("TRANSFORM_FACTORY_AND_JOB_ADS = false").starts_with("unknown: TRANSFORM_FACTORY"));
}

TEST_CASE("what a transform gives a job may set the slot's policy aside") {
  const std::string sets = "JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET ";
  CHECK(eviction(sets + "PREEMPT_VANILLA true").starts_with("unknown"));
  CHECK(eviction(sets + "PREEMPT_VANILLA true\nPREEMPT_VANILLA = false") == "holds");
  CHECK(eviction(sets + "PREEMPT_VANILLA false\nPREEMPT = true").starts_with("unknown"));
  CHECK(outcome(sets + "IsNoopJob true", {"never-starts", "--job", "true"}).starts_with("unknown"));
  CHECK(
      eviction(sets + "AllowedJobDuration 100\nSCHEDD_ROUND_ATTR_AllowedJobDuration = 4", {"--within", "1h"})
          .starts_with("unknown: the schedd rounds"));
}

}  // namespace
}  // namespace condor_policy::prove
