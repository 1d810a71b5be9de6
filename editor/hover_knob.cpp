#include <algorithm>
#include <map>
#include <set>

#include "editor/hover.h"
#include "engine/facts/defaults.h"
#include "engine/facts/policy.h"
#include "explain/knob/answer.h"

namespace condor_policy::editor {
namespace {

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
  if (statement.provider != config::Provider::Template) return statement.span.place();
  return cat(statement.span ? statement.span.place() + " " : "", "by use ", statement.templateName);
}

std::string originOf(const explain::KnobReading& reading) {
  const config::Setting& setting = reading.value.setting;
  if (!setting.defined()) return "not set";
  if (setting.provider == config::Provider::Detected) return "detected on the machine";
  std::vector<std::string> parts;
  for (const explain::KnobAssignment& each : reading.history) {
    using explain::AssignmentEffect;
    if (each.effect > AssignmentEffect::Conditional) continue;
    const char* const verb = each.effect == AssignmentEffect::Sets      ? "set "
                             : each.effect == AssignmentEffect::Extends ? "extended "
                                                                        : "perhaps set ";
    parts.push_back(each.statement == nullptr
                        ? "the default"
                        : cat(verb, each.statement->span ? "at " : "", placeOfAssignment(*each.statement)));
  }
  return parts.empty() ? "the default" : join(parts, ", ");
}

// A daemon is named only where those of one host differ.
std::string viewersInWords(const explain::KnobReading& reading,
                           const std::map<std::string, int>& readingsByHost) {
  std::vector<std::string> names;
  for (const explain::KnobViewer& viewer : reading.viewers) {
    std::string name = viewer.host;
    if (readingsByHost.at(viewer.host) > 1) name += cat(" (", toLower(viewer.config.subsystem()), ")");
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  return listHosts(names);
}

std::string assignmentText(std::string_view name, std::string_view value) {
  const bool isBlock = value.find('\n') != std::string_view::npos;
  return isBlock ? cat(name, " @=end\n", value, "\n@end") : cat(name, " = ", value);
}

void describeReadings(const explain::KnobAnswer& answer, const Cursor& cursor, HoverText& text) {
  constexpr std::size_t kMostReadings = 8;
  std::map<std::string, int> readingsByHost;
  for (const explain::KnobReading& reading : answer.readings) {
    std::set<std::string> hosts;
    for (const explain::KnobViewer& viewer : reading.viewers) hosts.insert(viewer.host);
    for (const std::string& host : hosts) ++readingsByHost[host];
  }
  std::size_t shown = 0;
  for (const explain::KnobReading& reading : answer.readings) {
    const bool reads = reading.viewers.front().reads;
    const bool isWritten = reading.value.setting.statement != nullptr;
    if (!reads && !isWritten) continue;
    if (++shown > kMostReadings) continue;
    text.paragraph(cat("On ", viewersInWords(reading, readingsByHost),
                       reads ? "" : ", where no daemon reads it", ": ", originOf(reading)));
    if (reading.value.setting.defined())
      text.code(assignmentText(reading.value.setting.name, trim(reading.value.text.display())));
    for (const explain::KnobAssignment& each : reading.history) {
      const bool isLost = each.effect == explain::AssignmentEffect::Overwritten ||
                          each.effect == explain::AssignmentEffect::Outranked;
      if (isLost && each.statement != nullptr && cursor.touches(each.statement->nameSpan))
        text.item("the value on this line is overridden");
    }
    for (const Diagnostic& error : reading.errors) text.item(error.message);
    for (const Note& note : reading.notes)
      text.item(cat(note.message, isInFile(note.span) ? cat(" (", note.span.place(), ")") : ""));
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

// The knobs whose values a macro goes into, on the hosts that read the file.
std::vector<std::string> knobsFedBy(std::string_view macro, const Cursor& cursor) {
  constexpr std::size_t kMostHostsSearched = 20;
  NameSet fed;
  for (std::size_t i = 0; i < std::min(cursor.in.hosts.size(), kMostHostsSearched); ++i) {
    const pool::Host& host = *cursor.in.hosts[i];
    for (const std::string& name : host.config().assignedNames()) {
      const std::vector<config::Reference>& references = host.knob(name).expansion().references;
      const auto isIt = [macro](const config::Reference& one) { return equalsIgnoreCase(one.name, macro); };
      if (equalsIgnoreCase(name, macro) || std::none_of(references.begin(), references.end(), isIt)) continue;
      const std::optional<facts::KnobFacts> knob = facts::findKnob(name, host.version());
      if (!knob || !knob->isRead() || knob->loose) continue;
      std::vector<std::string> remarks;
      if (!knob->readers.empty()) remarks.push_back("read by " + readersOf(*knob));
      if (facts::needsRestart(bareName(name))) remarks.emplace_back("a change needs a restart");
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

  const std::string_view name = bareName(macro.name);
  std::optional<facts::KnobFacts> knob = facts::findKnob(macro.name, version);
  const std::vector<std::string> fed = knobsFedBy(macro.name, cursor);
  if (knob && knob->loose && !fed.empty()) knob.reset();
  const bool isHtcondors = facts::findDefault(name, version) ||
                           answer.readings.front().value.setting.provider == config::Provider::Detected;
  text.heading(macro.name, knob          ? standingOf(*knob, version)
                           : isHtcondors ? "built-in macro"
                                         : "macro, not a knob");
  describeReadings(answer, cursor, text);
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
