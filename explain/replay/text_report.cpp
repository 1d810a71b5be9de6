#include <algorithm>

#include "explain/replay/report.h"
#include "explain/replay/wording.h"

namespace condor_policy::replay {
namespace {

std::string tableText(const FigureTable& figures) {
  const std::string text = table(figures.rows, figures.alignment, "  ");
  return figures.leftOut == 0 ? text
                              : cat(text, "  and ", figures.leftOut, " more (replay --all lists them)\n");
}

std::string listText(const std::string& heading, const std::vector<std::string>& items, std::size_t most) {
  std::string text = heading + "\n";
  for (std::size_t at = 0; at < std::min(most, items.size()); ++at) text += wrap(items[at], "  - ");
  return items.size() <= most ? text
                              : cat(text, "  and ", items.size() - most, " more (replay --all lists them)\n");
}

}  // namespace

std::string renderText(const Hindsight& hindsight, std::size_t mostRows, Palette palette) {
  std::vector<std::string> blocks = {palette(Colour::Bold, trimRight(wrap(headline(hindsight)))) + "\n",
                                     tableText(totalsTable(hindsight)),
                                     tableText(peopleTable(hindsight, JobGrouping::User, mostRows))};
  if (hasGroups(hindsight)) blocks.push_back(tableText(peopleTable(hindsight, JobGrouping::Group, mostRows)));
  if (const std::vector<std::string> stuck = describeStuckJobs(hindsight); !stuck.empty())
    blocks.push_back(listText(
        palette(Colour::Bold, "Jobs that are left, and so are missing from some of the times above:"), stuck,
        mostRows));
  blocks.push_back(wrap(describeBasis(hindsight)));
  blocks.push_back(
      listText(palette(Colour::Bold, "This assumes that:"), hindsight.caveats.assumptions, SIZE_MAX));
  return join(blocks, "\n");
}

}  // namespace condor_policy::replay
