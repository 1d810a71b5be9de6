#include "engine/repository/installed_files.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "engine/repository/common/file_survey.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/readers.h"
#include "engine/source/collections.h"

namespace condor_policy::repository {
namespace {

using config::InstallStage;
using config::Taken;

// Nothing if the path alone does not show that HTCondor reads the file.
std::optional<InstallStage> stageAt(const std::string& path) {
  const std::string folder = parentPath(path);
  const std::string_view name = fileName(path);
  if (fileName(folder) == "config.d" ||
      (fileName(folder) == "config" && containsIgnoreCase(folder, "condor")))
    return folder.starts_with("/usr/share/") ? InstallStage::Packaged : InstallStage::Fragment;
  if (name == "condor_config") return InstallStage::Root;
  if (name == "condor_config.local") return InstallStage::Local;
  return std::nullopt;
}

// Parts with an unknown destination are separate files.
std::string pathOf(const ConfigPart& part) {
  const Installation& installation = *part.installation;
  if (installation.destination.empty()) return cat(installation.source, ":", installation.span.begin);
  const std::string path = normalPath(installation.destination);
  const bool isUnnamed = hasText(fileName(path), config::kHoleText) && !installation.appends;
  return isUnnamed ? cat(path, "-", fileName(installation.source), "-", installation.span.begin) : path;
}

config::RenderedText textOfPart(const ConfigPart& part, const config::Renderer& render) {
  if (part.installation->text) return *part.installation->text;
  const std::shared_ptr<const config::Rendering> rendering = render(*part.source);
  return rendering ? rendering->text : config::RenderedText{textOf(*part.source)};
}

void appendPart(config::RenderedText& whole, const config::RenderedText& part, Taken taken,
                const Span& span) {
  if (taken != Taken::Yes)
    whole.tags.push_back({config::ControlTagKind::Open, whole.text.size(), span, taken});
  for (config::ControlTag tag : part.tags) {
    tag.offset += whole.text.size();
    whole.tags.push_back(tag);
  }
  whole.text.append(part.text);
  if (!part.text.str().ends_with('\n')) whole.text.append(madeAt("\n", span));
  if (taken != Taken::Yes) whole.tags.push_back({config::ControlTagKind::Close, whole.text.size(), span});
}

// The daemons see the same variables as the scripts that start them.
config::RenderedText withEnvironment(config::RenderedText rendered,
                                     const std::vector<EnvironmentVariable>& environment) {
  constexpr std::string_view kCall = "$ENV(";
  for (std::size_t at = 0; (at = rendered.text.str().find(kCall, at)) != std::string::npos; ++at) {
    const std::string& text = rendered.text.str();
    const std::size_t end = text.find_first_of(")\n", at);
    if (end == std::string::npos) break;
    const std::string_view name =
        textBefore(std::string_view(text).substr(0, end).substr(at + kCall.size()), ":");
    const auto variable = std::find_if(environment.rbegin(), environment.rend(),
                                       [name](const auto& one) { return one.name.str() == name; });
    // An empty one is there to be filled in when the container starts.
    if (variable == environment.rend() || text[end] != ')' || variable->value.empty() ||
        variable->value.str().find_first_of("$\n") != std::string::npos)
      continue;
    TracedText changed = rendered.text.slice({0, at});
    changed.append(printedAt(variable->value, rendered.text.spanOf({at, end + 1}), variable->name.span()));
    for (config::ControlTag& tag : rendered.tags)
      tag.offset += tag.offset > at ? changed.size() - (end + 1) : 0;
    changed.append(rendered.text, {end + 1, text.size()});
    rendered.text = std::move(changed);
  }
  return rendered;
}

config::InstalledFile joined(const std::vector<ConfigPart>& parts,
                             const std::vector<EnvironmentVariable>& environment, const Data& given) {
  const ConfigPart& first = parts.front();
  config::InstalledFile file{pathOf(first), first.stage};
  for (const ConfigPart& part : parts) addOnce(file.sources, part.source);
  const bool readsEnvironment = !environment.empty() && hasText(first.source->text(), "$ENV(");
  if (parts.size() == 1 && !first.installation->text && first.taken == Taken::Yes && !readsEnvironment)
    return file;

  const config::Renderer render = rendererFor(given);
  config::Rendering rendering;
  for (const ConfigPart& part : parts) {
    const Span span = part.installation->span ? part.installation->span : Span{part.source, 0, 0};
    appendPart(rendering.text, textOfPart(part, render), part.taken, span);
    if (!rendering.failure) rendering.failure = part.installation->failure;
  }
  rendering.text = withEnvironment(withGivenExpressions(std::move(rendering.text), given), environment);
  file.rendering = std::make_shared<const config::Rendering>(std::move(rendering));
  return file;
}

std::optional<config::InstalledFile> environmentFile(const std::vector<EnvironmentVariable>& environment) {
  constexpr std::string_view kPrefix = "_condor_";
  std::map<std::string, const EnvironmentVariable*, LessIgnoreCase> last;
  for (const EnvironmentVariable& variable : environment) last[variable.name.str()] = &variable;
  config::InstalledFile file{"<environment>", InstallStage::Environment};
  Output out;
  for (const EnvironmentVariable& variable : environment) {
    const bool setsKnob =
        startsWithIgnoreCase(variable.name.str(), kPrefix) && variable.name.size() > kPrefix.size();
    const Span name = variable.name.span();
    if (!setsKnob || !name || last[variable.name.str()] != &variable) continue;
    const Span after{name.file, name.end, name.end};
    out.write(sliceFrom(variable.name, kPrefix.size()));
    out.write(madeAt(" = ", after));
    for (const TracedText& line : variable.value.split("\n")) {
      // A value from another file would give the statement no one place.
      if (line.span().file == name.file) {
        out.write(line);
      } else {
        out.print(line, name);
      }
      out.write(madeAt(" ", after));
    }
    out.write(madeAt("\n", after));
    addOnce(file.sources, name.file);
  }
  if (file.sources.empty()) return std::nullopt;
  file.rendering = std::make_shared<const config::Rendering>(config::Rendering{out.asConfig()});
  return file;
}

}  // namespace

std::optional<ConfigPart> asConfigPart(const Installation& installation, const Tree& tree,
                                       std::string_view root) {
  const std::string& path = installation.destination;
  if (path != root && !mayBeConfigPath(path)) return std::nullopt;
  const std::optional<InstallStage> stage =
      !path.empty() && path == root ? InstallStage::Root : stageAt(path);
  // Other programs have a config.d too.
  const bool isCertain = stage && (*stage == InstallStage::Root || *stage == InstallStage::Local ||
                                   containsIgnoreCase(parentPath(path), "condor"));
  const std::string_view name = fileName(path.empty() ? installation.source : path);
  if (!path.empty() && (isCertain ? isSkippedByHTCondor(name) : isOtherByName(name))) return std::nullopt;
  const SourceFile* const source = tree.open(installation.source);
  if (source == nullptr) return std::nullopt;
  // YAML that a reader gave up on cannot be told by its content, and must not pass in silence.
  const bool isGivenUp =
      path.empty() && installation.failure && installation.text && installation.text->text.empty();
  if (!isCertain && !isGivenUp) {
    const bool hasText = installation.text && !installation.failure;
    const FileKind kind = surveyFile(path.empty() && hasText ? "" : name,
                                     hasText ? installation.text->text.str() : source->text())
                              .kind;
    const bool isNearby = containsIgnoreCase(path, "condor") && !pool::isFragmentFolder(parentPath(path));
    if (kind != FileKind::Config && !(kind == FileKind::Doubtful && isNearby)) return std::nullopt;
  }
  return ConfigPart{&installation, source, stage.value_or(InstallStage::Other),
                    hasText(parentPath(path), "/condor-ce"), installation.taken};
}

std::vector<ConfigPart> partsInForce(const std::vector<ConfigPart>& parts) {
  std::vector<ConfigPart> inForce;
  for (const ConfigPart& part : parts) {
    if (part.taken == Taken::No) continue;
    const std::string path = pathOf(part);
    const auto isReplaced = [&path](const ConfigPart& earlier) { return pathOf(earlier) == path; };
    if (!part.installation->appends && part.taken == Taken::Yes) std::erase_if(inForce, isReplaced);
    // Of two texts for one file, either may be there in the end.
    for (ConfigPart& earlier : inForce) {
      if (!part.installation->appends && isReplaced(earlier)) earlier.taken = Taken::Unknown;
    }
    inForce.push_back(part);
  }
  return inForce;
}

std::vector<config::InstalledFile> installedFiles(const std::vector<ConfigPart>& inForce,
                                                  const std::vector<EnvironmentVariable>& environment,
                                                  const Data& given) {
  // HTCondor sorts the files of a folder. Of the others we keep the order of installation.
  std::map<std::tuple<InstallStage, std::size_t, std::string>, std::vector<ConfigPart>> byPlace;
  std::map<std::string, std::size_t> order;
  for (const ConfigPart& part : inForce) {
    const std::string path = pathOf(part);
    const std::size_t place =
        order.try_emplace(part.stage == InstallStage::Other ? path : parentPath(path), order.size())
            .first->second;
    byPlace[{part.stage, place, path}].push_back(part);
  }
  std::vector<config::InstalledFile> files;
  files.reserve(byPlace.size() + 1);
  for (const auto& [place, parts] : byPlace) {
    files.push_back(joined(parts, environment, given));
    if (files.size() > 1 && files.back().stage == InstallStage::Root)
      files.back().stage = InstallStage::Packaged;
  }
  if (std::optional<config::InstalledFile> file = environmentFile(environment))
    files.push_back(*std::move(file));
  return files;
}

}  // namespace condor_policy::repository
