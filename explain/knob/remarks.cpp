#include "explain/knob/remarks.h"

#include <set>
#include <string>
#include <utility>

#include "engine/config/causes.h"
#include "engine/source/text.h"

namespace condor_policy::explain {

std::vector<Note> remarksOnValue(const config::Expansion& value) {
  std::vector<Note> notes;
  for (const config::Premise& premise : value.grounds.premises()) {
    if (premise.kind == config::PremiseKind::Failure) continue;
    const bool isUnread = premise.kind == config::PremiseKind::UnreadFile;
    notes.push_back({premise.span, cat(isUnread ? "it may be different: " : "", premise.clause)});
  }
  std::set<std::string> cited;
  for (const config::Segment& segment : value.text.segments()) {
    if (segment.variable && cited.insert(segment.variable.place()).second)
      notes.push_back({segment.variable, cat("the template takes ", segment.variable.text(), " from here")});
  }
  if (const auto odd = config::findOddCharacter(value.text.str())) {
    notes.push_back(
        {value.spanOf(odd->range), cat("it holds ", odd->description, ", which HTCondor keeps as it is")});
  }
  return notes;
}

std::vector<Diagnostic> failuresOfValue(const config::Expansion& value) {
  std::vector<Diagnostic> errors;
  for (const config::ExpansionFailure& failure : value.failures) {
    Diagnostic error{failure.message, failure.span};
    if (failure.kind == config::FailureKind::Cycle) error.message += "; HTCondor would hang on it";
    // The last step is where the error itself points.
    for (std::size_t step = 0; step + 1 < failure.loop.size(); ++step) {
      const config::Reference& reference = value.references[failure.loop[step]];
      const std::string holder = reference.statement != nullptr ? reference.statement->name : "a default";
      error.notes.push_back({reference.span, cat(holder, " uses ", reference.name)});
    }
    errors.push_back(std::move(error));
  }
  return errors;
}

}  // namespace condor_policy::explain
