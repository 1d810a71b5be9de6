// One host's configuration as one daemon reads it. Made by config::load (load.h).
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/expansion.h"
#include "engine/config/statement.h"
#include "engine/config/traced_text.h"
#include "engine/source/condor_version.h"
#include "engine/source/source_file.h"

namespace condor_policy::config {

class LocalMacros;
struct Record;

// A file that was read. One that is read twice is listed twice.
struct ReadFile {
  enum class Format : std::uint8_t {
    Plain,
    SiteTemplate,
    Dump,  // Output of `condor_config_val -dump` or `-summary`.
  };
  const SourceFile* file = nullptr;
  Format format = Format::Plain;
  // The `include`, or the assignment to LOCAL_CONFIG_FILE or LOCAL_CONFIG_DIR, that led to it; null if it was
  // given.
  const Statement* via = nullptr;
};

// Immutable, cheap to copy, and safe to share between threads. Pointers into it last as long as any copy.
// Names are compared without regard to case.
class Config {
 public:
  explicit Config(std::shared_ptr<const Record> record);

  const CondorVersion& version() const;
  // The version that a pasted dump or summary states.
  const std::optional<CondorVersion>& statedVersion() const;
  const std::string& subsystem() const;
  const std::string& localName() const;

  // Tries LOCALNAME.name, SUBSYSTEM.name, the subsystem's default, name, and the default, in that order.
  Setting lookup(std::string_view name) const;
  // The final value. Nothing is cached: the cost is in step with the size of the result.
  Expansion expand(std::string_view name) const;
  // The value that this assignment gives, even if it is conditional or later overwritten. Other macros have
  // their final values, as seen from its branch.
  Expansion expand(const Statement& assignment) const;
  // Any text, with its macros expanded.
  Expansion expandText(const TracedText& text, const LocalMacros* locals = nullptr) const;
  // The value with only its self-references replaced, as `condor_config_val -raw` prints it.
  Expansion raw(std::string_view name) const;

  // Every statement in reading order, with those that templates made after their `use`, those of included
  // files after their `include`, and those of branches not taken.
  const std::deque<Statement>& statements() const;
  // The assignments to exactly this name (no prefix is tried) that took effect or may have, in order.
  std::vector<const Statement*> assignmentsTo(std::string_view name) const;
  // The names that files, templates or overrides assign to, each once, in order of first assignment.
  std::vector<std::string> assignedNames() const;
  // Worked out on each call. Self-references are included.
  std::vector<Mention> mentions() const;
  const std::vector<Comment>& comments() const;
  const std::vector<ReadFile>& files() const;
  const std::deque<UnreadFile>& unreadFiles() const;
  // In reading order. Exact mode stops at the first.
  const std::vector<SyntaxError>& errors() const;

 private:
  std::shared_ptr<const Record> record_;
};

}  // namespace condor_policy::config
