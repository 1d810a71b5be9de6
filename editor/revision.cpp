#include "editor/revision.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>
#include <utility>

#include "engine/source/collections.h"
#include "engine/source/secrets.h"
#include "lint/run_choice.h"
#include "lint/statement_index.h"
#include "rules/all_rules.h"

namespace condor_policy::editor {

using repository::FileKind;

CheckStage stageOf(const lint::Rule& rule) {
  if (rule.group == &lint::kProject && rule.checkPool != nullptr) return CheckStage::Proving;
  // A finding that a later stage may replace would otherwise come and go.
  const auto replacesIt = [&rule](const lint::Rule* other) {
    return other->group->isAboutBehaviour && hasItem(splitAny(other->supersedes), rule.name);
  };
  static const lint::Rules kAll = rules::allRules();
  const bool comesLater =
      rule.group->isAboutBehaviour || rule.checkComment != nullptr || std::ranges::any_of(kAll, replacesIt);
  return comesLater ? CheckStage::Searching : CheckStage::Reading;
}

Revision::Revision(LintRoot root, OpenDocuments documents, WorkspaceFolders workspace,
                   const ServerSettings& settings)
    : root_(std::move(root)),
      workspace_(std::move(workspace)),
      settings_(settings),
      files_(root_.folder, std::move(documents)) {
  for (const auto& [identity, document] : files_.documents()) {
    if (rootOfDocument(*document, workspace_) == root_) documents_.push_back(document.get());
  }
}

const std::deque<CheckedPool>& Revision::pools() {
  const std::lock_guard lock(loading_);
  if (!isLoaded_) {
    constexpr std::chrono::milliseconds kNoticeable{150};
    const auto start = std::chrono::steady_clock::now();
    load();
    wasSlowToLoad_ = std::chrono::steady_clock::now() - start > kNoticeable;
    isLoaded_ = true;
  }
  return pools_;
}

void Revision::load() {
  pools_.clear();
  problems_.clear();
  std::vector<std::string> submitFiles;
  for (const OpenDocument* document : documents_) {
    if (document->survey.kind == FileKind::Submit) submitFiles.push_back(nameOf(*document));
  }
  const bool isNamed = !root_.isFolder() && !documents_.empty() && documents_.front()->isTypedAsOurs() &&
                       !documents_.front()->isMeantAsSubmitFile();
  std::optional<Diagnostic> failure;
  if (root_.isFolder() || isNamed)
    failure = addPool({.paths = {root_.operand}, .required = true}, submitFiles);
  if (failure && isInFile(failure->span)) problems_.push_back(*failure);
  for (const OpenDocument* document : documents_) {
    if (findLoaded(*document).checked == nullptr) addUnread(*document, failure);
  }
  noteSecrets();
}

std::optional<Diagnostic> Revision::addPool(const project::PoolSearch& search,
                                            const std::vector<std::string>& submitFiles) {
  const Result<project::Project> project = project::projectFor(search, sources_);
  if (!project) return project.error();
  Result<lint::RunOptions> options = lint::chooseRunOptions(rules::allRules(), *project, {}, sources_);
  if (!options) return options.error();
  lint::Reload reload = [search, submitFiles,
                         version = settings_.version](Sources& sources) -> Result<pool::Pool> {
    Result<pool::Layout> layout = project::findLayout(search, sources);
    if (!layout) return layout.error();
    if (version) layout->version = version;
    for (const std::string& path : submitFiles) addOnce(layout->submitFiles, path);
    return pool::Pool::load(*std::move(layout), sources);
  };
  Result<pool::Pool> pool = reload(sources_);
  if (!pool) return pool.error();
  pools_.push_back({*std::move(pool), *std::move(options), std::move(reload)});
  return std::nullopt;
}

// To open a file is to name it, but an editor guesses at file types, so its content must agree. Silence about
// a file of our type would pass for approval.
void Revision::addUnread(const OpenDocument& document, const std::optional<Diagnostic>& failure) {
  const std::string name = nameOf(document);
  const Result<project::Project> project = project::projectFor({.paths = {name}}, sources_);
  for (std::string path = name; project && path != "."; path = parentPath(path)) {
    if (matchesAnyWildcard(path, project->guidance.excluded)) return;
  }
  const FileKind kind = document.survey.kind;
  const bool isPlainly = kind == FileKind::Submit || (kind == FileKind::Config && !root_.isFolder());
  const bool mayBe = document.isTypedAsOurs() && !document.isMeantAsSubmitFile() &&
                     (kind == FileKind::Config || kind == FileKind::Doubtful ||
                      (kind == FileKind::Other && document.survey.isInCondorsStyle));
  const bool isBroken = failure && failure->span;
  const std::optional<Diagnostic> why = isBroken ? failure
                                        : isPlainly || mayBe
                                            ? addPool({.paths = {name}, .required = true}, {})
                                            : Diagnostic{cat("it looks like ", describe(kind))};
  const bool isJustBegun =
      kind == FileKind::Other && (document.isMeantAsSubmitFile() || trim(document.text).empty());
  const Result<const SourceFile*> file = sources_.open(name);
  if (!why || !file || !(document.isTypedAsOurs() || isPlainly) || isJustBegun) return;
  Diagnostic notice{"this file is not checked: " + why->message, (*file)->lineAt(0), {}, Severity::Note};
  if (why->span) notice.notes.push_back({why->span, why->message});
  problems_.push_back(std::move(notice));
}

void Revision::noteSecrets() {
  std::set<const SourceFile*> noted;
  for (const CheckedPool& checked : pools_) {
    for (const pool::Host* host : checked.pool.hosts()) {
      for (const config::ReadFile& read : host->config().files()) {
        if (noted.insert(read.file).second)
          replaceSecretsOf(files_.absolute(read.file->name()), read.file->text());
      }
    }
  }
  for (const OpenDocument* document : documents_) replaceSecretsOf(document->path, document->text);
}

std::string Revision::nameOf(const OpenDocument& document) const {
  if (!root_.isFolder()) return root_.operand;
  const std::string name = std::filesystem::path(document.path).lexically_relative(root_.folder);
  return name == "-" ? "./-" : name;
}

FileInPool Revision::find(const OpenDocument& document) {
  pools();
  return findLoaded(document);
}

FileInPool Revision::findLoaded(const OpenDocument& document) {
  for (const CheckedPool& checked : pools_) {
    FileInPool found{&checked};
    for (const SourceFile* file : lint::submitFilesOf(checked.pool)) {
      if (shown(*file).uri == document.uri) return {&checked, file, {}, true};
    }
    for (const pool::Host* host : checked.pool.hosts()) {
      const auto consider = [&](const SourceFile* file) {
        if (found.file == nullptr && shown(*file).uri == document.uri) found.file = file;
        if (file == found.file && (found.hosts.empty() || found.hosts.back() != host))
          found.hosts.push_back(host);
      };
      for (const config::ReadFile& read : host->config().files()) consider(read.file);
      for (const config::InstalledFile& installed : host->layout().installed)
        std::ranges::for_each(installed.sources, consider);
    }
    if (found.file != nullptr) return found;
  }
  const Result<const SourceFile*> file = sources_.open(nameOf(document));
  return {.file = file ? *file : nullptr};
}

void Revision::abandon() {
  const std::lock_guard lock(mutex_);
  isAbandoned_ = true;
  findingsChanged_.notify_all();
}

Revision::Findings Revision::lintPools(CheckStage stage, const std::atomic<bool>* abandoned) {
  return mapEach(pools(), [&](const CheckedPool& checked) {
    lint::RunOptions options = checked.options;
    options.abandoned = abandoned;
    options.rules.clear();
    for (const lint::Rule* rule : checked.options.rules)
      (stageOf(*rule) <= stage ? options.rules : options.unselected).push_back(rule);
    return lint::run(checked.pool, options).reports;
  });
}

Revision::Findings Revision::runRules(CheckStage stage) {
  Findings findings = lintPools(stage, &isAbandoned_);
  const std::lock_guard lock(mutex_);
  if (isAbandoned_) return {};
  if (stage < stageOfFindings_) return findings;
  findings_ = findings;
  stageOfFindings_ = stage;
  findingsChanged_.notify_all();
  return findings;
}

Revision::Findings Revision::findingsSoFar() {
  std::unique_lock lock(mutex_);
  findingsChanged_.wait(lock, [this] { return findings_ || isAbandoned_; });
  if (findings_) return *findings_;
  lock.unlock();
  return lintPools(CheckStage::Reading, nullptr);
}

bool Revision::reportsOn(const SourceFile& file) const {
  if (const OpenDocument* const document = files_.documentAt(file.name()))
    return hasItem(documents_, document);
  return !root_.isFolder() || rootOfConfig(files_.absolute(file.name()), workspace_) == root_;
}

const Revision::Shown& Revision::shown(const SourceFile& file) const {
  const std::lock_guard lock(mutex_);
  const auto [entry, isNew] = shown_.try_emplace(&file);
  if (!isNew) return entry->second;
  const OpenDocument* const document =
      file.origin() == Origin::File ? files_.documentAt(file.name()) : nullptr;
  const std::size_t mark = file.text().size() - withoutByteOrderMark(file.text()).size();
  if (document == nullptr) return entry->second = {uriOfPath(files_.absolute(file.name())), mark};
  return entry->second = {document->uri, document->hidesMark ? mark : 0};
}

Json Revision::rangeOf(const Span& span) const {
  const std::size_t hidden = shown(*span.file).hiddenBytes;
  const std::string_view text = span.file->text();
  const auto positionAt = [&](std::size_t offset) {
    const Position position = span.file->position(offset);
    const std::size_t begin = std::max(offset + 1 - position.column, hidden);
    const bool splitsLineEnd = offset > 0 && text.substr(offset - 1).starts_with("\r\n");
    const Span before{span.file, begin, std::max(begin, offset - (splitsLineEnd ? 1 : 0))};
    const std::lock_guard lock(mutex_);
    // Places mostly come in order, so a long line that has many is counted through once.
    if (!before.contains(counted_) || counted_.begin != begin) counted_ = {span.file, begin, begin};
    if (counted_.end == begin) unitsCounted_ = 0;
    unitsCounted_ += countUnits(Span{span.file, counted_.end, before.end}.text(), settings_.unit);
    counted_ = before;
    return Json::object({{"line", position.line - 1}, {"character", unitsCounted_}});
  };
  return Json::object({{"start", positionAt(span.begin)}, {"end", positionAt(span.end)}});
}

Json Revision::locationOf(const Span& span) const {
  return Json::object({{"uri", uriOf(*span.file)}, {"range", rangeOf(span)}});
}

std::size_t Revision::offsetIn(const SourceFile& file, const Json& position) const {
  const std::size_t hidden = shown(file).hiddenBytes;
  return hidden + offsetOf(position, file.text().substr(hidden), settings_.unit);
}

}  // namespace condor_policy::editor
