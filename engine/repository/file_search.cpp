#include "engine/repository/file_search.h"

#include <algorithm>
#include <utility>

namespace condor_policy::repository {
namespace {

bool isNamedAsConfig(std::string_view name) {
  return name.ends_with(".conf") || name.ends_with(".config") || name.starts_with("condor_config");
}

class FileSearch {
 public:
  FileSearch(const Tree& tree, const Placements& placed) : tree_(tree), placed_(placed) {}

  // The user's word outweighs the file's name, but not content that is plainly something else.
  std::optional<Diagnostic> addNamed(const std::string& path) {
    const Result<const SourceFile*> file = tree_.sources().open(path);
    if (!file) return file.error();
    if (placed_.configs.contains(path)) return std::nullopt;
    FileSurvey survey = surveyFile("", (*file)->text());
    // Where neither the name nor the lines are a config's, a fix would only damage the file.
    if ((survey.kind == FileKind::Other || survey.kind == FileKind::Doubtful) && survey.strayLines > 0 &&
        isOtherByName(fileName(path)) && realName(parentPath(path)) != "config.d")
      survey = surveyFile(fileName(path), (*file)->text());
    if (survey.kind == FileKind::Submit) {
      found_.submitFiles.push_back(path);
    } else if (survey.kind == FileKind::Config || survey.kind == FileKind::Doubtful ||
               survey.kind == FileKind::Other) {
      keep({path, std::move(survey)});
    } else {
      return Diagnostic{
          cat((*file)->name(), " is ", describe(survey.kind), ", not an HTCondor configuration")};
    }
    return std::nullopt;
  }

  void addFolder(const std::string& root) {
    std::map<std::string, std::vector<FoundFile>> byFolder;
    for (const std::string& path : tree_.under(root)) {
      if (!isWithin(path, root)) continue;
      if (std::optional<FoundFile> file = look(path)) byFolder[parentPath(path)].push_back(*std::move(file));
    }
    for (const pool::PassedOver& entry : tree_.unreachable()) {
      if (isWithin(entry.path, root) && mayHoldConfig(entry.path))
        byFolder[parentPath(entry.path)].push_back({entry.path, {FileKind::Unreachable}});
    }
    for (auto& [folder, files] : byFolder) choose(folder, std::move(files));
  }

  FoundFiles finish() && {
    // A file with little to show for itself is doubted only beside better ones.
    if (found_.configs.empty() && placed_.configs.empty()) {
      for (FoundFile& file : doubted_) keep(std::move(file));
      doubted_.clear();
    }
    for (const FoundFile& file : doubted_)
      found_.passedOver.push_back({file.path, std::string(describe(FileKind::Doubtful)), true});
    for (const pool::PassedOver& entry : tree_.unreachable())
      found_.passedOver.push_back(
          {entry.path, entry.why, mayHoldConfig(entry.path) && !kept_.contains(entry.path)});
    for (const std::string& path : tree_.excluded())
      found_.passedOver.push_back({path, "excluded by the project file"});
    return std::move(found_);
  }

 private:
  std::string_view realName(const std::string& folder) {
    const auto [name, isNew] = realNames_.try_emplace(folder, fileName(folder));
    if (isNew && (folder == "." || name->second == ".."))
      name->second = fileName(tree_.sources().fileSystem().realPath(folder).value_or(""));
    return name->second;
  }

  bool mayHoldConfig(const std::string& path) {
    const std::string_view name = fileName(path);
    return !isSkippedByHTCondor(name) && (pool::isFragmentFolder(realName(parentPath(path))) ||
                                          name == "config.d" || isNamedAsConfig(name));
  }

  std::optional<FoundFile> look(const std::string& path) {
    const std::string_view name = fileName(path);
    if (isSkippedByHTCondor(name)) return std::nullopt;
    if (placed_.configs.contains(path) && !isOtherByName(name)) return FoundFile{path, {FileKind::Config}};
    // HTCondor reads whatever lies in its folder, under any name.
    const bool isInConfigFolder = realName(parentPath(path)) == "config.d";
    if (!isInConfigFolder && isOtherByName(name)) return std::nullopt;
    const Result<Contents> contents = tree_.sources().fileSystem().read(path);
    if (!contents) {
      found_.passedOver.push_back({path, "a file that cannot be read"});
      return mayHoldConfig(path) ? std::optional(FoundFile{path, {FileKind::Unreachable}}) : std::nullopt;
    }
    FileSurvey survey = surveyFile(isInConfigFolder && isOtherByName(name) ? "" : name, contents->text);
    if (survey.kind == FileKind::Other && isOtherByName(name)) survey.kind = FileKind::Document;
    return FoundFile{path, std::move(survey)};
  }

  // Elsewhere than in a config.d, a file must look like a config, or be named as one among others that do.
  void choose(const std::string& folder, std::vector<FoundFile> files) {
    std::ranges::sort(files, {}, &FoundFile::path);
    const auto count = [&files](FileKind kind) {
      return std::ranges::count(files, kind, [](const FoundFile& one) { return one.survey.kind; });
    };
    const std::string_view name = realName(folder);
    const bool isCondors =
        count(FileKind::Config) > 0 ||
        (containsIgnoreCase(folder, "condor") && (name == "config.d" || count(FileKind::Doubtful) > 0));
    const bool holdsFragments = isCondors && pool::isFragmentFolder(name) &&
                                (name == "config.d" || count(FileKind::Config) >= count(FileKind::Other));
    const bool isStore = std::ranges::any_of(
        files, [this](const FoundFile& file) { return placed_.configs.contains(file.path); });
    for (FoundFile& file : files) {
      if (placed_.configs.contains(file.path)) continue;
      file.isLeftOver = isStore;
      constexpr std::size_t kStrayLinesOfADraft = 3;
      if (isStore && file.survey.kind == FileKind::Config && file.survey.strayLines >= kStrayLinesOfADraft) {
        found_.passedOver.push_back({file.path, "a draft that nothing installs", true});
      } else {
        judge(std::move(file), isCondors, holdsFragments && !isStore);
      }
    }
  }

  void judge(FoundFile file, bool isAmongConfigs, bool isFragment) {
    const std::string_view name = fileName(file.path);
    const FileKind kind = file.survey.kind;
    const bool hasConfigName =
        isDigit(name.front()) || isNamedAsConfig(name) || isNamedAsConfig(withoutTemplateEnding(name));
    const bool belongs =
        (kind == FileKind::Doubtful && (isAmongConfigs || containsIgnoreCase(name, "condor"))) ||
        (kind == FileKind::Other &&
         (isFragment || (isAmongConfigs && hasConfigName && file.survey.isInCondorsStyle))) ||
        (kind == FileKind::Binary && isFragment);
    const auto elsewhere = placed_.elsewhere.find(file.path);
    if (kind == FileKind::Unreachable) return keep(std::move(file));
    if (elsewhere != placed_.elsewhere.end() && !file.survey.isBeyondDoubt) {
      found_.passedOver.push_back({file.path, "installed as " + elsewhere->second});
    } else if (isBackupName(name) && !isFragment) {
      found_.passedOver.push_back({file.path, "a backup or an example"});
    } else if (kind == FileKind::Config || belongs) {
      keep(std::move(file));
    } else if (kind == FileKind::Doubtful) {
      doubted_.push_back(std::move(file));
    } else {
      found_.passedOver.push_back({file.path, std::string(describe(kind)), isFragment});
    }
  }

  void keep(FoundFile file) {
    if (kept_.insert(file.path).second) found_.configs.push_back(std::move(file));
  }

  const Tree& tree_;
  const Placements& placed_;
  std::map<std::string, std::string> realNames_;
  std::set<std::string> kept_;
  std::vector<FoundFile> doubted_;
  FoundFiles found_;
};

}  // namespace

Result<FoundFiles> findConfigFiles(const Tree& tree, const Placements& placed) {
  FileSearch search(tree, placed);
  for (const std::string& root : tree.roots()) {
    if (!tree.hasFile(root)) {
      search.addFolder(root);
    } else if (std::optional<Diagnostic> error = search.addNamed(root)) {
      return *std::move(error);
    }
  }
  return std::move(search).finish();
}

}  // namespace condor_policy::repository
