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
  NameSet found;
  NameSet mentioned;

  void add(const classad::Expr& expr, const classad::Ad& slot) {
    if (!expr || expr.kind() == classad::Kind::Literal || expr.kind() == classad::Kind::List) return;
    const auto [entry, isNew] = undecided_.try_emplace(expr.identity());
    std::vector<classad::Expr>& references = entry->second.references;
    if (isNew) {
      entry->second = {expr, classad::references(expr)};
      for (const classad::Expr& reference : references) {
        if (!mentioned.contains(reference.name())) mentioned.emplace(reference.name());
      }
    }
    std::erase_if(references, [&](const classad::Expr& reference) {
      if (reference.scope() != classad::Scope::Target && slot.has(reference.key())) return false;
      found.emplace(reference.name());
      return true;
    });
  }

 private:
  // Slots share their expressions, so each is walked once. Holding it keeps its identity from being reused.
  struct Walked {
    classad::Expr expr;
    std::vector<classad::Expr> references;
  };

  std::unordered_map<const void*, Walked> undecided_;
};

void addNamesInSlots(const std::vector<classad::Ad>& slots, NameSet& found, NameSet& mentioned) {
  std::mutex mutex;
  forEachPart(slots.size(), [&](std::size_t begin, std::size_t end) {
    OutsideNames outside;
    for (std::size_t at = begin; at < end; ++at) {
      slots[at].forEachExpression(
          [&](std::string_view, const classad::Expr& expr) { outside.add(expr, slots[at]); });
    }
    const std::lock_guard lock(mutex);
    found.merge(outside.found);
    mentioned.merge(outside.mentioned);
  });
}

// A knob's names are looked for in one slot.
OutsideNames namesInKnobs(const Policy& policy, const classad::Ad& slot) {
  OutsideNames outside;
  for (const classad::Expr* knob :
       {&policy.preemptionRequirements, &policy.preemptionRank, &policy.preJobRank, &policy.postJobRank}) {
    outside.add(*knob, slot);
  }
  outside.add(policy.jobConstraint, {});
  return outside;
}

// The negotiator takes that slot to have whatever a running job would add.
classad::Ad sampleSlot(const Policy& policy, const std::vector<classad::Ad>& slots) {
  classad::AdBuilder sample(slots.empty() ? classad::Ad() : slots.front());
  for (const std::string& name : policy.startdJobAttributes) sample.setBoolean(name, true);
  return sample.build();
}

// These are put in the slots after the negotiator has looked for what the slots read.
NameSet namesInMatchExprs(const Policy& policy) {
  NameSet names;
  for (const auto& [name, expr] : policy.matchExprs) {
    for (std::string& read : classad::referencedNames(expr)) names.insert(std::move(read));
  }
  return names;
}

bool knobsNameCopiedAttribute(const Policy& policy) {
  const NameSet names = namesInKnobs(policy, {}).found;
  return std::ranges::any_of(policy.startdJobAttributes,
                             [&](const auto& name) { return names.contains(name); });
}

}  // namespace

Autoclusters::Autoclusters(const Policy& policy, const std::vector<classad::Ad>& slots, bool forOneJob)
    : forOneJob_(forOneJob && !knobsNameCopiedAttribute(policy) && namesInMatchExprs(policy).empty()),
      withheld_(kNeverSignificant.begin(), kNeverSignificant.end()) {
  OutsideNames inKnobs = namesInKnobs(policy, sampleSlot(policy, slots));
  significant_.merge(inKnobs.found);
  mentioned_.merge(inKnobs.mentioned);
  withheld_.insert(policy.insignificantAttributes.begin(), policy.insignificantAttributes.end());
  if (!forOneJob_) addNamesInSlots(slots, significant_, mentioned_);
  for (const std::string& name : withheld_) significant_.erase(name);
  significant_.insert({"Requirements", "Rank", "ConcurrencyLimits", "FlockTo"});
  // Of these, the schedd sends just the ones that a slot reads. Only a knob could miss the others.
  if (!forOneJob_) withheld_.insert(policy.startdJobAttributes.begin(), policy.startdJobAttributes.end());
  withheld_.merge(namesInMatchExprs(policy));
  for (const char* alwaysSent : {"Owner", "ClusterId", "ProcId", "GlobalJobId"}) withheld_.erase(alwaysSent);
}

std::string Autoclusters::signatureOf(const classad::Ad& job, const SentNames& names) {
  std::string signature;
  for (const auto& [name, hash] : names.sent) fingerprints_.append(job, {name, hash}, signature);
  return signature;
}

Autoclusters::SentNames& Autoclusters::namesOf(const classad::Ad& job) {
  const NameSet sent = withOwnReferences(job, significant_);
  for (const std::string& name : sent) {
    const classad::Expr expr = job.find(name);
    if (!expr || expr.kind() == classad::Kind::Literal) continue;
    for (std::string& reference : classad::referencedNames(expr)) mentioned_.insert(std::move(reference));
  }
  const auto [entry, isNew] = byNames_.try_emplace(toLower(join(sent, " ")));
  SentNames& names = entry->second;
  if (!isNew) return names;
  for (const std::string& name : sent) names.sent.emplace_back(name, classad::Name(name).hash());
  names.withheld = allThat(withheld_, [&sent](const std::string& name) { return !sent.contains(name); });
  return names;
}

Autoclusters::Member Autoclusters::add(const classad::Ad& job) {
  // A job that agrees with another on all that is sent of that one has no more to send.
  std::string signature = lastNames_ != nullptr ? signatureOf(job, *lastNames_) : "";
  if (lastNames_ == nullptr || !lastNames_->autoclusters.contains(signature)) {
    lastNames_ = &namesOf(job);
    signature = signatureOf(job, *lastNames_);
  }
  const auto [entry, isNew] = lastNames_->autoclusters.try_emplace(std::move(signature), count_);
  if (isNew) ++count_;

  classad::AdBuilder request(job);
  for (const std::string& name : lastNames_->withheld) {
    if (job.has(name)) request.remove(name);
  }
  return {entry->second, request.build()};
}

}  // namespace condor_policy::negotiator
