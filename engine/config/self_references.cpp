#include "engine/config/self_references.h"

#include <algorithm>
#include <utility>

#include "engine/config/config_limits.h"
#include "engine/config/expander.h"
#include "engine/config/rewriter.h"
#include "engine/config/statement_parser.h"
#include "engine/facts/defaults.h"

namespace condor_policy::config {
namespace {

// "A" for "STARTD.A", when the startd is the one reading.
std::string_view withoutOwnPrefix(std::string_view name, const Viewer& viewer) {
  for (const std::string* prefix : {&viewer.localName, &viewer.subsystem}) {
    if (!prefix->empty() && name.size() > prefix->size() + 1 && startsWithIgnoreCase(name, *prefix + '.')) {
      return name.substr(prefix->size() + 1);
    }
  }
  return name;
}

// What takes the place of one self-reference. An earlier assignment leaves only a link.
TracedText resolveSelfReference(const Rewriter::Found& found, Statement& assignment, RawValue& value,
                                const MacroTable& table) {
  const MacroCall call = found.call();
  const MacroDefinition earlier = table.find(call.name(), assignment.branch);
  const bool hasDefault = call.defaultRange().has_value();
  Segment place = found.place();
  assignment.selfReferences.push_back({std::string(call.name()), place.span, earlier.setting, hasDefault});
  place.reference = static_cast<int>(value.links.size());
  value.links.push_back(nullptr);

  TracedText text;
  text.appendEvenIfEmpty({}, place);
  if (call.function == MacroFunction::FileParts) {
    const TracedText part = expandMacros(found.text, table, assignment.branch).text;
    text.append(part.hasHole() ? holeAt(place, part.firstHole()) : TracedText(part.str(), place));
  } else if (earlier.empty() && hasDefault && !earlier.setting.conditional) {
    text.append(defaultOf(found.text, place.reference));
  } else if (earlier.hole() != Hole::None) {
    text.append(holeAt(place, earlier.hole()));
  } else if (earlier.raw == nullptr) {
    text.append(earlier.builtIn, {.provider = Provider::BuiltIn, .reference = place.reference});
  } else if (!earlier.empty()) {
    value.links.back() = earlier.raw;
    value.size += earlier.raw->size;
  }
  return text;
}

// `A +&&= b` is `A = $(A) && b`, or `A = b` if A has no value so far. The operator stands for the reference.
TracedText spelledOut(const Statement& assignment, const MacroTable& table) {
  const std::optional<std::string> separator = appendSeparator(assignment.op);
  if (!separator) return assignment.value;
  const MacroDefinition earlier = table.find(assignment.name, assignment.branch);
  const bool isFirst = earlier.empty() && earlier.hole() == Hole::None;
  TracedText text(cat("$(", assignment.name, isFirst ? ":)" : ")" + *separator),
                  {.span = assignment.opSpan, .provider = assignment.provider});
  text.append(assignment.value);
  return text;
}

// HTCondor does not store a first value that only repeats the default, and to it `TRUE` repeats `true`.
void keepSpellingOfDefault(RawValue& value, const MacroTable& table) {
  const std::string& text = value.text.str();
  if (!value.links.empty() || (!equalsIgnoreCase(text, "true") && !equalsIgnoreCase(text, "false"))) return;
  const std::string_view name = value.statement->name;
  const bool prefixed = hasText(name, ".");
  const auto entry = facts::findDefault(name.substr(name.find('.') + 1), table.viewer().version);
  if (!entry || !equalsIgnoreCase(entry->value, text)) return;
  const auto wasDropped = [&](const RawValue* each) { return !prefixed && each->text.str() == entry->value; };
  const std::vector<const RawValue*>& history = table.history(name);
  if (history.empty() || (wasDropped(history.front()) && wasDropped(history.back()))) {
    Segment place = value.text.segments().front();
    place.verbatim &= value.text.segments().size() == 1;
    value.text = TracedText(entry->value, place);
  }
}

}  // namespace

void applyAssignment(Statement& assignment, MacroTable& table) {
  const std::string_view bareName = withoutOwnPrefix(assignment.name, table.viewer());
  const auto isSelf = [&](const MacroCall& call) {
    return (call.function == MacroFunction::None || call.function == MacroFunction::FileParts) &&
           (equalsIgnoreCase(call.name(), assignment.name) || equalsIgnoreCase(call.name(), bareName));
  };
  RawValue value{.statement = &assignment};
  Rewriter rewriter(spelledOut(assignment, table), {.accept = isSelf});
  while (const std::optional<Rewriter::Found> found = rewriter.next()) {
    // With more than this the value can never be expanded, and expanding it names the limit.
    const bool hopeless = value.links.size() > kMaxReferences;
    rewriter.replace(hopeless ? TracedText() : resolveSelfReference(*found, assignment, value, table));
  }
  value.text = std::move(rewriter).finish();
  value.size = std::min(value.size + value.text.size(), kMaxValueBytes + 1);
  keepSpellingOfDefault(value, table);
  table.define(std::move(value));
}

}  // namespace condor_policy::config
