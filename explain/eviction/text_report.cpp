#include "explain/eviction/text_report.h"

#include <algorithm>
#include <set>

#include "engine/history/log_text.h"
#include "engine/source/text.h"
#include "explain/eviction/advice.h"
#include "explain/eviction/timeline.h"
#include "explain/eviction/wording.h"

namespace condor_policy::eviction {
namespace {

// The JSON report has the rest.
constexpr std::size_t kMostTimelineRows = 40;
constexpr std::size_t kMostKindsExplained = 4;
constexpr std::size_t kMostJobRows = 30;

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
    text +=
        history::mentions(address, "?") ? cat(history::before(address, "?"), "...>") : std::string(address);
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
  const std::vector<std::size_t> evictions = story.evictions();
  const auto isTimed = [&](std::size_t run) { return story.history.runs[run].seconds().has_value(); };
  if (std::any_of(evictions.begin(), evictions.end(), isTimed)) {
    text +=
        cat("  Run time lost: ", std::all_of(evictions.begin(), evictions.end(), isTimed) ? "" : "at least ",
            formatDuration(story.secondsLost()), ".\n");
  }
  if (story.namesakes > 0) {
    text += wrap(cat("The files also hold ", counted(story.namesakes, "earlier job"),
                     " with this id; --all counts every one."),
                 "  ");
  }
  return text;
}

std::string renderEvidence(const history::Logs& all, const RunVerdict& verdict, Palette palette) {
  std::string text;
  const history::Line* previous = nullptr;
  for (const Evidence& evidence : verdict.evidence) {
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
  const bool isWritten = setting.span && !setting.span.isBuiltIn();
  const std::string place = isWritten ? setting.span.place() : setting.origin;
  std::string text = cat("  ", palette(Colour::Cyan, printable(place + ":")), ' ', printable(setting.knob),
                         setting.host.empty() ? "" : " on " + printable(setting.host), '\n');
  if (isWritten) text += renderExcerpt(setting.span, "      ", {}, palette);
  const bool showsValue =
      isWritten && history::mentions(setting.span.file->lineAt(setting.span.begin).text(), setting.value);
  if (!showsValue)
    text += wrap(setting.value, isWritten ? "    In full: " : cat("      ", setting.knob, " = "));
  for (const std::string& remark : setting.remarks) text += wrap(remark, "    ");
  return text;
}

std::string renderVerdict(const history::Logs& all, const RunVerdict& verdict, const std::string& which,
                          Palette palette) {
  std::string text;
  if (verdict.possible.size() > 1) {
    text += heading("Possible causes" + which, palette);
    std::vector<std::vector<std::string>> rows;
    for (const StopCause cause : verdict.possible)
      rows.push_back({cat(causeName(cause)), cat(describe(cause))});
    text += table(rows, "ll", "  ");
  }
  if (!verdict.evidence.empty() || !verdict.remarks.empty()) {
    text += heading("Evidence" + which, palette) + renderEvidence(all, verdict, palette);
    for (const std::string& remark : verdict.remarks) text += wrap(remark, "  ");
  }
  if (!verdict.settings.empty()) text += heading("Settings" + which, palette);
  for (const CitedSetting& setting : verdict.settings) text += renderSetting(setting, palette);
  return text;
}

std::string renderFetches(const std::vector<const RunVerdict*>& verdicts, Palette palette) {
  std::string text;
  std::set<std::string> seen;
  std::vector<std::string> arguments;
  for (const RunVerdict* verdict : verdicts) {
    for (const Fetch& fetch : verdict->fetches) {
      if (!seen.insert(fetch.command).second) continue;
      text += cat("  ", palette(Colour::Dim, "# " + fetch.purpose), "\n  ", printable(fetch.command), '\n');
      arguments.push_back(fetch.argument);
    }
  }
  if (text.empty()) return text;
  text += cat("  Then run this command again, adding: ", printable(join(arguments, " ")), '\n');
  if (history::mentions(text, "condor_fetchlog"))
    text += "  (condor_fetchlog needs an administrator's rights.)\n";
  return heading("To learn more", palette) + text;
}

std::string nameRuns(const std::vector<std::size_t>& runs) {
  std::vector<std::string> numbers;
  numbers.reserve(runs.size());
  for (const std::size_t run : runs) numbers.push_back(cat(run + 1));
  return cat(runs.size() == 1 ? "Run " : "Runs ", listInWords(numbers, "and", 6));
}

}  // namespace

std::string renderStory(const history::Logs& all, const JobStory& story,
                        const std::vector<Supplement>& supplements, Palette palette) {
  std::vector<std::vector<std::size_t>> groups = groupEvictions(story);
  std::reverse(groups.begin(), groups.end());
  groups.resize(std::min(groups.size(), kMostKindsExplained));
  std::string text = inBold(summarise(story), palette);
  for (std::size_t i = 1; i < groups.size(); ++i) {
    text +=
        wrap(cat(nameRuns(groups[i]), groups[i].size() == 1 ? " was evicted " : " were evicted, the last ",
                 explainEviction(story, groups[i].back()), "."));
  }
  if (const std::string timeline = renderTimeline(story); !timeline.empty()) {
    text += heading("Timeline", palette) + timeline;
  }

  std::vector<const RunVerdict*> shown;
  Advice advice;
  for (const std::vector<std::size_t>& runs : groups) {
    shown.push_back(&story.verdicts[runs.back()]);
    text += renderVerdict(all, *shown.back(),
                          story.evictions().size() > 1 ? cat(", run ", runs.back() + 1) : "", palette);
    advice.merge(adviseOn(story, runs.back()));
  }
  const auto hasEnded = [](const RunVerdict& verdict) { return !verdict.evidence.empty(); };
  if (const auto last = std::find_if(story.verdicts.rbegin(), story.verdicts.rend(), hasEnded);
      groups.empty() && last != story.verdicts.rend()) {
    text += renderVerdict(all, *last, "", palette);
  }
  for (const Supplement& supplement : supplements)
    text += heading(supplement.title, palette) + supplement.body;
  text += renderFetches(shown, palette);
  if (!advice.owner.empty()) text += heading("What the job's owner can do", palette) + bullets(advice.owner);
  if (!advice.administrator.empty()) {
    text += heading("What the administrator can do", palette) + bullets(advice.administrator);
  }
  return text;
}

std::string renderCluster(const std::vector<JobStory>& stories, Palette palette) {
  std::vector<const JobStory*> order;
  std::int64_t lost = 0;
  for (const JobStory& story : stories) {
    order.push_back(&story);
    lost += story.secondsLost();
  }
  const auto evicted = static_cast<std::size_t>(
      std::stable_partition(order.begin(), order.end(),
                            [](const JobStory* s) { return !s->evictions().empty(); }) -
      order.begin());
  std::vector<std::vector<std::string>> rows = {
      {"job", "runs", "evictions", "lost", "last eviction or ending"}};
  for (std::size_t i = 0; i < std::min(order.size(), kMostJobRows); ++i) {
    const JobStory& story = *order[i];
    const std::vector<std::size_t> evictions = story.evictions();
    const std::size_t runs = story.verdicts.size();
    rows.push_back(
        {story.history.job.text(), cat(runs), cat(evictions.size()),
         evictions.empty() ? "" : formatDuration(story.secondsLost()),
         runs == 0 ? "no run" : describeEnding(story, evictions.empty() ? runs - 1 : evictions.back())});
  }
  const std::string jobs =
      cat(" of the ", stories.size(), " jobs of cluster ", stories.front().history.job.cluster);
  const std::string answer = evicted == 0 ? cat("These files show no eviction of any", jobs, ".")
                                          : cat(evicted, jobs, evicted == 1 ? " was" : " were",
                                                " evicted, losing ", formatDuration(lost), " of run time.");
  return cat(inBold(answer, palette), '\n', table(rows, "lrrrl", "  "),
             order.size() > kMostJobRows ? cat("  and ", order.size() - kMostJobRows, " more\n") : "");
}

}  // namespace condor_policy::eviction
