// The names in a pool's files, and what each stands for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "editor/revision.h"
#include "engine/facts/attributes.h"
#include "engine/schedd/jobs.h"

namespace condor_policy::editor {

enum class SymbolKind : std::uint8_t {
  Macro,       // A knob, or a macro of the site's. A transform is one too.
  LocalMacro,  // Of one transform or submit file.
  Attribute,
  Function,
  Template,  // On a `use` line.
  Include,   // What names a file or folder to read.
  Variable,  // Of a site's template.
  SubmitCommand,
  Rule,  // In a suppression comment.
};

struct Occurrence {
  SymbolKind kind = SymbolKind::Macro;
  // In full: JOB_TRANSFORM_Tag for the item Tag of JOB_TRANSFORM_NAMES.
  std::string name;
  Span span;
  bool isDefinition = false;
  // The statement that holds it, and a host that reads that. Null outside a config.
  const config::Statement* statement = nullptr;
  const pool::Host* host = nullptr;
  // For an attribute: "MY", "TARGET" or empty.
  std::string scope = {};

  // Prefixes such as SCHEDD. make no difference, nor does case.
  bool namesTheSameAs(const Occurrence& other) const;
};

// An open file, and a place in it.
struct Cursor {
  Revision& revision;
  const OpenDocument& document;
  FileInPool in;
  std::size_t offset = 0;

  CondorVersion version() const;
  // The hosts of the file's pool: first those that read it.
  std::vector<const pool::Host*> poolHosts() const;
  // The end of a word counts, since an insertion point may stand there.
  bool touches(const Span& span) const {
    return span.file == in.file && span.begin <= offset && offset <= span.end;
  }
};

// The narrowest that the cursor touches.
std::optional<Occurrence> occurrenceAt(const Cursor& cursor);

// A statement that several hosts read is in each one's list.
std::vector<Occurrence> occurrencesOn(const pool::Host& host);
std::vector<Occurrence> occurrencesInSubmitFile(const SourceFile& file, const pool::Pool& pool);

schedd::SubmitSurvey surveyOf(const SourceFile& file, const pool::Pool& pool);

// Whether its value is written in the language of job transforms.
bool holdsTransform(std::string_view knob);

// The ads of an expression. Without `my`, they may be any.
struct AdsInReach {
  std::optional<facts::Carrier> my = {};
  std::optional<facts::Carrier> target = {};
};

// For a knob that is a policy expression.
std::optional<AdsInReach> adsOfKnob(std::string_view knob);

// What the items of a list stand for: the knobs `before` + item + `after`.
struct ListedKnobs {
  std::string before = {};
  std::string after = {};
};
std::optional<ListedKnobs> knobsListedBy(std::string_view list, CondorVersion version);

}  // namespace condor_policy::editor
