#include "engine/facts/attribute_lives.h"

#include <doctest/doctest.h>

namespace condor_policy::facts {
namespace {

TEST_CASE("when the startd writes a slot's attribute") {
  CHECK(slotLifeOf("opsysandver", {}) == SlotLife::Steady);
  CHECK(slotLifeOf("HasFileTransfer", {}) == SlotLife::Steady);
  CHECK(slotLifeOf("HasDocker", {}) == SlotLife::Probed);
  CHECK(slotLifeOf("TotalLoadAvg", {}) == SlotLife::Measured);
  CHECK(slotLifeOf("ClientMachine", {}) == SlotLife::OfClaim);
  CHECK(slotLifeOf("ChildCpus", {}) == SlotLife::OfParent);
  CHECK(slotLifeOf("DaemonStartTime", {}) == SlotLife::OfCollector);
  CHECK(slotLifeOf("TotalSeats", {}, {"Seats"}) == SlotLife::Steady);
}

TEST_CASE("a name that only looks like one of the startd's is the site's own") {
  for (const char* name : {"HasCVMFS", "ChildCare", "TotalSeats", "Group", "Size", "RequestCpus"}) {
    CAPTURE(name);
    CHECK(slotLifeOf(name, {}) == SlotLife::Custom);
  }
}

TEST_CASE("a standard attribute that is on no list may be written at any time") {
  CHECK(slotLifeOf("RecentJobStarts", {}) == SlotLife::Unlisted);
  CHECK(jobLifeOf("StdoutMtime", {}) == JobLife::Written);
}

TEST_CASE("when the daemons write a job's attribute") {
  for (const char* name : {"Owner", "RequestMemory", "QDate", "Lab", "Group", "StartDate"}) {
    CAPTURE(name);
    CHECK(jobLifeOf(name, {}) == JobLife::Submitted);
  }
  for (const char* name : {"JobStatus", "MachineAttrSite0", "SeatsProvisioned"}) {
    CAPTURE(name);
    CHECK(jobLifeOf(name, {}) == JobLife::WrittenAtStart);
  }
  for (const char* name : {"MemoryUsage", "SeatsUsage", "ChirpStep", "RequestResultCode"}) {
    CAPTURE(name);
    CHECK(jobLifeOf(name, {}) == JobLife::Written);
  }
}

}  // namespace
}  // namespace condor_policy::facts
