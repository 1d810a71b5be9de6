#include "engine/startd/slots.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "engine/classad/ad_file.h"
#include "engine/classad/walk.h"
#include "engine/pool/pool.h"
#include "engine/schedd/jobs.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/partition.h"
#include "engine/startd/policy.h"
#include "engine/startd/recorded.h"

namespace condor_policy::startd {
namespace {

using classad::Ad;

struct Worker {
  explicit Worker(const std::string& config, std::string_view machine = "node", CondorVersion version = {})
      : pool(pool::Pool::fromTexts({{"node", "use ROLE : Execute\n" + config}}, version)),
        plan(planSlots(startd(), parseMachineSpec(machine)->hardware)),
        slots(makeSlots(startd(), plan, parseMachineSpec(machine)->machineNames())) {}

  const pool::Daemon& startd() const { return pool.daemonOrDefaults(pool::DaemonKind::Startd); }

  // One attribute of every slot.
  std::string column(classad::Name attribute) const {
    std::vector<std::string> cells;
    cells.reserve(slots.size());
    for (const Ad& slot : slots) {
      cells.push_back(stringIn(slot, attribute).value_or(cat(numberIn(slot, attribute).value_or(-1))));
    }
    return join(cells, " ");
  }

  Result<Carving> start(const Ad& parent, const schedd::Requests& requests) const {
    return carve(parent, schedd::plainJob({}, requests), ClaimRules::of(startd(), {}), {});
  }

  pool::Pool pool;
  SlotPlan plan;
  std::vector<Ad> slots;
};

TEST_CASE("an unstated machine has 32 cores and 128 GiB, in one partitionable slot from 23.0") {
  const Worker now("");
  CHECK(now.column("SlotType") == "Partitionable");
  CHECK(now.column("Cpus") == "32");
  CHECK(now.column("Memory") == "131072");
  CHECK(now.plan.assumptions.size() == 1);

  const Worker before("", "node:cpus=2,memory=8G", {10, 0});
  CHECK(before.column("SlotType") == "Static Static");
  CHECK(before.column("Memory") == "4096 4096");
  CHECK(before.plan.assumptions.empty());
}

TEST_CASE("a slot made from a config agrees with the one recorded from it") {
  Sources sources;
  const Worker worker(std::string((*sources.open("testdata/idle-node/hosts/node2.conf"))->text()),
                      "node2.example.org");
  const Result<classad::AdFile> file = classad::readAds(sources, "testdata/idle-node/slots.ads");
  REQUIRE(file);
  const auto recorded = std::find_if(file->ads.begin(), file->ads.end(), [&worker](const Ad& slot) {
    return stringIn(slot, "Name") == worker.column("Name");
  });
  REQUIRE(recorded != file->ads.end());
  for (const std::string_view name :
       splitAny("Cpus Memory TotalCpus TotalSlotMemory SlotID SlotTypeID SlotType SlotWeight State Start "
                "Rank Requirements MaxJobRetirementTime MachineMaxVacateTime UidDomain ChildCpus")) {
    CAPTURE(std::string(name));
    CHECK(classad::sameExpression(worker.slots.front().find(name), recorded->find(name)));
  }
}

TEST_CASE("the config outranks the hardware") {
  const Worker worker("NUM_CPUS = 6\nRESERVED_MEMORY = 1024\n", "node:cpus=4,memory=8G,count=2");
  CHECK(worker.column("Name") == "slot1@node-1 slot1@node-2");
  CHECK(worker.column("Cpus") == "6 6");
  CHECK(worker.column("Memory") == "7168 7168");
  CHECK(Worker("RESERVED_DISK = 1000\n", "node:disk=1G").column("TotalDisk") == "24576");
}

TEST_CASE("automatic shares divide what the others leave") {
  const Worker worker(
      "MACHINE_RESOURCE_Tapes = a, b, c\nSLOT_TYPE_1 = cpus=4, ram=2G, tapes=0\nNUM_SLOTS_TYPE_1 = 1\n"
      "NUM_SLOTS_TYPE_2 = 2\n",
      "node:cpus=10,memory=8G");
  CHECK(worker.column("Cpus") == "4 3 3");
  CHECK(worker.column("Memory") == "2048 3072 3072");
  CHECK(worker.column("AssignedTapes") == "-1 a,b c");
}

TEST_CASE("slots that do not fit stop an old startd, and are left out by a new one") {
  const std::string config = "NUM_CPUS = 5\nSLOT_TYPE_1 = cpus=2\nNUM_SLOTS_TYPE_1 = 3\n";
  CHECK(Worker(config, "node", {24, 0}).slots.empty());
  CHECK(Worker(config + "SLOT_CONFIG_FAILURE_MODE = ABORT\n").slots.empty());
  CHECK(Worker(config).column("Cpus") == "2 2");
}

TEST_CASE("the number of slots is limited") {
  const Worker worker("NUM_SLOTS = 9000000000\n");
  CHECK(worker.plan.types.front().count == kMaxSlotsPerMachine + 1);
}

TEST_CASE("a slot has the form of each knob that is meant for it") {
  const Worker worker(
      "NUM_SLOTS_TYPE_1 = 2\nNUM_SLOTS_TYPE_2 = 1\nRANK = 1\nSLOT_TYPE_2_RANK = 5\nSTARTD_ATTRS = Lane\n"
      "Lane = \"slow\"\nSLOT2_Lane = \"fast\"\nSTARTD_SLOT_ATTRS = Lane\nIS_OWNER = SlotID == 3\n");
  CHECK(worker.column("Rank") == "1 1 5");
  CHECK(worker.column("Lane") == "slow fast slow");
  CHECK(worker.column("slot2_Lane") == "fast fast fast");
  CHECK(worker.column("State") == "Unclaimed Unclaimed Owner");
}

TEST_CASE("a dynamic slot takes rounded requests and its own devices, and gives them back") {
  const Worker worker("", "node:cpus=4,memory=4G,gpus=2");
  const Result<Carving> first = worker.start(worker.slots.front(), {3, 200, {}, {{"GPUs", 1}}});
  REQUIRE(first);
  CHECK(stringIn(first->dynamicSlot, "Name") == "slot1_1@node");
  CHECK(stringIn(first->dynamicSlot, "RemoteUser") == "user@example.org");
  CHECK(stringIn(first->dynamicSlot, "AssignedGPUs") == "GPU-0");
  CHECK(integerIn(first->dynamicSlot, "Memory") == 256);
  CHECK(integerIn(first->parent, "Memory") == 3840);
  CHECK(itemsIn(first->parent, "ChildCpus").size() == 1);
  CHECK_FALSE(worker.start(first->parent, {.cpus = 2}));

  const Ad whole = release(first->parent, first->dynamicSlot);
  CHECK(integerIn(whole, "Cpus") == 4);
  CHECK(itemsIn(whole, "AvailableGPUs").size() == 2);
  CHECK(itemsIn(whole, "ChildCpus").empty());
}

TEST_CASE("retirement counts down from the job's start") {
  const Worker worker("use FEATURE : StaticSlots\nMaxJobRetirementTime = 3600\n");
  const Ad job = schedd::plainJob();
  const Ad busy = claim(worker.slots.front(), job, ClaimRules::of(worker.startd(), {}), {});
  CHECK(integerIn(advance(busy, &job, {.now = kDefaultNow + 600}), "RetirementTimeRemaining") == 3000);
  CHECK_FALSE(unclaim(busy, ClaimRules::of(worker.startd(), {}), {}).has("RemoteUser"));
}

TEST_CASE("a changed RANK is laid over recorded slots, and their claims follow") {
  const Worker before("RANK = 1\n");
  const Worker after("RANK = TARGET.RequestCpus * 10\n");
  const Result<Carving> carved = before.start(before.slots.front(), {.cpus = 2});
  REQUIRE(carved);
  const std::vector<Ad> recorded = {carved->parent, carved->dynamicSlot};
  const Ad job = schedd::plainJob({}, {.cpus = 2});

  const Reconfigured known =
      reconfigure(recorded, before.startd(), after.startd(), [&job](const Ad&) { return &job; }, {});
  CHECK(numberIn(known.slots.back(), "CurrentRank") == 20);
  CHECK(itemsIn(known.slots.front(), "ChildCurrentRank").front().literal().toNumber() == 20);
  CHECK_FALSE(known.layoutChanged);

  const Reconfigured blind = reconfigure(recorded, before.startd(), after.startd(), {}, {});
  CHECK(numberIn(blind.slots.back(), "CurrentRank") == 1);
  CHECK(blind.notes.size() == 1);

  CHECK(findDisagreements(recorded, before.startd()).empty());
  const std::vector<Disagreement> edited = findDisagreements(recorded, after.startd());
  REQUIRE(edited.size() == 1);
  CHECK(edited.front().attribute == "Rank");
  CHECK(edited.front().slotCount == 2);
}

TEST_CASE("a parent's lists follow a new config as if each child were refreshed") {
  const std::string common =
      "STARTD_ATTRS = Size Twice\nTwice = 2 * Size\nSTARTD_PARTITIONABLE_SLOT_ATTRS = Twice\n";
  const Worker before(common + "Size = Cpus\n", "node:cpus=16,memory=64G");
  const Worker after(common + "Size = Cpus + 1\nRANK = Size\nMAXJOBRETIREMENTTIME = 100 * Size\n");
  std::vector<Ad> recorded = {before.slots.front()};
  for (const int cpus : {1, 3, 2, 4}) {
    const Result<Carving> carved = before.start(recorded.front(), {.cpus = cpus});
    REQUIRE(carved);
    recorded.front() = carved->parent;
    recorded.insert(recorded.begin() + 1, carved->dynamicSlot);
  }
  const std::vector<Ad> slots = reconfigure(recorded, before.startd(), after.startd(), {}, {}).slots;
  Ad refreshed = slots.front();
  for (std::size_t child = 1; child < slots.size(); ++child)
    refreshed = refreshChild(refreshed, slots[child]);
  CHECK(classad::toLongForm(slots.front()) == classad::toLongForm(refreshed));
  CHECK(itemsIn(slots.front(), "ChildTwice").at(1).literal().toNumber() == 8);
  CHECK(itemsIn(slots.front(), "ChildRetirementTimeRemaining").at(1).literal().toNumber() == 400);
}

TEST_CASE("a knob for one slot changes that slot alone, under any prefix") {
  for (const std::string prefix : {"slot", "core"}) {
    const std::string common = cat("NUM_SLOTS = 3\nSTARTD_ATTRS = Size\nSize = 1\n",
                                   prefix == "slot" ? "" : "STARTD_RESOURCE_PREFIX = core\n");
    const Worker before(common, "node:cpus=3,memory=12G");
    Worker after(cat(common, prefix, "2_Size = 5\n"), "node:cpus=3,memory=12G");
    after.slots = reconfigure(before.slots, before.startd(), after.startd(), {}, {}).slots;
    CHECK(after.column("Size") == "1 5 1");
    const std::vector<Disagreement> found = findDisagreements(before.slots, after.startd());
    REQUIRE(found.size() == 1);
    CHECK(found.front().slotCount == 1);
  }
}

TEST_CASE("a disagreement cuts a long value short, even one with no space in it") {
  const Worker before("STARTD_ATTRS = Tag\nTag = 1\n");
  const Worker after(cat("STARTD_ATTRS = Tag\nTag = ", std::string(500, 'x'), '\n'));
  const std::vector<Disagreement> found = findDisagreements(before.slots, after.startd());
  REQUIRE(found.size() == 1);
  CHECK(
      found.front().toDiagnostic().notes.front().message.ends_with(cat(' ', std::string(160, 'x'), " ...")));
}

TEST_CASE("the retirement that is left is the same by the short way as by the policy's expression") {
  for (const char* offer : {"100", "-1", "0", "Cpus * 50", "2.5", "4294967396", "TARGET.Missing"}) {
    for (const char* age : {"", "TotalJobRunTime = 30", "TotalJobRunTime = 500", "TotalJobRunTime = -4"}) {
      const Ad slot = Ad::fromText(cat("Cpus = 2\nMaxJobRetirementTime = ", offer, '\n', age));
      const Ad job;
      CHECK(retirementLeft(slot, job, {}) == classad::evaluate(policyTests().retirementLeft, slot, &job));
    }
  }
}

TEST_CASE("a machine's description is refused with its cause") {
  CHECK(parseMachineSpec("n:memory=128").error().message.ends_with("needs a unit: 128M or 128G"));
  CHECK(parseMachineSpec("n:cores=4").error().message.ends_with("did you mean 'cpus'?"));
  CHECK_FALSE(parseMachineSpec("n:count=0"));
  CHECK_FALSE(parseMachineSpec("cpus=4"));
}

TEST_CASE("in a knob, a slot's name ends at its first underscore") {
  const std::string config = "STARTD_RESOURCE_PREFIX = big_slot\nSTARTD_ATTRS = A\nA = 1\nbig_slot1_A = 2\n";
  CHECK(Worker(config).column("A") == "1");
  CHECK(Worker(config + "big_A = 3\n").column("A") == "3");
}

}  // namespace
}  // namespace condor_policy::startd
