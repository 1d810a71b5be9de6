#include "engine/facts/attributes.h"

#include <doctest/doctest.h>

#include <string>

#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

Attribute attributeOf(std::string_view name, const std::vector<std::string>& resources = {}) {
  return findAttribute(name, {}, resources).value_or(Attribute{.name = "(none)"});
}

std::string summaryOf(std::string_view name) {
  const Attribute attribute = attributeOf(name);
  std::string text;
  for (const Carrier side : attribute.sides) text += cat(nameOf(side), " ");
  return cat(text, nameOf(attribute.type), " ", nameOf(attribute.unit));
}

std::string attributeNear(std::string_view name) {
  return nearestAttribute(name, {}).value_or(Suggestion{}).name;
}

}  // namespace

TEST_CASE("attributes have a side, a type and a unit") {
  CHECK(summaryOf("owner") == "job string none");
  CHECK(summaryOf("Memory") == "slot integer MiB");
  CHECK(summaryOf("Disk") == "slot integer KiB");
  CHECK(summaryOf("RequestMemory") == "job integer MiB");
  CHECK(summaryOf("ImageSize") == "slot job integer KiB");
  CHECK(summaryOf("KeyboardIdle") == "slot integer seconds");
  CHECK(summaryOf("QDate") == "job integer timestamp");
  CHECK(attributeOf("IdleJobs").isOn(Carrier::Submitter));
  CHECK(attributeOf("TotalRunningJobs").isOn(Carrier::Schedd));
}

TEST_CASE("the negotiator adds priorities to each side") {
  CHECK(summaryOf("RemoteUserPrio") == "slot real none");
  CHECK(summaryOf("SubmitterUserPrio") == "job real none");
  CHECK(attributeOf("RemoteUserPrio").addedByNegotiator);
  CHECK(!attributeOf("RemoteUser").addedByNegotiator);
}

TEST_CASE("fixed ranges and sets") {
  CHECK(attributeOf("ClockDay").maximum == 6.0);
  CHECK(attributeOf("ClockMin").maximum == 1439.0);
  CHECK(join(attributeOf("SlotType").values, " ") == "Static Partitionable Dynamic");
}

TEST_CASE("patterned attributes") {
  CHECK(join(attributeOf("slot2_Activity").parts, "|") == "2|Activity");
  CHECK(join(attributeOf("MachineAttrGLIDEIN_Site0").parts, "|") == "GLIDEIN_Site|0");
  CHECK(attributeOf("ChildCpus").type == AttributeType::List);
  CHECK(!findAttribute("RequestLicences", {}));
  CHECK(attributeOf("RequestLicences", {"Licences"}).isOn(Carrier::Job));
  CHECK(attributeOf("AssignedGPUs").isOn(Carrier::Job));
  CHECK(attributeOf("AssignedGPUs").isOn(Carrier::Slot));
}

TEST_CASE("attributes follow the release") {
  CHECK(!findAttribute("NumHolds", {8, 4}));
  CHECK(findAttribute("NumJobStarts", {7, 6}));
  CHECK(allAttributes({}).size() > 1200);
}

TEST_CASE("the nearest standard attribute") {
  CHECK(attributeNear("KeybordIdle") == "KeyboardIdle");
  CHECK(attributeNear("RequestCpu") == "RequestCpus");
  CHECK(attributeNear("request_memory") == "RequestMemory");
  CHECK(attributeNear("TotalGPU") == "TotalGPUs");
  for (const std::string name : {"keyboardidle", "Experiment", "RequestLicences", "Project", ""}) {
    CAPTURE(name);
    CHECK(attributeNear(name).empty());
  }
}

}  // namespace condor_policy::facts
