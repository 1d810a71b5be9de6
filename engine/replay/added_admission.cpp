#include "engine/replay/added_admission.h"

#include <algorithm>
#include <array>

#include "engine/simulate/policy_caveats.h"

namespace condor_policy::replay {
namespace {

using simulate::warningThat;

bool hasWord(std::string_view text, std::string_view word) {
  for (std::size_t at = 0; at + word.size() <= text.size(); ++at) {
    const std::size_t end = at + word.size();
    if (equalsIgnoreCase(text.substr(at, word.size()), word) && (at == 0 || !isWordCharacter(text[at - 1])) &&
        (end == text.size() || !isWordCharacter(text[end])))
      return true;
  }
  return false;
}

// Whether running `fresh` on a job that `old` has changed could apply the change twice.
bool buildsOn(const schedd::Transform& fresh, const schedd::Transform& old) {
  using enum schedd::Verb;
  for (const schedd::TransformStatement& written : old.statements) {
    if (!hasItem(std::array{Set, EvalSet, Default, Copy, Rename}, written.verb)) continue;
    const std::string_view name =
        trim(written.verb == Copy || written.verb == Rename ? written.value.str() : written.name.str());
    const auto readsIt = [&](const schedd::TransformStatement& statement) {
      const bool takesFromName = statement.verb == Copy || statement.verb == Rename;
      return hasWord(takesFromName ? statement.name.str() : statement.value.str(), name);
    };
    if (written.isPattern || std::ranges::any_of(fresh.statements, readsIt)) return true;
  }
  return false;
}

Diagnostic cannotUndo(const schedd::Transform& transform, std::string_view change, std::string consequence) {
  return warningThat(cat("the proposal ", change, ' ', transform.knob->name(),
                         ", but the history's jobs have been through it"),
                     transform.knob->nameSpan(), {{{}, std::move(consequence)}});
}

// The schedd passes over these in silence.
void noteSkippedLines(const pool::Daemon& schedd, const schedd::Transform& transform,
                      std::vector<Diagnostic>& warnings) {
  schedd::TransformRun run(schedd, schedd::TransformRun::RunSubject::AnyJob);
  const schedd::TransformOutcome outcome = run.force(transform);
  for (const schedd::TransformStep& step : outcome.steps) {
    if (step.effect != schedd::TransformStep::Effect::Skipped ||
        step.reach == schedd::TransformStep::Reach::Dormant)
      continue;
    warnings.push_back(
        warningThat(cat("the schedd skips a line of ", transform.knob->name(), ": ", step.problem.message),
                    step.problem.span));
  }
}

}  // namespace

AddedAdmission::AddedAdmission(const pool::Pool& before, const pool::Pool& after)
    : host_(after, **schedd::chooseSchedd(after)) {
  const schedd::SubmitHost old(before, **schedd::chooseSchedd(before));
  compareTransforms(old);
  for (const schedd::SubmitRequirement& requirement : host_.requirements()) {
    const auto isSame = [&](const schedd::SubmitRequirement& other) {
      return !other.onlyWarns && other.knob->text() == requirement.knob->text();
    };
    if (requirement.test && !requirement.onlyWarns && std::ranges::none_of(old.requirements(), isSame))
      requirements_.push_back(&requirement);
  }
}

void AddedAdmission::compareTransforms(const schedd::SubmitHost& before) {
  std::vector<const schedd::Transform*> unmatched;
  for (const schedd::Transform& old : before.transforms()) {
    if (!old.loadError) unmatched.push_back(&old);
  }
  const auto take = [&unmatched](const auto& isIt) {
    const auto found = std::ranges::find_if(unmatched, isIt);
    const schedd::Transform* old = found == unmatched.end() ? nullptr : *found;
    if (old != nullptr) unmatched.erase(found);
    return old;
  };
  std::vector<const schedd::Transform*> different;
  for (const schedd::Transform& fresh : host_.transforms()) {
    // Macros that a transform uses but does not set are expanded in this text.
    const auto hasSameBody = [&](const schedd::Transform* old) {
      return old->knob->text() == fresh.knob->text();
    };
    if (fresh.loadError) {
      warnings_.push_back(
          warningThat(cat("the schedd leaves out the transform ", fresh.name, ": ", fresh.loadError->message),
                      fresh.loadError->span));
    } else if (take(hasSameBody) == nullptr) {
      different.push_back(&fresh);
    }
  }
  for (const schedd::Transform* fresh : different) {
    noteSkippedLines(host_.schedd(), *fresh, warnings_);
    const schedd::Transform* old =
        take([&](const schedd::Transform* other) { return equalsIgnoreCase(other->name, fresh->name); });
    const bool isApplied = old == nullptr || !buildsOn(*fresh, *old);
    if (isApplied) transforms_.push_back(fresh);
    if (old == nullptr) continue;
    warnings_.push_back(cannotUndo(*fresh, "changes",
                                   isApplied
                                       ? "the new form is applied on top, and what else the old one did stays"
                                       : "the new form reads what the old one wrote, so it is not applied"));
  }
  for (const schedd::Transform* old : unmatched)
    warnings_.push_back(cannotUndo(*old, "drops", "that cannot be undone, so they keep what it did"));
}

Result<classad::Ad, std::string> AddedAdmission::admit(const classad::Ad& job, std::int64_t now) const {
  if (transforms_.empty() && requirements_.empty()) return job;
  const classad::Context context = host_.contextAt(now);
  schedd::TransformRun run(host_.schedd(), job, context);
  for (const schedd::Transform* transform : transforms_) {
    if (run.apply(*transform).failure() != nullptr) return transform->knob->name();
  }
  for (const schedd::SubmitRequirement* requirement : requirements_) {
    const classad::Value value = classad::evaluate(requirement->test, host_.ad(), &run.ad(), context);
    if (!value.isTrue() && !value.isUnknown()) return requirement->knob->name();
  }
  return run.ad();
}

}  // namespace condor_policy::replay
