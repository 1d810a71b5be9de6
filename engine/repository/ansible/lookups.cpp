// Finds the files that a task names, and answers lookup(), query() and with_*.
#include <algorithm>

#include "engine/repository/ansible/variables.h"
#include "engine/repository/jinja/filters.h"

namespace condor_policy::repository::ansible {
namespace {

bool namesASystem(std::string_view text) {
  return matchesAnyWildcard(
      toLower(text),
      {"*redhat*",     "*debian*", "*centos*", "*ubuntu*",  "*rocky*", "*alma*", "*suse*", "*fedora*",
       "*scientific*", "*rhel*",   "*amazon*", "*windows*", "yum",     "apt",    "dnf",    "el*",
       "6*",           "7*",       "8*",       "9*",        "1*",      "2*"});
}

}  // namespace

std::vector<std::string> TaskVariables::searchPath(std::string_view kind) const {
  std::vector<std::string> bases(scope_.roles.rbegin(), scope_.roles.rend());
  if (!scope_.file.empty()) bases.push_back(pathIn(scope_.file, ".."));
  // An included file of tasks is sought beside the one that names it first.
  if (kind == "tasks" && !scope_.file.empty()) std::rotate(bases.begin(), bases.end() - 1, bases.end());
  bases.push_back(scope_.playbookFolder);
  std::vector<std::string> folders;
  for (const std::string& base : bases) {
    folders.push_back(pathIn(base, kind));
    folders.push_back(base);
  }
  if (kind == "tasks" && !scope_.file.empty()) std::swap(folders[0], folders[1]);
  if (!template_.empty()) folders.push_back(pathIn(template_, ".."));
  // For a name that starts with role_path or playbook_dir.
  folders.emplace_back(".");
  return folders;
}

std::optional<std::string> TaskVariables::findFile(const Data& name, std::string_view kind) {
  if (name.str().empty() || !budget().spend(10)) return std::nullopt;
  if (!name.isKnown()) return findOpenName(name.asText(), kind);
  const Tree& tree = state_.site.tree();
  for (const std::string& folder : searchPath(kind)) {
    const std::string path = pathIn(folder, name.str());
    if (tree.hasFile(path) || (path != "." && tree.hasFolder(path))) return path;
  }
  return std::nullopt;
}

// "{{ ansible_os_family }}.yml" stands for each file that fits, one in each run.
std::optional<std::string> TaskVariables::findOpenName(const TracedText& name, std::string_view kind) {
  const std::vector<config::Range> holes = name.holes();
  const std::string before = name.str().substr(0, holes.front().begin);
  const std::string after = name.str().substr(holes.back().end);
  const std::string tags(name.spanOf({holes.front().begin, holes.back().end}).text());
  if (const auto chosen = state_.choices.fileNames.find(tags); chosen != state_.choices.fileNames.end())
    return chosen->second.empty() ? std::nullopt
                                  : findFile(Data::text(cat(before, chosen->second, after)), kind);
  if (state_.openFileName || scope_.taken == config::Taken::No || tags.empty() || hasText(tags, "item") ||
      (before.empty() && after.empty()))
    return std::nullopt;

  const bool isSystem = matchesAnyWildcard(tags, {"*os_family*", "*distribution*", "*pkg_mgr*"});
  const Tree& tree = state_.site.tree();
  std::set<std::string> values;
  bool matters = false;
  for (const std::string& folder : searchPath(kind)) {
    std::string start = pathIn(folder, before + "x");
    start.pop_back();
    for (const std::string& path : tree.under(pathIn(start + "x", ".."))) {
      if (!budget().spend()) return std::nullopt;
      if (path.size() <= start.size() + after.size() || !path.starts_with(start) || !path.ends_with(after))
        continue;
      const std::string value = path.substr(start.size(), path.size() - start.size() - after.size());
      if (hasText(value, "/") || value == "main" || path == scope_.file || (isSystem && !namesASystem(value)))
        continue;
      values.insert(value);
      matters = matters || containsIgnoreCase(path, "condor") || tree.mentions(path);
    }
    if (!values.empty()) break;
  }
  if (matters) state_.openFileName = {tags, std::move(values)};
  return std::nullopt;
}

std::optional<TracedText> TaskVariables::templateNamed(const std::string& name) {
  const std::optional<std::string> path = findFile(Data::text(name), "templates");
  const SourceFile* const file = path ? state_.site.tree().open(*path) : nullptr;
  if (file == nullptr) return std::nullopt;
  state_.usedFiles.insert(file->name());
  return textOf(*file);
}

Data TaskVariables::firstFound(const Data::Items& terms) {
  for (const Data& term : terms) {
    const bool isMap = term.is(DataKind::Map);
    for (const Data& name : oneOrMany(isMap ? term["files"] : term)) {
      for (const Data& folder : oneOrMany(term.find("paths") != nullptr ? term["paths"] : Data::text("."))) {
        const Data path = jinja::arithmetic("~", jinja::arithmetic("~", folder, Data::text("/")), name);
        const bool wasOpen = state_.openFileName.has_value();
        for (const std::string_view kind : {"vars", "tasks", "templates", "files"}) {
          if (const std::optional<std::string> found =
                  findFile(name.str().starts_with('/') ? name : path, kind))
            return Data::list({Data::text(*found)});
        }
        // None of the files that fit may be the one.
        if (!wasOpen && state_.openFileName) state_.openFileName->second.insert("");
      }
    }
  }
  return Data::list({});
}

Data TaskVariables::queryFiles(const std::string& plugin, const Data::Items& terms) {
  const Tree& tree = state_.site.tree();
  Data::Items results;
  for (const Data& term : terms) {
    if (!term.isKnown()) return {};
    if (plugin == "filetree") {
      const std::optional<std::string> folder = findFile(term, "files");
      if (!folder) return {};
      for (const std::string& path : tree.under(*folder))
        results.push_back(Data::map({{"state", Data::text("file")},
                                     {"src", Data::text(path)},
                                     {"path", Data::text(path.substr(folder->size() + 1))},
                                     {"mode", Data()}}));
      continue;
    }
    if (plugin == "fileglob") {
      const std::string parent = pathIn(term.str(), "..");
      const std::optional<std::string> folder =
          parent == "." ? searchPath("files").front() : findFile(Data::text(parent), "files");
      if (!folder) return {};
      for (const std::string& path : filesIn(tree, *folder)) {
        if (matchesWildcard(fileName(path), fileName(term.str())) && !fileName(path).starts_with('.'))
          results.push_back(Data::text(path));
      }
      continue;
    }
    const std::optional<std::string> path = findFile(term, plugin == "file" ? "files" : "templates");
    const SourceFile* const file = path ? tree.open(*path) : nullptr;
    if (file == nullptr || file->text().starts_with("$ANSIBLE_VAULT") ||
        !budget().spend(file->text().size() / 16))
      return {};
    state_.usedFiles.insert(file->name());
    const TracedText text = textOf(*file);
    Output out;
    if (plugin == "template") jinja::render(text, *this, {}, out);
    if (out.failure()) return {};
    results.push_back(
        Data::text(plugin == "template" ? out.asText() : text.slice({0, trimRight(text.str()).size()})));
  }
  return Data::list(std::move(results));
}

Data TaskVariables::query(const std::string& plugin, const Data::Items& terms) {
  Data all = Data::list(terms);
  const auto filtered = [this](const std::string& filter, const Data& subject, Data::Items arguments) {
    return jinja::applyFilter(filter, {*this, subject, std::move(arguments)});
  };
  if (plugin == "list") return all;
  if (plugin == "items") return filtered("flatten", all, {Data::integer(1)});
  if (plugin == "flattened") return filtered("flatten", all, {});
  if (plugin == "dict" && terms.size() == 1) return filtered("dict2items", terms[0], {});
  if (plugin == "together" && terms.size() == 2) return filtered("zip", terms[0], {terms[1]});
  if ((plugin == "nested" || plugin == "cartesian") && terms.size() == 2)
    return filtered("product", terms[0], {terms[1]});
  if (plugin == "indexed_items")
    return filtered("zip", filtered("(range", Data::null(), {filtered("length", all, {})}), {all});
  if (plugin == "vars" && terms.size() == 1 && terms[0].isKnown())
    return Data::list({variable(terms[0].str())});
  if (plugin == "subelements" && terms.size() >= 2 && terms[0].is(DataKind::List)) {
    Data pairs = Data::list({});
    for (const Data& item : terms[0].items()) {
      const Data inner = jinja::attributeOf(item, terms[1], *this);
      if (!inner.is(DataKind::Undefined))
        pairs = filtered("list",
                         jinja::arithmetic("+", pairs, filtered("product", Data::list({item}), {inner})), {});
    }
    return pairs;
  }
  if (plugin == "first_found") return firstFound(terms);
  return isWordOf(plugin, "file template fileglob filetree") ? queryFiles(plugin, terms) : Data();
}

}  // namespace condor_policy::repository::ansible
