#include "lint/fix/fixer.h"

#include <set>
#include <utility>

#include "lint/baseline.h"
#include "lint/edits.h"
#include "lint/fix/judge.h"

namespace condor_policy::lint {
namespace {

std::string identityOfFinding(const Report& report) {
  return cat(report.place().fileName(), fingerprint(*report.rule, report.place().statement));
}

// Two findings about one knob, or the two ends of one conflict, may each have a fix that undoes the need for
// the other. So a round takes one fix for a knob.
FixBatch nextBatch(const Fixed& fixed, const FixOptions& options, const std::set<std::string>& refused,
                   std::size_t most) {
  FixBatch batch(fixed.edited.original->fileSystem());
  NameSet knobs;
  for (const Report& report : fixed.outcome.reports) {
    if (!report.fix || !canApply(*report.fix) || report.fix->safety > options.upTo) continue;
    if (batch.reports().size() == most || refused.contains(identityOfFinding(report))) continue;
    if (options.sparesLinesWithSecrets && touchesSecret(*report.fix)) continue;
    if (!batch.reports().empty() && mendsRefusal(report) != mendsRefusal(*batch.reports().front())) continue;
    const bool onlyTidies = report.fix->safety == Safety::Safe;
    if (onlyTidies || knobs.insert(cat(report.hosts.front()->name(), " ", report.knob)).second) {
      batch.addIfClear(report);
    }
  }
  return batch;
}

}  // namespace

Result<Fixed> applyFixes(const pool::Pool& pool, const RunOptions& options, const Reload& reload,
                         const FixOptions& fixOptions) {
  constexpr std::size_t kMaxRounds = 100;
  const auto allowed = fixOptions.upTo == Safety::Safe ? EffectKind::Safe : EffectKind::ChangesBehaviour;
  Fixed fixed{EditedPool::unedited(pool)};
  fixed.outcome = runAndJudge(fixed.edited, options, reload);
  std::set<std::string> refused;
  // Fixes that pass one by one may fail together. Then fewer are made at a time.
  std::size_t most = SIZE_MAX;
  for (std::size_t round = 0; round < kMaxRounds; ++round) {
    const FixBatch batch = nextBatch(fixed, fixOptions, refused, most);
    if (batch.reports().empty()) {
      for (const auto& [identity, file] : fixed.edited.files) {
        if (file.before != file.after) fixed.files.push_back(file);
      }
      return fixed;
    }
    Result<EditedPool> after = fixed.edited.with(batch, reload);
    if (effectOfBatch(batch, fixed.edited, after).kind > allowed) {
      most = batch.reports().size() > 1 ? batch.reports().size() / 2 : SIZE_MAX;
      if (most == SIZE_MAX) refused.insert(identityOfFinding(*batch.reports().front()));
      continue;
    }
    for (const Report* report : batch.reports()) ++fixed.counts[report->rule->name];
    fixed.outcome = runAndJudge(*after, options, reload);
    std::swap(fixed.edited, *after);
    most = SIZE_MAX;
  }
  return Diagnostic{cat("the fixes did not settle in ", kMaxRounds, " rounds, so no file was changed"),
                    {},
                    {{{}, "--select or --ignore narrows them"}}};
}

}  // namespace condor_policy::lint
