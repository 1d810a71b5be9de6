#include "lint/fixer.h"

#include <algorithm>
#include <set>
#include <utility>

#include "lint/baseline.h"
#include "lint/edits.h"

namespace condor_policy::lint {
namespace {

// By real path, since links give one file several names.
using FixedFiles = std::map<std::string, FixedFile>;

// The files as they would be with the fixes.
class FixedView final : public FileSystem {
 public:
  FixedView(const FileSystem& base, FixedFiles files) : base_(base), files_(std::move(files)) {}

  PathKind kind(const std::string& path) const override { return base_.kind(path); }
  Result<Contents> read(const std::string& path) const override {
    const auto fixed = files_.find(realPath(path).value_or(""));
    return fixed == files_.end() ? base_.read(path) : Contents{fixed->second.after};
  }
  Result<std::vector<std::string>> list(const std::string& folder) const override {
    return base_.list(folder);
  }
  std::optional<std::string> realPath(const std::string& path) const override { return base_.realPath(path); }

  Sources sources{*this};

 private:
  const FileSystem& base_;
  FixedFiles files_;
};

// Fixes whose edits do not touch each other.
class Batch {
 public:
  explicit Batch(const FileSystem& files) : files_(files) {}

  void addIfClear(const Report& report) {
    std::map<std::string, std::vector<Edit>> own;
    for (const Edit& edit : report.fix->edits) {
      const std::optional<std::string> real = files_.realPath(edit.span.file->name());
      if (!real || touchesAny(edit, edits_[*real])) return;
      // A shared line that is reached through links comes once for each.
      if (!touchesAny(edit, own[*real])) own[*real].push_back(edit);
    }
    for (const auto& [real, edits] : own) edits_[real].insert(edits_[real].end(), edits.begin(), edits.end());
    reports_.push_back(&report);
  }

  const std::vector<const Report*>& reports() const { return reports_; }

  FixedFiles appliedTo(FixedFiles files) const {
    for (const auto& [real, edits] : edits_) {
      if (edits.empty()) continue;
      const SourceFile& file = *edits.front().span.file;
      files.try_emplace(real, FixedFile{file.name(), std::string(file.text())}).first->second.after =
          applyEdits(file, edits);
    }
    return files;
  }

 private:
  static bool touchesAny(const Edit& edit, const std::vector<Edit>& others) {
    return std::any_of(others.begin(), others.end(), [&edit](const Edit& other) {
      return edit.span.begin == other.span.begin ||
             (edit.span.begin < other.span.end && other.span.begin < edit.span.end);
    });
  }

  const FileSystem& files_;
  std::map<std::string, std::vector<Edit>> edits_;
  std::vector<const Report*> reports_;
};

std::size_t countRefusals(const pool::Pool& pool) {
  std::size_t count = 0;
  for (const pool::Host* host : pool.hosts()) count += host->config().errors().size();
  return count;
}

std::string identityOf(const Report& report) { return fingerprint(*report.rule, report.place().statement); }

// Two findings about one knob, or the two ends of one conflict, may each have a fix that undoes the need for
// the other. So a round takes one fix for a knob.
Batch nextBatch(const Outcome& outcome, Safety upTo, const std::set<std::string>& refused, std::size_t most,
                const FileSystem& files) {
  Batch batch(files);
  std::set<std::string, LessIgnoreCase> knobs;
  for (const Report& report : outcome.reports) {
    if (!report.fix || !canApply(*report.fix) || report.fix->safety > upTo) continue;
    if (batch.reports().size() == most || refused.contains(identityOf(report))) continue;
    const bool onlyTidies = report.fix->safety == Safety::Safe;
    if (onlyTidies || knobs.insert(cat(report.hosts.front()->name(), " ", report.knob)).second) {
      batch.addIfClear(report);
    }
  }
  return batch;
}

}  // namespace

Result<Fixed> applyFixes(const pool::Pool& pool, const RunOptions& options, Safety upTo) {
  constexpr std::size_t kMaxRounds = 100;
  const FileSystem& base = pool.sources().fileSystem();
  Fixed fixed{.pool = pool, .outcome = run(pool, options)};
  FixedFiles files;
  std::set<std::string> refused;
  // After a round that went wrong, fixes are tried one at a time to find the culprit.
  std::size_t most = SIZE_MAX;
  for (std::size_t round = 0; round < kMaxRounds; ++round) {
    const Batch batch = nextBatch(fixed.outcome, upTo, refused, most, base);
    if (batch.reports().empty()) {
      for (auto& [real, file] : files) {
        if (file.before != file.after) fixed.files.push_back(std::move(file));
      }
      return fixed;
    }
    FixedFiles next = batch.appliedTo(files);
    const auto view = std::make_shared<FixedView>(base, next);
    const Result<pool::Pool> after = pool::Pool::load(pool.layout(), view->sources);
    if (!after) return after.error();
    if (countRefusals(*after) > countRefusals(fixed.pool)) {
      if (most == 1) refused.insert(identityOf(*batch.reports().front()));
      most = most == 1 ? SIZE_MAX : 1;
      continue;
    }
    for (const Report* report : batch.reports()) ++fixed.counts[report->rule->name];
    files = std::move(next);
    fixed.outcome = run(*after, options);
    fixed.pool = *after;
    fixed.owner = view;
  }
  return Diagnostic{cat("the fixes did not settle in ", kMaxRounds, " rounds, so no file was changed"),
                    {},
                    {{{}, "--select or --ignore narrows them"}}};
}

}  // namespace condor_policy::lint
