#include "engine/schedd/periodic_policy.h"

#include <doctest/doctest.h>

#include "engine/pool/pool.h"

namespace condor_policy::schedd {
namespace {

TEST_CASE("TimerRemove removes a job at its date, and holds a running job if it is not a number") {
  const pool::Pool pool = pool::Pool::fromTexts({{"ap", "use ROLE : Submit\n"}});
  const PeriodicPolicy policy(pool.daemonOrDefaults(pool::DaemonKind::Schedd));
  const auto actionOn = [&policy](const std::string& job) {
    const std::optional<PeriodicDecision> decision = policy.decide(classad::Ad::fromText(job), {.now = 1000});
    return decision ? std::optional(decision->action) : std::nullopt;
  };
  CHECK(actionOn("JobStatus = 2") == std::nullopt);
  CHECK(actionOn("JobStatus = 2\nTimerRemove = 1000") == std::nullopt);
  CHECK(actionOn("JobStatus = 1\nTimerRemove = 999") == PeriodicDecision::Action::Remove);
  CHECK(actionOn("JobStatus = 1\nTimerRemove = 4294967297") == PeriodicDecision::Action::Remove);
  CHECK(actionOn("JobStatus = 2\nTimerRemove = QDate + MaxLife") == PeriodicDecision::Action::Hold);
  CHECK(actionOn("JobStatus = 1\nTimerRemove = QDate + MaxLife") == std::nullopt);
}

}  // namespace
}  // namespace condor_policy::schedd
