
#include "engine/source/collections.h"
#include "explain/diff/report.h"
#include "explain/diff/wording.h"
#include "explain/replay/report.h"

namespace condor_policy::diff {
namespace {

// Longer than any run of backticks in the text, so that nothing in it can end the code.
std::string fenceFor(std::string_view text, std::size_t least) {
  std::string fence(least, '`');
  while (hasText(text, fence)) fence += '`';
  return fence;
}

// Only inside code does a forge leave @names, #numbers and addresses alone, so all input goes there.
std::string codeSpan(std::string_view raw) {
  const std::string text = printable(raw);
  const std::string fence = fenceFor(text, 1);
  const char* const pad = fence.size() > 1 ? " " : "";
  return cat(fence, pad, text, pad, fence);
}

std::string codeBlock(const std::string& lines, std::string_view language) {
  const std::string fence = fenceFor(lines, 3);
  return cat(fence, language, "\n", lines, fence, "\n");
}

std::string linesBlock(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += wrap(line);
  return lines.empty() ? "" : codeBlock(text, "text");
}

std::string valuesBlock(const Difference& difference) {
  std::vector<std::string> entries = mapEach(difference.layouts, [](const LayoutChange& layout) {
    return cat("@@ Slots ", printable(describeScope(layout)), " @@\n- ", layout.before, "\n+ ", layout.after,
               "\n");
  });
  for (const ValueChange& change : difference.values) {
    if (change.isOnlyDefault() || change.isOfLoneHost) continue;
    std::string entry = cat("@@ ", printable(cat(change.knob, " ", describeScope(change))), " @@\n");
    if (change.before.text != change.after.text)
      entry += cat("- ", printable(shownValue(change, change.before)), "\n+ ",
                   printable(shownValue(change, change.after)), "\n");
    if (!change.after.variables.empty()) entry += wrap("from " + listInWords(change.after.variables), "  ");
    for (const std::string& remark : remarksOn(change)) entry += wrap(remark, "  ");
    entries.push_back(std::move(entry));
  }
  return entries.empty() ? "" : codeBlock(join(entries, "\n"), "diff");
}

std::string findingsList(const std::vector<ListedFinding>& findings, bool inFull) {
  std::vector<std::string> items;
  for (const ListedFinding& finding : findings) {
    const Diagnostic& diagnostic = finding.diagnostic;
    std::vector<std::string> lines = {diagnostic.message};
    if (inFull) addAll(lines, finding.evidence);
    if (inFull && !finding.fix.empty()) lines.push_back(finding.fix);
    std::string text;
    for (const std::string& part : lines) {
      const std::vector<std::string_view> rows = split(trimRight(part), '\n');
      text += wrap(rows.front());
      for (std::size_t i = 1; i < rows.size(); ++i) text += cat("  ", printable(rows[i]), "\n");
    }
    items.push_back(cat("**", severityName(diagnostic.severity), "** ", codeSpan(finding.rule),
                        diagnostic.span ? " at " + codeSpan(diagnostic.span.place()) : "", "\n",
                        codeBlock(text, "text")));
  }
  return join(items, "\n");
}

std::string replayBlock(const Replay& replay) {
  std::string text = describeReplay(replay) + "\n";

  const std::string details =
      table(jobRows(replay)) +
      (replay.assumptions.empty() ? "" : wrap(join(replay.assumptions, "; ") + ".", "Assumed: "));
  return details.empty() ? text : cat(text, "\n", codeBlock(details, "text"));
}

}  // namespace

std::string renderMarkdown(const Difference& difference) {
  const bool isUpgrade = difference.versionBefore != difference.versionAfter;
  std::string text = cat("## What this change does to the pool\n\n",
                         isUpgrade ? cat("From HTCondor ", difference.versionBefore.text(), " to ",
                                         difference.versionAfter.text(), ": ")
                                   : "",
                         headline(difference), "\n");
  const auto addSection = [&text](std::string_view title, const std::string& body) {
    if (!body.empty()) text += cat("\n### ", title, "\n\n", body);
  };
  std::string promises;
  for (const PromiseChange& promise : difference.promises)
    promises += cat("- ", codeSpan(promise.name), " ", describePromise(promise), ".\n");
  addSection("Promises", promises);
  addSection("Hosts", linesBlock(describeHosts(difference)));
  addSection("Effective values", valuesBlock(difference));
  addSection("Release notes", linesBlock(describeNotes(difference.upgrade)));
  addSection("Built-in defaults", linesBlock(describeDefaults(difference)));
  addSection("Defaults of new knobs", linesBlock(describeNewDefaults(difference.upgrade)));
  if (difference.replay) addSection("Today's jobs", replayBlock(*difference.replay));
  if (difference.history)
    addSection("Past jobs, replayed",
               codeBlock(replay::renderText(*difference.history, replay::kUsualRows, {}), "text"));
  addSection("New findings", findingsList(difference.findingsGained, true));
  addSection("Findings that are gone", findingsList(difference.findingsLost, false));
  if (const std::string doubts = difference.leftOut.render(); !doubts.empty())
    addSection("Left out", codeBlock(doubts, "text"));
  return text;
}

}  // namespace condor_policy::diff
