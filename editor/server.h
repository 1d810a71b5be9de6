// The language server. docs/editors.md says what it does.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "editor/checker.h"

namespace condor_policy::editor {

// The thread that receives only keeps the buffers. All reading and checking is done on others, so nothing
// that is slow can hold up the editor's next message.
class LanguageServer {
 public:
  LanguageServer(std::FILE* input, std::FILE* output, std::string_view programVersion,
                 std::optional<CondorVersion> version);

  // Until `exit` or the end of the input, and then until every request is answered. A proof may still be
  // running. True if the editor had asked for a shutdown.
  bool run();

 private:
  enum class ServerPhase : std::uint8_t { New, Serving, ShutDown };

  void handleRequest(const Json& id, const std::string& method, const Json& params);
  void handleNotification(const std::string& method, const Json& params);
  Json initialize(const Json& params);
  void askAboutDocument(const Json& id, const std::string& method, const Json& params);
  void answerLater(const Json& id, std::function<Json()> work);

  std::shared_ptr<const OpenDocument> documentOf(const Json& params) const;
  void change(const Json& params);
  void keep(std::shared_ptr<const OpenDocument> document);
  void close(const OpenDocument& document);
  void changeWorkspace(const Json& added, const Json& removed);
  // Starts a revision of each root that is new, or that one of these files may bear on.
  void revise(const std::vector<std::string>& paths);

  Channel channel_;
  std::string programVersion_;
  ServerSettings settings_;
  bool mayWatchFiles_ = false;
  ServerPhase phase_ = ServerPhase::New;
  WorkspaceFolders workspace_;
  // By path. Links let an editor open one file twice; `documents_` then has the buffer that was last used.
  std::map<std::string, std::shared_ptr<const OpenDocument>> buffers_;
  OpenDocuments documents_;
  std::map<LintRoot, std::shared_ptr<Revision>> revisions_;

  std::mutex mutex_;
  // The requests that have no answer yet, by their id's text.
  std::multiset<std::string> pending_;
  RevisionChecker checker_{channel_};
  TaskQueue answers_{channel_};
};

}  // namespace condor_policy::editor
