#include "explain/diff/possible_changes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/source/collections.h"
#include "explain/diff/open_text.h"

namespace condor_policy::diff {
namespace {

using config::Statement;
using config::StatementKind;

// A line that may or may not decide a value.
struct OpenLine {
  const Statement* statement;
  std::string value;
  // The conditions around it, and the variables behind its holes.
  std::string context;
  std::string doubt;

  bool operator==(const OpenLine& other) const { return value == other.value && context == other.context; }
};

using OpenLines = std::map<std::string, std::vector<OpenLine>, LessIgnoreCase>;

std::string inOneLine(std::string_view text) { return join(splitAny(text, " \t\r\n\\"), " "); }

bool restsOnSize(const config::Branch& branch, const config::Config& config) {
  const auto asksForSize = [&config](const config::Branch* arm) {
    return arm != nullptr && arm->opener != nullptr &&
           config.expandText(arm->opener->value).restsOnHardware();
  };
  return asksForSize(&branch) || asksForSize(branch.firstArm);
}

// Empty if it is settled whether the line counts.
std::string doubtAboutBranch(const Statement& statement, const config::Config& config) {
  for (const config::Branch* branch = statement.branch; branch != nullptr; branch = branch->parent) {
    if (branch->conditionUnknown && statement.taken != config::Taken::No) return kUnderUnknownCondition;
    if (statement.taken != config::Taken::No) continue;
    if (branch->opener == nullptr)
      return "it is set in a branch of the template that other variables would take";
    if (restsOnSize(*branch, config))
      return "it is set in a branch that a machine of another size would take";
  }
  return "";
}

// A list may be extended by thousands of lines, and is expanded once.
NameSet namesWithHoles(const config::Config& config) {
  NameSet names;
  NameSet seen;
  for (const Statement& statement : config.statements()) {
    if (statement.provider == config::Provider::File && statement.assigns() &&
        seen.insert(statement.name).second && !config.expand(statement.name).known())
      names.insert(statement.name);
  }
  return names;
}

std::string doubtAboutLine(const Statement& statement, const config::Config& config,
                           const NameSet& withHoles) {
  if (std::string doubt = doubtAboutBranch(statement, config); !doubt.empty()) return doubt;
  if (statement.taken == config::Taken::No) return "";
  if (statement.assigns())
    return withHoles.contains(statement.name) ? "a part of its value is not known" : "";
  for (const config::UnreadFile& file : config.unreadFiles()) {
    if (file.statement == &statement && file.mayDefine) return file.why;
  }
  return "";
}

std::string contextOf(const Statement& statement) {
  std::string context;
  for (const config::Branch* branch = statement.branch; branch != nullptr; branch = branch->parent) {
    if (branch->firstArm != nullptr) context += inOneLine(branch->firstArm->span.text());
    context += inOneLine(branch->span.text());
  }
  for (const config::Segment& segment : statement.value.segments()) {
    if (segment.hole != config::Hole::None && segment.variable)
      context += segment.variable.file->lineAt(segment.variable.begin).text();
  }
  return context;
}

OpenLines openLinesOf(const config::Config& config) {
  using Kind = StatementKind;
  const NameSet withHoles = namesWithHoles(config);
  OpenLines lines;
  for (const Statement& statement : config.statements()) {
    const bool isAssignment = statement.kind == Kind::Assignment;
    const bool maySet = isAssignment || statement.kind == Kind::Use || statement.kind == Kind::Include ||
                        statement.kind == Kind::Invalid;
    if (!maySet || statement.provider != config::Provider::File) continue;
    std::string doubt = doubtAboutLine(statement, config, withHoles);
    if (doubt.empty()) continue;
    const std::string name = isAssignment && !statement.nameUnknown ? statement.name
                             : statement.kind == Kind::Use          ? "use " + statement.name
                                                                    : inOneLine(statement.nameSpan.text());
    const std::string value = statement.kind == Kind::Invalid ? inOneLine(statement.span.text())
                                                              : openText({.text = statement.value});
    lines[name].push_back({&statement, value, contextOf(statement), std::move(doubt)});
  }
  return lines;
}

KnobValue valueOfLine(const OpenLine* line) {
  if (line == nullptr) return {};
  return {line->value, line->statement->span.place(), line->statement->valueSpan};
}

// The first line that the other side lacks. Where only the order differs, the first that is out of place.
const OpenLine* firstThatDiffers(const std::vector<OpenLine>& own, const std::vector<OpenLine>& other) {
  auto found = std::ranges::find_if(own, [&other](const OpenLine& line) { return !hasItem(other, line); });
  if (found == own.end() && own.size() == other.size())
    found = std::mismatch(own.begin(), own.end(), other.begin()).first;
  return found == own.end() ? nullptr : &*found;
}

}  // namespace

std::vector<ValueChange> findPossibleChanges(const pool::Host& before, const pool::Host& after) {
  OpenLines were = openLinesOf(before.config());
  OpenLines are = openLinesOf(after.config());
  for (const auto& [name, lines] : were) are.try_emplace(name);
  std::vector<ValueChange> changes;
  for (const auto& [name, lines] : are) {
    const OpenLine* const was = firstThatDiffers(were[name], lines);
    const OpenLine* const is = firstThatDiffers(lines, were[name]);
    if (was == nullptr && is == nullptr) continue;
    const bool isSameValue = was != nullptr && is != nullptr && was->value == is->value;
    changes.push_back({.knob = name,
                       .before = valueOfLine(was),
                       .after = valueOfLine(is),
                       .doubt = isSameValue ? "a condition or a variable that it depends on has changed"
                                            : (is != nullptr ? is : was)->doubt});
  }
  return changes;
}

}  // namespace condor_policy::diff
