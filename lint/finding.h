#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/pool/host.h"
#include "engine/source/diagnostic.h"

namespace condor_policy::lint {

struct Rule;

// A fix is safe if every host that reads the file does afterwards exactly what it did before, on any
// hardware, or could not run at all before and the intent is beyond doubt. A rule's word is only a claim:
// lint/fix/judge.h tries it.
enum class Safety : std::uint8_t { Safe, ChangesBehaviour };

// An empty span inserts. A line end in the replacement is written as the file writes its own.
struct Edit {
  Span span;
  std::string replacement;
};

// What to do, as a clause: "replace False with True to turn preemption on". With no edits it is only advice.
struct Fix {
  std::string description;
  std::vector<Edit> edits = {};
  Safety safety = Safety::ChangesBehaviour;

  static Fix advice(std::string description);
  static Fix replace(Span span, std::string replacement, Safety safety, std::string description);
  // It changes behaviour. By default it says "write REPLACEMENT".
  static Fix replace(Span span, std::string replacement, std::string description = {});
  // The same, but only advice unless the span holds `old` as it stands, with no macro in between.
  static Fix rewrite(Span span, std::string_view old, std::string replacement, std::string description = {});
  // A new line after the last line of `statement`, indented like its first. By default it says "add LINE".
  static Fix insertLineAfter(Span statement, const std::string& line, std::string description = {});
  // The whole lines of `statement`.
  static Fix removeLines(Span statement, Safety safety, std::string description);
};

// What a rule reports: the consequence, the cause, the other places, an example, the next step.
struct Finding {
  // The consequence in the administrator's words. It names no host unless it compares hosts, so that like
  // hosts give one finding.
  std::string message;
  // The guilty text. If it is nowhere, as for a default, the line that gives the host its role stands in.
  Span primary = {};
  // By default, the name that the statement at `primary` assigns.
  std::string knob = {};
  // The cause, and other places that bear on it, on any host.
  std::vector<Note> related = {};
  // Examples that the evaluator has replayed, a sentence each. One with line ends, such as a table, keeps
  // them.
  std::vector<std::string> evidence = {};
  std::optional<Fix> fix = {};
  // By default, the rule's.
  std::optional<Severity> severity = {};
  // By default, the one being checked.
  const pool::Host* host = nullptr;
  // The knobs whose final values the finding depends on. A finding of a superseding rule in any line that
  // feeds one replaces this finding.
  std::vector<const pool::Knob*> restsOn = {};
  // It says that a knob is never set, or that a list lacks an item. If a file that was not read may change
  // one of `restsOn`, it is then only a note. A finding about what is written keeps its severity.
  bool isAboutMissing = false;
};

// One of the places where a finding stands.
struct FindingPlace {
  Span span;
  // The administrator's statement that holds the span; the span itself if there is none.
  Span statement;
  // Those of the report's hosts that have the finding here.
  std::vector<const pool::Host*> hosts = {};

  std::string fileName() const { return span ? span.file->name() : ""; }
};

// A finding as it is reported, once for all the hosts and copies of a line that have it.
struct Report {
  const Rule* rule = nullptr;
  Severity severity = Severity::Warning;
  std::string message;
  std::string knob;
  // Neither is empty. The notes and the evidence are those of the first.
  std::vector<FindingPlace> places;
  std::vector<const pool::Host*> hosts;
  std::vector<Note> related;
  std::vector<std::string> evidence;
  // Its edits cover every place.
  std::optional<Fix> fix;

  const FindingPlace& place() const { return places.front(); }
};

}  // namespace condor_policy::lint
