#include "editor/early_value.h"

#include <algorithm>
#include <deque>

#include "engine/config/detected.h"
#include "engine/config/expander.h"
#include "engine/config/self_references.h"
#include "explain/knob/remarks.h"

namespace condor_policy::editor {
namespace {

using config::Statement;
using config::StatementKind;
using explain::AssignmentEffect;

bool isSelfReference(const Occurrence& macro, const Statement& line) {
  const auto holdsIt = [&macro](const config::SelfReference& self) { return self.span.contains(macro.span); };
  if (line.taken == config::Taken::No) return equalsIgnoreCase(line.name, macro.name);
  return std::ranges::any_of(line.selfReferences, holdsIt);
}

bool isReplacedAtOnce(const Occurrence& macro, const Statement& line) {
  using Kind = StatementKind;
  if (line.kind == Kind::Assignment)
    return line.nameSpan.contains(macro.span) || isSelfReference(macro, line);
  return line.kind == Kind::If || line.kind == Kind::Elif || line.kind == Kind::Include ||
         line.kind == Kind::Error || line.kind == Kind::Warning;
}

// The assignments before a line, made again.
class ReplayedMacros {
 public:
  ReplayedMacros(const config::Config& config, const Statement& line)
      : config_(config), line_(line), table_({config.version(), config.subsystem(), config.localName(), {}}) {
    for (const std::string_view name : config::detectedNames()) detect(name);
    auto unread = config.unreadFiles().begin();
    for (std::size_t position = 0; position <= line.position; ++position) {
      for (; unread != config.unreadFiles().end() && unread->position <= position; ++unread)
        table_.addUnread(*unread);
      if (position < line.position && config.statements()[position].assigns())
        assign(config.statements()[position]);
    }
  }

  explain::KnobReading valueOf(const Occurrence& macro) const {
    const config::MacroDefinition definition = table_.find(macro.name, line_.branch);
    const bool staysUnexpanded = line_.kind == StatementKind::Assignment && isSelfReference(macro, line_);
    const config::Expansion value = staysUnexpanded
                                        ? config::flattenDefinition(definition, table_)
                                        : config::expandDefinition(definition, table_, line_.branch);
    return {.value = {.setting = {definition.setting.provider, definition.setting.name}, .text = value.text},
            .history = assignmentsBehind(definition.setting.name),
            .notes = explain::remarksOnValue(value)};
  }

 private:
  void assign(const Statement& assignment) {
    Statement& copy = assignments_.emplace_back(assignment);
    copy.selfReferences.clear();
    config::applyAssignment(copy, table_);
  }

  // What was detected is no longer on record once a file has replaced it.
  void detect(std::string_view name) {
    const config::Setting last = config_.lookup(name);
    if (last.statement == nullptr) return;
    if (last.provider == config::Provider::Detected) return assign(*last.statement);
    Statement unknown;
    unknown.kind = StatementKind::Assignment;
    unknown.provider = config::Provider::Detected;
    unknown.name = name;
    unknown.value = config::holeAt({.provider = unknown.provider}, config::Hole::HostDetail);
    assign(unknown);
  }

  std::vector<explain::KnobAssignment> assignmentsBehind(const std::string& name) const {
    std::vector<explain::KnobAssignment> found;
    NameSet wanted = {name};
    for (auto each = assignments_.rbegin(); each != assignments_.rend(); ++each) {
      if (each->provider == config::Provider::Detected || !wanted.contains(each->name) ||
          config::excludeEachOther(each->branch, line_.branch))
        continue;
      const Statement& made = config_.statements()[each->position];
      const AssignmentEffect ifTaken =
          made.selfReferences.empty() ? AssignmentEffect::Sets : AssignmentEffect::Extends;
      found.push_back({.statement = &made,
                       .effect = made.taken == config::Taken::Yes ? ifTaken : AssignmentEffect::Conditional});
      if (each->taken == config::Taken::Yes || config::liesWithin(line_.branch, each->branch))
        wanted.erase(each->name);
      for (const config::SelfReference& self : each->selfReferences) wanted.insert(self.earlier.name);
    }
    return {found.rbegin(), found.rend()};
  }

  const config::Config& config_;
  const Statement& line_;
  std::deque<Statement> assignments_;
  config::MacroTable table_;
};

}  // namespace

std::vector<explain::KnobReading> earlyValuesOf(const Occurrence& macro, const Cursor& cursor) {
  std::vector<explain::KnobReading> values;
  if (macro.isDefinition || macro.statement == nullptr) return values;
  for (const pool::Host* host : cursor.in.hosts) {
    for (const pool::Daemon* daemon : host->daemons()) {
      for (const Statement& line : daemon->config().statements()) {
        if (line.provider != config::Provider::File || line.span != macro.statement->span ||
            !isReplacedAtOnce(macro, line))
          continue;
        values.push_back(ReplayedMacros(daemon->config(), line).valueOf(macro));
        values.back().viewers = {{host->name(), daemon->config()}};
        break;
      }
    }
  }
  return values;
}

}  // namespace condor_policy::editor
