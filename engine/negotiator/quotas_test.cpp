#include "engine/negotiator/quotas.h"

#include <doctest/doctest.h>

#include <random>
#include <string>
#include <vector>

namespace condor_policy::negotiator {
namespace {

GroupTree treeOf(const std::vector<Group>& groups) {
  GroupTree tree;
  for (const Group& group : groups) tree.add(group);
  return tree;
}

std::vector<double> granted(const GroupTree& tree, double pool, const std::vector<double>& demand,
                            bool wholeSlots = false) {
  std::vector<double> result;
  for (const Allocation& allocation : allocate(tree, divideQuotas(tree, pool, false), demand, wholeSlots)) {
    result.push_back(allocation.granted);
  }
  return result;
}

}  // namespace

TEST_CASE("a submitter belongs to its nearest declared group") {
  const GroupTree tree =
      treeOf({{.name = "phys"}, {.name = "phys.HEP"}, {.name = "bio.lab"}, {.name = "PHYS"}});
  CHECK(tree.size() == 3);
  CHECK(tree[tree.groupOf("Phys.hep.alice@example.org")].name == "phys.HEP");
  CHECK(tree[tree.groupOf("phys.astro.bob@example.org")].name == "phys");
  CHECK(tree[tree.groupOf("phys.hep@example.org")].name == "phys");
  CHECK(tree.groupOf("phys@example.org") == kRootGroup);
  CHECK(tree.groupOf("bio.lab.carol@example.org") == kRootGroup);
}

TEST_CASE("static quotas come first, and dynamic ones above 1 are scaled down") {
  const GroupTree tree = treeOf(
      {{.name = "a", .quota = 4, .isStatic = true}, {.name = "b", .quota = 1}, {.name = "c", .quota = 1}});
  const std::vector<Quota> quotas = divideQuotas(tree, 10, false);
  CHECK(quotas[kRootGroup].own == 0);
  CHECK(quotas[1].own == 4);
  CHECK(quotas[2].own == 3);
}

TEST_CASE("oversubscription keeps static quotas that exceed the pool, and a parent's whole quota") {
  const GroupTree tree =
      treeOf({{.name = "a", .quota = 20, .isStatic = true}, {.name = "a.x", .quota = 0.25}});
  CHECK(divideQuotas(tree, 8, true)[1].own == 20);
  CHECK(divideQuotas(tree, 8, true)[2].own == 5);
  CHECK(divideQuotas(tree, 8, false)[1].own == 6);
  CHECK(divideQuotas(tree, 8, false)[2].own == 2);
}

TEST_CASE("surplus goes to siblings before cousins, and only to groups that accept it") {
  const GroupTree tree = treeOf({{.name = "a", .quota = 0.5, .acceptsSurplus = true},
                                 {.name = "a.x", .quota = 0.5, .acceptsSurplus = true},
                                 {.name = "a.y", .quota = 0.5},
                                 {.name = "b", .quota = 0.5, .acceptsSurplus = true}});
  CHECK(granted(tree, 8, {0, 0, 9, 0, 9}) == std::vector<double>{0, 0, 4, 0, 4});
  CHECK(granted(tree, 8, {0, 0, 0, 9, 9}) == std::vector<double>{0, 0, 0, 2, 6});
}

TEST_CASE("a group without a quota gets only the surplus that others leave") {
  const GroupTree tree = treeOf({{.name = "a", .quota = 0.25, .acceptsSurplus = true},
                                 {.name = "idle", .quota = 0.75},
                                 {.name = "z", .acceptsSurplus = true}});
  CHECK(granted(tree, 8, {0, 9, 0, 9}) == std::vector<double>{0, 8, 0, 0});
  CHECK(granted(tree, 8, {0, 5, 0, 9}) == std::vector<double>{0, 5, 0, 3});
}

TEST_CASE("without slot weights, fractions are pooled and the largest quota is served first") {
  const GroupTree tree = treeOf({{.name = "a", .quota = 0.375, .acceptsSurplus = true},
                                 {.name = "b", .quota = 0.625, .acceptsSurplus = true}});
  CHECK(granted(tree, 4, {0, 9, 9}) == std::vector<double>{0, 1.5, 2.5});
  CHECK(granted(tree, 4, {0, 9, 9}, true) == std::vector<double>{0, 1, 3});
}

TEST_CASE("no allocation exceeds a group's demand, nor their sum the pool") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    GroupTree tree;
    std::vector<double> demand{static_cast<double>(random() % 5)};
    for (const char* name : {"a", "a.x", "a.y", "b", "b.x", "b.x.deep", "c"}) {
      const bool isStatic = random() % 3 == 0;
      const auto quota = static_cast<double>(random() % 10);
      tree.add({name, isStatic ? quota : quota / 10, isStatic, random() % 2 == 0});
      demand.push_back(static_cast<double>(random() % 12));
    }
    const auto pool = static_cast<double>(random() % 40);
    const std::vector<double> result = granted(tree, pool, demand, trial % 2 == 0);
    double total = 0;
    for (GroupId id = 0; id < tree.size(); ++id) {
      CHECK(result[id] <= demand[id] + 1e-9);
      total += result[id];
    }
    CHECK(total <= pool + 1e-9);
  }
}

}  // namespace condor_policy::negotiator
