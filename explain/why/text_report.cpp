#include "explain/why/text_report.h"

#include <algorithm>
#include <set>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/advice.h"
#include "explain/eviction/wording.h"
#include "explain/findings/bearing.h"
#include "explain/match/report.h"
#include "explain/why/summary.h"
#include "explain/why/timeline.h"

namespace condor_policy::why {
namespace {

using eviction::CitedSetting;
using eviction::JobStory;
using eviction::RunVerdict;
using eviction::Setback;

// The JSON report has the rest.
constexpr std::size_t kMostTimelineRows = 40;

constexpr std::size_t kMostJobRows = 10;

std::string heading(std::string_view title, Palette palette) {
  return cat('\n', palette(Colour::Bold, printable(title)), '\n');
}

std::string inBold(std::string_view paragraph, Palette palette) {
  return palette(Colour::Bold, trimRight(wrap(paragraph))) + '\n';
}

std::string bullets(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += wrap(item, "  - ");
  return text;
}

// An address carries some hundred characters of routing after its port.
std::string withShortAddresses(std::string_view line) {
  std::string text;
  for (std::string_view address = history::addressIn(line); !address.empty();
       address = history::addressIn(line)) {
    const auto at = static_cast<std::size_t>(address.data() - line.data());
    text += line.substr(0, at);
    text += hasText(address, "?") ? cat(textBefore(address, "?"), "...>") : std::string(address);
    line.remove_prefix(at + address.size());
  }
  return cat(text, line);
}

std::string renderTimeline(const JobStory& story) {
  std::vector<std::vector<std::string>> rows;
  for (const Moment& moment : timelineOf(story))
    rows.push_back({moment.time ? moment.time->text() : "?", moment.what});
  if (rows.size() > kMostTimelineRows) {
    const auto kept = static_cast<std::ptrdiff_t>(kMostTimelineRows / 2);
    const std::size_t cut = rows.size() - kMostTimelineRows;
    rows.insert(rows.erase(rows.begin() + kept, rows.end() - kept), {"...", counted(cut, "more line")});
  }
  std::string text = table(rows, "ll", "  ");
  bool isWhole = true;
  for (std::size_t run = 0; run < story.verdicts.size(); ++run)
    isWhole = isWhole && story.lostIn(run).isKnown;
  if (story.secondsLost() > 0)
    text += cat("  Run time lost: ", isWhole ? "" : "at least ", formatDuration(story.secondsLost()), ".\n");
  std::set<std::string> otherHosts(story.namesakes.begin(), story.namesakes.end());
  otherHosts.erase(story.history.submitHost());
  otherHosts.erase("");
  if (!story.namesakes.empty()) {
    text += wrap(
        cat("The files also hold ", counted(story.namesakes.size(), "other job"), " with this id",
            otherHosts.empty() ? "; with no id, every one is told."
                               : cat(", from ", listInWords({otherHosts.begin(), otherHosts.end()}, "and", 4),
                                     ". This one is from ", story.history.submitHost(), "; --name chooses.")),
        "  ");
  }
  return text;
}

std::string renderEvidence(const history::Logs& all, const RunVerdict& verdict, Palette palette) {
  std::string text;
  const history::Line* previous = nullptr;
  for (const eviction::Evidence& evidence : verdict.evidence) {
    const history::Line& line = evidence.line;
    // An event's reason stands a few lines below its header.
    const bool continues = previous != nullptr && previous->file == line.file && evidence.meaning.empty();
    const std::string place = cat(all.files[line.file].path, ':', line.number, ':');
    const std::string quoted = printable(withShortAddresses(line.text));
    if (continues) {
      text += cat("      ", quoted, palette(Colour::Dim, cat("  (line ", line.number, ")")), '\n');
    } else {
      text += cat("  ", palette(Colour::Cyan, printable(place)), evidence.meaning.empty() ? "" : " ",
                  evidence.meaning, "\n      ", quoted, '\n');
    }
    previous = &line;
  }
  return text;
}

std::string renderSetting(const CitedSetting& setting, Palette palette) {
  const bool isWritten = setting.isWritten();
  std::string text =
      cat("  ", palette(Colour::Cyan, printable(setting.place() + ":")), ' ', printable(setting.knob),
          setting.host.empty() ? "" : " on " + printable(setting.host), '\n');
  if (isWritten) text += renderExcerpt(setting.span, "      ", {}, palette);
  const bool showsValue =
      isWritten && hasText(setting.span.file->lineAt(setting.span.begin).text(), setting.value);
  if (!showsValue)
    text += wrap(setting.value, isWritten ? "    In full: " : cat("      ", setting.knob, " = "));
  for (const std::string& remark : setting.remarks) text += wrap(remark, "    ");
  return text;
}

void addVerdict(std::vector<ReportSection>& sections, const history::Logs& all, const RunVerdict& verdict,
                const std::string& which, Palette palette) {
  if (verdict.possible.size() > 1) {
    std::vector<std::vector<std::string>> rows;
    for (const eviction::StopCause cause : verdict.possible)
      rows.push_back({cat(eviction::causeName(cause)), cat(eviction::describe(cause))});
    sections.push_back({"Possible causes" + which, table(rows, "ll", "  ")});
  }
  std::string evidence = renderEvidence(all, verdict, palette);
  for (const std::string& remark : verdict.remarks) evidence += wrap(remark, "  ");
  if (!evidence.empty()) sections.push_back({"Evidence" + which, evidence});
  std::string settings;
  for (const CitedSetting& setting : verdict.settings) settings += renderSetting(setting, palette);
  if (!settings.empty()) sections.push_back({"Settings" + which, settings});
}

std::string renderFetches(const std::vector<const RunVerdict*>& verdicts, Palette palette) {
  std::string text;
  std::set<std::string> seen;
  std::vector<std::string> arguments;
  for (const RunVerdict* verdict : verdicts) {
    for (const eviction::Fetch& fetch : verdict->fetches) {
      if (!seen.insert(fetch.command).second) continue;
      text += cat("  ", palette(Colour::Dim, "# " + fetch.purpose), "\n  ", printable(fetch.command), '\n');
      arguments.push_back(fetch.argument);
    }
  }
  if (text.empty()) return text;
  text += cat("  Then run this command again, adding: ", printable(join(arguments, " ")), '\n');
  if (hasText(text, "condor_fetchlog")) text += "  (condor_fetchlog needs an administrator's rights.)\n";
  return heading("To learn more", palette) + text;
}

std::string indented(const explanation::Explanation& answer, Palette palette) {
  std::string body;
  const std::string text = explanation::renderText(answer, palette);
  for (const std::string_view line : split(trimRight(text), '\n'))
    body += cat(line.empty() ? "" : "  ", line, '\n');
  return body;
}

ReportSection cycleSection(const ReplayedCycle& cycle, Palette palette) {
  std::string body = indented(cycle.answer, palette);
  if (!cycle.agreesWithLogs) {
    body += wrap(cat("This replay ", cycle.evictsTheJob ? "evicts" : "does not evict",
                     " the job, unlike the logs. The ads may be from another cycle, the configuration may "
                     "differ from that of the time, or several slots may have tied."),
                 "  ");
  }
  return {
      cat(cycle.evictsTheJob ? "Why that slot" : "The waiting job", " (replayed from --slots and --jobs)"),
      body};
}

std::string renderOpenNodes(const DagProgress& dag) {
  std::string text;
  for (std::size_t i = 0; i < std::min(dag.open.size(), kMostJobRows); ++i)
    text +=
        wrap(cat(dag.open[i].name, " (job ", dag.open[i].job.text(), ") ", dag.open[i].what, "."), "  - ");
  if (dag.open.size() > kMostJobRows) text += cat("  and ", dag.open.size() - kMostJobRows, " more\n");
  return cat(text, "  ", counted(dag.done, "node"), " finished.\n");
}

std::string renderFindings(const std::vector<lint::Report>& findings, const JobStory& story,
                           Palette palette) {
  const char* const topic = story.setbacks.empty() ? "where jobs go and whom they evict" : "these settings";
  std::string text = heading(cat("What `condor-policy lint` says of ", topic), palette);
  for (const lint::Report& finding : findings) {
    text += explanation::renderFindingInBrief(finding);
    if (finding.fix) text += wrap(finding.fix->description, "    Fix: ");
  }
  return text;
}

std::string renderJob(const history::Logs& all, const WhyAnswer& answer, Palette palette) {
  const JobAnswer& job = answer.jobs[*answer.lead];
  std::string text = inBold(job.summary, palette);
  for (const RunPattern& pattern : job.patterns) text += wrap(pattern.what);
  std::vector<const RunVerdict*> shown;
  for (const Setback* setback : job.setbacksToShow()) {
    shown.push_back(&job.story.verdictOf(*setback));
    const std::string what = eviction::describeSetback(job.story, *setback);
    const bool isTold = shown.size() == 1 || setback->removed || hasText(job.summary, what) ||
                        (setback->run && job.story.history.runs[*setback->run].onlyCounted);
    if (!isTold)
      text += wrap(cat(setback->run ? cat("In run ", *setback->run + 1, " it ") : "It also ", what, "."));
  }
  if (const std::string timeline = renderTimeline(job.story); !timeline.empty())
    text += heading("Timeline", palette) + timeline;
  for (const ReportSection& section : proofSections(all, answer, palette))
    text += heading(section.title, palette) + section.body;
  if (!answer.findings.empty()) text += renderFindings(answer.findings, job.story, palette);
  text += renderFetches(shown, palette);
  eviction::Advice advice = job.advice();
  std::erase_if(advice.owner, [&job](const std::string& item) { return hasText(job.summary, item); });
  if (!advice.owner.empty()) text += heading("What the job's owner can do", palette) + bullets(advice.owner);
  if (!advice.administrator.empty())
    text += heading("What the administrator can do", palette) + bullets(advice.administrator);
  return text;
}

// What tells a job from the others in its group.
std::string subjectOfTrouble(const JobStory& story) {
  if (const history::JobEvent* script = failedPostScript(story.history))
    return eviction::describeEvent(*script);
  if (story.failedExit() != nullptr) return eviction::describeExit(story.history.runs.back());
  const Setback* setback = mainSetback(story);
  if (setback == nullptr) return {};
  const std::optional<hold::Diagnosis>& found = story.verdictOf(*setback).diagnosis;
  return found && !found->subject.empty() ? found->subject : setback->machine;
}

// The first job in words, as is each whose answer rests on a negotiation cycle of its own; a row for the
// others.
std::string renderGroup(const WhyAnswer& answer, const TroubleGroup& group, Palette palette) {
  std::string text = heading(cat(group.cause, ": ", counted(group.jobs.size(), "job")), palette);
  std::vector<std::vector<std::string>> rows;
  for (const std::size_t index : group.jobs) {
    const JobAnswer& job = answer.jobs[index];
    if (index != answer.lead && (index == group.jobs.front() || job.waiting)) {
      text += wrap(job.summary, "  ");
      for (const RunPattern& pattern : job.patterns)
        text += wrap(cat(pattern.what, ' ', pattern.advice), "  ");
      continue;
    }
    rows.push_back(
        {nameJob(job.story.history), std::string(stateName(job.story.state)), subjectOfTrouble(job.story)});
  }
  const std::size_t count = rows.size();
  rows.resize(std::min(count, kMostJobRows));
  return cat(text, table(rows, "lll", "    "),
             count > kMostJobRows ? cat("    and ", count - kMostJobRows, " more\n") : "");
}

}  // namespace

std::vector<ReportSection> proofSections(const history::Logs& all, const WhyAnswer& answer, Palette palette) {
  const JobAnswer& job = answer.jobs[*answer.lead];
  std::vector<ReportSection> sections;
  if (answer.isOfOneJob() && !answer.dags.empty() && !answer.dags[0].open.empty())
    sections.push_back({"Nodes that have not finished", renderOpenNodes(answer.dags[0])});
  const std::vector<const Setback*> shown = job.setbacksToShow();
  for (const Setback* setback : shown) {
    const bool hasNumber = setback->run && !job.story.history.runs[*setback->run].onlyCounted;
    const std::string which = job.story.setbacks.size() == 1 ? ""
                              : hasNumber                    ? cat(", run ", *setback->run + 1)
                                          : ", " + eviction::nameSetback(job.story, *setback);
    addVerdict(sections, all, job.story.verdictOf(*setback), which, palette);
  }
  if (!job.story.verdicts.empty() && (shown.empty() || job.story.failedExit() != nullptr))
    addVerdict(sections, all, job.story.verdicts.back(), shown.empty() ? "" : ", last run", palette);
  if (job.waiting) sections.push_back({"Why it waits", indented(*job.waiting, palette)});
  if (answer.cycle && !(job.waiting && job.waiting->job == answer.cycle->answer.job))
    sections.push_back(cycleSection(*answer.cycle, palette));
  return sections;
}

std::string renderAnswer(const history::Logs& all, const WhyAnswer& answer, Palette palette) {
  if (answer.isOfOneJob()) return renderJob(all, answer, palette);
  std::string text;
  for (const DagProgress& dag : answer.dags) {
    if (!dag.open.empty())
      text += inBold(cat("The DAG ", dag.name, dag.name.empty() ? "" : " ", describeDag(dag), "."), palette) +
              (dag.open.size() > 1 ? renderOpenNodes(dag) + '\n' : "");
  }
  text += inBold(summariseJobs(answer), palette);
  for (const TroubleGroup& group : answer.groups) text += renderGroup(answer, group, palette);
  if (answer.lead) return text + '\n' + renderJob(all, answer, palette);
  if (!answer.groups.empty())
    text += cat("\nFor one job in full, put its id first: condor-policy why ",
                answer.jobs[answer.groups.front().jobs.front()].story.history.job.text(), " ...\n");
  return text;
}

std::string renderCommands(const live::PoolQuery& query, const std::vector<std::string>& gaps,
                           Palette palette) {
  if (query.calls().empty() || query.lacksTools()) return {};
  std::vector<std::string> missing = describeFailures(query);
  addAll(missing, gaps);
  std::vector<std::vector<std::string>> rows;
  for (const live::ToolCall& call : query.calls())
    rows.push_back({call.command, !call.failure.empty() ? "failed"
                                  : !call.printed       ? "printed nothing"
                                                        : joinPath(query.folder(), call.file)});
  return cat(
      missing.empty() ? "" : heading("What this answer lacks", palette) + bullets(missing),
      heading(query.isReplay() ? "Commands that were run when this was saved" : "Commands that were run",
              palette),
      table(rows, "ll", "  "));
}

}  // namespace condor_policy::why
