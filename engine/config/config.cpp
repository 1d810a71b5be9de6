#include "engine/config/config.h"

#include <unordered_set>
#include <utility>

#include "engine/config/expander.h"
#include "engine/config/record.h"

namespace condor_policy::config {

Config::Config(std::shared_ptr<const Record> record) : record_(std::move(record)) {}

const CondorVersion& Config::version() const { return record_->table.viewer().version; }
const std::optional<CondorVersion>& Config::statedVersion() const { return record_->statedVersion; }
const std::string& Config::subsystem() const { return record_->table.viewer().subsystem; }
const std::string& Config::localName() const { return record_->table.viewer().localName; }
const std::deque<Statement>& Config::statements() const { return record_->statements; }
const std::vector<Comment>& Config::comments() const { return record_->comments; }
const std::vector<ReadFile>& Config::files() const { return record_->files; }
const std::deque<UnreadFile>& Config::unreadFiles() const { return record_->table.unread(); }
const std::vector<SyntaxError>& Config::errors() const { return record_->errors; }

Setting Config::lookup(std::string_view name) const { return record_->table.find(name, nullptr).setting; }

Expansion Config::expand(std::string_view name) const {
  return expandDefinition(record_->table.find(name, nullptr), record_->table, nullptr);
}

Expansion Config::expand(const Statement& assignment) const {
  const Setting setting{.provider = assignment.provider, .name = assignment.name, .statement = &assignment};
  if (const RawValue* value = record_->table.rawValueOf(assignment)) {
    return expandDefinition({setting, value}, record_->table, assignment.branch);
  }
  const RawValue asWritten{
      .text = assignment.value, .statement = &assignment, .size = assignment.value.size()};
  return expandDefinition({setting, &asWritten}, record_->table, assignment.branch);
}

Expansion Config::expandText(const TracedText& text, const LocalMacros* locals) const {
  return expandMacros(text, record_->table, nullptr, locals);
}

Expansion Config::raw(std::string_view name) const {
  return flattenDefinition(record_->table.find(name, nullptr), record_->table);
}

std::vector<const Statement*> Config::assignmentsTo(std::string_view name) const {
  std::vector<const Statement*> assignments;
  for (const RawValue* value : record_->table.history(name)) {
    if (value->statement->provider != Provider::Detected) assignments.push_back(value->statement);
  }
  return assignments;
}

std::vector<std::string> Config::assignedNames() const {
  std::call_once(record_->namesListed, [this] {
    std::unordered_set<std::string_view, HashIgnoreCase, EqualIgnoreCase> seen;
    for (const Statement& statement : statements()) {
      if (statement.assigns() && seen.insert(statement.name).second)
        record_->assignedNames.push_back(statement.name);
    }
  });
  return record_->assignedNames;
}

}  // namespace condor_policy::config
