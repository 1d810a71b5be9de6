#include <algorithm>
#include <map>

#include "engine/classad/unparse.h"
#include "explain/job/journey.h"

namespace condor_policy::explanation {
namespace {

// Jobs that fare differently, of which each is shown in full.
constexpr std::size_t kMostJourneysShown = 10;
constexpr std::size_t kWidestName = 28;

struct ReportLook {
  Palette palette;
  // What all the host's files start with, which is said once.
  std::string folder;

  std::string place(const Span& span) const {
    const std::string whole = span.place();
    return whole.starts_with(folder) ? whole.substr(folder.size()) : whole;
  }
  std::string heading(std::string_view title) const { return cat('\n', palette(Colour::Bold, title), '\n'); }
  std::string inBrackets(const Span& span) const { return span ? cat(" (", place(span), ")") : ""; }
};

std::string folderOfFiles(const pool::Host& host) {
  std::optional<std::string> folder;
  for (const config::ReadFile& read : host.config().files()) {
    if (read.file->origin() != Origin::File) continue;
    const std::string& name = read.file->name();
    if (!folder) folder = name;
    folder->erase(std::ranges::mismatch(*folder, name).in1, folder->end());
  }
  const std::string start = folder.value_or("");
  return start.substr(0, start.rfind('/') + 1);
}

std::string renderStages(std::string_view title, const std::vector<JourneyStage>& stages,
                         const ReportLook& look) {
  if (stages.empty()) return "";
  std::size_t nameWidth = 0;
  std::size_t outcomeWidth = 0;
  for (const JourneyStage& stage : stages) {
    nameWidth = std::max(nameWidth, std::min(displayWidth(printable(stage.name)), kWidestName));
    outcomeWidth = std::max(outcomeWidth, stage.outcome.size());
  }
  const auto padded = [](const std::string& text, std::size_t width) {
    return text + std::string(width - std::min(width, displayWidth(text)) + 2, ' ');
  };
  std::string text = look.heading(title);
  for (const JourneyStage& stage : stages) {
    const std::string lead =
        cat("  ", padded(printable(stage.name), nameWidth), padded(stage.outcome, outcomeWidth));
    const std::string place = stage.span ? look.place(stage.span) : "built in";
    text += wrap(stage.reason.empty() ? place : stage.reason + look.inBrackets(stage.span), lead);
    for (const Diagnostic& skipped : stage.skipped)
      text += wrap(skipped.message + look.inBrackets(skipped.span), "    ! ");
  }
  return text;
}

std::string renderChanges(std::string_view title, const std::vector<schedd::AttributeChange>& changes,
                          const ReportLook& look) {
  constexpr std::size_t kOneLine = 100;
  if (changes.empty()) return "";
  std::string text = look.heading(title);
  for (const auto& [edit, transform, span] : changes) {
    const std::string before = edit.before ? classad::unparse(edit.before) : "(not set)";
    const std::string after = edit.after ? classad::unparse(edit.after) : "(removed)";
    const std::string by = cat("by ", transform->name, look.inBrackets(span));
    const std::string line = cat(edit.attribute, ": ", before, " -> ", after, "  ", by);
    if (line.size() + 2 <= kOneLine) {
      text += cat("  ", printable(line), '\n');
    } else {
      text += cat("  ", printable(edit.attribute), ": ", printable(by), '\n', wrap(before, "    from  "),
                  wrap(after, "    to    "));
    }
  }
  return text;
}

// What condor_submit prints.
std::string renderMessages(const schedd::Arrival& arrival, const ReportLook& look) {
  std::string text;
  for (const schedd::RequirementOutcome& outcome : arrival.requirements) {
    if (outcome.kind == schedd::RequirementResult::Warns && !arrival.refusal)
      text += wrap(outcome.message, "  WARNING: ");
  }
  if (arrival.refusal && !arrival.refusal->message.empty())
    text += wrap(arrival.refusal->message, "  ERROR: ");
  return text.empty() ? "" : look.heading("The user sees") + text;
}

std::string renderRouting(const Journey& journey, const schedd::Routing& routing, const ReportLook& look) {
  std::string text = renderStages("Routes", journey.routes, look) +
                     renderStages("Transforms of the job router", journey.routerTransforms, look);
  if (routing.kind != schedd::RoutingKind::Routed) return text;
  text += renderChanges(routing.isInPlace ? "Changes by the job router" : "Changes to the routed copy",
                        routing.changes, look);
  if (routing.isInPlace) return text;
  std::vector<std::string> facts;
  for (const char* name : {"JobUniverse", "GridResource"}) {
    if (routing.routed.has(name))
      facts.push_back(cat(name, " = ", classad::unparse(routing.routed.find(name))));
  }
  return cat(text, '\n', wrap(cat("The router submits the copy with ", listInWords(facts), ".")));
}

std::string renderDetails(const Journey& journey, const ReportLook& look) {
  std::string text = renderMessages(journey.arrival, look) +
                     renderStages("Transforms", journey.transforms, look) +
                     renderChanges("Changes", journey.changes, look) +
                     renderStages("Submit requirements", journey.requirements, look);
  if (journey.passage && journey.passage->closed) {
    const schedd::ClosedGate& gate = *journey.passage->closed;
    text += renderStages("Before it can run", {{gate.name, "keeps it idle", "", gate.cause.span}}, look);
  }
  if (journey.routing) text += renderRouting(journey, *journey.routing, look);
  if (!journey.grounds.areFirm()) text += look.heading("The real result may differ, since");
  for (const config::Premise& premise : journey.grounds.premises())
    text += wrap(premise.clause + look.inBrackets(premise.span), "  - ");
  return text;
}

}  // namespace

std::string renderText(const Journeys& journeys, const std::vector<std::string>& assumptions,
                       Palette palette) {
  struct Alike {
    std::string verdict;
    std::string details;
    std::vector<std::string> others;
  };
  const ReportLook look{palette, folderOfFiles(journeys.host().schedd().host())};
  std::vector<Alike> groups;
  std::map<std::string, std::size_t> places;
  for (const Journey& journey : journeys.all()) {
    std::string details = renderDetails(journey, look);
    const auto [place, isNew] = places.try_emplace(journeys.verdictOn(journey, "") + details, groups.size());
    if (!isNew) {
      groups[place->second].others.push_back(journey.job);
    } else {
      groups.push_back({journeys.verdictOn(journey, journey.job), std::move(details), {}});
    }
  }
  std::string text;
  std::size_t unseen = journeys.omitted();
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const Alike& group = groups[at];
    if (at >= kMostJourneysShown) {
      unseen += 1 + group.others.size();
      continue;
    }
    const std::string same =
        group.others.empty() ? "" : cat(" The same goes for ", listInWords(group.others, "and", 3), ".");
    text += cat(at == 0 ? "" : "\n", palette(Colour::Bold, wrap(group.verdict + same)), group.details);
  }
  if (unseen > 0)
    text += cat('\n', counted(unseen, "more job is", "more jobs are"), " not shown; name one with --job.\n");
  const bool citesFiles = std::ranges::any_of(groups, [](const Alike& one) { return !one.details.empty(); });
  if (citesFiles && !look.folder.empty()) text += cat("\nThe files are in ", printable(look.folder), '\n');
  if (!assumptions.empty()) text += "\nAssuming that:\n";
  for (const std::string& assumption : assumptions) text += wrap(assumption, "  - ");
  return text;
}

}  // namespace condor_policy::explanation
