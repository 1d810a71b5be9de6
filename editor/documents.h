// The editor's buffers, and the files as they look through them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/repository/common/file_survey.h"
#include "engine/source/file_system.h"

namespace condor_policy::editor {

// One version of an open file. Immutable.
struct OpenDocument {
  OpenDocument(std::string uriGiven, std::string languageGiven, std::int64_t versionGiven,
               std::string textGiven);

  std::string uri;
  std::string language;
  std::int64_t version = 0;
  std::string text;
  // Absolute, as the editor spells it. A buffer that is no file has one in a folder that does not exist.
  std::string path;
  // With links resolved.
  std::string identity;
  repository::FileSurvey survey;
  // The file starts with a byte-order mark, which the editor does not show and will write back.
  bool hidesMark = false;

  // The editor has given it one of our file types.
  bool isTypedAsOurs() const;
  // It may still be too short for lint to take it for one.
  bool isMeantAsSubmitFile() const;
};

// By identity.
using OpenDocuments = std::map<std::string, std::shared_ptr<const OpenDocument>>;

// An absolute path with its links resolved, whether or not the file exists yet.
std::string identityOfPath(const std::string& path);

// The disk as seen from a folder, with the buffers in place of their files.
class BufferView final : public FileSystem {
 public:
  BufferView(std::string folder, OpenDocuments documents);

  const OpenDocuments& documents() const { return documents_; }
  std::string absolute(const std::string& path) const { return normalPath(joinPath(folder_, path)); }
  const OpenDocument* documentAt(const std::string& path) const;
  // The paths that have been read, as they were asked for.
  std::set<std::string> pathsRead() const;

  PathKind kind(const std::string& path) const override;
  Result<Contents> read(const std::string& path) const override;
  Result<std::vector<std::string>> list(const std::string& folder) const override;
  Result<std::vector<FolderEntry>> entries(const std::string& folder) const override;
  std::optional<std::string> realPath(const std::string& path) const override;

 private:
  std::string onDisk(const std::string& path) const { return joinPath(folder_, path); }
  // The buffers in a folder that were never saved, and the folders that lead to such.
  std::vector<FolderEntry> unsavedIn(const std::string& folder) const;

  std::string folder_;
  OpenDocuments documents_;
  std::set<std::string_view> fileNames_;
  std::vector<std::string> unsaved_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> read_;
};

}  // namespace condor_policy::editor
