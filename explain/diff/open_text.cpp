#include "explain/diff/open_text.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::diff {
namespace {

std::string asWritten(const config::Reference& reference) {
  return reference.span ? std::string(reference.span.text()) : cat("$(", reference.name, ")");
}

bool isOpenChoice(const config::Reference& reference) {
  return (reference.setting.statement != nullptr && reference.setting.statement->assumed) ||
         (reference.kind == config::ReferenceKind::Function &&
          startsWithIgnoreCase(reference.name, "RANDOM"));
}

std::string holeAsWritten(const config::Segment& hole, const config::Expansion& value) {
  const bool isOfMacro = hole.hole != config::Hole::SiteTemplate && hole.hole != config::Hole::Environment;
  if (isOfMacro && hole.reference != config::kNoReference) return asWritten(value.references[hole.reference]);
  return hole.span ? std::string(hole.span.text()) : "<unknown>";
}

}  // namespace

std::string openText(const config::Expansion& value) {
  const config::Statement* const own = value.setting.statement;
  if (own != nullptr && own->provider == config::Provider::Detected && !value.grounds.areFirm())
    return cat("$(", own->name, ")");
  // By where each starts: where it ends, and what to put there.
  std::map<std::size_t, std::pair<std::size_t, std::string>> parts;
  for (const config::Reference& reference : value.references) {
    if (!isOpenChoice(reference)) continue;
    const config::Reference* outer = &reference;
    while (outer->insideFunction && outer->parent != config::kNoReference)
      outer = &value.references[outer->parent];
    parts.try_emplace(outer->range.begin, outer->range.end, asWritten(*outer));
  }
  for (const config::Segment& segment : value.text.segments()) {
    if (segment.hole != config::Hole::None)
      parts.try_emplace(segment.range.begin, segment.range.end, holeAsWritten(segment, value));
  }
  std::string text;
  std::size_t copied = 0;
  for (const auto& [begin, part] : parts) {
    if (begin < copied) continue;
    text.append(value.text.str(), copied, begin - copied).append(part.second);
    copied = part.first;
  }
  return std::string(trim(text.append(value.text.str(), copied)));
}

std::vector<std::string> variablesThatDiffer(const config::TracedText& text,
                                             const config::TracedText& other) {
  std::vector<std::string> variables;
  for (const config::Segment& segment : text.segments()) {
    const auto givesTheSame = [&](const config::Segment& one) {
      return one.variable.text() == segment.variable.text() &&
             one.range.of(other.str()) == segment.range.of(text.str());
    };
    if (!segment.variable || std::ranges::any_of(other.segments(), givesTheSame)) continue;
    addOnce(variables, cat(segment.variable.text(), " at ", segment.variable.place()));
  }
  return variables;
}

}  // namespace condor_policy::diff
