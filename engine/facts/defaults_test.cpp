#include "engine/facts/defaults.h"

#include <doctest/doctest.h>

#include <string>

#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

std::string defaultOf(std::string_view name, CondorVersion version = {}, std::string_view subsystem = {}) {
  const std::optional<Default> found = findDefault(name, version, subsystem);
  return std::string(found ? found->value : "(none)");
}

}  // namespace

TEST_CASE("defaults are those of the Linux build") {
  CHECK(defaultOf("claim_worklife") == "1200");
  CHECK(defaultOf("MASTER") == "$(SBIN)/condor_master");
  CHECK(defaultOf("SEC_DEFAULT_AUTHENTICATION_METHODS") == "FS,IDTOKENS,KERBEROS,SCITOKENS,SSL");
  CHECK(defaultOf("COLLECTOR_ENVIRONMENT").empty());
  CHECK(defaultOf("RANK") == "(none)");
}

TEST_CASE("a subsystem's own default comes first") {
  CHECK(defaultOf("IsMaster") == "false");
  CHECK(defaultOf("IsMaster", {}, "master") == "true");
  CHECK(defaultOf("IsMaster", {}, "SCHEDD") == "false");
  CHECK(findDefault("master.ismaster", {}).value().subsystem == "MASTER");
  CHECK(defaultOf("SCHEDD.IsMaster") == "(none)");
}

TEST_CASE("defaults follow the release") {
  CHECK(defaultOf("CPUIdle", {10, 0, 9}) != "(none)");
  CHECK(defaultOf("CPUIdle", {23, 0}) == "(none)");
  CHECK(defaultOf("PREEMPTION_REQUIREMENTS", {8, 2}) == "False");
  CHECK(defaultOf("PREEMPTION_REQUIREMENTS", {8, 0, 7}) == "(none)");
  CHECK(defaultOf("CLAIM_WORKLIFE", {8, 1, 4}) == "(none)");
  CHECK(defaultOf("NEGOTIATOR_INTERVAL", {7, 6, 6}) == "60");
  CHECK(allDefaults({99, 0}).size() == allDefaults(CondorVersion::newestKnown()).size());
}

TEST_CASE("templates are statements without comments") {
  CHECK(findTemplate("role", "execute", {}).value().body == "\tDAEMON_LIST=$(DAEMON_LIST) STARTD");
  CHECK(!findTemplate("ROLE", "Executes", {}));
  CHECK(!findTemplate("FEATURE", "StaticSlots", {8, 8}));
  CHECK(allTemplates({}).size() > 70);
  for (const Template& found : allTemplates({})) {
    for (const std::string_view line : split(found.body, '\n')) CHECK(!trim(line).starts_with('#'));
  }
}

}  // namespace condor_policy::facts
