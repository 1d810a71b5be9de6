#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "engine/config/test_host.h"
#include "engine/source/json.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

void checkRecording(const Json& recorded) {
  TestHost::Files files;
  for (const auto& [path, text] : recorded["files"].members()) files.emplace_back(path, text.string());
  const TestHost host(files,
                      {.rootFile = "./condor_config",
                       .subsystem = recorded["subsystem"].isNull() ? "TOOL" : recorded["subsystem"].string(),
                       .localName = recorded["local_name"].string(),
                       .mode = Mode::Exact,
                       .environment = std::map<std::string, std::string>()});
  INFO(recorded["name"].string());
  for (const auto& [knob, value] : recorded["values"].members()) CHECK_EQ(host.value(knob), value.string());
  const Json& error = recorded["error"];
  REQUIRE_EQ(host->errors().size(), error.isNull() ? 0 : 1);
  if (error.isNull()) return;
  CHECK_EQ(normalPath(host->errors().front().reportedFile), normalPath(error["file"].string()));
  CHECK_EQ(host->errors().front().reportedLine, error["line"].integer());
}

TEST_CASE("exact mode gives the values and refusals recorded from condor_config_val") {
  const char* const build = std::getenv("BUILD_DIR");
  const Result<Contents> recordings =
      realFileSystem().read(joinPath(build != nullptr ? build : "build", "cases/config.jsonl"));
  REQUIRE(recordings);
  const std::vector<std::string_view> lines = splitAny(recordings->text, "\n");
  REQUIRE_FALSE(lines.empty());
  for (const std::string_view line : lines) checkRecording(*Json::parse(line));
}

TEST_CASE("lenient mode goes on after an error") {
  const TestHost host = TestHost::of("A = 1\nnonsense\nB = 2\nuse ROLE : Exekute\nC = 3\n");
  CHECK_EQ(host->errors().size(), 2);
  CHECK_EQ(host.value("C"), "3");
}

TEST_CASE("a refusal names its cause") {
  const std::vector<std::pair<std::string, std::string>> causes = {
      {"\xEF\xBB\xBFSTART = 1\n", "byte-order mark"},
      {std::string("\xFF\xFEQ\0=\0", 6), "UTF-16"},
      {std::string("A\0=\0Q\0\n\0", 8), "UTF-16"},
      {std::string("\x7FXYZ\0\0\0", 7), "binary"},
      {"START\xC2\xA0= 1\n", "no-break space"},
      {"\xC2\xA0\n", "no-break space"},
      {"if\xC2\xA0true\nendif\n", "no-break space"},
      {"if defined\xC2\xA0START\nendif\n", "no-break space"},
      {"use ROLE :\xC2\xA0Submit\n", "no-break space"},
      {"include : \xE2\x80\x9Cmore\xE2\x80\x9D\n", "typographic quote"},
      {"START = a &&\n  (b)\n", "does not end in a backslash"},
      {"START = a \\\n# why\n  && b\n", "a comment with no backslash"},
      {"if $(MINUTE) > 1\nendif\n", "cannot compare"},
      {"use ROLE : Exekute\n", "did you mean 'Execute'"},
      {"<<<<<<< HEAD\n", "merge conflict"},
      {"A @=end\n1\n", "never ends"},
  };
  for (const auto& cause : causes) {
    const std::string errors = TestHost::of(cause.first, {.mode = Mode::Exact}).errors();
    CHECK_MESSAGE(containsIgnoreCase(errors, cause.second), cause.first, " gave ", errors);
  }
}

TEST_CASE("a command is never run, and what it might set is unknown") {
  for (const char* line :
       {"include command : make-config", "include : make-config |", "LOCAL_CONFIG_FILE = make-config |"}) {
    const TestHost host = TestHost::of(cat("A = $(FROM_COMMAND)\n", line, "\n"));
    REQUIRE_EQ(host->unreadFiles().size(), 1);
    CHECK(host->unreadFiles().front().reason == UnreadReason::Command);
    CHECK_EQ(host.value("A"), "<unknown>");
    CHECK_EQ(host.errors(), "");
  }
}

TEST_CASE("an assignment under an unknown condition is conditional, except from inside its branch") {
  const TestHost host = TestHost::of("A = 0\nif $ENV(X)\nA = 1\nB = $(A)\nelse\nA = 2\nendif\n");
  CHECK_EQ(host.value("A"), "<unknown>");
  CHECK_EQ(host->expand(*host->assignmentsTo("B").front()).text.str(), "1");
  const auto assignments = host->assignmentsTo("A");
  CHECK(excludeEachOther(assignments[1]->branch, assignments[2]->branch));
  CHECK_FALSE(excludeEachOther(assignments[0]->branch, assignments[2]->branch));
}

TEST_CASE("the environment is read only if it is given") {
  const std::string text = "A = $ENV(HOME)\nB = file\n";
  CHECK_EQ(TestHost::of(text).value("A"), "<unknown>");
  const TestHost host =
      TestHost::of(text, {.environment = {{{"HOME", "/root"}, {"_CONDOR_B", "$(B) more"}}}});
  CHECK_EQ(host.value("A"), "/root");
  CHECK_EQ(host.value("B"), "file more");
}

TEST_CASE("in a repository, absolute paths are mapped onto the roots and nothing else is read") {
  const TestHost host({{"repo/ep/condor_config",
                        "LOCAL_CONFIG_DIR = /etc/condor/config.d\ninclude : /opt/site/extra\n"
                        "include : /etc/secret\ninclude : ../../secret\n"},
                       {"repo/ep/config.d/10-a", "A = own\n"},
                       {"repo/cm/config.d/10-a", "A = other\n"},
                       {"repo/site/extra", "B = mapped\n"},
                       {"/etc/condor/config.d/10-a", "A = installed\n"},
                       {"/etc/secret", "C = leaked\n"},
                       {"secret", "C = leaked\n"}},
                      {.roots = {"repo"}});
  CHECK_EQ(host.value("A"), "own");
  CHECK_EQ(host.value("B"), "mapped");
  CHECK_FALSE(host->lookup("C").defined());
  CHECK_EQ(host->unreadFiles().size(), 2);
}

TEST_CASE("a link does not lead out of the roots") {
  namespace fs = std::filesystem;
  const fs::path top = fs::temp_directory_path() / cat("condor-policy-links-", std::random_device()());
  fs::create_directories(top / "repo/config.d");
  fs::create_directories(top / "outside");
  std::ofstream(top / "outside/secret") << "A = leaked\n";
  std::ofstream(top / "repo/condor_config")
      << "include : file\ninclude : folder/secret\ninclude : loop\nLOCAL_CONFIG_DIR = config.d, folder\n";
  fs::create_symlink(top / "outside/secret", top / "repo/file");
  fs::create_symlink(top / "outside/secret", top / "repo/config.d/10-link");
  fs::create_symlink(top / "outside", top / "repo/folder");
  fs::create_symlink("loop", top / "repo/loop");
  Sources sources;
  const Result<Config> config =
      load({.rootFile = top / "repo/condor_config", .roots = {top / "repo"}}, sources);
  fs::remove_all(top);
  REQUIRE(config);
  CHECK_EQ(config->files().size(), 1);
  CHECK_EQ(config->unreadFiles().size(), 5);
}

TEST_CASE("a file that includes itself is one error") {
  for (const Mode mode : {Mode::Exact, Mode::Lenient}) {
    const TestHost host = TestHost::of("include : condor_config\n", {.mode = mode});
    CHECK_EQ(host.errors(), "condor_config includes itself, and HTCondor gives up at 20 files deep\n");
  }
}

TEST_CASE("the language and the defaults are those of the release") {
  const LoadOptions old{.version = CondorVersion{8, 4, 12}};
  const std::string text = "if version >= 9.0\nA = new\nelse\nA = old\nendif\nB = $EVAL(1 + 1)\n";
  CHECK_EQ(TestHost::of(text).value("A"), "new");
  CHECK_EQ(TestHost::of(text).value("B"), "2");
  CHECK_EQ(TestHost::of(text, old).value("A"), "old");
  CHECK_EQ(TestHost::of(text, old).value("B"), "$EVAL(1 + 1)");
  CHECK_EQ(TestHost::of("A @=end\n1\n@end\n", old)->errors().size(), 2);
  CHECK(containsIgnoreCase(TestHost::of("use FEATURE : StaticSlots\n", old).errors(), "it came in 23.0"));
  CHECK(containsIgnoreCase(TestHost::of("include ifexist : x\n", old).errors(), "only from HTCondor 8.5.7"));
  CHECK(
      containsIgnoreCase(TestHost::of("use ROLE : Execute(1)\n", old).errors(), "only from HTCondor 8.5.6"));
  CHECK_EQ(TestHost::of("error : stop\n", old).value("error"), "stop");
  CHECK(TestHost::of("", old)->lookup("CPUIdle").defined());
  CHECK_FALSE(TestHost::of("")->lookup("CPUIdle").defined());
}

TEST_CASE("a pasted summary gives its version, and its local files are not looked for") {
  const TestHost host = TestHost::of(
      "$ condor_config_val -summary\n# condor_config_val $CondorVersion: 23.0.4 2024-02-08 $\n\n#\n# from "
      "/etc/condor/condor_config\n#\nLOCAL_CONFIG_FILE = /etc/condor/local\nB @=end\n   one\n@end\nA = $(B)");
  CHECK_EQ(host.errors(), "");
  CHECK_EQ(host->version().text(), "23.0.4");
  CHECK_EQ(host.value("A"), "one");
  CHECK(host->unreadFiles().empty());
}

TEST_CASE("a dump's defaults and detected values are not the administrator's") {
  const TestHost host = TestHost::of(
      "# Configuration from machine: ep1\nDETECTED_CPUS = 6\nFULL_HOSTNAME = ep1.example.org\n"
      "MINUTE = 60\nSTART = $(DETECTED_CPUS) > $(MINUTE)\n");
  CHECK_EQ(join(host->assignedNames(), " "), "START");
  CHECK_EQ(host.value("START"), "6 > 60");
  CHECK_EQ(host.value("FULL_HOSTNAME"), "ep1.example.org");
}

TEST_CASE("nor are the defaults of an expanded dump") {
  const TestHost host = TestHost::of(
      "# Configuration from machine: ep1\nACCOUNTING_DOMAIN = example.org\nUID_DOMAIN = example.org\n");
  CHECK_EQ(join(host->assignedNames(), " "), "UID_DOMAIN");
  CHECK_EQ(host.value("ACCOUNTING_DOMAIN"), "example.org");
}

}  // namespace
}  // namespace condor_policy::config
