#include "editor/server.h"

#include <algorithm>
#include <utility>

#include "editor/requests.h"
#include "engine/pool/project/project_file.h"
#include "engine/source/collections.h"

namespace condor_policy::editor {
namespace {

using DocumentQuestion = Json (*)(const Cursor&, const Json& params);

DocumentQuestion questionNamed(std::string_view method) {
  if (method == "textDocument/codeAction") return codeActions;
  if (method == "textDocument/completion") return complete;
  if (method == "textDocument/definition") return findDefinitions;
  if (method == "textDocument/documentSymbol") return outline;
  if (method == "textDocument/hover") return hover;
  return method == "textDocument/references" ? findReferences : nullptr;
}

Json capabilitiesOfServer(CodeUnit unit) {
  constexpr int kWholeText = 1;
  const std::vector<std::string> triggers = {"(", ".", ":"};
  return Json::object(
      {{"positionEncoding", encodingName(unit)},
       {"textDocumentSync", Json::object({{"openClose", true}, {"change", kWholeText}, {"save", true}})},
       {"hoverProvider", true},
       {"definitionProvider", true},
       {"referencesProvider", true},
       {"documentSymbolProvider", true},
       {"completionProvider", Json::object({{"triggerCharacters", Json::array(triggers)}})},
       {"codeActionProvider", Json::object({{"codeActionKinds", Json::array().push("quickfix")}})},
       {"workspace", Json::object({{"workspaceFolders",
                                    Json::object({{"supported", true}, {"changeNotifications", true}})}})}});
}

// Any file may become part of a pool.
Json registrationOfWatcher() {
  const Json watchers = Json::array().push(Json::object({{"globPattern", "**/*"}}));
  const Json registration = Json::object({{"id", "files"},
                                          {"method", "workspace/didChangeWatchedFiles"},
                                          {"registerOptions", Json::object({{"watchers", watchers}})}});
  return Json::object({{"registrations", Json::array().push(registration)}});
}

// Of an object that has a URI; empty unless that names a file of this machine.
std::string pathIn(const Json& object) { return pathOfUri(object["uri"].string()).value_or(""); }

// Discovery leaves hidden folders out, and git is always writing to one.
bool bearsOn(const std::string& path, const std::string& folder) {
  return isWithin(path, folder) && parentPath(path).find("/.", folder.size()) == std::string::npos;
}

}  // namespace

LanguageServer::LanguageServer(std::FILE* input, std::FILE* output, std::string_view programVersion,
                               std::optional<CondorVersion> version)
    : channel_(input, output), programVersion_(programVersion), settings_{.version = version} {}

bool LanguageServer::run() {
  while (const std::optional<Result<Json>> received = channel_.receive()) {
    if (!*received) {
      channel_.refuse({}, RpcError::Parse, printable(received->error().message));
      continue;
    }
    const Json& message = **received;
    const Json& id = message["id"];
    const bool hasId = id.kind() == JsonKind::Integer || id.kind() == JsonKind::String;
    const auto has = [&](std::string_view key) {
      return hasItem(message.members(), key, &Json::Member::first);
    };
    if (message["method"].kind() != JsonKind::String || (!hasId && !id.isNull())) {
      if (!has("result") && !has("error"))
        channel_.refuse(hasId ? id : Json(), RpcError::InvalidRequest,
                        "a message needs a method, and an id is a number or a string");
      continue;
    }
    const std::string& method = message["method"].string();
    if (method == "exit") break;
    try {
      hasId ? handleRequest(id, method, message["params"]) : handleNotification(method, message["params"]);
    } catch (const std::exception& error) {
      if (hasId) channel_.refuse(id, RpcError::Internal, error.what());
      channel_.log(Severity::Error, cat("internal error: ", error.what()));
    }
  }
  answers_.finish();
  for (const auto& [root, revision] : revisions_) revision->abandon();
  return phase_ == ServerPhase::ShutDown;
}

void LanguageServer::handleRequest(const Json& id, const std::string& method, const Json& params) {
  if (phase_ == ServerPhase::New) {
    if (method == "initialize") return channel_.answer(id, initialize(params));
    return channel_.refuse(id, RpcError::NotInitialized, "'initialize' must come first");
  }
  if (phase_ == ServerPhase::ShutDown)
    return channel_.refuse(id, RpcError::InvalidRequest, "the server is shut down");
  if (method == "initialize")
    return channel_.refuse(id, RpcError::InvalidRequest, "the server is already initialized");
  if (method == "shutdown") {
    phase_ = ServerPhase::ShutDown;
    return answerLater(id, [] { return Json(); });
  }
  if (questionNamed(method) != nullptr) return askAboutDocument(id, method, params);
  channel_.refuse(id, RpcError::MethodNotFound, cat("there is no method '", method, "'"));
}

void LanguageServer::handleNotification(const std::string& method, const Json& params) {
  if (method == "$/cancelRequest") {
    const std::lock_guard lock(mutex_);
    if (!pending_.extract(params["id"].dump()).empty())
      channel_.refuse(params["id"], RpcError::Cancelled, "the request was cancelled");
  }
  if (phase_ != ServerPhase::Serving) return;
  const Json& given = params["textDocument"];
  if (method == "initialized" && mayWatchFiles_) {
    channel_.request("watch", "client/registerCapability", registrationOfWatcher());
  } else if (method == "textDocument/didOpen" && !given["uri"].string().empty() &&
             given["text"].kind() == JsonKind::String) {
    keep(std::make_shared<const OpenDocument>(given["uri"].string(), given["languageId"].string(),
                                              given["version"].integer(), given["text"].string()));
  } else if (method == "textDocument/didChange" || method == "textDocument/didSave") {
    change(params);
  } else if (const auto closed = method == "textDocument/didClose" ? documentOf(params) : nullptr) {
    close(*closed);
  } else if (method == "workspace/didChangeWorkspaceFolders") {
    changeWorkspace(params["event"]["added"], params["event"]["removed"]);
  } else if (method == "workspace/didChangeWatchedFiles") {
    revise(mapEach(params["changes"].items(), pathIn));
  }
}

Json LanguageServer::initialize(const Json& params) {
  const Json& editor = params["capabilities"];
  const Json& documents = editor["textDocument"];
  for (const CodeUnit unit : {CodeUnit::Utf32, CodeUnit::Utf8, CodeUnit::Utf16}) {
    if (hasItem(editor["general"]["positionEncodings"].items(), encodingName(unit), &Json::string))
      settings_.unit = unit;
  }
  settings_.takesMarkdown = hasItem(documents["hover"]["contentFormat"].items(), "markdown", &Json::string);
  settings_.takesSnippets = documents["completion"]["completionItem"]["snippetSupport"].boolean();
  settings_.takesNestedOutline = documents["documentSymbol"]["hierarchicalDocumentSymbolSupport"].boolean();
  settings_.takesDisabledActions = documents["codeAction"]["disabledSupport"].boolean();
  mayWatchFiles_ = editor["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"].boolean();
  const bool hasFolders = !params["workspaceFolders"].items().empty();
  changeWorkspace(hasFolders ? params["workspaceFolders"]
                             : Json::array().push(Json::object({{"uri", params["rootUri"]}})),
                  {});
  phase_ = ServerPhase::Serving;
  return Json::object(
      {{"capabilities", capabilitiesOfServer(settings_.unit)},
       {"serverInfo", Json::object({{"name", "condor-policy"}, {"version", programVersion_}})}});
}

void LanguageServer::askAboutDocument(const Json& id, const std::string& method, const Json& params) {
  const Json& position = method == "textDocument/codeAction" ? params["range"]["start"] : params["position"];
  if (params["textDocument"]["uri"].string().empty() ||
      (method != "textDocument/documentSymbol" && !isPosition(position)))
    return channel_.refuse(id, RpcError::InvalidParams, "the request needs a document and a place in it");
  const std::shared_ptr<const OpenDocument> document = documentOf(params);
  if (!document) return channel_.answer(id, {});
  const LintRoot root = rootOfDocument(*document, workspace_);
  // A project file may have come or gone unannounced, or this may be the other buffer of a linked file.
  const auto known = revisions_.find(root);
  if (known == revisions_.end() || !hasItem(known->second->documents(), document.get())) keep(document);
  std::shared_ptr<Revision> revision = revisions_.at(root);

  const DocumentQuestion question = questionNamed(method);
  if (question == complete && !revision->isLoaded()) {
    const std::shared_ptr<Revision> earlier = checker_.lastPublished(root);
    if (earlier && earlier->wasSlowToLoad()) revision = earlier;
  }
  answerLater(id, [question, revision, document, position, params] {
    Cursor cursor{*revision, *document, revision->find(*document)};
    if (cursor.in.file != nullptr) cursor.offset = revision->offsetIn(*cursor.in.file, position);
    return cursor.in.file != nullptr || question == complete ? question(cursor, params) : Json();
  });
}

void LanguageServer::answerLater(const Json& id, std::function<Json()> work) {
  const std::lock_guard lock(mutex_);
  pending_.insert(id.dump());
  answers_.post([this, id, work = std::move(work)] {
    std::unique_lock held(mutex_);
    if (!pending_.contains(id.dump())) return;
    held.unlock();
    Result<Json> result = Json();
    try {
      result = work();
    } catch (const std::exception& error) {
      result = Diagnostic{cat("internal error: ", error.what())};
    }
    held.lock();
    if (pending_.extract(id.dump()).empty()) return;
    held.unlock();
    result ? channel_.answer(id, *std::move(result))
           : channel_.refuse(id, RpcError::Internal, result.error().message);
  });
}

std::shared_ptr<const OpenDocument> LanguageServer::documentOf(const Json& params) const {
  const std::string& uri = params["textDocument"]["uri"].string();
  for (const auto& [path, document] : buffers_) {
    if (document->uri == uri || document->path == pathOfUri(uri)) return document;
  }
  return nullptr;
}

// A save has no changes, but is the time to look at the disk again.
void LanguageServer::change(const Json& params) {
  const std::shared_ptr<const OpenDocument> before = documentOf(params);
  if (!before) return;
  std::string text = before->text;
  for (const Json& edit : params["contentChanges"].items()) {
    if (edit["text"].kind() != JsonKind::String) return;
    const Json& range = edit["range"];
    const std::size_t begin = offsetOf(range["start"], text, settings_.unit);
    const std::size_t end = range.isNull() ? text.size() : offsetOf(range["end"], text, settings_.unit);
    text.replace(begin, std::max(begin, end) - begin, edit["text"].string());
  }
  const Json& version = params["textDocument"]["version"];
  documents_.erase(before->identity);
  keep(std::make_shared<const OpenDocument>(before->uri, before->language,
                                            version.isNull() ? before->version : version.integer(),
                                            std::move(text)));
}

void LanguageServer::keep(std::shared_ptr<const OpenDocument> document) {
  const std::vector<std::string> paths = {document->path, document->identity};
  buffers_[paths.front()] = document;
  documents_[paths.back()] = std::move(document);
  revise(paths);
}

void LanguageServer::close(const OpenDocument& document) {
  buffers_.erase(document.path);
  documents_.erase(document.identity);
  for (const auto& [path, other] : buffers_) documents_.try_emplace(other->identity, other);
  revise({document.path, document.identity});
}

void LanguageServer::changeWorkspace(const Json& added, const Json& removed) {
  for (const Json& folder : removed.items()) std::erase(workspace_, pathIn(folder));
  for (const Json& folder : added.items()) {
    if (!pathIn(folder).empty()) workspace_.push_back(pathIn(folder));
  }
  revise(mapEach(documents_, [](const auto& entry) { return entry.second->path; }));
}

void LanguageServer::revise(const std::vector<std::string>& paths) {
  std::map<LintRoot, std::vector<const OpenDocument*>> wanted;
  for (const auto& [identity, document] : documents_)
    wanted[rootOfDocument(*document, workspace_)].push_back(document.get());
  std::erase_if(revisions_, [&](const auto& entry) {
    const LintRoot& root = entry.first;
    // The findings of a pool in the workspace outlast its last open file.
    const auto holdsIt = [&root](const std::string& folder) { return isWithin(root.folder, folder); };
    if (root.isFolder() && std::ranges::any_of(workspace_, holdsIt) &&
        rootOfConfig(joinPath(root.folder, project::kFileName), workspace_) == root)
      wanted.try_emplace(root);
    if (wanted.contains(root)) return false;
    entry.second->abandon();
    checker_.forget(root);
    return true;
  });
  for (const auto& [root, documents] : wanted) {
    std::shared_ptr<Revision>& revision = revisions_[root];
    const std::string top = normalPath(joinPath(root.folder, root.operand));
    const auto mayChangeIt = [&top](const std::string& path) {
      return bearsOn(path, top) || bearsOn(path, identityOfPath(top));
    };
    if (revision && revision->documents() == documents && std::ranges::none_of(paths, mayChangeIt)) continue;
    if (revision) revision->abandon();
    revision = std::make_shared<Revision>(root, documents_, workspace_, settings_);
    checker_.check(revision);
  }
}

}  // namespace condor_policy::editor
