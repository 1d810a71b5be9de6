#include "engine/source/collections.h"
#include "explain/diff/report.h"
#include "explain/diff/wording.h"
#include "explain/replay/report.h"

namespace condor_policy::diff {
namespace {

std::string valueLine(char sign, const ValueChange& change, const KnobValue& value, Palette palette) {
  const std::string line = cat("  ", sign, " ", printable(shownValue(change, value)));
  return cat(palette(sign == '-' ? Colour::Red : Colour::Green, line),
             value.text ? palette(Colour::Dim, cat("    (", printable(describeOrigin(value)), ")")) : "",
             "\n");
}

std::string valueText(const ValueChange& change, Palette palette) {
  std::string text =
      cat(palette(Colour::Bold, printable(change.knob)), " ", printable(describeScope(change)), "\n");
  if (change.before.text != change.after.text)
    text += valueLine('-', change, change.before, palette) + valueLine('+', change, change.after, palette);
  for (const std::string& remark : remarksOn(change)) text += wrap(remark, "  ");
  return text;
}

std::string gainedText(const ListedFinding& finding, Palette palette) {
  Diagnostic diagnostic = finding.diagnostic;
  diagnostic.message += cat(" [", finding.rule, "]");
  std::string text = render(diagnostic, palette);
  for (const std::string& evidence : finding.evidence) {
    for (const std::string_view line : split(trimRight(evidence), '\n'))
      text += cat("  ", printable(line), "\n");
  }
  return finding.fix.empty() ? text : cat(text, "  ", printable(finding.fix), "\n");
}

std::string replayText(const Replay& replay) {
  const std::string text = wrap(describeReplay(replay)) + table(jobRows(replay), "", "  ");
  return replay.assumptions.empty() ? text : text + wrap(join(replay.assumptions, "; ") + ".", "Assumed: ");
}

}  // namespace

std::string renderText(const Difference& difference, Palette palette) {
  std::vector<std::string> blocks = {palette(Colour::Bold, trimRight(wrap(headline(difference)))) + "\n"};
  const auto addLines = [&blocks](const std::vector<std::string>& lines) {
    if (!lines.empty()) blocks.emplace_back();
    for (const std::string& line : lines) blocks.back() += wrap(line);
  };
  addLines(mapEach(difference.promises, [](const PromiseChange& promise) {
    return cat("The promise ", promise.name, " ", describePromise(promise), ".");
  }));
  addLines(describeHosts(difference));
  for (const LayoutChange& layout : difference.layouts) {
    blocks.push_back(cat(palette(Colour::Bold, "Slots"), " ", printable(describeScope(layout)), "\n",
                         palette(Colour::Red, "  - " + layout.before), "\n",
                         palette(Colour::Green, "  + " + layout.after), "\n"));
  }
  for (const ValueChange& change : difference.values) {
    if (!change.isOnlyDefault() && !change.isOfLoneHost) blocks.push_back(valueText(change, palette));
  }
  if (!difference.upgrade.notes.empty()) blocks.push_back(palette(Colour::Bold, "Release notes:") + "\n");
  for (const std::string& line : describeNotes(difference.upgrade)) blocks.back() += wrap(line, "  - ");
  const std::vector<std::string> defaults = describeDefaults(difference);
  if (!defaults.empty()) blocks.push_back(palette(Colour::Bold, "Built-in defaults:") + "\n");
  for (const std::string& line : defaults) blocks.back() += wrap(line, "  ");
  if (const std::vector<std::string> added = describeNewDefaults(difference.upgrade); !added.empty())
    blocks.push_back(
        cat(palette(Colour::Bold, "Defaults of new knobs:"), "\n", wrap(join(added, "; "), "  ")));
  if (difference.replay) blocks.push_back(replayText(*difference.replay));
  if (difference.history)
    blocks.push_back(replay::renderText(*difference.history, replay::kUsualRows, palette));

  for (const ListedFinding& finding : difference.findingsGained) {
    const bool isFirst = &finding == &difference.findingsGained.front();
    blocks.push_back((isFirst ? palette(Colour::Bold, "New findings:") + "\n" : "") +
                     gainedText(finding, palette));
  }
  if (!difference.findingsLost.empty())
    blocks.push_back(palette(Colour::Bold, "Findings that are gone:") + "\n");
  for (const ListedFinding& finding : difference.findingsLost)
    blocks.back() += wrap(cat(finding.diagnostic.message, " [", finding.rule, "]"), "  - ");

  const std::string after = difference.versionAfter.text();
  const std::string before = difference.versionBefore.text();
  blocks.push_back(
      cat("Compared ", counted(difference.hosts.size(), "host"), " as HTCondor ",
          before == after ? after : cat(before, " and ", after),
          difference.promisesUnchanged == 0
              ? ""
              : cat("; ", counted(difference.promisesUnchanged, "promise keeps its", "promises keep their"),
                    " verdict"),
          ".\n"));
  blocks.back() += difference.leftOut.render();
  return join(blocks, "\n");
}

}  // namespace condor_policy::diff
