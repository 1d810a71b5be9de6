#include "lint/baseline_scope.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace condor_policy::lint {
namespace {

// The places where a finding can stand, by the real path of their file.
using LinesRead = std::map<std::string, std::vector<Span>>;

LinesRead linesReadBy(const pool::Pool& pool) {
  const FileSystem& files = pool.sources().fileSystem();
  std::map<const SourceFile*, std::vector<Span>> byFile;
  for (const pool::Host* host : pool.hosts()) {
    std::set<const SourceFile*> fresh;
    for (const config::ReadFile& read : host->config().files()) {
      if (byFile.try_emplace(read.file).second) fresh.insert(read.file);
    }
    const auto add = [&](const Span& span) {
      if (fresh.contains(span.file)) byFile[span.file].push_back(span);
    };
    for (const config::Statement& statement : host->config().statements()) add(statement.span);
    for (const config::Comment& comment : host->config().comments()) add(comment.span);
  }
  LinesRead lines;
  const std::vector<std::string>& named = pool.layout().namedFiles;
  std::erase_if(byFile,
                [&named](const auto& one) { return !named.empty() && !hasItem(named, one.first->name()); });
  for (auto& [file, spans] : byFile)
    lines[files.realPath(file->name()).value_or(file->name())] = std::move(spans);
  if (const auto project = files.realPath(pool.layout().projectFile)) {
    for (const pool::Promise& promise : pool.layout().promises) lines[*project].push_back(promise.span);
  }
  return lines;
}

// Some files of a folder were named, and others like them were not.
bool leavesOutNeighbours(const pool::Pool& pool, const LinesRead& read) {
  const FileSystem& files = pool.sources().fileSystem();
  for (const std::string& root : pool.layout().roots) {
    const Result<std::vector<std::string>> names = files.list(parentPath(root));
    if (files.kind(root) != PathKind::File || !names) continue;
    for (const std::string& name : *names) {
      const std::string path = files.realPath(joinPath(parentPath(root), name)).value_or("");
      if (std::filesystem::path(name).extension() == std::filesystem::path(root).extension() &&
          files.kind(path) == PathKind::File && !read.contains(path))
        return true;
    }
  }
  return false;
}

bool liesInRoots(const std::string& path, const pool::Pool& pool) {
  return std::ranges::any_of(pool.layout().roots, [&](const std::string& root) {
    const std::optional<std::string> real = pool.sources().fileSystem().realPath(root);
    return real && isWithin(path, *real);
  });
}

}  // namespace

std::vector<Baseline::AcceptedFinding> entriesNotLookedAt(
    const Baseline& baseline, const std::vector<Baseline::AcceptedFinding>& findings, const pool::Pool& pool,
    const Rules& selected, const Coverage& coverage) {
  const LinesRead read = linesReadBy(pool);
  const auto isUnread = [&](const Baseline::AcceptedFinding& entry) {
    const bool isDeleted =
        pool.sources().fileSystem().kind(entry.path) == PathKind::Missing && liesInRoots(entry.path, pool);
    return !entry.file.empty() && !read.contains(entry.path) && !isDeleted;
  };
  const std::vector<Baseline::AcceptedFinding>& entries = baseline.entries();
  const bool isPartOfPool = std::ranges::any_of(entries, isUnread) || leavesOutNeighbours(pool, read);
  std::multiset<std::pair<std::string, std::string>> found;
  for (const Baseline::AcceptedFinding& finding : findings) found.emplace(finding.fingerprint, finding.path);

  std::vector<Baseline::AcceptedFinding> kept;
  for (const Baseline::AcceptedFinding& entry : entries) {
    if (const auto twin = found.find({entry.fingerprint, entry.path}); twin != found.end()) {
      found.erase(twin);
      continue;
    }
    const auto isItsLine = [&](const Span& line) {
      return fingerprint(entry.rule, line) == entry.fingerprint;
    };
    const std::vector<Span>* const lines = valueAt(read, entry.path);
    if (!hasItem(selected, entry.rule, &Rule::name) || isUnread(entry) ||
        ((isPartOfPool || !coverage.hasChecked(entry.rule)) && lines != nullptr &&
         std::ranges::any_of(*lines, isItsLine)))
      kept.push_back(entry);
  }
  return kept;
}

}  // namespace condor_policy::lint
