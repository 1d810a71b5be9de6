#include "engine/simulate/submitter_table.h"

#include <algorithm>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/dedicated.h"
#include "engine/source/chance.h"
#include "engine/source/parallel.h"
#include "engine/source/text_numbers.h"

namespace condor_policy::simulate {
namespace {

std::optional<std::string> serialSubmitterOn(const classad::Ad& slot) {
  std::optional<std::string> claimant = negotiator::submitterOfJobOn(slot);
  if (claimant && negotiator::isDedicatedScheduler(*claimant)) claimant.reset();
  return claimant;
}

}  // namespace

SubmitterId SubmitterTable::idOf(const std::string& name, const std::string& schedd) {
  const auto [entry, isNew] = ids_.try_emplace({name, schedd}, rows_.size());
  if (isNew) rows_.push_back({{name, schedd}});
  return entry->second;
}

// Where a schedd is not known on one side, the name alone decides.
SubmitterId SubmitterTable::nearest(const std::string& name, const std::string& schedd) {
  const auto first = ids_.lower_bound({name, ""});
  const bool isListed = first != ids_.end() && first->first.first == name;
  const bool agrees =
      isListed && (schedd.empty() || first->first.second.empty() || first->first.second == schedd);
  return agrees ? first->second : idOf(name, schedd);
}

void SubmitterTable::countIdle(SubmitterId id, int jobs, double weight) {
  rows_[id].idleJobs += jobs;
  idleJobs_ += jobs;
  addWeight(id, jobs * weight);
}

void SubmitterTable::countRunning(const RunningShare& share, int jobs) {
  rows_[share.submitter].runningJobs += jobs;
  addWeight(share.submitter, jobs * share.weight);
}

void SubmitterTable::addWeight(SubmitterId id, double weight) {
  SubmitterRow& row = rows_[id];
  row.weight = row.idleJobs + row.runningJobs == 0 ? 0 : row.weight + weight;
  if (!std::exchange(row.changed, true)) changed_.push_back(id);
}

double SubmitterTable::weightOf(const classad::Ad& slot) const {
  static constexpr classad::Name kWeight = "SlotWeight";
  static constexpr classad::Name kCpus = "Cpus";
  return startd::numberIn(slot, usesSlotWeight_ && slot.has(kWeight) ? kWeight : kCpus).value_or(1);
}

std::optional<SubmitterTable::RunningShare> SubmitterTable::shareOf(const classad::Ad& slot) {
  const std::optional<std::string> claimant = serialSubmitterOn(slot);
  if (!claimant) return std::nullopt;
  return RunningShare{nearest(*claimant, negotiator::scheddOf(slot)), weightOf(slot)};
}

std::vector<std::optional<SubmitterTable::RunningShare>> SubmitterTable::sharesOf(
    const std::vector<classad::Ad>& slots) {
  // Each part numbers the submitters in its own way at first.
  struct SlotsPart {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<std::pair<std::string, std::string>> submitters = {};
  };
  std::vector<std::optional<RunningShare>> shares = longList<std::optional<RunningShare>>(slots.size());
  const std::vector<SlotsPart> parts = mapParts(slots.size(), [&](std::size_t begin, std::size_t end) {
    SlotsPart part{begin, end};
    TextNumbers numbers;
    std::string key;
    for (std::size_t at = begin; at < end; ++at) {
      const std::optional<std::string> claimant = serialSubmitterOn(slots[at]);
      if (!claimant) continue;
      const std::string schedd = negotiator::scheddOf(slots[at]);
      // No schedd's name has a '#'.
      const auto [number, isNew] = numbers.add(key.assign(schedd).append("#").append(*claimant));
      if (isNew) part.submitters.emplace_back(*claimant, schedd);
      shares[at] = {number, weightOf(slots[at])};
    }
    return part;
  });
  for (const SlotsPart& part : parts) {
    const auto ids =
        mapEach(part.submitters, [this](const auto& one) { return nearest(one.first, one.second); });
    for (std::size_t at = part.begin; at < part.end; ++at) {
      if (shares[at]) shares[at]->submitter = ids[shares[at]->submitter];
    }
  }
  return shares;
}

void SubmitterTable::advertise() {
  for (const SubmitterId id : changed_) {
    SubmitterRow& row = rows_[id];
    row.advertised.idleJobs = row.idleJobs;
    row.advertised.runningJobs = row.runningJobs;
    row.advertised.weight = row.weight;
    row.changed = false;
  }
  changed_.clear();
}

std::vector<SubmitterId> SubmitterTable::roster(std::optional<std::uint64_t> seed) const {
  std::vector<SubmitterId> ids;
  for (SubmitterId id = 0; id < rows_.size(); ++id) {
    if (rows_[id].advertised.idleJobs + rows_[id].advertised.runningJobs > 0) ids.push_back(id);
  }
  const auto comesFirst = [&](SubmitterId a, SubmitterId b) {
    if (seed) return drawFor(*seed, a) < drawFor(*seed, b);
    const negotiator::JobQueue::ByPlace& ofA = rows_[a].advertised.queue.jobs();
    const negotiator::JobQueue::ByPlace& ofB = rows_[b].advertised.queue.jobs();
    return !ofA.empty() && (ofB.empty() || ofA.begin()->first < ofB.begin()->first);
  };
  std::ranges::stable_sort(ids, comesFirst);
  return ids;
}

}  // namespace condor_policy::simulate
