#include "engine/prove/job_edits.h"

#include <algorithm>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/source/text.h"

namespace condor_policy::prove {
namespace {

// With "" for a name that a pattern, a macro or a hole decides.
std::vector<std::string> attributesEditedBy(const schedd::TransformStatement& statement) {
  using schedd::Verb;
  const auto named = [&statement](const config::TracedText& text) {
    const bool isPlain = !statement.isPattern && !text.hasHole() && schedd::isAttributeName(text.str());
    return isPlain ? text.str() : std::string();
  };
  if (statement.nameIsSpoilt) return {};
  switch (statement.verb) {
    case Verb::Set:
    case Verb::Default:
    case Verb::EvalSet:
    case Verb::Delete: return {named(statement.name)};
    case Verb::Copy: return {named(statement.value)};
    case Verb::Rename: return {named(statement.name), named(statement.value)};
    case Verb::Unreadable: return {std::string()};
    default: return {};
  }
}

bool settles(const schedd::QueueInvariant& invariant, const pool::Knob* transform,
             const std::string& attribute) {
  const std::vector<std::string> names = classad::referencedNames(invariant.condition);
  return invariant.knob == transform &&
         std::any_of(names.begin(), names.end(),
                     [&attribute](const std::string& name) { return equalsIgnoreCase(name, attribute); });
}

}  // namespace

std::vector<UntranslatedEdit> untranslatedEdits(const schedd::SubmitHost& host,
                                                const std::vector<schedd::QueueInvariant>& translated) {
  std::vector<UntranslatedEdit> edits;
  for (const schedd::Transform& transform : host.transforms()) {
    if (transform.loadError) continue;
    for (const schedd::TransformStatement& statement : transform.statements) {
      for (std::string& attribute : attributesEditedBy(statement)) {
        const auto standsForIt = [&](const schedd::QueueInvariant& invariant) {
          return settles(invariant, transform.knob, attribute);
        };
        if (std::none_of(translated.begin(), translated.end(), standsForIt))
          edits.push_back({std::move(attribute), transform.knob, statement.span()});
      }
    }
  }
  return edits;
}

}  // namespace condor_policy::prove
