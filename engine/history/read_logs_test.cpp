#include "engine/history/read_logs.h"

#include <doctest/doctest.h>

#include "engine/history/log_text.h"
#include "engine/history/stamp.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

constexpr JobKey kJob{7, 0};
constexpr const char* kStarted =
    "001 (007.000.000) 2026-03-01 10:00:00 Job executing on host: <10.0.0.1:9618>\n"
    "\tSlotName: slot1@node1\n"
    "...\n";
constexpr const char* kEvicted =
    "004 (007.000.000) 2026-03-01 10:05:00 Job was evicted. Code 1014 Subcode 0\n"
    "\tReason: Startd was draining\n"
    "...\n";

Logs readTexts(const std::vector<std::pair<std::string, std::string>>& files, const std::string& path,
               const std::vector<std::string>& formats = {}) {
  const Result<Logs> all = readLogs(MemoryFileSystem(files), {path}, {{kJob.cluster, kJob.proc}, formats});
  REQUIRE(all);
  return *all;
}

Logs readText(const std::string& text) { return readTexts({{"log", text}}, "log"); }

LogTime timeOf(std::string_view text) {
  const std::optional<Stamp> stamp = parseStamp(text);
  REQUIRE(stamp);
  return stamp->time;
}

TEST_CASE("an event log gives the same events however it was saved") {
  const std::string plain = cat(kStarted, kEvicted);
  const std::string windows = join(split(plain, '\n'), "\r\n");
  for (const std::string& text : {plain, windows, "\xEF\xBB\xBF" + plain, std::string(trimRight(plain))}) {
    const Logs all = readText(text);
    const std::vector<JobEvent>& events = all.jobs.at(kJob).events;
    REQUIRE(events.size() == 2);
    CHECK(events[0].slot == "slot1@node1");
    CHECK(events[1].code == 1014);
    CHECK(events[1].reason == "Startd was draining");
    CHECK(events[1].line.number == 4);
    CHECK(all.warnings.empty());
  }
}

TEST_CASE("damage is passed over and reported") {
  const Logs stray = readText(cat(kStarted, std::string(40, '\0'), kEvicted));
  CHECK(stray.jobs.at(kJob).events.size() == 2);
  REQUIRE(stray.warnings.size() == 1);
  CHECK(stray.warnings[0].message == "log:4: skipped stray bytes");

  const Logs cut = readText(cat(kStarted, textBefore(kEvicted, "draining")));
  CHECK(cut.jobs.at(kJob).events.back().cutShort);
  CHECK(cut.warnings.size() == 1);
}

TEST_CASE("rotated parts are read with their log, oldest first") {
  const Logs all =
      readTexts({{"EventLog", kEvicted}, {"EventLog.1", kStarted}, {"Other", kStarted}}, "EventLog");
  REQUIRE(all.files.size() == 2);
  CHECK(all.files[0].path == "EventLog.1");
  CHECK(all.jobs.at(kJob).events.front().type == EventType::Executing);
}

TEST_CASE("other jobs are counted and not kept") {
  const Logs all =
      readText(cat("000 (009.003.000) 03/01 09:00:00 Job submitted from host: <h:1>\n...\n", kStarted));
  CHECK(all.jobs.size() == 1);
  CHECK(all.census.highest->text() == "9.3");
}

TEST_CASE("a slot's lines count only while the job has it") {
  const Logs all = readText(
      "03/01/26 10:00:00 slot1: Remote job ID is 7.0\n"
      "03/01/26 10:01:00 slot2: State change: PREEMPT is TRUE.\n"
      "03/01/26 10:02:00 slot1: State change: starter exited\n"
      "03/01/26 10:03:00 slot1: Remote job ID is 8.0\n"
      "03/01/26 10:04:00 slot1: State change: PREEMPT is TRUE.\n");
  const std::vector<RunSighting>& sightings = all.jobs.at(kJob).sightings;
  REQUIRE(sightings.size() == 1);
  CHECK(sightings[0].end->timeOfDay() == "10:02:00");
  CHECK(sightings[0].find(SignKind::PreemptTrue) == nullptr);
}

TEST_CASE("of a machine's preemptions, only those of the job's slot and its parent are kept") {
  std::string matches;
  for (const char* slot : {"slot1_2", "slot1_3", "slot1", "slot2"}) {
    matches += cat("03/01/26 10:05:00       Matched 8.0 bob@x <10.0.0.9:1> preempting ann@x <10.0.0.1:9618> ",
                   slot, "@node1\n");
  }
  const Logs all =
      readTexts({{"logs/MatchLog", matches},
                 {"logs/job.log", cat(textBefore(kStarted, "slot1"), "slot1_2@node1\n...\n", kEvicted)}},
                "logs");
  const std::vector<LoggedMatch>& kept = all.matches.at("node1").all();
  REQUIRE(kept.size() == 2);
  CHECK(kept[0].slot == "slot1_2@node1");
  CHECK(kept[1].slot == "slot1@node1");
}

TEST_CASE("usual stamps need no format, and any other is read with its own") {
  for (const char* stamp : {"03/01/26 10:00:05 x", "2026-03-01T10:00:05 x", "03/01/26 10:00:05.123 x"}) {
    CHECK(timeOf(stamp).text() == "2026-03-01 10:00:05");
  }
  const Logs all = readTexts({{"log", "at 10h00m05 on 01.03.2026 slot1: Remote job ID is 7.0\n"}}, "log",
                             {"\"at %Hh%Mm%S on %d.%m.%Y \""});
  CHECK(all.jobs.at(kJob).sightings.at(0).start.time.text() == "2026-03-01 10:00:05");
}

TEST_CASE("dates without a year are compared across New Year") {
  CHECK(secondsBetween(timeOf("12/31 23:59:50 x"), timeOf("01/01 00:00:10 x")) == 20);
  CHECK(secondsBetween(timeOf("2027-01-01 00:00:10 x"), timeOf("12/31 23:59:50 x")) == -20);
}

TEST_CASE("a claim id loses its secret") {
  const std::string text =
      withoutSecrets("claim <10.0.0.1:9618>#1700000000#12#[Encryption=\"YES\";]0123abcd lost");
  CHECK(hasText(text, "<10.0.0.1:9618>#1700000000#12#..."));
  CHECK_FALSE(hasText(text, "0123abcd"));
}

TEST_CASE("a log that is cut anywhere keeps its whole events") {
  const std::string text = cat(kStarted, kEvicted);
  for (std::size_t size = std::string_view(kStarted).size(); size <= text.size(); ++size) {
    const Logs all = readText(text.substr(0, size));
    CHECK(all.jobs.at(kJob).events.front().slot == "slot1@node1");
  }
}

}  // namespace
}  // namespace condor_policy::history
