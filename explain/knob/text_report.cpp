#include <array>
#include <map>

#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/knob/report.h"

namespace condor_policy::explain {
namespace {

using TableRows = std::vector<std::vector<std::string>>;

constexpr std::size_t kLongestQuote = 160;
constexpr std::size_t kMostHostsNamed = 12;
// In the order of AssignmentEffect.
constexpr std::array<const char*, 7> kEffectsInWords = {
    "sets it",           "extends it",         "may set it", "overwritten",
    "loses to a prefix", "for another daemon", "not taken"};

std::string originInWords(config::Provider provider, const config::Statement* statement) {
  switch (provider) {
    case config::Provider::Nowhere: return "not defined";
    case config::Provider::BuiltIn: return "built in";
    case config::Provider::Detected: return "detected";
    case config::Provider::Template:
      return cat(statement->span ? statement->span.place() : "built in", " (", statement->templateName, ")");
    default: return statement->span.place();
  }
}

std::string quoteAssignment(std::string_view name, std::string_view text, std::string_view op = "=") {
  if (text.size() <= kLongestQuote) return cat(name, ' ', op, ' ', text);
  const std::size_t space = text.rfind(' ', kLongestQuote);
  const bool endsAtWord = space != std::string_view::npos && space > kLongestQuote / 2;
  return cat(name, ' ', op, ' ', text.substr(0, endsAtWord ? space : kLongestQuote), " ...");
}

// The lines of an `@=` block stay lines.
std::string indentedLines(std::string_view text) {
  return join(mapEach(split(text, '\n'), printable), "\n      ");
}

// "node1 and cm (schedd)". Daemons are named only where those of one host disagree, or a prefix decides.
std::string viewersInWords(const KnobReading& reading,
                           const std::map<std::string, std::size_t>& viewersOnHost) {
  std::vector<std::string> hosts;
  std::map<std::string, std::vector<std::string>> daemons;
  for (const KnobViewer& viewer : reading.viewers) {
    const config::Config& config = viewer.config;
    if (!daemons.contains(viewer.host)) hosts.push_back(viewer.host);
    daemons[viewer.host].push_back(
        toLower(config.localName().empty() ? config.subsystem() : config.localName()));
  }
  const bool prefixesMatter =
      reading.value.setting.prefixed ||
      hasItem(reading.history, AssignmentEffect::OtherDaemon, &KnobAssignment::effect);
  for (std::string& host : hosts) {
    const std::vector<std::string>& names = daemons[host];
    if (prefixesMatter || names.size() < viewersOnHost.at(host)) host += cat(" (", join(names, ", "), ")");
  }
  return listInWords(hosts, "and", kMostHostsNamed);
}

std::string headlineOf(const KnobAnswer& answer, const KnobReading& reading) {
  const std::string name = printable(answer.name);
  if (!reading.errors.empty()) return name + " cannot be expanded";
  if (const std::optional<std::string> text = reading.text())
    return cat(name, " = ", indentedLines(*text),
               reading.value.restsOnHardware() ? "    (on an assumed machine)" : "");
  if (reading.value.setting.statement != nullptr || !reading.raw.empty()) return name + " is empty";
  return cat(name, " is not defined", reading.value.setting.unread != nullptr ? " in what was read" : "",
             answer.suggestion ? cat("; did you mean ", *answer.suggestion, "?") : "");
}

std::string renderDetails(const KnobReading& reading, Palette palette) {
  std::string text;
  if (reading.raw != reading.value.text.display())
    text += cat("  ", palette(Colour::Dim, "unexpanded:"), " ", indentedLines(reading.raw), "\n");
  TableRows rows;
  for (const KnobAssignment& each : reading.history) {
    const bool appends = each.statement != nullptr && each.statement->op.starts_with('+');
    rows.push_back({originInWords(each.provider, each.statement),
                    kEffectsInWords.at(static_cast<std::size_t>(each.effect)),
                    quoteAssignment(each.name, each.text, appends ? each.statement->op : "=")});
  }
  if (!rows.empty()) text += cat("  ", palette(Colour::Dim, "assignments:"), "\n", table(rows, {}, "    "));
  rows.clear();
  for (const auto& [setting, raw] : reading.macros) {
    rows.push_back({originInWords(setting.provider, setting.statement),
                    setting.defined() ? quoteAssignment(setting.name, raw) : setting.name});
  }
  if (!rows.empty()) text += cat("  ", palette(Colour::Dim, "macros:"), "\n", table(rows, {}, "    "));
  for (const Note& note : reading.notes) {
    text += cat("  ", palette(Colour::Cyan, "note:"), " ",
                printable(note.span ? cat(note.span.place(), ": ", note.message) : note.message), "\n");
  }
  return text;
}

}  // namespace

std::string renderKnob(const KnobAnswer& answer, Palette palette) {
  std::map<std::string, std::size_t> viewersOnHost;
  for (const KnobReading& reading : answer.readings) {
    for (const KnobViewer& viewer : reading.viewers) ++viewersOnHost[viewer.host];
  }
  std::vector<std::string> parts;
  std::vector<std::string> bystanders;
  for (const KnobReading& reading : answer.readings) {
    const KnobViewer& first = reading.viewers.front();
    // What a host that does not read the knob would make of it matters only if no other reads it.
    if (!first.reads && answer.readings.front().viewers.front().reads) {
      for (const KnobViewer& viewer : reading.viewers) bystanders.push_back(viewer.host);
      continue;
    }
    const std::string hosts = printable(viewersInWords(reading, viewersOnHost));
    std::string text = palette(Colour::Bold, headlineOf(answer, reading)) + "\n";
    if (!first.host.empty()) {
      const std::string unread =
          cat(", where the ", toLower(first.config.subsystem()), " that reads it does not run");
      text += cat("  on ", hosts, first.reads ? "" : unread, "\n");
    }
    parts.push_back(text + renderDetails(reading, palette));
  }
  if (!bystanders.empty()) {
    parts.push_back(printable(cat("No daemon on ", listInWords(bystanders, "or", kMostHostsNamed), " reads ",
                                  answer.name)) +
                    ".\n");
  }
  return join(parts, "\n");
}

}  // namespace condor_policy::explain
