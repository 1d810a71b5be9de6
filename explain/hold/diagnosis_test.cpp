#include "explain/hold/diagnosis.h"

#include <doctest/doctest.h>

#include "engine/history/codes.h"

namespace condor_policy::hold {
namespace {

bool says(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("every hold code of HTCondor has words of its own") {
  for (int number = 1; number <= 49; ++number) {
    CAPTURE(number);
    REQUIRE(!history::nameOfCode(number).empty());
    const Diagnosis found = diagnose({.code = number});
    CHECK(found.kind != "other");
    CHECK(!found.what.empty());
    CHECK((number == history::code::kUserRequest || found.fix.ends_with('.')));
  }
  CHECK(diagnose({.reason = "new trouble", .code = 77}).what == "of this (code 77): \"new trouble\"");
}

TEST_CASE("the words, and not the code, tell input from output") {
  const Diagnosis old = diagnose(
      {R"(Error from slot1@n1: STARTER at 10.0.0.1 failed to send file(s) to <10.0.0.9:9618>: error reading from /x/dir_7/out/a.txt: (errno 2) No such file or directory; SHADOW failed to receive file(s))",
       13, 2});
  CHECK(old.kind == "missing-output");
  CHECK(old.subject == "out/a.txt");
  const Diagnosis input = diagnose(
      {R"(Transfer input files failure at access point ap while sending files to execution point slot1@n1. Details: reading from file /home/a/in.dat: (errno 13) Permission denied)",
       13, 13});
  CHECK(input.what ==
        "its input file /home/a/in.dat cannot be read on the submit host: permission was denied");
  const Diagnosis folder = diagnose(
      {R"(Error from slot1@n1: STARTER at 10.0.0.1 failed to send file(s) to <10.0.0.9:1>; SHADOW at 10.0.0.9 failed to write to file /home/a/logs/o: (errno 2) No such file or directory)",
       12, 2});
  CHECK(folder.kind == "output-destination");
  CHECK(folder.fix.starts_with("Create /home/a/logs,"));
}

TEST_CASE("a plugin's failure names the URL, whose own words decide nothing") {
  const std::string lead =
      "Transfer input files failure at execution point slot1@n1 using protocol https. Details: ";
  CHECK(diagnose({lead + "The requested URL returned error: 404 ( URL file = https://h/a?key=s )|", 13, 256})
            .what == "its input https://h/a could not be fetched: the server has no such file");
  CHECK(says(diagnose({lead + "reset at https://h/token ( URL file = https://h/token )|", 13, 256}).what,
             "reset at"));
  CHECK(says(
      diagnose({"Transfer output files failure using protocol osdf. Details: object already exists", 12, 256})
          .fix,
      "a name of its own"));
  CHECK(says(diagnose({lead + "x", 13, 62}).what, "took too long"));
  CHECK(says(diagnose({lead + "x", 13, -1001}).what, "no transfer plugin"));
}

TEST_CASE(
    "a job that was stopped at its limit is told to double it, and one that ran past it to cover its use") {
  const std::string reason = "Job has gone over cgroup memory limit of 1024 megabytes. Peak usage: ";
  CHECK(diagnose({reason + "1020 megabytes."}).megabytes == 2048);
  CHECK(diagnose({reason + "5000 megabytes.", 34, 102}).fix == "Ask for more: try request_memory = 7 GB.");
  const Diagnosis disk = diagnose({"Job has exceeded allocated disk (10.00 GB).", 34, 104});
  CHECK(disk.fix == "Ask for more: try request_disk = 20 GB.");
  CHECK(!says(disk.forAdministrator, "CGROUP"));
}

TEST_CASE("a larger request is advised only where it moves the rule's limit") {
  const auto fixFor = [](const std::string& rule) {
    return diagnose(
               {.reason = "The system macro SYSTEM_PERIODIC_HOLD expression '" + rule + "' evaluated to TRUE",
                .code = 26,
                .use = {.memory = {.used = 3000, .requested = 1000}}})
        .fix;
  };
  CHECK(says(fixFor("MemoryUsage > RequestMemory"), "request_memory = 4 GB"));
  CHECK(!says(fixFor("MemoryUsage > 2000"), "request_memory"));
  CHECK(!says(fixFor("MemoryUsage > RequestMemory || NumJobStarts > 9"), "request_memory"));
}

TEST_CASE("a low last sample does not clear a job that a rule says outgrew its request") {
  const history::ResourceUse use = {.memory = {.used = 100, .allocated = 1024}};
  CHECK(diagnose({.reason = "memory usage exceeded request_memory", .code = 21, .use = use}).megabytes ==
        2048);
  CHECK(diagnose({.reason = "too much memory", .code = 21, .use = use}).megabytes == 0);
}

TEST_CASE("a rule against a large request is not answered with a larger one") {
  for (const char* rule : {"RequestMemory > 65536", "MemoryUsage > 0 && MemoryUsage < RequestMemory * 0.1",
                           "1000 <= RequestDisk"}) {
    CAPTURE(rule);
    CHECK(diagnose({.code = 26, .clause = rule}).fix.starts_with("Ask for less"));
  }
  CHECK(diagnose({"Job requests too much memory", 26}).fix == "Ask for less: lower request_memory.");
  CHECK(diagnose({"Job requested far more memory than it used", 26}).fix.starts_with("Ask for less"));
  CHECK(diagnose({.code = 26, .clause = "RequestMemory > 10 && RequestMemory < MemoryUsage"})
            .fix.starts_with("Raise"));
}

TEST_CASE("a rule that only sounds like one on the slot's limits gets no advice on them") {
  for (const char* reason :
       {"Job used more GPU memory than it was assigned", "Your home is over its disk quota",
        "Job has been idle for more than 72 hours", "Under 5% CPU for 2 hours"}) {
    CAPTURE(reason);
    const std::string fix = diagnose({reason, 26}).fix;
    CHECK(!says(fix, "request_"));
    CHECK(!says(fix, "shorter"));
  }
}

TEST_CASE("a plugin's message is read for its cause, and not for stray numbers or words") {
  const auto what = [](const std::string& details) {
    return diagnose({"Transfer input files failure using protocol osdf. Details: " + details, 13, 256}).what;
  };
  CHECK(says(what("closed with 40412 bytes remaining"), "40412 bytes"));
  CHECK(says(what("too slow; 404 MB after 4013 ms"), "took too long"));
  CHECK(says(what("#2: server returned 404; #1: timeout"), "no such file"));
  CHECK(says(what("status code 403"), "refused access"));
  CHECK(says(what("token not found"), "no token"));
  CHECK(says(what("write b.tgz: no space left on device"), "disk is full"));
}

TEST_CASE("a container that fails for the machine's sake is not blamed on the image's name") {
  CHECK(diagnose({"toomanyrequests. Unable to find image locally", 35}).mayBeTheMachine);
  CHECK(diagnose({"while mounting /cvmfs: no such file or directory", 45}).mayBeTheMachine);
}

TEST_CASE("a transferred executable that is not found lacks its interpreter") {
  const std::string tail = "': (errno=2: 'No such file or directory')";
  CHECK(says(diagnose({"Failed to execute '/var/execute/dir_9/run.sh" + tail, 6, 2}).what,
             "the interpreter that its executable run.sh needs"));
  CHECK(says(diagnose({"Failed to execute '/opt/workdir_3/tool" + tail, 6, 2}).fix, "transfer_executable"));
}

}  // namespace
}  // namespace condor_policy::hold
