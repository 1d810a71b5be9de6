// The macros defined so far, and HTCondor's order of looking a name up.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/config/statement.h"
#include "engine/source/condor_version.h"
#include "engine/source/text.h"

namespace condor_policy::config {

// What a look-up depends on, apart from the files.
struct Viewer {
  CondorVersion version;
  std::string subsystem;
  std::string localName;
  std::optional<std::map<std::string, std::string>> environment;
};

// An assignment's value with its self-references resolved. An earlier value is linked and not copied, so
// extending a value costs only the new text.
struct RawValue {
  // A segment's `reference` is an index into the statement's selfReferences. Each of those leaves an empty
  // segment, which is where its link belongs.
  TracedText text;
  // For each self-reference: the earlier value, or null if `text` already holds what it stands for.
  std::vector<const RawValue*> links;
  const Statement* statement = nullptr;
  // With the links followed, but never much above kMaxValueBytes.
  std::size_t size = 0;
};

struct MacroDefinition {
  Setting setting;
  const RawValue* raw = nullptr;
  std::string_view builtIn;

  bool empty() const { return raw != nullptr ? raw->size == 0 : builtIn.empty(); }
  // Why `$(NAME)` cannot be known, even before its value is looked at.
  Hole hole() const;
};

class MacroTable {
 public:
  explicit MacroTable(Viewer viewer) : viewer_(std::move(viewer)) {}

  const Viewer& viewer() const { return viewer_; }

  // Seen from inside `viewpoint`, the assignments in that branch are certain and those in its rivals are not
  // there at all.
  MacroDefinition find(std::string_view name, const Branch* viewpoint) const;
  // Null if the assignment never took effect.
  const RawValue* rawValueOf(const Statement& assignment) const;
  const std::vector<const RawValue*>& history(std::string_view name) const;
  const std::deque<UnreadFile>& unread() const { return unread_; }

  void define(RawValue value);
  void addUnread(UnreadFile file) { unread_.push_back(std::move(file)); }

 private:
  // The last assignment to this very name, or else its default.
  std::optional<MacroDefinition> findExactly(std::string_view name, const Branch* viewpoint) const;
  MacroDefinition findWinner(std::string_view name, const Branch* viewpoint) const;

  Viewer viewer_;
  std::unordered_map<const Statement*, RawValue> values_;
  std::unordered_map<std::string, std::vector<const RawValue*>, HashIgnoreCase, EqualIgnoreCase> histories_;
  std::deque<UnreadFile> unread_;
};

}  // namespace condor_policy::config
