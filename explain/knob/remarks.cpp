#include "explain/knob/remarks.h"

#include <set>
#include <string>
#include <utility>

#include "engine/config/causes.h"
#include "engine/source/text.h"

namespace condor_policy::explain {
namespace {

using config::Hole;

// The knob or macro whose value holds the segment.
std::string holderOf(const config::Segment& segment, const config::Expansion& value) {
  return segment.reference == config::kNoReference ? value.setting.name
                                                   : value.references[segment.reference].name;
}

std::string whyItIsAHole(const config::Segment& segment, const config::Expansion& value) {
  switch (segment.hole) {
    case Hole::SiteTemplate: return "part of it is filled in when the site's template is rendered";
    case Hole::Conditional:
      return cat(holderOf(segment, value), " is assigned under a condition that we cannot decide");
    case Hole::Environment: return "$ENV() is not read; --use-environment allows it";
    case Hole::HostDetail: {
      const bool isCall = segment.reference != config::kNoReference &&
                          value.references[segment.reference].kind == config::Reference::Kind::Function;
      return cat("only the running host knows ", isCall ? "the result of $" : "", holderOf(segment, value));
    }
    // An unread file has its own remark, and a failure is an error.
    default: return {};
  }
}

}  // namespace

std::vector<Note> remarksOnValue(const config::Expansion& value) {
  std::vector<Note> notes;
  std::set<std::string> said;
  const auto say = [&](const Span& span, std::string message) {
    if (!message.empty() && said.insert(message).second) notes.push_back({span, std::move(message)});
  };
  for (const config::Segment& segment : value.text.segments()) {
    if (segment.hole != Hole::None) say(value.spanOf(segment.range), whyItIsAHole(segment, value));
  }
  if (const config::UnreadFile* file = value.unread) {
    const bool isStatement = file->reason == config::UnreadFile::Reason::SiteTemplate;
    say(file->span,
        cat("'", file->name, "' may change it", isStatement ? ": " : ", and was not read: ", file->why));
  }
  const auto sayIfAssumed = [&say](const config::Setting& setting) {
    if (setting.statement != nullptr && setting.statement->assumed)
      say({}, cat(setting.name, " is assumed to be ", setting.statement->value.str()));
  };
  sayIfAssumed(value.setting);
  for (const config::Reference& reference : value.references) sayIfAssumed(reference.setting);
  if (value.varies) say({}, "each daemon draws its own random value; this is the first that it could draw");
  if (const auto odd = config::findOddCharacter(value.text.str())) {
    say(value.spanOf(odd->range), cat("it holds ", odd->description, ", which HTCondor keeps as it is"));
  }
  return notes;
}

std::vector<Diagnostic> failuresOfValue(const config::Expansion& value) {
  std::vector<Diagnostic> errors;
  for (const config::ExpansionFailure& failure : value.failures) {
    Diagnostic error{failure.message, failure.span};
    if (failure.kind == config::ExpansionFailure::Kind::Cycle) error.message += "; HTCondor would hang on it";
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
