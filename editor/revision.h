// A root's files at one moment, and all that is worked out from them.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "editor/documents.h"
#include "editor/positions.h"
#include "editor/roots.h"
#include "engine/pool/project/pool_search.h"
#include "lint/fix/trial.h"
#include "lint/runner.h"

namespace condor_policy::editor {

// What the command line and the editor's `initialize` settle.
struct ServerSettings {
  std::optional<CondorVersion> version = {};
  CodeUnit unit = CodeUnit::Utf16;
  bool takesMarkdown = false;
  bool takesSnippets = false;
  bool takesNestedOutline = false;
  bool takesDisabledActions = false;
};

// Each stage has the rules of those before it too.
enum class CheckStage : std::uint8_t {
  Reading,    // What is written.
  Searching,  // Example jobs, which can take seconds.
  Proving,    // Promises, which can take minutes.
};

CheckStage stageOf(const lint::Rule& rule);

// A pool as one run of `lint` would have it.
struct CheckedPool {
  pool::Pool pool;
  lint::RunOptions options;
  lint::Reload reload;
};

// An open file, with the pool that reads it.
struct FileInPool {
  // Null if none does.
  const CheckedPool* checked = nullptr;
  const SourceFile* file = nullptr;
  // Those that read it as configuration.
  std::vector<const pool::Host*> hosts = {};
  bool isSubmitFile = false;
};

// Nothing is read until it is asked for, by any thread.
class Revision {
 public:
  Revision(LintRoot root, OpenDocuments documents, WorkspaceFolders workspace,
           const ServerSettings& settings);

  const LintRoot& root() const { return root_; }
  const ServerSettings& settings() const { return settings_; }
  const BufferView& files() const { return files_; }
  Sources& sources() { return sources_; }
  // The open files that belong to this root.
  const std::vector<const OpenDocument*>& documents() const { return documents_; }

  // The root's pool, then one for each open config that it does not read.
  const std::deque<CheckedPool>& pools();
  // Why files are not checked, once it is loaded.
  const std::vector<Diagnostic>& problems() const { return problems_; }
  bool isLoaded() const { return isLoaded_; }
  // Reading it took long enough for a typist to notice.
  bool wasSlowToLoad() const { return wasSlowToLoad_; }
  FileInPool find(const OpenDocument& document);

  // A later revision has replaced it.
  void abandon();
  bool isAbandoned() const { return isAbandoned_; }

  // For each of pools(), with their fixes not yet judged.
  using Findings = std::vector<std::vector<lint::Report>>;
  // An abandoned revision gives none.
  Findings runRules(CheckStage stage);
  // The fullest that runRules() has given. It waits for the first, but never for a slow rule.
  Findings findingsSoFar();

  // Whether it is for this root, and not a deeper one, to report on the file.
  bool reportsOn(const SourceFile& file) const;
  std::string uriOf(const SourceFile& file) const { return shown(file).uri; }
  Json rangeOf(const Span& span) const;
  Json locationOf(const Span& span) const;
  std::size_t offsetIn(const SourceFile& file, const Json& position) const;

 private:
  // What an editor that has the file calls by a URI, and how many bytes at its start it does not show.
  struct Shown {
    std::string uri;
    std::size_t hiddenBytes = 0;
  };

  void load();
  std::optional<Diagnostic> addPool(const project::PoolSearch& search,
                                    const std::vector<std::string>& submitFiles);
  void addUnread(const OpenDocument& document, const std::optional<Diagnostic>& failure);
  void noteSecrets();
  Findings lintPools(CheckStage stage, const std::atomic<bool>* abandoned);
  std::string nameOf(const OpenDocument& document) const;
  FileInPool findLoaded(const OpenDocument& document);
  const Shown& shown(const SourceFile& file) const;

  LintRoot root_;
  WorkspaceFolders workspace_;
  ServerSettings settings_;
  BufferView files_;
  Sources sources_{files_};
  std::vector<const OpenDocument*> documents_;

  std::mutex loading_;
  std::atomic<bool> isLoaded_ = false;
  std::atomic<bool> wasSlowToLoad_ = false;
  std::atomic<bool> isAbandoned_ = false;
  std::deque<CheckedPool> pools_;
  std::vector<Diagnostic> problems_;

  mutable std::mutex mutex_;
  mutable std::map<const SourceFile*, Shown> shown_;
  // From the start of a line to the last position that was worked out.
  mutable Span counted_;
  mutable std::size_t unitsCounted_ = 0;
  std::optional<Findings> findings_;
  CheckStage stageOfFindings_ = CheckStage::Reading;
  std::condition_variable findingsChanged_;
};

// Whether the span is in a file that an editor can open.
inline bool isInFile(const Span& span) { return span && span.file->origin() == Origin::File; }

}  // namespace condor_policy::editor
