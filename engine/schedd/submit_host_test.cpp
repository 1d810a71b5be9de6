#include <doctest/doctest.h>

#include "engine/classad/unparse.h"
#include "engine/schedd/admission.h"
#include "engine/schedd/gates.h"
#include "engine/schedd/job_router.h"

namespace condor_policy::schedd {
namespace {

constexpr std::int64_t kSubmitTime = 1'000'000;

// A submit host with this config, and one job.
struct Arriving {
  explicit Arriving(const std::string& config, std::string_view job = "Owner = \"ana\"\nRequestCpus = 2",
                    CondorVersion version = {})
      : pool(pool::Pool::fromTexts({{"ap", "use ROLE : Submit\n" + config}}, version)),
        host(pool, pool.daemonOrDefaults(pool::DaemonKind::Schedd)),
        arrival(host.receive(classad::Ad::fromText(job), kSubmitTime)) {}

  std::string refusal() const { return arrival.refusal ? arrival.refusal->cause.message : ""; }

  pool::Pool pool;
  SubmitHost host;
  Arrival arrival;
};

std::string transformOf(const std::string& body) {
  return cat("JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T @=end\n", body, "\n@end\n");
}

std::string textIn(const classad::Ad& ad, classad::Name name) {
  return ad.has(name) ? classad::unparse(ad.find(name)) : "absent";
}

TEST_CASE("the queue keeps a renamed attribute, and a deleted one as undefined") {
  const Arriving job(transformOf("RENAME RequestCpus Cores\nDELETE Owner"));
  CHECK(textIn(job.arrival.transformed, "RequestCpus") == "absent");
  CHECK(textIn(job.arrival.queued, "RequestCpus") == "2");
  CHECK(textIn(job.arrival.queued, "Cores") == "2");
  CHECK(textIn(job.arrival.queued, "Owner") == "undefined");
}

TEST_CASE("the queue takes no secure attribute, and no bad name") {
  CHECK(textIn(Arriving(transformOf("SET AuthTokenIssuer \"x\"")).arrival.queued, "AuthTokenIssuer") ==
        "absent");
  CHECK(Arriving(transformOf("n = A\nSET $(n) 1"))
            .refusal()
            .ends_with("'$(n)' cannot be the name of an attribute"));
  const Arriving crowded(transformOf("SET A= 1"));
  CHECK(textIn(crowded.arrival.transformed, "A") == "absent");
  CHECK(textIn(crowded.arrival.queued, "A") == "1");
}

TEST_CASE("EVALMACRO prints an ad without its brackets, and a list with them") {
  const Arriving job(
      transformOf("EVALMACRO ad [ k = 1 ]\nSET A $(ad)\nEVALMACRO list { 1, 2 }\nSET B $(list)"));
  CHECK(textIn(job.arrival.queued, "A") == "absent");
  CHECK(job.arrival.queued.find("B").children().size() == 2);
}

TEST_CASE("in the old form, an evaluated value may use the transform's own Requirements") {
  const Arriving job(transformOf("[ Requirements = TARGET.RequestCpus > 0; eval_set_A = Requirements ]"));
  CHECK(textIn(job.arrival.queued, "A") == "true");
}

TEST_CASE("a change knows its line") {
  const Arriving job(transformOf("SET A 1\nSET A 2"));
  const auto changes = changesBetween(job.arrival.submitted, job.arrival.transformed, job.arrival.transforms);
  REQUIRE(changes.size() == 1);
  CHECK(changes.front().span.text() == "SET A 2");
}

TEST_CASE("what is not in the files makes only what depends on it unknown") {
  const std::string map = "use FEATURE : ScheddUserMapFile(G, /nowhere/g.map)\n";
  const Arriving job(
      map +
      transformOf("EVALMACRO known userMap(\"G\", Owner) isnt undefined\nif $(known)\nSET A 1\nSET B 1\n"
                  "else\nSET A 2\nSET B 1\nendif\nSET C 3"));
  CHECK(textIn(job.arrival.queued, "A") == "<unknown>");
  CHECK(textIn(job.arrival.queued, "B") == "1");
  CHECK(textIn(job.arrival.queued, "C") == "3");
  CHECK(job.arrival.isAccepted() == config::Taken::Yes);
  CHECK(job.arrival.grounds.has(config::PremiseKind::UnreadFile));
  CHECK(Arriving(map + transformOf("REQUIREMENTS userMap(\"G\", Owner) == \"x\"\nerror : no"))
            .arrival.isAccepted() == config::Taken::Unknown);
  CHECK(Arriving(transformOf("include : /etc/more")).arrival.isAccepted() == config::Taken::Unknown);
}

TEST_CASE("releases differ") {
  const std::string old = "JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = [ set_A = 1 ]\n";
  CHECK(textIn(Arriving(old, "", {25, 7, 2}).arrival.queued, "A") == "1");
  CHECK(textIn(Arriving(old, "", {25, 8, 2}).arrival.queued, "A") == "absent");
  const std::string appends = transformOf("m = a\nm +,= b\nSET A \"$(m)\"");
  CHECK(textIn(Arriving(appends, "", {25, 11, 0}).arrival.queued, "A") == "\"a,b\"");
  CHECK(Arriving(appends).refusal().ends_with("'m' is not a transform keyword"));
  CHECK(Arriving(transformOf("SET A $INT(MY.B)")).refusal().starts_with("the schedd exits"));
  CHECK(Arriving(transformOf("SET A $INT(MY.B)"), "", {25, 13, 2}).refusal().empty());
}

TEST_CASE("a factory's job is transformed twice") {
  const Arriving job(transformOf("EVALSET RequestCpus RequestCpus * 2"));
  CHECK(textIn(job.host.receive(job.arrival.submitted, kSubmitTime, true).queued, "RequestCpus") == "8");
}

TEST_CASE("runaway macros stop at a limit") {
  std::string doubling = "m = 0123456789\n";
  for (int i = 0; i < 40; ++i) doubling += "m = $(m)$(m)\n";
  const Arriving job(transformOf(doubling + "SET A \"$(m)\""));
  REQUIRE_FALSE(job.arrival.doubts.empty());
  CHECK(job.arrival.doubts.front().message.ends_with("which is the limit"));
  CHECK(Arriving(transformOf("a = $(b)\nb = $(a)\nSET A $(a)")).refusal().find("refers to itself") !=
        std::string::npos);
}

TEST_CASE("submit requirements see the transformed job") {
  const auto messageOf = [](const std::string& lines) {
    const Arriving job(transformOf("SET Site \"north\"") +
                       "SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = " + lines + "\n");
    return (job.arrival.refusal ? "refused: " : "") + job.arrival.requirements.at(0).message;
  };
  CHECK(messageOf("JOB.Site == \"north\"").empty());
  CHECK(messageOf("RequestCpus > 2") == "refused: Submit requirement R not met.");
  CHECK(messageOf("RequestCpus > 2\nSUBMIT_REQUIREMENT_R_REASON = strcat(Owner, \"!\")") == "refused: ana!");
  CHECK(messageOf("RequestCpus > 2\nSUBMIT_REQUIREMENT_R_IS_WARNING = true") ==
        "Submit requirement R not met.");
  CHECK(messageOf("Hours < 2\nSUBMIT_REQUIREMENT_R_IS_WARNING = true") ==
        "refused: Submit requirement R evaluated to non-boolean.");
  CHECK(messageOf("(false").empty());
  CHECK(Arriving("SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = TotalIdleJobs < 5\n")
            .arrival.isAccepted() == config::Taken::Unknown);
}

TEST_CASE("jobs that differ only in their number share the work, unless a transform reads it") {
  const auto queued = [](const std::string& body) {
    const Arriving site(transformOf(body));
    const SourceFile* file = site.pool.sources().add("a.sub", "executable = a\nqueue 2\n", Origin::File);
    Submission submission = *submit(*file, site.pool.sources());
    CHECK_FALSE(admit(site.host, submission, kSubmitTime));
    return cat(textIn(submission.jobs[1].ad, "ProcId"), " ", textIn(submission.jobs[1].ad, "A"));
  };
  CHECK(queued("SET A 7") == "1 7");
  CHECK(queued("SET A $(MY.ProcId)") == "1 1");
  CHECK(queued("COPY /^Proc/ A") == "1 1");
}

TEST_CASE("the schedd's own gates") {
  const auto closedBy = [](const std::string& config, std::string_view job) {
    const Arriving site(config, job);
    const Passage passage = passGates(site.host, site.arrival.queued, kSubmitTime);
    return passage.closed ? passage.closed->name : passage.slotTest ? classad::unparse(passage.slotTest) : "";
  };
  CHECK(closedBy("", "JobUniverse = 5").empty());
  CHECK(closedBy("MAX_JOBS_RUNNING = 0\n", "JobUniverse = 5") == "MAX_JOBS_RUNNING");
  CHECK(closedBy("", "JobCoolDownExpiration = 1000001") == "JobCoolDownExpiration");
  CHECK(closedBy("", "JobCoolDownExpiration = 999999").empty());
  CHECK(closedBy("START_VANILLA_UNIVERSE = JOB.Owner != \"kim\"\n", "Owner = \"kim\"") ==
        "START_VANILLA_UNIVERSE");
  CHECK(closedBy("START_VANILLA_UNIVERSE = Owner == \"kim\"\n", "Owner = \"kim\"") ==
        "START_VANILLA_UNIVERSE");
  CHECK(closedBy("START_VANILLA_UNIVERSE = SLOT.Cpus > JOB.A\n", "A = 1") == "TARGET.Cpus > MY.A");
  CHECK(closedBy("START_VANILLA_UNIVERSE = SLOT.Cpus =?= 8\n", "A = 1") == "START_VANILLA_UNIVERSE");
  CHECK(closedBy("START_VANILLA_UNIVERSE = SLOT is undefined || SLOT.Cpus =?= 8\n", "A = 1")
            .ends_with("TARGET.Cpus =?= 8"));
  CHECK(closedBy("START_VANILLA_UNIVERSE = false\n", "JobUniverse = 7").empty());
  CHECK(closedBy("START_LOCAL_UNIVERSE = false\n", "JobUniverse = 12") == "START_LOCAL_UNIVERSE");
  CHECK(closedBy("", "JobUniverse = 7\nRequirements = TARGET.GPUs >= 1") == "Requirements");
}

// The route and the attribute A of the routed job, or else why there is none.
std::string routed(const std::string& config, std::string_view job, CondorVersion version = {}) {
  const pool::Pool pool =
      pool::Pool::fromTexts({{"ce", "DAEMON_LIST = MASTER SCHEDD JOB_ROUTER\n" + config}}, version);
  const JobRouter router(pool, *routerOn(*pool.hosts().front()));
  const Routing routing = router.route(classad::Ad::fromText(job), kSubmitTime);
  if (routing.kind != RoutingKind::Routed) return routing.cause.message;
  return cat(routing.route->transform.name, " ", textIn(routing.routed, "JobUniverse"), " ",
             textIn(routing.routed, "A"));
}

TEST_CASE("the first route that matches takes the job, between the router's transforms") {
  const std::string routes =
      "JOB_ROUTER_ROUTE_NAMES = Bad Shut Big Any\n"
      "JOB_ROUTER_ROUTE_Bad @=r\nREQUIREMENTS true\nif Cores > 1\nendif\n@r\n"
      "JOB_ROUTER_ROUTE_Shut @=r\nREQUIREMENTS true\nMaxJobs = 0\n@r\n"
      "JOB_ROUTER_ROUTE_Big @=r\nREQUIREMENTS Cores > 4\nUNIVERSE vanilla\nqueue_name = big\n@r\n"
      "JOB_ROUTER_ROUTE_Any = REQUIREMENTS Cores > 0\n"
      "JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES = Pre\nJOB_ROUTER_TRANSFORM_Pre = SET Cores 0\n"
      "JOB_ROUTER_POST_ROUTE_TRANSFORM_NAMES = Post\nJOB_ROUTER_TRANSFORM_Post = SET A "
      "\"$(queue_name:none)$(MY.Cores)\"\n";
  CHECK(routed(routes, "Cores = 8") == "Big 5 \"big0\"");
  CHECK(routed(routes, "Cores = 1") == "Any 9 \"none0\"");
  CHECK(routed(routes, "Other = 1") == "no route takes it");
  CHECK(routed(routes + "JOB_ROUTER_SOURCE_JOB_CONSTRAINT = TARGET.Cores < 8\n", "Cores = 8")
            .starts_with("it does not pass"));
  CHECK(routed(routes + "JOB_ROUTER_TRANSFORM_Pre =\n", "Cores = 8")
            .starts_with("the router routes no job at all"));
  CHECK(routed("JOB_ROUTER_ROUTE_NAMES = R\nJOB_ROUTER_ROUTE_R = SET A 1\n", "") == "no route takes it");
}

TEST_CASE("old routes work in the releases that have them") {
  const std::string entries =
      "JOB_ROUTER_DEFAULTS = [ Size = 1; eval_set_A = Size * Cores ]\n"
      "JOB_ROUTER_ENTRIES = [ name = \"a\"; Requirements = TARGET.Cores > 4; TargetUniverse = 5; Size = 10 ] "
      "[ name = \"b\"; Requirements = TARGET.Cores <= 4 ]\n";
  CHECK(routed(entries, "Cores = 8", {9, 0}) == "a 5 80");
  CHECK(routed(entries, "Cores = 2", {9, 0}) == "b 9 2");
  CHECK(routed(entries, "Cores = 2") == "the router has no routes");
}

}  // namespace
}  // namespace condor_policy::schedd
