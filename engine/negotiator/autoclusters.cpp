#include "engine/negotiator/autoclusters.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <string_view>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/source/parallel.h"

namespace condor_policy::negotiator {
namespace {

// The negotiator takes these for the slot's or its own, wherever they are named.
constexpr std::array kNeverSignificant = {"CurrentTime",
                                          "LastHeardFrom",
                                          "RemoteUser",
                                          "RemoteOwner",
                                          "RemoteUserPrio",
                                          "RemoteUserResourcesInUse",
                                          "RemoteGroupResourcesInUse",
                                          "SubmittorPrio",
                                          "SubmitterUserPrio",
                                          "SubmitterUserResourcesInUse",
                                          "SubmitterGroupResourcesInUse",
                                          "TotalJobRunTime",
                                          "MachineLastMatchTime",
                                          "JobCurrentStartDate",
                                          "JobState",
                                          "Mips",
                                          "KFlops",
                                          "SlotID",
                                          "DSlotId",
                                          "PartitionableSlot",
                                          "DynamicSlot",
                                          "Offline",
                                          "PelicanPluginVersion"};

// Collects the names that expressions look for outside a slot's ad.
class OutsideNames {
 public:
  explicit OutsideNames(NameSet& found) : found_(found) {}

  void add(const classad::Expr& expr, const classad::Ad& slot) {
    if (!expr || expr.kind() == classad::Kind::Literal || expr.kind() == classad::Kind::List) return;
    const auto [entry, isNew] = undecided_.try_emplace(expr.identity());
    std::vector<classad::Expr>& references = entry->second.references;
    if (isNew) entry->second = {expr, classad::references(expr)};
    std::erase_if(references, [&](const classad::Expr& reference) {
      if (reference.scope() != classad::Scope::Target && slot.has(reference.key())) return false;
      found_.emplace(reference.name());
      return true;
    });
  }

 private:
  // Slots share their expressions, so each is walked once. Holding it keeps its identity from being reused.
  struct Walked {
    classad::Expr expr;
    std::vector<classad::Expr> references;
  };

  NameSet& found_;
  std::unordered_map<const void*, Walked> undecided_;
};

NameSet namesInSlots(const std::vector<classad::Ad>& slots) {
  NameSet all;
  std::mutex mutex;
  forEachPart(slots.size(), [&](std::size_t begin, std::size_t end) {
    NameSet names;
    OutsideNames outside(names);
    for (std::size_t at = begin; at < end; ++at) {
      slots[at].forEachExpression(
          [&](std::string_view, const classad::Expr& expr) { outside.add(expr, slots[at]); });
    }
    const std::lock_guard lock(mutex);
    all.merge(names);
  });
  return all;
}

// A knob's names are looked for in one slot.
NameSet namesInKnobs(const Policy& policy, const classad::Ad& slot) {
  NameSet names;
  OutsideNames outside(names);
  for (const classad::Expr* knob :
       {&policy.preemptionRequirements, &policy.preemptionRank, &policy.preJobRank, &policy.postJobRank}) {
    outside.add(*knob, slot);
  }
  outside.add(policy.jobConstraint, {});
  return names;
}

// The negotiator takes that slot to have whatever a running job would add.
classad::Ad sampleSlot(const Policy& policy, const std::vector<classad::Ad>& slots) {
  classad::AdBuilder sample(slots.empty() ? classad::Ad() : slots.front());
  for (const std::string& name : policy.startdJobAttributes) sample.setBoolean(name, true);
  return sample.build();
}

bool knobsNameCopiedAttribute(const Policy& policy) {
  const NameSet names = namesInKnobs(policy, {});
  return std::any_of(policy.startdJobAttributes.begin(), policy.startdJobAttributes.end(),
                     [&names](const std::string& name) { return names.contains(name); });
}

}  // namespace

Autoclusters::Autoclusters(const Policy& policy, const std::vector<classad::Ad>& slots, bool forOneJob)
    : forOneJob_(forOneJob && !knobsNameCopiedAttribute(policy)),
      significant_(namesInKnobs(policy, sampleSlot(policy, slots))),
      withheld_(kNeverSignificant.begin(), kNeverSignificant.end()) {
  withheld_.insert(policy.insignificantAttributes.begin(), policy.insignificantAttributes.end());
  if (!forOneJob_) significant_.merge(namesInSlots(slots));
  for (const std::string& name : withheld_) significant_.erase(name);
  significant_.insert({"Requirements", "Rank", "ConcurrencyLimits", "FlockTo"});
  // Of these, the schedd sends just the ones that a slot reads. Only a knob could miss the others.
  if (!forOneJob_) withheld_.insert(policy.startdJobAttributes.begin(), policy.startdJobAttributes.end());
  for (const char* alwaysSent : {"Owner", "ClusterId", "ProcId", "GlobalJobId"}) withheld_.erase(alwaysSent);
}

Autoclusters::Member Autoclusters::add(const classad::Ad& job) {
  const NameSet sent = withOwnReferences(job, significant_);
  std::string signature;
  for (const std::string& name : sent) fingerprints_.append(job, name, signature += toLower(name));

  classad::AdBuilder request(job);
  for (const std::string& name : withheld_) {
    if (job.has(name) && !sent.contains(name)) request.remove(name);
  }
  return {numbers_.try_emplace(std::move(signature), numbers_.size()).first->second, request.build()};
}

}  // namespace condor_policy::negotiator
