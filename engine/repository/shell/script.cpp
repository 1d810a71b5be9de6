#include "engine/repository/shell/script.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/interpreter.h"
#include "engine/repository/shell/options.h"
#include "engine/repository/shell/render.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::shell {
namespace {

void addResults(const ShellSession& session, config::Taken taken, Deployment& deployment) {
  Deployment own;
  session.describe(own);
  for (Installation& file : own.files) {
    file.taken = takenWithin(taken, file.taken);
    deployment.files.push_back(std::move(file));
  }
  if (taken == config::Taken::No) return;
  addAll(deployment.unseen, own.unseen);
  // Otherwise they are for the tools that it calls.
  if (session.startsMaster()) addAll(deployment.environment, own.environment);
}

// By its name, or for a name without an ending by its first line. It also has to mention HTCondor.
bool isCondorScript(const Tree& tree, const std::string& path) {
  if (path.ends_with(".sh") || path.ends_with(".bash")) return tree.mentions(path);
  const std::string_view name = fileName(path);
  const std::size_t dot = name.rfind('.');
  const bool mayBeOne = dot == std::string_view::npos ||
                        isWordOf(name.substr(dot + 1), "ksh zsh sbatch slurm pbs lsf sge job init postinst");
  return mayBeOne && tree.mentions(path) && hasShellLine(textAt(tree, path).str());
}

// A kickstart file or an Apptainer definition.
bool hasPostSection(const Tree& tree, const std::string& path) {
  static const std::vector<std::string> kNames = {"*.ks",        "*.def",        "*ks.cfg",   "ks*.cfg",
                                                  "*kickstart*", "Singularity*", "Apptainer*"};
  return matchesAnyWildcard(fileName(path), kNames) && !path.ends_with(".md") && tree.mentions(path) &&
         tree.mentions(path, "\n%post");
}

TracedText postSectionsOf(const TracedText& text) {
  TracedText script;
  bool isInside = false;
  for (const TracedText& line : linesOf(withPlainLineEnds(text))) {
    const std::string& chars = line.str();
    if (chars.size() > 1 && chars[0] == '%' && isLetter(chars[1])) {
      const std::string_view word = splitAny(chars, " \t\n").front();
      if (word != "%include") isInside = word == "%post" && !containsIgnoreCase(chars, "python");
    } else if (isInside) {
      script.append(line);
    }
  }
  return script;
}

}  // namespace

std::string nameOfFolder(const Tree& tree, const std::string& folder, std::string_view fallback) {
  const bool isRoot = folder == "." || hasItem(tree.roots(), folder);
  return std::string(isRoot ? fallback : fileName(folder));
}

bool hasShellLine(std::string_view text) {
  const auto isShell = [](std::string_view word) { return isWordOf(word, "sh bash dash ash ksh zsh"); };
  return text.starts_with("#!") && std::ranges::any_of(splitAny(textBefore(text, "\n"), " \t\r/!"), isShell);
}

bool configuresCondor(const Deployment& deployment) {
  const auto isConfig = [](const Installation& file) {
    return file.text || mayBeConfigPath(file.destination);
  };
  const auto setsKnob = [](const auto& variable) {
    return startsWithIgnoreCase(variable.name.str(), "_condor_");
  };
  return std::ranges::any_of(deployment.files, isConfig) ||
         std::ranges::any_of(deployment.environment, setsKnob);
}

void readScript(const TracedText& script, const ScriptSetting& setting, Deployment& deployment) {
  ShellSession session(setting.tree, Data::map({}));
  if (!setting.checkout.empty()) session.setCheckout(setting.checkout);
  if (!setting.workingFolder.empty()) session.changeFolder(setting.workingFolder);
  for (const auto& [name, value] : setting.environment.members())
    session.exportVariable(madeAt(name, value.variable()), Data::text(asShellText(value, value.variable())));
  session.runScript(script);
  addResults(session, setting.taken, deployment);
}

Deployments readScripts(const Tree& tree, const Data& given, std::set<std::string> followed) {
  std::vector<std::pair<std::string, Deployment>> found;
  for (const std::string& path : tree.files()) {
    if (followed.contains(path)) continue;
    const bool isScript = isCondorScript(tree, path);
    if (!isScript && !hasPostSection(tree, path)) continue;
    ShellSession session(&tree, given);
    session.setCheckout(parentPath(path));
    session.runScript(isScript ? textAt(tree, path) : postSectionsOf(textAt(tree, path)));
    for (const std::string& called : session.scripts()) {
      if (called != path) followed.insert(called);
    }
    const std::string_view name = fileName(path);
    Deployment deployment{.name = std::string(name.substr(0, name.rfind('.'))),
                          .reason = cat("the script ", path),
                          .pool = parentPath(path)};
    addResults(session, config::Taken::Yes, deployment);
    if (configuresCondor(deployment)) found.emplace_back(path, std::move(deployment));
  }
  Deployments deployments;
  for (auto& [path, deployment] : found) {
    if (!followed.contains(path)) deployments.push_back(std::move(deployment));
  }
  return deployments;
}

}  // namespace condor_policy::repository::shell
