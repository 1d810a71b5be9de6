#include "lint/fix/judge.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "lint/edits.h"
#include "lint/fix/verbatim.h"
#include "lint/statement_index.h"

namespace condor_policy::lint {
namespace {

// The batch's files that a host reads, by identityOfFile().
std::map<std::string, const SourceFile*> editedFilesOf(const pool::Host& host, const FixBatch& batch,
                                                       const FileSystem& files, FixStandard standard) {
  std::map<std::string, const SourceFile*> edited;
  for (const pool::Daemon* daemon : daemonsToCompare(host, standard)) {
    for (const config::ReadFile& read : daemon->config().files()) {
      const std::string identity = identityOfFile(*read.file, files);
      if (batch.edits().contains(identity)) edited.emplace(identity, read.file);
    }
  }
  return edited;
}

// A fix may show discovery another role, and so change the host's name.
const pool::Host* successorOf(const pool::Host& host, const pool::Pool& after) {
  if (const pool::Host* const namesake = after.findHost(host.name())) return namesake;
  const auto nameOf = [](const config::ReadFile& read) { return std::string_view(read.file->name()); };
  for (const pool::Host* other : after.hosts()) {
    if (std::ranges::equal(other->config().files(), host.config().files(), {}, nameOf, nameOf)) return other;
  }
  return nullptr;
}

void applyVerdict(Fix& fix, const FixEffect& effect) {
  if (effect.kind == EffectKind::Safe) return;
  const Safety claimed = std::exchange(fix.safety, Safety::ChangesBehaviour);
  if (effect.kind == EffectKind::ChangesBehaviour) {
    if (claimed == Safety::Safe) fix.description += "; " + effect.why;
    return;
  }
  fix.edits.clear();
  if (effect.kind == EffectKind::QuotesText) {
    fix.description =
        cat("leave it unquoted, since ", effect.why, "; advertise a copy in quotes under another name");
  } else {
    fix.description +=
        cat("; --fix will not do this, because ",
            effect.kind == EffectKind::WidensAccess ? "it would widen access: " : "", effect.why);
  }
}

std::string editedLines(const Fix& fix) {
  std::string lines;
  for (const Edit& edit : fix.edits)
    lines += cat(edit.span.file->lineAt(edit.span.begin).text(), edit.replacement);
  return lines;
}

FixStandard standardFor(const FixBatch& batch) {
  FixStandard standard = FixStandard::MendsRefusals;
  for (const Report* report : batch.reports()) {
    if (report->fix->safety != Safety::Safe) return FixStandard::NoHarm;
    if (!mendsRefusal(*report)) standard = FixStandard::SameBehaviour;
  }
  return standard;
}

// Each trial loads the pool again, so fixes are tried together, and in parts only if they fail.
class FixJudge {
 public:
  FixJudge(const EditedPool& pool, const Reload& reload) : pool_(pool), reload_(reload) {
    constexpr std::size_t kStatementsToRead = 1'000'000;
    std::size_t statements = 1;
    for (const pool::Host* host : pool.pool.hosts()) statements += host->config().statements().size();
    trialsLeft_ = std::clamp<std::size_t>(kStatementsToRead / statements, 40, 400);
  }

  // All of them claim the same safety.
  void judge(std::span<Report*> reports) {
    // Among few, one must not pass because another undoes what it does.
    constexpr std::size_t kMostTriedSingly = 4;
    if (reports.empty()) return;
    if (trialsLeft_ == 0) {
      for (Report* report : reports)
        applyVerdict(*report->fix, {EffectKind::Damages, "there are too many to try; --select narrows them"});
      return;
    }
    const bool claimsSafety = reports.front()->fix->safety == Safety::Safe;
    FixBatch batch(pool_.original->fileSystem());
    const auto clashing = std::stable_partition(
        reports.begin(), reports.end(), [&batch](const Report* report) { return batch.addIfClear(*report); });
    const std::span<Report*> tried(reports.begin(), clashing);
    std::string culprit;
    if (tried.size() == 1 || !claimsSafety || tried.size() > kMostTriedSingly) {
      --trialsLeft_;
      const FixEffect effect = effectOfBatch(batch, pool_, pool_.with(batch, reload_));
      if (tried.size() == 1) applyVerdict(*tried.front()->fix, effect);
      const auto allowed = claimsSafety ? EffectKind::Safe : EffectKind::ChangesBehaviour;
      if (tried.size() == 1 || effect.kind <= allowed) return judge(reports.subspan(tried.size()));
      culprit = effect.knob;
    }
    // Those that name the knob which went wrong are the likely cause.
    const auto others =
        std::stable_partition(reports.begin(), reports.end(), [&culprit](const Report* report) {
          return containsIgnoreCase(
              cat(report->knob, ' ', report->fix->description, ' ', editedLines(*report->fix)), culprit);
        });
    auto first = static_cast<std::size_t>(others - reports.begin());
    if (first == 0 || first == reports.size()) first = reports.size() / 2;
    judge(reports.first(first));
    judge(reports.subspan(first));
  }

 private:
  const EditedPool& pool_;
  const Reload& reload_;
  std::size_t trialsLeft_;
};

}  // namespace

bool mendsRefusal(const Report& report) {
  const Span& statement = report.place().statement;
  for (const pool::Daemon* daemon : report.hosts.front()->daemons()) {
    for (const config::SyntaxError& error : daemon->config().errors()) {
      if (statement.contains(error.span) || error.span == report.place().span) return true;
    }
  }
  return false;
}

FixEffect effectOfBatch(const FixBatch& batch, const EditedPool& before, const Result<EditedPool>& after) {
  const std::vector<std::string>& named = before.pool.layout().namedFiles;
  for (const auto& [file, edits] : batch.edits()) {
    const std::string& name = edits.front().span.file->name();
    if (!named.empty() && !hasItem(named, name))
      return {EffectKind::Damages, name + " is not among the files named"};
    if (std::optional<std::string> why = whyEditsDamageFile(edits))
      return {EffectKind::Damages, *std::move(why)};
  }
  if (!after) return {EffectKind::Damages, "the file could then no longer be read"};
  const FileSystem& files = before.original->fileSystem();
  const FixStandard standard = standardFor(batch);
  FixEffect effect;
  std::set<std::string> reached;
  for (const pool::Host* host : before.pool.hosts()) {
    const std::map<std::string, const SourceFile*> edited = editedFilesOf(*host, batch, files, standard);
    if (edited.empty()) continue;
    const pool::Host* const next = successorOf(*host, after->pool);
    if (next == nullptr) return {EffectKind::Damages, "the file would no longer be read in the same way"};
    const std::map<std::string, const SourceFile*> reread = editedFilesOf(*next, batch, files, standard);
    for (const auto& [identity, file] : edited) {
      reached.insert(identity);
      if (!reread.contains(identity) ||
          !readsAsEdited({host, file}, {next, reread.at(identity)}, batch.edits().at(identity)))
        return {EffectKind::Damages, "the setting is not written out plainly in this file"};
    }
    effect.keepGraver(effectOnHost(before.pool, *host, *next, standard));
  }
  // No daemon reads these, so that an edit of one changes nothing on any host.
  for (const SourceFile* file : submitFilesOf(before.pool)) {
    const std::string identity = identityOfFile(*file, files);
    if (batch.edits().contains(identity)) reached.insert(identity);
  }
  if (reached.size() < batch.edits().size())
    return {EffectKind::Damages, "that text is not in a config file"};
  return effect;
}

void judgeFixes(std::vector<Report>& reports, const EditedPool& pool, const Reload& reload) {
  std::map<std::pair<Safety, bool>, std::vector<Report*>> groups;
  for (Report& report : reports) {
    if (!report.fix || !canApply(*report.fix)) continue;
    const Safety claimed = report.fix->safety;
    groups[{claimed, claimed == Safety::Safe && mendsRefusal(report)}].push_back(&report);
  }
  FixJudge judge(pool, reload);
  for (auto& [kind, alike] : groups) judge.judge(alike);
}

LintOutcome runAndJudge(const EditedPool& pool, const RunOptions& options, const Reload& reload) {
  LintOutcome outcome = run(pool.pool, options);
  judgeFixes(outcome.reports, pool, reload);
  return outcome;
}

}  // namespace condor_policy::lint
