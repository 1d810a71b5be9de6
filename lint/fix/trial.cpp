#include "lint/fix/trial.h"

#include <algorithm>
#include <utility>

#include "lint/edits.h"

namespace condor_policy::lint {
namespace {

// The files as they would be with the fixes.
class FixedView final : public FileSystem {
 public:
  FixedView(Sources& original, std::map<std::string, FixedFile> files)
      : original_(original), base_(original.fileSystem()), files_(std::move(files)) {}

  PathKind kind(const std::string& path) const override { return base_.kind(path); }
  Result<Contents> read(const std::string& path) const override {
    const bool isPipe = path == "-" || kind(path) == PathKind::Other;
    if (!isPipe) {
      const auto fixed = files_.find(realPath(path).value_or(""));
      return fixed == files_.end() ? base_.read(path) : Contents::of(fixed->second.after);
    }
    // It cannot be read a second time.
    const Result<const SourceFile*> file = original_.open(path);
    if (!file) return file.error();
    const auto fixed = files_.find(identityOfFile(**file, base_));
    return Contents::of(fixed == files_.end() ? std::string((*file)->text()) : fixed->second.after);
  }
  Result<std::vector<std::string>> list(const std::string& folder) const override {
    return base_.list(folder);
  }
  std::optional<std::string> realPath(const std::string& path) const override { return base_.realPath(path); }

  Sources sources{*this};

 private:
  Sources& original_;
  const FileSystem& base_;
  std::map<std::string, FixedFile> files_;
};

bool touchesAny(const Edit& edit, const std::vector<Edit>& others) {
  return std::ranges::any_of(others, [&edit](const Edit& other) {
    return edit.span.begin == other.span.begin ||
           (edit.span.begin < other.span.end && other.span.begin < edit.span.end);
  });
}

}  // namespace

std::string identityOfFile(const SourceFile& file, const FileSystem& files) {
  return files.realPath(file.name()).value_or(file.name());
}

bool FixBatch::addIfClear(const Report& report) {
  std::map<std::string, std::vector<Edit>> own;
  for (const Edit& edit : report.fix->edits) {
    const std::string file = identityOfFile(*edit.span.file, files_);
    if (edits_.contains(file) && touchesAny(edit, edits_.at(file))) return false;
    // A shared line that is reached through links comes once for each.
    if (!touchesAny(edit, own[file])) own[file].push_back(edit);
  }
  for (const auto& [file, edits] : own) edits_[file].insert(edits_[file].end(), edits.begin(), edits.end());
  reports_.push_back(&report);
  return true;
}

Result<EditedPool> EditedPool::with(const FixBatch& batch, const Reload& reload) const {
  std::map<std::string, FixedFile> edited = files;
  for (const auto& [identity, edits] : batch.edits()) {
    const SourceFile& file = *edits.front().span.file;
    edited.try_emplace(identity, FixedFile{file.name(), std::string(file.text())}).first->second.after =
        applyEdits(file, edits);
  }
  const auto view = std::make_shared<FixedView>(*original, edited);
  const Result<pool::Pool> after = reload(view->sources);
  if (!after) return after.error();
  return EditedPool{original, std::move(edited), view, *after};
}

}  // namespace condor_policy::lint
