#include <algorithm>
#include <map>
#include <set>

#include "editor/early_value.h"
#include "editor/hover.h"
#include "engine/facts/defaults.h"
#include "engine/facts/policy.h"
#include "engine/schedd/transform.h"
#include "engine/source/collections.h"
#include "explain/knob/answer.h"
#include "explain/knob/remarks.h"

namespace condor_policy::editor {
namespace {

using explain::AssignmentEffect;
using explain::KnobReading;

std::string readersOf(const facts::KnobFacts& knob) {
  std::vector<std::string> readers;
  for (const std::string_view reader : knob.readers) {
    readers.push_back(reader == "TOOL"     ? "the tools"
                      : reader == "SUBMIT" ? "condor_submit"
                                           : "the " + toLower(reader));
  }
  return listInWords(readers);
}

std::string standingOf(const facts::KnobFacts& knob, CondorVersion version) {
  using facts::KnobStatus;
  const std::string instead = knob.successor.empty() ? "" : cat("; use ", knob.successor);
  switch (knob.status) {
    case KnobStatus::Current: return cat("knob (", summariseKnob(knob), ")");
    case KnobStatus::Deprecated: return cat("deprecated knob (", summariseKnob(knob), ")", instead);
    case KnobStatus::NeverRead: return "a name that HTCondor does not act on" + instead;
    case KnobStatus::AddOn: return cat("a setting of ", knob.addOn);
    case KnobStatus::Removed:
    case KnobStatus::NotYet: break;
  }
  const bool isGone = knob.status == KnobStatus::Removed;
  const std::optional<CondorVersion>& when = isGone ? knob.removedIn : knob.since;
  return cat("a knob that HTCondor ", version.text(), " does not read",
             when ? cat(isGone ? "; it was removed in " : "; it came in ", when->text()) : "", instead);
}

std::string placeOfAssignment(const config::Statement& statement) {
  std::string place = cat(statement.span ? "at " : "", statement.span.place());
  if (statement.provider != config::Provider::Template) return place;
  return cat(statement.span ? place + " " : "", "by use ", statement.templateName);
}

std::string originOf(const KnobReading& reading, std::string_view ifUnset) {
  const config::Setting& setting = reading.value.setting;
  if (!setting.defined()) return std::string(ifUnset);
  if (setting.provider == config::Provider::Detected) return "detected on the machine";
  std::vector<std::string> parts;
  for (const explain::KnobAssignment& each : reading.history) {
    if (each.effect > AssignmentEffect::Conditional) continue;
    const char* const verb = each.effect == AssignmentEffect::Sets      ? "set "
                             : each.effect == AssignmentEffect::Extends ? "extended "
                                                                        : "perhaps set ";
    parts.push_back(each.statement == nullptr ? "the default" : verb + placeOfAssignment(*each.statement));
  }
  return parts.empty() ? "the default" : join(parts, ", ");
}

// A daemon is named only where those of one host differ.
std::string viewersInWords(const KnobReading& reading, const std::vector<KnobReading>& all) {
  std::set<std::string_view> hostsOfOthers;
  for (const KnobReading& other : all) {
    if (&other == &reading) continue;
    for (const explain::KnobViewer& viewer : other.viewers) hostsOfOthers.insert(viewer.host);
  }
  std::vector<std::string> names;
  for (const explain::KnobViewer& viewer : reading.viewers) {
    std::string name = viewer.host;
    if (hostsOfOthers.contains(viewer.host)) name += cat(" (", toLower(viewer.config.subsystem()), ")");
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  return listHosts(names);
}

std::string assignmentText(std::string_view name, std::string_view value) {
  return hasText(value, "\n") ? cat(name, " @=end\n", value, "\n@end") : cat(name, " = ", value);
}

void describeNotes(const std::vector<Note>& notes, HoverText& text) {
  for (const Note& note : notes)
    text.item(cat(note.message, isInFile(note.span) ? cat(" (", note.span.place(), ")") : ""));
}

// A transform expands its macros as it runs, except for one of the schedd's that is written as an ad.
bool isReadUnexpanded(std::string_view name, std::string_view raw) {
  const std::string_view knob = withoutPrefix(name);
  return holdsTransform(knob) &&
         !(startsWithIgnoreCase(knob, "JOB_TRANSFORM_") && trimLeft(raw).starts_with('['));
}

constexpr std::size_t kMostReadings = 8;

void describeEarlyValues(const std::vector<KnobReading>& values, const Cursor& cursor, HoverText& text) {
  constexpr std::string_view kUnset = "not set yet";
  std::map<std::pair<std::string, std::string>, KnobReading> alike;
  for (const KnobReading& one : values) {
    const auto [entry, isNew] = alike.try_emplace({originOf(one, kUnset), one.value.text.display()}, one);
    if (!isNew) addAll(entry->second.viewers, one.viewers);
  }
  const std::vector<KnobReading> readings = mapEach(alike, [](const auto& entry) { return entry.second; });
  std::size_t shown = 0;
  for (const KnobReading& reading : readings) {
    if (++shown > kMostReadings)
      return text.paragraph(cat("And ", counted(readings.size() - kMostReadings, "more value"), "."));
    const std::string where = isReadByNoHost(cursor) ? "" : " on " + viewersInWords(reading, readings);
    text.paragraph(cat("When this line is read", where, ": ", originOf(reading, kUnset)));
    const config::Expansion& value = reading.value;
    if (value.setting.defined()) text.code(assignmentText(value.setting.name, trim(value.text.display())));
    describeNotes(reading.notes, text);
  }
}

void describeReadings(const explain::KnobAnswer& answer, const Cursor& cursor, HoverText& text) {
  std::size_t shown = 0;
  for (const KnobReading& reading : answer.readings) {
    const bool reads = reading.viewers.front().reads;
    const bool isWritten = reading.value.setting.statement != nullptr;
    if (!reads && !isWritten) continue;
    if (++shown > kMostReadings) continue;
    text.paragraph(
        cat(isReadByNoHost(cursor) ? "In this file" : "On " + viewersInWords(reading, answer.readings),
            reads ? "" : ", where no daemon reads it", ": ", originOf(reading, "not set")));
    const bool isUnexpanded = isReadUnexpanded(answer.name, reading.raw);
    if (reading.value.setting.defined()) {
      text.code(assignmentText(reading.value.setting.name,
                               trim(isUnexpanded ? reading.raw : reading.value.text.display())));
    }
    for (const explain::KnobAssignment& each : reading.history) {
      const bool isLost =
          each.effect == AssignmentEffect::Overwritten || each.effect == AssignmentEffect::Outranked;
      if (isLost && each.statement != nullptr && cursor.touches(each.statement->nameSpan))
        text.item("the value on this line is overridden");
    }
    if (isUnexpanded) {
      describeNotes(explain::remarksOnValue(reading.viewers.front().config.raw(answer.name)), text);
      continue;
    }
    for (const Diagnostic& error : reading.errors) text.item(error.message);
    describeNotes(reading.notes, text);
  }
  if (shown > kMostReadings) {
    text.paragraph(cat("'condor-policy config ", answer.name, "' shows ",
                       counted(shown - kMostReadings, "more value"), "."));
  }
}

void describeDefault(std::string_view name, const facts::KnobFacts* knob, CondorVersion version,
                     HoverText& text) {
  const std::string_view reader = knob != nullptr && knob->readers.size() == 1 ? knob->readers.front() : "";
  const std::optional<facts::Default> builtIn = facts::findDefault(name, version, reader);
  if (builtIn && !builtIn->value.empty()) {
    text.paragraph(cat("Default in ", version.text(), ":"));
    text.code(assignmentText(builtIn->name, builtIn->value));
  } else if (knob != nullptr && knob->isRead()) {
    text.paragraph(knob->fallback.empty() ? "Default: none" : cat("Default: ", knob->fallback));
  }
}

// Whether a transform has surely set the macro itself by the time it comes to this place.
bool setsOwnMacro(const schedd::Transform& transform, std::string_view macro, const Span& place) {
  using schedd::Verb;
  int depth = 0;
  for (const schedd::TransformStatement& step : transform.statements) {
    const Span line = step.line.span();
    if (line.file == place.file && line.end > place.begin) break;
    depth += step.verb == Verb::If ? 1 : step.verb == Verb::Endif ? -1 : 0;
    const bool sets = (step.verb == Verb::Assign && !step.appendsWith) || step.verb == Verb::EvalMacro;
    if (sets && depth == 0 && equalsIgnoreCase(step.name.str(), macro)) return true;
  }
  return false;
}

bool goesInto(std::string_view macro, const std::string& knob, const pool::Host& host) {
  const std::vector<config::Reference>& references = host.knob(knob).expansion().references;
  schedd::Transform transform;
  if (holdsTransform(withoutPrefix(knob))) {
    const config::TracedText raw = host.config().raw(knob).text;
    if (isReadUnexpanded(knob, raw.str())) schedd::readStatements(raw, host.version(), transform);
  }
  return std::ranges::any_of(references, [&](const config::Reference& reference) {
    if (!equalsIgnoreCase(reference.name, macro)) return false;
    // From the macro out to the `$(X)` that stands in the knob's own text.
    std::vector<const config::Reference*> chain = {&reference};
    while (chain.back()->parent != config::kNoReference &&
           references[chain.back()->parent].kind != config::ReferenceKind::Self)
      chain.push_back(&references[chain.back()->parent]);
    return std::ranges::none_of(chain, [&](const config::Reference* link) {
      return setsOwnMacro(transform, link->name, chain.back()->span);
    });
  });
}

// The knobs whose values a macro goes into, on the hosts that read the file.
std::vector<std::string> knobsFedBy(std::string_view macro, const Cursor& cursor) {
  constexpr std::size_t kMostHostsSearched = 20;
  NameSet fed;
  for (std::size_t i = 0; i < std::min(cursor.in.hosts.size(), kMostHostsSearched); ++i) {
    const pool::Host& host = *cursor.in.hosts[i];
    for (const std::string& name : host.config().assignedNames()) {
      if (equalsIgnoreCase(name, macro) || !goesInto(macro, name, host)) continue;
      const std::optional<facts::KnobFacts> knob = facts::findKnob(name, host.version());
      if (!knob || !knob->isRead() || knob->loose) continue;
      std::vector<std::string> remarks;
      if (!knob->readers.empty()) remarks.push_back("read by " + readersOf(*knob));
      if (facts::needsRestart(withoutPrefix(name))) remarks.emplace_back("a change needs a restart");
      fed.insert(remarks.empty() ? name : cat(name, " (", join(remarks, "; "), ")"));
    }
  }
  return {fed.begin(), fed.end()};
}

}  // namespace

std::string summariseKnob(const facts::KnobFacts& knob) {
  const std::string type = knob.type == facts::KnobType::Unknown ? "" : cat(nameOf(knob.type), ", ");
  return cat(type, knob.readers.empty() ? "any daemon may read it" : "read by " + readersOf(knob));
}

void describeKnob(const Occurrence& macro, const Cursor& cursor, HoverText& text) {
  const CondorVersion version = cursor.version();
  std::set<std::string> hosts;
  for (const pool::Host* host : cursor.poolHosts()) hosts.insert(host->name());
  std::vector<explain::KnobViewer> viewers = explain::viewersOfKnob(cursor.in.checked->pool, macro.name);
  std::erase_if(viewers, [&hosts](const explain::KnobViewer& one) { return !hosts.contains(one.host); });
  // So that the file's own hosts are among those that are shown.
  std::set<std::string> readers;
  for (const pool::Host* host : cursor.in.hosts) readers.insert(host->name());
  std::stable_partition(viewers.begin(), viewers.end(),
                        [&readers](const explain::KnobViewer& one) { return readers.contains(one.host); });
  const explain::KnobAnswer answer = explain::answerKnob(macro.name, viewers);

  const std::string_view name = withoutPrefix(macro.name);
  std::optional<facts::KnobFacts> knob = facts::findKnob(macro.name, version);
  const std::vector<std::string> fed = knobsFedBy(macro.name, cursor);
  if (knob && knob->loose && !fed.empty()) knob.reset();
  const bool isHtcondors = facts::findDefault(name, version) ||
                           answer.readings.front().value.setting.provider == config::Provider::Detected;
  text.heading(macro.name, knob          ? standingOf(*knob, version)
                           : isHtcondors ? "built-in macro"
                                         : "macro, not a knob");
  const std::vector<KnobReading> early = earlyValuesOf(macro, cursor);
  if (early.empty()) describeReadings(answer, cursor, text);
  describeEarlyValues(early, cursor, text);
  if (answer.suggestion) text.paragraph(cat("Did you mean ", *answer.suggestion, "?"));
  describeDefault(name, knob ? &*knob : nullptr, version, text);
  constexpr std::size_t kMostFed = 6;
  if (!fed.empty()) text.paragraph(cat("It goes into ", listInWords(fed, "and", kMostFed), "."));
  if (!knob || !knob->isRead()) return;
  text.paragraph(facts::needsRestart(name) ? "A change needs a restart."
                 : facts::findPolicyExpression(name)
                     ? "A change needs no restart: condor_reconfig applies it."
                     : "A change is not known to need a restart: use condor_reconfig.");
}

}  // namespace condor_policy::editor
