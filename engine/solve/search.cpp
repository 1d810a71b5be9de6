#include "engine/solve/search.h"

#include <algorithm>
#include <set>

#include "engine/solve/candidates.h"
#include "engine/solve/polish.h"
#include "engine/solve/trial.h"

namespace condor_policy::solve {
namespace {

// An evaluation of a large question counts as several.
constexpr std::size_t kNodesPerEvaluation = 400;
// The search recurses once for each variable.
constexpr std::size_t kMostVariablesSet = 400;

// Sets variables in the order in which the evaluator reads them, so it never sets one that does not matter.
// When a condition fails, it goes straight back to the last variable that the condition read.
class ExampleSearch {
 public:
  ExampleSearch(World& world, const Hints& hints, std::size_t evaluations, const Assignment& first)
      : world_(world),
        hints_(hints),
        first_(first),
        // Following the settings that were given is always afforded.
        left_(evaluations / (1 + hints.size / kNodesPerEvaluation) + 2 * first.size()) {}

  SearchResult run() {
    const std::optional<DeadEnd> end = extend(0);
    if (!end) return {.witness = makeWitness(world_, hints_, assignment_)};
    return {.exhausted = end->certain};
  }

 private:
  // No way on was found, and none will be while these variables keep their settings.
  struct DeadEnd {
    std::set<VariableId> causes = {};
    // Nor is there any, among all values.
    bool certain = false;
  };

  // The conditions before `next` hold. Nothing means success.
  std::optional<DeadEnd> extend(std::size_t next) {
    if (left_ == 0 || assignment_.size() > kMostVariablesSet || !world_.limitMet().empty()) return DeadEnd{};
    --left_;
    if (trial_) {
      trial_->moveTo(assignment_);
    } else {
      trial_.emplace(world_, assignment_);
    }
    for (; next < trial_->demandCount(); ++next) {
      const TrialResult& finding = trial_->checkDemand(next);
      if (finding.status == Status::Holds) continue;
      if (finding.status != Status::Pending) {
        return DeadEnd{{finding.reads.begin(), finding.reads.end()}, finding.status == Status::Fails};
      }
      const auto isUnset = [this](VariableId variable) { return !assignment_.contains(variable); };
      return branch(*std::ranges::find_if(finding.reads, isUnset), next);
    }
    return std::nullopt;
  }

  std::optional<DeadEnd> branch(VariableId variable, std::size_t next) {
    const Domain& domain = world_.variables()[variable].domain;
    std::vector<AttributeValue> candidates = candidatesFor(variable, world_, hints_, assignment_);
    if (const auto first = first_.find(variable); first != first_.end() && domain.contains(first->second)) {
      std::erase(candidates, first->second);
      candidates.insert(candidates.begin(), first->second);
    }
    DeadEnd all{.certain = domain.enumerate().has_value()};
    // The candidates were chosen to agree with these.
    for (const VariableId related : world_.variables()[variable].related) {
      if (assignment_.contains(related)) all.causes.insert(related);
    }
    for (const AttributeValue& candidate : candidates) {
      assignment_[variable] = candidate;
      std::optional<DeadEnd> end = extend(next);
      // It was not to blame, and is likely to do again after the step back.
      if (end && !end->causes.contains(variable)) first_[variable] = candidate;
      if (!end) return end;
      assignment_.erase(variable);
      if (end->causes.erase(variable) == 0) return end;
      all.causes.merge(end->causes);
      all.certain = all.certain && end->certain;
    }
    return all;
  }

  World& world_;
  const Hints& hints_;
  // The settings to try first.
  Assignment first_;
  std::size_t left_;
  Assignment assignment_;
  std::optional<Trial> trial_;
};

}  // namespace

SearchResult search(World& world, const Hints& hints, std::size_t evaluations, const Assignment& first) {
  return ExampleSearch(world, hints, evaluations, first).run();
}

}  // namespace condor_policy::solve
