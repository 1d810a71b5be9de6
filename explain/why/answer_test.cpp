#include "explain/why/answer.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

#include "engine/source/text.h"
#include "explain/why/html_report.h"
#include "explain/why/json_report.h"
#include "explain/why/summary.h"
#include "explain/why/text_report.h"

namespace condor_policy::why {
namespace {

constexpr std::array kEventTexts = {
    "000 @ Job submitted from host: <10.0.0.9:9618>\n    DAG Node: a",
    "001 @ Job executing on host: <10.0.0.1:9618>\n\tSlotName: slot1@glidein_1@n1.example.org",
    "001 @ Job executing on host: <10.0.0.2:9618>\n\tGLIDEIN_ToDie = 1772360000",
    "004 @ Job was evicted.",
    "004 @ Job was evicted. Code 34 Subcode 102\n\tReason: memory limit of 10 megabytes",
    "004 @ Job was evicted. Code 1025 Subcode 0",
    "004 @ Job was evicted.\n\t(0) Job terminated and was requeued\n\t(1) Normal termination (return value "
    "1)",
    "005 @ Job terminated.\n\t(0) Abnormal termination (signal 9)",
    "005 @ Job terminated.\n\t(1) Normal termination (return value 0)",
    "006 @ Image size of job updated: 5\n\t9  -  MemoryUsage of job (MB)",
    "007 @ Shadow exception!\n\tError from slot1@n1: broken",
    "009 @ Job was aborted.\n\tvia condor_rm (by user ann)",
    "009 @ Job was aborted.",
    "010 @ Job was suspended.",
    "012 @ Job was held.\n\tno file\n\tCode 12 Subcode 2",
    "012 @ Job was held.\n\tvia condor_hold (by user ann)\n\tCode 1 Subcode 0",
    "012 @ Job was held.\n\tsubmitted on hold\n\tCode 15 Subcode 0",
    "012 @ Job was held.",
    "013 @ Job was released.",
    "016 @ POST Script terminated.\n\t(1) Normal termination (return value 2)",
    "021 @ Error from starter on slot1@n1:\n\tfailed\n\tCode 13 Subcode 2",
    "022 @ Job disconnected, attempting to reconnect",
    "024 @ Job reconnection failed",
    "040 @ Started transferring input files",
    "040 @ Finished transferring output files"};

constexpr std::array kAdLines = {"NumJobStarts = 3",
                                 "LastJobStatus = 2",
                                 "LastJobStatus = 5",
                                 "JobCurrentStartDate = 1772359300",
                                 "EnteredCurrentStatus = 1772369000",
                                 "LastVacateTime = 1772359400",
                                 "VacateReasonCode = 1005",
                                 "LastHoldReason = \"x\"",
                                 "HoldReasonCode = 26",
                                 "RemoteWallClockTime = 900",
                                 "NumVacatesByReason = [ StartdDraining = 1 ]",
                                 "EpochWriteDate = 1772359500",
                                 "QDate = 1772359200",
                                 "DAG_NodesTotal = 2"};

// Events in any order, and perhaps an ad that need not agree with them.
std::vector<std::pair<std::string, std::string>> randomFiles(std::mt19937& random) {
  std::string log;
  history::LogTime time{2026, 3, 1, 36000};
  for (std::size_t count = random() % 9; count > 0; --count) {
    std::string event = kEventTexts.at(random() % kEventTexts.size());
    time = time.plus(random() % 2 == 0 ? 0 : 200);
    log += event.replace(event.find('@'), 1, "(007.000.000) " + time.text()) + "\n...\n";
  }
  std::string ad = cat("ClusterId = 7\nProcId = 0\nJobStatus = ", random() % 6, '\n');
  for (const char* line : kAdLines) ad += random() % 3 == 0 ? cat(line, '\n') : "";
  return {{"job.log", log}, {"ad", log.empty() || random() % 2 == 0 ? ad : ""}};
}

TEST_CASE("any mix of events and attributes gets an answer in every format") {
  std::mt19937 random(15);
  const pool::Pool pool = pool::Pool::fromTexts({});
  for (int round = 0; round < 250; ++round) {
    const auto texts = randomFiles(random);
    const MemoryFileSystem files(texts);
    const std::string input = texts[0].second + texts[1].second;
    CAPTURE(input);
    live::PoolQuery query(files, {});
    const WhyRequest request{.jobs = round % 2 == 0 ? history::JobFilter{7, 0} : history::JobFilter(),
                             .paths = {"job.log", "ad"}};
    const Result<Gathered> gathered = gather(query, pool, request);
    REQUIRE(gathered);
    const Result<WhyAnswer> answer = answerWhy({gathered->logs, pool}, *gathered, request, nullptr);
    REQUIRE(answer);
    LossTally tally;
    for (const JobAnswer& job : answer->jobs) {
      CHECK(job.summary.ends_with('.'));
      CHECK(job.story.secondsLost() >= 0);
      CHECK((job.story.state != eviction::JobState::Held || job.summary.find(" held") != std::string::npos ||
             job.summary.find(" on hold") != std::string::npos));
      tally.add(job.story);
    }
    CHECK(answerJson(gathered->logs, *answer)["evictions"].items().size() == tally.total().evictions);
    CHECK(renderAnswer(gathered->logs, *answer, {}).ends_with('\n'));
    CHECK(renderAnswerPage(gathered->logs, *answer, {}).ends_with("</html>\n"));
    CHECK(renderTallyPage(tally, {}).ends_with("</html>\n"));
    CHECK(query.calls().empty());
  }
}

TEST_CASE("files that begin after the job did cannot show that it was never evicted") {
  const MemoryFileSystem files(
      {{std::string("job.log"), std::string("005 (007.000.000) 2026-03-01 10:05:00 Job terminated.\n\t(1) "
                                            "Normal termination (return value 0)\n...\n")}});
  const Result<history::Logs> all = history::readLogs(files, {"job.log"}, {{7, 0}});
  REQUIRE(all);
  const pool::Pool pool = pool::Pool::fromTexts({});
  CHECK(summarise(*eviction::tellStory({*all, pool}, {7, 0})) ==
        "These files show no eviction of job 7.0: it exited with code 0.");
}

TEST_CASE("a time is a date, a date and a time of day, or an age") {
  CHECK(parseMoment("2026-03-02", 0, true)->text() == "2026-03-02 23:59:59");
  CHECK(parseMoment("2026-03-02T14:30", 0, false)->text() == "2026-03-02 14:30:00");
  CHECK(parseMoment("2d", 1'772'438'400, false) == history::LogTime::fromEpoch(1'772'265'600));
  for (const char* wrong : {"03/02/26", "2026-13-01", "2026-03-02 25:00", "d", "-1d", ""})
    CHECK(!parseMoment(wrong, 0, false));
}

}  // namespace
}  // namespace condor_policy::why
