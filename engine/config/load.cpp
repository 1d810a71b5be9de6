#include "engine/config/load.h"

#include <unistd.h>

#include <memory>
#include <set>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/config/detected.h"
#include "engine/config/dump.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/reader.h"
#include "engine/source/collections.h"

namespace condor_policy::config {
namespace {

bool localFilesAreRequired(Reader& reader) {
  const TracedText value = reader.knob("REQUIRE_LOCAL_CONFIG_FILE").text;
  if (value.empty() || toLower(value.str().front()) == 't') return true;
  if (value.hasHole() || toLower(value.str().front()) == 'f') return false;
  const auto expr = classad::parse(value.str());
  return !expr || !evaluate(*expr).isFalse();
}

// The assignment that wrote this item of a list.
const Statement* writerOf(const TracedText& item, const Expansion& list) {
  const Statement* last = item.segmentAt(item.size())->statement;
  return last != nullptr && last->span && equalsIgnoreCase(last->name, list.setting.name)
             ? last
             : list.setting.statement;
}

void readLocalFolders(const Expansion& folders, Reader& reader) {
  const bool required = localFilesAreRequired(reader);
  for (const TracedText& folder : folders.text.split()) {
    reader.readFolder({folder, writerOf(folder, folders), required});
  }
}

// A file may change the list. HTCondor then starts on the new one, leaving out what it has read.
void readLocalFileList(Reader& reader) {
  const bool required = localFilesAreRequired(reader);
  std::set<std::string> done;
  Expansion list = reader.knob("LOCAL_CONFIG_FILE");
  for (bool changed = true; std::exchange(changed, false) && !reader.stopped();) {
    const bool isCommand = hasText(list.text.str(), "|");
    std::vector<TracedText> names = isCommand ? std::vector{list.text} : list.text.split();
    std::erase_if(names, [&done](const TracedText& name) { return done.contains(name.str()); });
    for (const TracedText& name : names) {
      reader.readFile({name, writerOf(name, list), required});
      done.insert(name.str());
      Expansion now = reader.knob("LOCAL_CONFIG_FILE");
      changed = !now.text.empty() && now.text.str() != list.text.str();
      if (changed) list = std::move(now);
      if (changed || reader.stopped()) break;
    }
  }
}

void readLocalFiles(Reader& reader) {
  // A dump has them in it already.
  if (reader.readADump()) return;
  const Expansion before = reader.knob("LOCAL_CONFIG_DIR");
  readLocalFolders(before, reader);
  readLocalFileList(reader);
  const Expansion after = reader.knob("LOCAL_CONFIG_DIR");
  if (after.text.str() != before.text.str()) readLocalFolders(after, reader);
}

// `setting` is "NAME=VALUE". Returns false if it is not.
bool applySetting(const std::string& origin, const std::string& setting, Sources& sources, Reader& reader) {
  const SourceFile& source = *sources.add(origin, setting, Origin::CommandLine);
  const TracedText text =
      TracedText::written(source.text(), source.spanOf(source.text()), Provider::Override);
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos) return false;
  const TracedText name = text.slice({0, equals}).trimmed();
  if (!isLegalName(name.str())) return false;
  reader.applyOverride(name, text.slice({equals + 1, text.size()}).trimmed(), text.span());
  return true;
}

std::optional<Diagnostic> applyOverrides(const LoadOptions& options, Sources& sources, Reader& reader) {
  constexpr std::string_view kPrefix = "_CONDOR_";
  if (options.environment) {
    for (const auto& [variable, value] : *options.environment) {
      if (!startsWithIgnoreCase(variable, kPrefix)) continue;
      applySetting("<environment>", cat(variable.substr(kPrefix.size()), '=', value), sources, reader);
    }
  }
  for (const std::string& setting : options.overrides) {
    if (!applySetting("<--set>", setting, sources, reader)) {
      return Diagnostic{cat("'", setting, "' is not a setting; write KNOB=VALUE")};
    }
  }
  return std::nullopt;
}

std::optional<CondorVersion> findStatedVersion(const LoadOptions& options, Sources& sources) {
  if (options.mode == Mode::Exact || !options.installed.empty()) return std::nullopt;
  const FileLocator locator(sources.fileSystem(), options.roots);
  std::vector<std::string> paths = options.paths;
  if (!options.rootFile.empty()) paths.push_back(options.rootFile);
  for (const std::string& path : paths) {
    const PathKind kind = sources.fileSystem().kind(path);
    // To open a pipe that nobody named would wait for ever.
    if (kind == PathKind::Other && !hasItem(options.roots, path)) continue;
    if (kind == PathKind::Folder || (kind == PathKind::File && !locator.permits(path))) continue;
    const Result<const SourceFile*> file = sources.open(path);
    const std::optional<Dump> dump = file ? recogniseDump((*file)->text()) : std::nullopt;
    if (dump && dump->version) return dump->version;
  }
  return std::nullopt;
}

std::optional<Diagnostic> readFiles(const LoadOptions& options, Record& record, Reader& reader) {
  const bool hasRoot = !options.rootFile.empty();
  const bool isInstalled = !options.installed.empty();
  reader.readElsewhere(false);
  if (hasRoot) {
    if (Dialect(record.table.viewer().version).configRoot) {
      defineDetected("CONFIG_ROOT",
                     parentPath(isInstalled ? options.installed.front().path : options.rootFile), record);
    }
    reader.readInstalled(InstallStage::Root);
    if (auto error = isInstalled ? std::nullopt : reader.readGiven(options.rootFile, 0)) return error;
  } else {
    defineDetected("CONFIG_ROOT", "", record);
  }
  if (!reader.readADump()) detectHostName(options.machine, record);
  if (hasRoot) readLocalFiles(reader);
  reader.readInstalled(InstallStage::Other);
  for (const std::string& path : options.paths) {
    if (std::optional<Diagnostic> error = reader.readGiven(path, 1)) return error;
  }
  if (!hasRoot) readLocalFiles(reader);
  reader.readElsewhere(true);
  reader.readInstalled(InstallStage::Environment);
  return std::nullopt;
}

Result<Config> loadOnce(const LoadOptions& options, Sources& sources, NameSet expandedDefaults) {
  const std::optional<CondorVersion> stated = findStatedVersion(options, sources);
  const auto record =
      std::make_shared<Record>(Viewer{options.version.value_or(stated.value_or(CondorVersion())),
                                      options.subsystem, options.localName, options.environment});
  record->statedVersion = stated;
  Reader reader(options, sources, *record, std::move(expandedDefaults));
  detectPlatform(options.machine, *record);
  if (std::optional<Diagnostic> error = readFiles(options, *record, reader)) return *error;
  if (std::optional<Diagnostic> error = applyOverrides(options, sources, reader)) return *error;
  detectIdentity(options.machine, reader.readADump(), *record);
  if (!reader.readADump()) reader.applyAutomaticTemplates();
  return Config(record);
}

}  // namespace

std::map<std::string, std::string> processEnvironment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (hasText(*entry, "=")) variables.emplace(textBefore(*entry, "="), textAfter(*entry, "="));
  }
  return variables;
}

Result<Config> load(const LoadOptions& options, Sources& sources) {
  Result<Config> config = loadOnce(options, sources, {});
  // A dump is in alphabetical order, so what its defaults expand to is known only at its end.
  NameSet expandedDefaults = config ? findExpandedDefaults(*config) : NameSet();
  if (expandedDefaults.empty()) return config;
  return loadOnce(options, sources, std::move(expandedDefaults));
}

}  // namespace condor_policy::config
