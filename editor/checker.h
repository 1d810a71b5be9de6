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

  // If the slow rules take long, the quick ones are published first, with what the slow ones last found.
  void check(std::shared_ptr<Revision> revision);
  // Takes back the diagnostics of a root whose last revision has been abandoned.
  void forget(const LintRoot& root);
  // The one that the editor's diagnostics are from, or null.
  std::shared_ptr<Revision> lastPublished(const LintRoot& root);

 private:
  struct Publication {
    std::shared_ptr<Revision> revision;
    RuleSpeed speed = RuleSpeed::Quick;
    std::vector<RuleDiagnostic> diagnostics;
    std::string summary;
  };
  // What the editor has for a URI.
  struct Sent {
    LintRoot root;
    std::string params;
  };

  void checkQuickly(const std::shared_ptr<Revision>& revision);
  void publish(const std::shared_ptr<Revision>& revision, const Revision::Findings& findings,
               RuleSpeed speed);
  // With the mutex held.
  void send(const LintRoot& root, const std::map<std::string, Json>& paramsByUri);

  Channel& channel_;
  std::mutex mutex_;
  std::map<LintRoot, Publication> published_;
  std::map<std::string, Sent> sent_;
  // In this order, since the quick one posts to the slow one.
  TaskQueue slow_{channel_};
  TaskQueue quick_{channel_};
};

}  // namespace condor_policy::editor
