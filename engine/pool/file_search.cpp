#include "engine/pool/file_search.h"

#include <algorithm>
#include <set>
#include <utility>

namespace condor_policy::pool {
namespace {

class FileSearch {
 public:
  FileSearch(const std::vector<std::string>& paths, Sources& sources,
             const std::vector<std::string>& excluded)
      : sources_(sources), files_(sources.fileSystem()), excluded_(excluded) {
    for (const std::string& path : paths) {
      if (std::optional<std::string> real = files_.realPath(path)) realRoots_.push_back(*std::move(real));
    }
  }

  std::optional<Diagnostic> addGiven(const std::string& path) {
    if (files_.kind(path) != PathKind::Folder) return addGivenFile(path);
    const std::size_t configsBefore = configsMet_;
    const std::size_t passedBefore = found_.passedOver.size();
    if (std::optional<Diagnostic> error = addFolder(normalPath(path))) return error;
    if (configsMet_ > configsBefore) return std::nullopt;

    constexpr std::size_t kMostNamed = 3;
    Diagnostic error{cat("no HTCondor configuration was found in ", path)};
    for (std::size_t i = passedBefore; i < std::min(found_.passedOver.size(), passedBefore + kMostNamed);
         ++i) {
      error.notes.push_back({{}, cat(found_.passedOver[i].path, " is ", found_.passedOver[i].why)});
    }
    return error;
  }

  FoundFiles finish() && { return std::move(found_); }

 private:
  // The user's word outweighs the file's name, but not content that is plainly something else.
  std::optional<Diagnostic> addGivenFile(const std::string& path) {
    const Result<const SourceFile*> file = sources_.open(path);
    if (!file) return file.error();
    FileSurvey survey = surveyFile("", (*file)->text());
    if (survey.kind != FileKind::Config && survey.kind != FileKind::Other) {
      return Diagnostic{
          cat((*file)->name(), " is ", describe(survey.kind), ", not an HTCondor configuration")};
    }
    keep({path == "-" ? path : normalPath(path), std::move(survey)});
    return std::nullopt;
  }

  std::optional<Diagnostic> addFolder(const std::string& folder) {
    const std::string real = files_.realPath(folder).value_or(folder);
    if (std::count(openFolders_.begin(), openFolders_.end(), real) > 0) {
      found_.passedOver.push_back({folder, "a link to a folder that holds it"});
      return std::nullopt;
    }
    if (++foldersMet_ > kMaxFolders)
      return Diagnostic{cat("the search passed the limit of ", kMaxFolders, " folders, at ", folder)};
    const Result<std::vector<std::string>> names = files_.list(folder);
    if (!names) return names.error();

    openFolders_.push_back(real);
    std::vector<FoundFile> candidates;
    for (const std::string& name : *names) {
      if (name.starts_with('.')) continue;
      if (std::optional<Diagnostic> error = addEntry(joinPath(folder, name), candidates)) return error;
    }
    openFolders_.pop_back();
    choose(std::move(candidates), isFragmentFolder(real));
    return std::nullopt;
  }

  std::optional<Diagnostic> addEntry(const std::string& path, std::vector<FoundFile>& candidates) {
    if (matchesAnyWildcard(path, excluded_)) {
      found_.passedOver.push_back({path, "excluded by the project file"});
      return std::nullopt;
    }
    const std::optional<std::string> real = files_.realPath(path);
    const auto holdsIt = [&real](const std::string& root) { return isWithin(*real, root); };
    if (!real || std::none_of(realRoots_.begin(), realRoots_.end(), holdsIt)) {
      found_.passedOver.push_back(
          {path, real ? "a link that leads outside the paths given" : "a broken link"});
      return std::nullopt;
    }
    const PathKind kind = files_.kind(path);
    if (kind == PathKind::Folder) return addFolder(path);
    if (kind != PathKind::File || isOtherByName(fileName(path))) return std::nullopt;
    const Result<const SourceFile*> file = sources_.open(path);
    if (!file) return file.error();
    candidates.push_back({path, surveyFile(fileName(path), (*file)->text())});
    return std::nullopt;
  }

  // HTCondor reads all of a config.d, backups too. Elsewhere a file must look like a config, or be numbered
  // as a fragment among others that do.
  void choose(std::vector<FoundFile> candidates, bool holdsFragments) {
    const bool hasConfig = std::any_of(candidates.begin(), candidates.end(), [](const FoundFile& file) {
      return file.survey.kind == FileKind::Config;
    });
    for (FoundFile& file : candidates) {
      const std::string_view name = fileName(file.path);
      const bool isNamedAsConfig =
          isDigit(name.front()) || name.ends_with(".conf") || name.ends_with(".config");
      const bool belongs = hasConfig && file.survey.kind == FileKind::Other &&
                           (holdsFragments || (isNamedAsConfig && !file.survey.replaces.empty()));
      if (isBackupName(name) && !holdsFragments) {
        found_.passedOver.push_back({file.path, "a backup or an example"});
      } else if (file.survey.kind == FileKind::Config || belongs) {
        keep(std::move(file));
      } else {
        found_.passedOver.push_back({file.path, std::string(describe(file.survey.kind))});
      }
    }
  }

  void keep(FoundFile file) {
    ++configsMet_;
    if (kept_.insert(file.path).second) found_.configs.push_back(std::move(file));
  }

  // Links can make a small tree look endless.
  static constexpr std::size_t kMaxFolders = 200'000;

  Sources& sources_;
  const FileSystem& files_;
  const std::vector<std::string>& excluded_;
  std::vector<std::string> realRoots_;
  std::vector<std::string> openFolders_;
  std::set<std::string> kept_;
  std::size_t configsMet_ = 0;
  std::size_t foldersMet_ = 0;
  FoundFiles found_;
};

}  // namespace

Result<FoundFiles> findConfigFiles(const std::vector<std::string>& paths, Sources& sources,
                                   const std::vector<std::string>& excluded) {
  FileSearch search(paths, sources, excluded);
  for (const std::string& path : paths) {
    if (std::optional<Diagnostic> error = search.addGiven(path)) return *std::move(error);
  }
  return std::move(search).finish();
}

std::vector<std::string> configsUnder(const std::string& folder, Sources& sources,
                                      const std::vector<std::string>& excluded) {
  const Result<FoundFiles> found = findConfigFiles({folder}, sources, excluded);
  if (!found) return {};
  std::vector<std::string> paths;
  paths.reserve(found->configs.size());
  for (const FoundFile& file : found->configs) paths.push_back(file.path);
  return paths;
}

bool isFragmentFolder(std::string_view path) { return path.ends_with(".d"); }

}  // namespace condor_policy::pool
