#include "engine/repository/ansible/host_files.h"

#include <algorithm>

#include "engine/repository/common/file_survey.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/jinja/filters.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::ansible {
namespace {

using config::Taken;

// Where a missing piece is worth a word.
bool isSurelyConfig(const std::string& path) {
  return containsIgnoreCase(path, "condor") && mayBeConfigPath(path) &&
         (hasText(path, "/config.d") || fileName(path).starts_with("condor_config"));
}

bool isFolderName(std::string_view path) {
  return path.ends_with('/') || path.ends_with(".d") || path.ends_with("/etc/condor") ||
         path.ends_with("/etc/condor-ce");
}

// Outside any section, ini_file writes `option = value`, which is a setting.
bool setsPlainOption(const Data& arguments) {
  return arguments["section"].str().empty() && arguments["option"].is(DataKind::Text) &&
         arguments.find("value") != nullptr &&
         (arguments.find("state") == nullptr || arguments["state"].str() == "present");
}

std::string pathOf(const Data& value) {
  return value.is(DataKind::Text) ? value.str() : std::string(config::kHoleText);
}

bool isFoundIn(std::string_view text, const Data& pattern, TaskVariables& variables) {
  return jinja::applyFilter("?search", {variables, Data::text(text), {pattern}}).asBoolean();
}

// The manifest that a task gives as a template or as a text.
TracedText manifestOf(const ModuleCall& call, TaskVariables& variables, const Tree& tree) {
  if (call.arguments["definition"].is(DataKind::Text))
    return variables.expand(call.arguments["definition"].fromVariable({})).asText();
  const Data name = variables.expand(call.arguments[call.module == "k8s" ? "template" : "src"]);
  const std::optional<std::string> path =
      name.is(DataKind::Text) ? variables.findFile(name, "templates") : std::nullopt;
  const bool mayCount = path && isYamlName(withoutTemplateEnding(*path)) && tree.mentions(*path) &&
                        tree.mentions(*path, "kind: ConfigMap");
  const SourceFile* const file = mayCount ? tree.open(*path) : nullptr;
  if (file == nullptr) return {};
  Output out;
  jinja::render(textOf(*file), variables, {}, out);
  return out.failure() ? TracedText() : out.asText();
}

std::vector<TracedText> configsIn(const TracedText& manifest) {
  if (!containsIgnoreCase(manifest.str(), "condor")) return {};
  const Result<std::vector<Data>> documents = parseYaml(manifest);
  if (!documents) return {};
  std::vector<TracedText> texts;
  for (const Data& document : *documents) {
    for (const auto& [key, text] : membersAt(document, "data")) {
      if (looksLikeConfig(text.str())) texts.push_back(text.asText());
    }
  }
  return texts;
}

// A file of the repository, or a block in one, as a task installs it.
Installation installedBy(const TaskScope& scope, const Span& task, const std::string& source,
                         std::string_view destination) {
  return {.destination = std::string(destination), .source = source, .taken = scope.taken, .span = task};
}

}  // namespace

bool HostFiles::handles(std::string_view module) {
  return isWordOf(module,
                  "template win_template copy win_copy assemble blockinfile lineinfile win_lineinfile "
                  "replace ini_file file get_url shell command raw script k8s");
}

void HostFiles::run(const ModuleCall& call, const TaskScope& scope) {
  TaskVariables variables(state_, scope);
  FileTask task{call, scope, variables, {}};
  const std::string_view module = call.module;
  if (module == "k8s") return applyConfigMap(task);
  if (module == "template" && scope.taken != Taken::No) applyConfigMap(task);
  if (isWordOf(module, "shell command raw script")) return runScript(task);
  for (const std::string_view key : {"name", "destfile", "path", "dest"}) {
    if (task.has(key)) task.destination = pathOf(task.argument(key));
  }
  if (task.destination.empty()) return;
  if (module.ends_with("template") || module.ends_with("copy")) return copy(task);
  task.destination = normalPath(task.destination);
  if (!mayBeConfigPath(task.destination)) return;
  if (module == "assemble") return assemble(task);
  if (module == "blockinfile") return editBlock(task);
  if (module.ends_with("lineinfile")) return editLine(task);
  if (module == "file") return changeFile(task);
  if (module == "ini_file" && setsPlainOption(call.arguments)) {
    const TracedText name = task.argument("option").asText();
    if (scope.taken == Taken::Yes && !name.hasHole())
      removeLines(task, Data::text(cat(R"(^\s*)", name.str(), R"(\s*=)")), true);
    const TracedText option = call.arguments["option"].asText();
    const TracedText line =
        joinTexts({option, madeAt(" = ", option.span()), jinja::printed(call.arguments["value"])}, "");
    PlacedFile file = blockFor(task, Data::text(line));
    file.installation.appends = true;
    return place(std::move(file));
  }
  noteUnseen(task, cat("a '", module, "' task changes ", task.destination));
}

void HostFiles::addUnseen(const Span& span, std::string clause) {
  if (!hasItem(deployment_.unseen, clause, &Note::message))
    deployment_.unseen.push_back({span, std::move(clause)});
}

void HostFiles::noteUnseen(const FileTask& task, std::string clause) {
  if (task.scope.taken != Taken::No && isSurelyConfig(task.destination))
    addUnseen(task.call.span, std::move(clause));
}

void HostFiles::place(PlacedFile file) {
  Installation& installation = file.installation;
  if (!state_.budget.spend(20 + files_.size() / 16)) return;
  if (file.pending && mayBeConfigPath(installation.destination)) {
    TaskVariables variables(state_, file.scope);
    variables.startTemplate(installation.source);
    Output out;
    jinja::render(*file.pending, variables, file.settings, out);
    installation.text = out.asConfig();
    installation.failure = out.failure();
    // `content: "{{ text }}"` is written where the variable is set.
    const Span first = installation.text->text.trimmed().spanOf({0, 1});
    if (first && first.file != file.pending->span().file &&
        matchesWildcard(trim(file.pending->str()), "{{*}}") &&
        installation.span.file == file.pending->span().file) {
      installation.source = first.file->name();
      installation.span = first;
    }
    file.pending.reset();
  }
  files_.push_back(std::move(file));
}

HostFiles::PlacedFile HostFiles::fileFor(const FileTask& task, const std::string& source) const {
  state_.usedFiles.insert(source);
  PlacedFile file{installedBy(task.scope, task.call.span, source, normalPath(task.destination))};
  const SourceFile* const opened =
      task.call.module.ends_with("template") ? state_.site.tree().open(source) : nullptr;
  if (opened == nullptr) return file;
  file.pending = textOf(*opened);
  file.scope = task.scope;
  for (const auto& [name, value] : task.call.arguments.members()) {
    if (name.ends_with("_blocks")) file.settings.set(name, dataOf(jinja::switchOf(task.argument(name))));
    if (name.ends_with("_string")) file.settings.set(name, value);
  }
  return file;
}

HostFiles::PlacedFile HostFiles::blockFor(const FileTask& task, const Data& text) const {
  return {
      .installation = installedBy(task.scope, task.call.span, task.scope.file, normalPath(task.destination)),
      .pending = jinja::printed(text.fromVariable({})),
      .settings = {.literalBackslashes = true},
      .scope = task.scope};
}

void HostFiles::addTemplate(const std::string& path, const TaskScope& scope, const Span& span) {
  const SourceFile* const file = state_.site.tree().open(path);
  if (file == nullptr) return;
  state_.usedFiles.insert(path);
  place({.installation = installedBy(scope, span, path, span ? config::kHoleText : ""),
         .pending = textOf(*file),
         .scope = scope});
}

void HostFiles::addText(const Data& text, const TaskScope& scope) {
  const Span span = text.variable();
  if (span)
    place({.installation = installedBy(scope, span, span.file->name(), config::kHoleText),
           .pending = text.asText(),
           .scope = scope});
}

void HostFiles::copy(const FileTask& task) {
  const Data content = task.call.arguments["content"];
  if (content.is(DataKind::Text)) {
    if (mayBeConfigPath(task.destination) || hasText(content.str(), "=")) place(blockFor(task, content));
    return;
  }
  const Tree& tree = state_.site.tree();
  const Data name = task.argument("src");
  const bool isRemote = jinja::switchOf(task.argument("remote_src")) == true;
  const bool isTemplate = task.call.module.ends_with("template");
  const std::optional<std::string> source =
      isRemote ? std::nullopt : task.variables.findFile(name, isTemplate ? "templates" : "files");
  if (!source) {
    const std::string shown = Data::text(task.destination).asText().display();
    if (!isRemote || !copyOnHost(task, pathOf(name)))
      noteUnseen(task, cat("the source of ", shown, " is not in the repository"));
    return;
  }
  const std::string parent =
      tree.hasFile(*source) || !name.str().ends_with('/') ? pathIn(*source, "..") : *source;
  for (const std::string& path : tree.hasFile(*source) ? std::span(&*source, 1) : tree.under(*source)) {
    PlacedFile file = fileFor(task, path);
    if (path != *source || isFolderName(task.destination))
      file.installation.destination = pathIn(task.destination, pathBelow(parent, path));
    if (isSurelyConfig(file.installation.destination) &&
        textAt(tree, path).str().starts_with("$ANSIBLE_VAULT")) {
      addUnseen(task.call.span, cat(path, " is encrypted"));
    } else {
      place(std::move(file));
    }
  }
}

bool HostFiles::copyOnHost(const FileTask& task, const std::string& from) {
  const std::string source = normalPath(from);
  std::vector<PlacedFile> copies;
  for (const PlacedFile& file : files_) {
    const std::string& path = file.installation.destination;
    if (source != config::kHoleText && (path == source || path.starts_with(source + '/')))
      copies.push_back(file);
  }
  const bool joins = task.call.module == "assemble";
  std::ranges::stable_sort(
      copies, {}, [](const PlacedFile& file) -> const std::string& { return file.installation.destination; });
  for (PlacedFile& file : copies) {
    Installation& installation = file.installation;
    const bool goesInside = installation.destination == source && isFolderName(task.destination);
    installation.destination =
        joins        ? task.destination
        : goesInside ? pathIn(task.destination, fileName(source))
                     : normalPath(task.destination + installation.destination.substr(source.size()));
    installation.appends = installation.appends || (joins && &file != copies.data());
    installation.taken = takenWithin(task.scope.taken, installation.taken);
    place(std::move(file));
  }
  return !copies.empty();
}

void HostFiles::assemble(const FileTask& task) {
  const Data name = task.argument("src");
  const bool isLocal = task.has("remote_src") && jinja::switchOf(task.argument("remote_src")) == false;
  const std::optional<std::string> folder = isLocal ? task.variables.findFile(name, "files") : std::nullopt;
  if (!folder) {
    if (!copyOnHost(task, pathOf(name)))
      noteUnseen(task, cat("the parts of ", task.destination, " are not in the repository"));
    return;
  }
  bool appends = false;
  for (const std::string& path : filesIn(state_.site.tree(), *folder)) {
    if (task.has("regexp") && !isFoundIn(fileName(path), task.argument("regexp"), task.variables)) continue;
    PlacedFile file = fileFor(task, path);
    file.installation.appends = std::exchange(appends, true);
    place(std::move(file));
  }
}

void HostFiles::editBlock(const FileTask& task) {
  const Data block = firstMember(task.call.arguments, {"block", "content"});
  PlacedFile file = blockFor(task, block);
  file.installation.appends = true;
  file.marker = cat(task.argument("marker").str(), '\n', task.argument("marker_begin").str());
  if (task.scope.taken == Taken::Yes && !hasText(file.marker, config::kHoleText)) {
    // The new block takes the place of one with the same marker.
    std::erase_if(files_, [&file](const PlacedFile& old) {
      return old.marker == file.marker && old.installation.destination == file.installation.destination;
    });
  }
  if (block.is(DataKind::Text) && task.argument("state").str() != "absent") place(std::move(file));
}

void HostFiles::removeLines(const FileTask& task, const Data& pattern, bool all) {
  for (auto file = files_.rbegin(); file != files_.rend(); ++file) {
    Installation& installation = file->installation;
    if (installation.destination != task.destination || installation.taken == Taken::No) continue;
    const Tree& tree = state_.site.tree();
    TracedText text = installation.text ? installation.text->text : textAt(tree, installation.source);
    if (!installation.text && tree.open(installation.source) == nullptr) continue;
    bool found = false;
    for (std::size_t end = text.size(); end > 0 && (all || !found) && !state_.budget.isSpent();) {
      const std::size_t begin = text.str().rfind('\n', end - 1) + 1;
      const std::string line = text.str().substr(begin, end - begin);
      const bool matches = pattern.is(DataKind::Text) ? isFoundIn(line, pattern, task.variables)
                                                      : trimRight(line) == task.argument("line").str();
      if (matches && !line.empty()) {
        // Spaces keep the places of the template's conditions.
        TracedText edited = text.slice({0, begin});
        edited.append(madeAt(std::string(line.size(), ' '), text.spanOf({begin, end})));
        edited.append(text, {end, text.size()});
        text = std::move(edited);
        found = state_.budget.spend(text.size() / 16);
      }
      end = begin > 0 ? begin - 1 : 0;
    }
    if (found && !installation.text) installation.text.emplace();
    if (found) installation.text->text = std::move(text);
    if ((found && !all) || !installation.appends) return;
  }
}

void HostFiles::editLine(const FileTask& task) {
  const bool removes = task.argument("state").str() == "absent";
  if (jinja::switchOf(task.argument("backrefs")) == true)
    return noteUnseen(task, cat("a 'lineinfile' task edits ", task.destination));
  const Data line = task.call.arguments["line"];
  if (task.scope.taken == Taken::Yes)
    removeLines(task, task.argument(task.has("regex") ? "regex" : "regexp"), removes);
  if (removes || !line.is(DataKind::Text)) return;
  PlacedFile file = blockFor(task, line);
  file.installation.appends = true;
  // With `line: "{{ item }}"`, findings and fixes belong where the item is written.
  const TracedText whole = task.argument("line").asText();
  const Span first = whole.empty() ? Span() : whole.spanOf({0, 1});
  if (matchesWildcard(trim(line.str()), "{{*}}") && first && first.file == task.call.span.file) {
    Output out;
    out.write(whole);
    file.installation.text = out.asConfig();
    file.pending.reset();
  }
  place(std::move(file));
}

void HostFiles::changeFile(const FileTask& task) {
  const std::string state = task.argument("state").str();
  if (state == "link" || state == "hard") {
    const std::string target = pathOf(task.argument("src"));
    if (!copyOnHost(task, pathIn(pathIn(task.destination, ".."), target)))
      noteUnseen(task, cat(task.destination, " is a link to a file that is not in the repository"));
  }
  if (state != "absent" || task.scope.taken == Taken::No || hasText(task.destination, config::kHoleText))
    return;
  for (PlacedFile& file : files_) {
    Installation& installation = file.installation;
    if (installation.taken != Taken::No && (installation.destination == task.destination ||
                                            installation.destination.starts_with(task.destination + '/')))
      installation.taken = task.scope.taken == Taken::Yes ? Taken::No : Taken::Unknown;
  }
}

// Where a pod mounts it is not followed.
void HostFiles::applyConfigMap(const FileTask& task) {
  for (const TracedText& text : configsIn(manifestOf(task.call, task.variables, state_.site.tree()))) {
    Output out;
    out.write(text);
    const Span first = text.trimmed().spanOf({0, 1});
    if (!first) continue;
    Installation file = Installation::of("", first.file->name(), out, first);
    file.taken = task.scope.taken;
    place({std::move(file)});
  }
  for (const auto& [key, text] : membersAt(task.call.arguments["definition"], "data")) {
    if (!containsIgnoreCase(key + text.str(), "condor") ||
        !looksLikeConfig(task.variables.expand(text).str()))
      continue;
    PlacedFile file = blockFor(task, text);
    file.installation.destination = cat(config::kHoleText, '/', key);
    place(std::move(file));
  }
}

void HostFiles::runScript(const FileTask& task) {
  const Tree& tree = state_.site.tree();
  const Data written = task.has("cmd") ? task.call.arguments["cmd"] : task.call.freeForm;
  TracedText script = task.variables.expand(written.fromVariable({})).asText();
  if (task.call.module == "script") {
    const std::vector<TracedText> words = wordsOf(script);
    const std::optional<std::string> path =
        words.empty() ? std::nullopt : task.variables.findFile(Data::text(words.front()), "files");
    script = path && tree.mentions(*path) ? textAt(tree, *path) : TracedText();
  }
  if (hasText(script.str(), "get.htcondor.org") && task.scope.taken != Taken::No)
    addUnseen(task.call.span, "a task runs get_htcondor, which writes configuration");
  // A script that an earlier task has put on the host.
  for (const TracedText& word : wordsOf(script)) {
    const auto isIt = [&word](const PlacedFile& file) {
      return file.installation.destination == word.str() && word.str().starts_with('/');
    };
    const auto file = std::find_if(files_.rbegin(), files_.rend(), isIt);
    if (file != files_.rend() && state_.budget.spend(files_.size() / 16)) followScript(task, scriptIn(*file));
  }
  // `command` has no shell, so it cannot redirect, but it can start one.
  if (!containsIgnoreCase(script.str(), "condor") ||
      (task.call.module == "command" && !hasText(script.str(), "sh -")))
    return;
  followScript(task, script);
}

TracedText HostFiles::scriptIn(const PlacedFile& file) const {
  TracedText text = textAt(state_.site.tree(), file.installation.source);
  if (file.installation.text)
    text = file.installation.text->tags.empty() ? file.installation.text->text : TracedText();
  if (file.pending) {
    TaskVariables variables(state_, file.scope);
    Output out;
    jinja::render(*file.pending, variables, file.settings, out);
    text = out.asText();
  }
  return shell::hasShellLine(text.str()) ? text : TracedText();
}

void HostFiles::followScript(const FileTask& task, const TracedText& script) {
  if (!containsIgnoreCase(script.str(), "condor") || !state_.budget.spend(script.size())) return;
  Deployment effects;
  shell::readScript(script, {.workingFolder = task.argument("chdir").str(), .taken = task.scope.taken},
                    effects);
  for (Installation& installation : effects.files) place({std::move(installation)});
  for (Note& note : effects.unseen) addUnseen(note.span, std::move(note.message));
}

Deployment HostFiles::finish() && {
  for (PlacedFile& file : files_) {
    // A block for another program says nothing about the file of tasks that holds it.
    if (!isBlock(file.installation) || file.installation.text)
      deployment_.files.push_back(std::move(file.installation));
  }
  return std::move(deployment_);
}

}  // namespace condor_policy::repository::ansible
