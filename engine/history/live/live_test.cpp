#include <doctest/doctest.h>

#include <algorithm>

#include "engine/history/live/save.h"
#include "engine/history/live/tool.h"
#include "engine/source/secrets.h"

namespace condor_policy::live {
namespace {

using End = ToolOutput::End;
constexpr std::chrono::seconds kPatience{60};

TEST_CASE("a tool's arguments reach it as they are") {
  CHECK(runTool({"printf", "%s|", "$HOME; true", "*"}, kPatience).text == "$HOME; true|*|");
}

TEST_CASE("a failure is told in the tool's first words, and its output is dropped") {
  const ToolOutput output =
      runTool({"sh", "-c", R"(echo half; printf 'Error: no\nway\n\nExtra Info' >&2; exit 1)"}, kPatience);
  CHECK(output.end == End::Failed);
  CHECK(output.text.empty());
  CHECK(output.failure == "it said \"Error: no way\"");
  CHECK(runTool({"condor-policy-no-such-tool"}, kPatience).end == End::NotInstalled);
  CHECK(runTool({"sleep", "60"}, std::chrono::seconds(0)).end == End::TimedOut);
}

TEST_CASE("more output than a pipe holds is read whole") {
  CHECK(runTool({"head", "-c", "1000000", "/dev/zero"}, kPatience).text.size() == 1'000'000);
}

TEST_CASE("what is saved keeps its lines, and loses environments, claim ids, tokens and passwords") {
  const std::string text = R"(Owner = "ann"
Environment = "A=hidden1"
orig_environment = "A=hidden2"
    "Env": "A=hidden3",
    <a n="Environment"><s>A=hidden4</s></a>
Arguments = "-append 'environment=A=hidden13'"
Nested = [ Env = "A=hidden14" ]
Requirements = TARGET.Environment =?= "test" && getenv == true
ChildClaimIds = { "hidden5" }
03/01/26 10:00:00 claim <10.0.0.1:9618>#1700000000#12#hidden6 ends
DB_PASSWORD = hidden7x9
Args = "-t eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJoaWRkZW4ifQ.hidden8hidden8hidden8"
TransferInput = "https://ann:hidden9@host/a"
TransferInput = "https://host/a?authz=Bearer%20eyJhidden10,https://host/b?x=1&authz=hidden11"
Args = "https://host/a?h=Bearer%20hidden12 hf_hiddenAbCdEfGhIjKlMnOpQrStUvWxYzAb"
)";
  const SecretKeeper keeper;
  const std::string saved = withoutPrivateParts(text);
  CAPTURE(saved);
  CHECK(saved.find("hidden") == std::string::npos);
  CHECK(saved.find("TARGET.Environment =?=") != std::string::npos);
  CHECK(saved.starts_with("Owner = \"ann\"\n"));
  CHECK(std::count(saved.begin(), saved.end(), '\n') == std::count(text.begin(), text.end(), '\n'));
}

}  // namespace
}  // namespace condor_policy::live
