// Lints each revision in the background, and keeps the editor's diagnostics up to date.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "editor/channel.h"
#include "editor/diagnostics.h"
#include "editor/task_queue.h"

namespace condor_policy::editor {

class RevisionChecker {
 public:
  explicit RevisionChecker(Channel& channel) : channel_(channel) {}

  // Each stage is published with what the later ones last found.
  void check(std::shared_ptr<Revision> revision);
  // Takes back the diagnostics of a root whose last revision has been abandoned.
  void forget(const LintRoot& root);
  // The one that the editor's diagnostics are from, or null.
  std::shared_ptr<Revision> lastPublished(const LintRoot& root);

 private:
  struct Publication {
    std::shared_ptr<Revision> revision;
    CheckStage stage = CheckStage::Reading;
    std::vector<RuleDiagnostic> diagnostics;
    std::string summary;
  };
  // What the editor has for a URI.
  struct Sent {
    LintRoot root;
    std::string params;
  };

  void startChecking(const std::shared_ptr<Revision>& revision);
  // And publishes what it finds.
  void runStage(const std::shared_ptr<Revision>& revision, CheckStage stage);
  // With the mutex held.
  void send(const LintRoot& root, const std::map<std::string, Json>& paramsByUri);

  Channel& channel_;
  std::mutex mutex_;
  std::map<LintRoot, Publication> published_;
  std::map<std::string, Sent> sent_;
  // In this order, since each posts to the one before it.
  TaskQueue proving_{channel_};
  TaskQueue searching_{channel_};
  TaskQueue reading_{channel_};
};

}  // namespace condor_policy::editor
