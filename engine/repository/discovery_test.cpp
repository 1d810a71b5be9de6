#include "engine/repository/discovery.h"

#include <doctest/doctest.h>

#include "engine/pool/pool.h"
#include "engine/pool/roles.h"

namespace condor_policy::repository {
namespace {

using pool::Host;
using pool::Layout;
using pool::Pool;
using FileTexts = std::vector<std::pair<std::string, std::string>>;

const std::string kManagerText = "DAEMON_LIST = MASTER, COLLECTOR, NEGOTIATOR\n";
const std::string kWorkerText = "DAEMON_LIST = MASTER, STARTD\n";
const std::string kSharedText = "CONDOR_HOST = cm.example.org\n";

// A line for each host: its name, its role and the files that it reads.
std::string groupingOf(const FileTexts& texts, const std::vector<std::string>& paths = {"."}) {
  const MemoryFileSystem files(texts);
  Sources sources(files);
  Result<Layout> layout = discover(paths, sources);
  if (!layout) return layout.error().message;
  const Result<Pool> pool = Pool::load(*std::move(layout), sources);
  REQUIRE(pool);
  std::string text;
  for (const Host* host : pool->hosts()) {
    text += cat(host->name(), " (", describeRole(*host), host->layout().alone ? ", alone" : "", "):");
    for (const config::ReadFile& file : host->config().files()) text += " " + file.file->name();
    text += "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("files that each declare a role are hosts, and share the rest") {
  CHECK(groupingOf({{"cm.conf", kManagerText}, {"common.conf", kSharedText}, {"node1.conf", kWorkerText}}) ==
        "cm (central manager): common.conf cm.conf\n"
        "node1 (execute): common.conf node1.conf\n");
}

TEST_CASE("a root file and its config.d are one host") {
  CHECK(groupingOf({{"ep/etc/condor/condor_config", "LOCAL_CONFIG_DIR = /etc/condor/config.d\n"},
                    {"ep/etc/condor/config.d/10-role", "use ROLE : Execute\n"},
                    {"ep/etc/condor/config.d/20-also", "use ROLE : Submit\n"}}) ==
        "ep (submit and execute): ep/etc/condor/condor_config ep/etc/condor/config.d/10-role "
        "ep/etc/condor/config.d/20-also\n");
}

TEST_CASE("a common folder goes to the hosts beside it") {
  CHECK(groupingOf(
            {{"common/00-pool", kSharedText}, {"cm/10-role", kManagerText}, {"gpu/10-role", kWorkerText}}) ==
        "cm (central manager): common/00-pool cm/10-role\n"
        "gpu (execute): common/00-pool gpu/10-role\n");
}

TEST_CASE("a role may hide in a file's name") {
  CHECK(groupingOf({{"condor_config.submit", kSharedText}, {"condor_config.worker", kSharedText}}) ==
        "submit (probably submit): condor_config.submit\n"
        "worker (probably execute): condor_config.worker\n");
}

TEST_CASE("alternatives of unclear standing are checked alone") {
  CHECK(groupingOf({{"day.conf", "START = True\nWANT_SUSPEND = False\n"},
                    {"night.conf", "START = False\nWANT_SUSPEND = True\n"}}) ==
        "day (probably execute, alone): day.conf\n"
        "night (probably execute, alone): night.conf\n");
}

TEST_CASE("what is not configuration is passed over") {
  CHECK(groupingOf({{"node", kWorkerText},
                    {"node.bak", kWorkerText},
                    {".git/config", kWorkerText},
                    {"job", "executable = run\nrequest_cpus = 1\nqueue\n"},
                    {"setup", "#!/bin/sh\nCONDOR_HOST=cm\n"},
                    {"notes.md", kSharedText},
                    {"app.conf", "[server]\nlisten on 80\n"}}) == "node (execute): node\n");
}

TEST_CASE("a path without configuration is an error") {
  CHECK(groupingOf({{"docs/notes.md", kSharedText}}, {"docs"}) ==
        "no HTCondor configuration was found in docs");
  CHECK(groupingOf({{"flow.dag", "JOB a a.sub\nVARS a x=\"1\"\n"}}, {"flow.dag"}) ==
        "flow.dag is a DAG file, not an HTCondor configuration");
}

}  // namespace condor_policy::repository
