#include "editor/checker.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <set>
#include <utility>

#include "engine/source/collections.h"
#include "lint/report/scope.h"

namespace condor_policy::editor {
namespace {

Json publishParams(const std::string& uri, Json diagnostics) {
  return Json::object({{"uri", uri}, {"diagnostics", std::move(diagnostics)}});
}

// An open file is always among them, so that each of its versions is answered.
std::map<std::string, Json> paramsByUri(const std::vector<RuleDiagnostic>& diagnostics,
                                        const Revision& revision) {
  std::map<std::string, std::vector<Json>> lists;
  std::map<const SourceFile*, bool> isOurs;
  // Links give one file several names.
  std::set<std::string> seen;
  for (const RuleDiagnostic& found : diagnostics) {
    const SourceFile& file = *found.diagnostic.span.file;
    if (!isOurs.contains(&file)) isOurs[&file] = revision.reportsOn(file);
    const std::string uri = revision.uriOf(file);
    if (isOurs[&file] &&
        seen.insert(cat(uri, ' ', found.diagnostic.span.begin, found.diagnostic.message)).second)
      lists[uri].push_back(toProtocol(found, revision));
  }
  std::map<std::string, Json> params;
  for (const auto& [uri, list] : lists) params[uri] = publishParams(uri, Json::array(list));
  for (const OpenDocument* document : revision.documents()) {
    params.try_emplace(document->uri, publishParams(document->uri, Json::array()))
        .first->second.set("version", document->version);
  }
  return params;
}

// What lint prints under its findings.
std::string summaryOf(Revision& revision) {
  constexpr std::size_t kMostHostsNamed = 12;
  std::string text = cat("checking ", revision.files().absolute(revision.root().operand), "\n");
  for (const CheckedPool& checked : revision.pools()) {
    const std::vector<std::string> names = mapEach(checked.pool.hosts(), &pool::Host::name);
    if (names.empty()) continue;
    text += wrap(listInWords(names, "and", kMostHostsNamed), "Hosts: ");
    if (const std::vector<std::string> assumed = lint::assumptionsOf(checked.pool); !assumed.empty())
      text += wrap(join(assumed, "; "), "Assumed: ");
    if (checked.pool.version().isNewerThanFacts())
      text += wrap(config::newerRelease(checked.pool.version()).clause);
    text += lint::leftOutOf(checked.pool).render();
  }
  return std::string(trim(text));
}

}  // namespace

void RevisionChecker::check(std::shared_ptr<Revision> revision) {
  reading_.post([this, revision = std::move(revision)] {
    try {
      startChecking(revision);
    } catch (const std::exception&) {
      // A request may be waiting for its findings.
      revision->abandon();
      throw;
    }
  });
}

void RevisionChecker::startChecking(const std::shared_ptr<Revision>& revision) {
  if (revision->isAbandoned()) return;
  revision->pools();
  const auto isDone = std::make_shared<std::promise<void>>();
  std::future<void> done = isDone->get_future();
  searching_.post([this, revision, isDone] {
    const bool proves = std::ranges::any_of(revision->pools(), [](const CheckedPool& checked) {
      return !checked.pool.layout().promises.empty();
    });
    runStage(revision, proves ? CheckStage::Searching : CheckStage::Proving);
    isDone->set_value();
    if (proves) proving_.post([this, revision] { runStage(revision, CheckStage::Proving); });
  });
  // An ordinary pool is done by then, and its diagnostics change in one step.
  constexpr std::chrono::milliseconds kPatience{40};
  if (done.wait_for(kPatience) == std::future_status::ready) return done.get();
  runStage(revision, CheckStage::Reading);
}

void RevisionChecker::runStage(const std::shared_ptr<Revision>& revision, CheckStage stage) {
  if (revision->isAbandoned()) return;
  const Revision::Findings findings = revision->runRules(stage);
  Publication next{revision, stage, diagnosticsOf(*revision, findings), summaryOf(*revision)};
  const std::lock_guard lock(mutex_);
  if (revision->isAbandoned()) return;
  Publication& last = published_[revision->root()];
  if (last.revision == revision && last.stage > stage) return;
  for (const RuleDiagnostic& earlier : last.diagnostics) {
    if (earlier.rule == nullptr || stageOf(*earlier.rule) <= stage) continue;
    if (std::optional<RuleDiagnostic> kept = carryOver(earlier, *revision))
      next.diagnostics.push_back(*std::move(kept));
  }
  if (next.summary != last.summary) channel_.log(Severity::Note, next.summary);
  send(revision->root(), paramsByUri(next.diagnostics, *revision));
  last = std::move(next);
}

void RevisionChecker::forget(const LintRoot& root) {
  const std::lock_guard lock(mutex_);
  published_.erase(root);
  send(root, {});
}

std::shared_ptr<Revision> RevisionChecker::lastPublished(const LintRoot& root) {
  const std::lock_guard lock(mutex_);
  const Publication* const last = valueAt(published_, root);
  return last != nullptr ? last->revision : nullptr;
}

void RevisionChecker::send(const LintRoot& root, const std::map<std::string, Json>& paramsByUri) {
  constexpr std::string_view kMethod = "textDocument/publishDiagnostics";
  // First, since the editor may take two spellings of a URI for one.
  std::erase_if(sent_, [&](const auto& entry) {
    const bool isGone = entry.second.root == root && !paramsByUri.contains(entry.first);
    if (isGone) channel_.notify(kMethod, publishParams(entry.first, Json::array()));
    return isGone;
  });
  for (const auto& [uri, params] : paramsByUri) {
    Sent next{root, params.dump()};
    if (next.params != sent_[uri].params) channel_.notify(kMethod, params);
    sent_[uri] = std::move(next);
  }
}

}  // namespace condor_policy::editor
