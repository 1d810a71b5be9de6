#include "engine/repository/docker/compose.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/shell/options.h"
#include "engine/repository/shell/render.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::docker {
namespace {

constexpr int kMaxExtends = 10;

bool isComposeFile(std::string_view path) {
  const std::string_view name = fileName(path);
  return isYamlName(name) && (containsIgnoreCase(name, "compose") || name.starts_with("docker-stack"));
}

std::pair<std::string, Data> settingIn(const TracedText& line) {
  const auto [written, value] = shell::nameAndValue(line);
  const TracedText name = written.trimmed();
  return {name.str(), (value ? Data::text(*value) : Data::null()).fromVariable(name.span())};
}

// `environment` and `args` are a map, or a list of NAME=value.
Data settingsOf(const Data& value) {
  Data::Members members = value.members();
  for (const Data& item : value.items()) members.push_back(settingIn(item.asText()));
  return Data::map(std::move(members));
}

Data mergedServices(const Data& base, const Data& over) {
  Data::Items volumes = base["volumes"].items();
  addAll(volumes, over["volumes"].items());
  return base.mergedWith(over, true)
      .with("environment", settingsOf(base["environment"]).mergedWith(settingsOf(over["environment"]), false))
      .with("volumes", Data::list(std::move(volumes)));
}

class ComposeProject {
 public:
  ComposeProject(const std::string& path, Images& images, const Data& given)
      : path_(path),
        folder_(parentPath(path)),
        images_(images),
        tree_(images.tree()),
        document_(documentAt(path)),
        variables_(readVariableFile(tree_, inFolder(".env"), true).mergedWith(given, false)) {
    const std::size_t dot = path.rfind('.');
    const Data more = documentAt(cat(path.substr(0, dot), ".override", path.substr(dot)))["services"];
    const Data own = document_["services"];
    const Data all = own.mergedWith(more, false);
    for (const auto& [name, unused] : all.members()) {
      if (all[name].is(DataKind::Map))
        services_.emplace_back(name, mergedServices(extended(own[name], document_, 0), more[name]));
    }
    for (const auto& [name, service] : services_) {
      const std::optional<BuildRequest> request = buildOf(service);
      if (request && service.find("image") != nullptr)
        images.addName(filled(service["image"]).str(), *request);
    }
  }

  void read(Deployments& deployments) {
    for (const auto& [name, service] : services_) {
      const std::optional<BuildRequest> request = buildOf(service);
      Container container =
          request ? images_.build(*request) : images_.named(filled(service["image"]).str(), path_);
      setVariables(service, container.session);
      mount(service, container.session.files());
      if (service.find("working_dir") != nullptr)
        container.session.changeFolder(filled(service["working_dir"]).str());
      if (service.find("entrypoint") != nullptr) {
        container.entrypoint = commandOf(service["entrypoint"]);
        container.command.clear();
      }
      if (service.find("command") != nullptr) container.command = commandOf(service["command"]);
      Deployment deployment{
          .name = name, .reason = cat("the service '", name, "' in ", path_), .pool = path_};
      images_.start(container, deployment);
      if (shell::configuresCondor(deployment) || (!deployment.files.empty() && tree_.mentions(path_)))
        deployments.push_back(std::move(deployment));
    }
  }

 private:
  std::string inFolder(std::string_view name) const { return pathIn(folder_, name); }

  Data documentAt(const std::string& path) const {
    const Result<std::vector<Data>> documents = parseYaml(textAt(tree_, path), {.typed = false});
    return documents && !documents->empty() ? documents->front() : Data::undefined();
  }

  Data extended(const Data& service, const Data& document, int depth) const {
    const Data* const link = service.find("extends");
    if (link == nullptr || depth >= kMaxExtends) return service;
    const Data other = link->find("file") != nullptr ? documentAt(inFolder((*link)["file"].str())) : document;
    const std::string name = link->is(DataKind::Text) ? link->str() : (*link)["service"].str();
    return mergedServices(extended(other["services"][name], other, depth + 1), service);
  }

  Data variable(std::string_view name) const {
    if (name == "PWD") return Data::text(".");
    return variables_.find(name) != nullptr ? variables_[name] : Data();
  }

  TracedText filled(const Data& value) const {
    return shell::withVariables(value.asText(), "$$",
                                [this](std::string_view name) { return variable(name); });
  }

  Data filledSettings(const Data& value) const {
    Data::Members members = settingsOf(value).members();
    for (auto& [name, setting] : members)
      setting = (setting.is(DataKind::Null) ? variable(name) : Data::text(filled(setting)))
                    .fromVariable(setting.variable());
    return Data::map(std::move(members));
  }

  std::optional<BuildRequest> buildOf(const Data& service) const {
    const Data build = service["build"];
    if (!build.is(DataKind::Text) && !build.is(DataKind::Map)) return std::nullopt;
    const std::string context = inFolder(filled(build.is(DataKind::Text) ? build : build["context"]).str());
    const std::string name =
        build.find("dockerfile") != nullptr ? filled(build["dockerfile"]).str() : "Dockerfile";
    const std::string dockerfile = pathIn(context, name);
    if (!tree_.hasFile(dockerfile)) return std::nullopt;
    return BuildRequest{dockerfile, context, filledSettings(build["args"]), filled(build["target"]).str()};
  }

  void setVariables(const Data& service, shell::ShellSession& session) const {
    Data all = Data::map({});
    for (const Data& file : listOrText(service["env_file"])) {
      const std::string path = inFolder(filled(file.is(DataKind::Map) ? file["path"] : file).str());
      all = all.mergedWith(readVariableFile(tree_, path, true), false);
    }
    all = all.mergedWith(filledSettings(service["environment"]), false);
    for (const auto& [name, value] : all.members())
      session.exportVariable(madeAt(name, value.variable()), value);
  }

  void bind(const TracedText& source, const std::string& target, shell::MachineFiles& files) const {
    const std::string path = inFolder(source.str());
    files.remove(target, {});
    if (tree_.hasFile(path) || tree_.hasFolder(path)) return files.install(path, target, source.span());
    const std::string place = files.isFolder(target) ? joinPath(target, "*") : target;
    files.write(place, {{.source = path_, .text = holeFor(source.span()), .span = source.span()}}, {}, false);
  }

  void mount(const Data& service, shell::MachineFiles& files) const {
    std::map<std::string, TracedText> binds;
    for (const Data& volume : listOrText(service["volumes"])) {
      const shell::Arguments parts =
          volume.is(DataKind::Map) ? shell::Arguments{filled(volume["source"]), filled(volume["target"])}
                                   : filled(volume).split(":");
      // A named volume starts as a copy of the image's folder.
      const bool isPath = parts.size() > 1 && (parts[0].str().find_first_of("./~") == 0 ||
                                               parts[0].hasHole() || volume["type"].str() == "bind");
      if (isPath) binds[normalPath(parts[1].str())] = parts[0];
    }
    for (const auto& [target, source] : binds) bind(source, target, files);
    for (const std::string_view kind : {"configs", "secrets"}) {
      for (const Data& use : listOrText(service[kind])) {
        const std::string name = use.is(DataKind::Map) ? use["source"].str() : use.str();
        const std::string target =
            joinPath(kind == "configs" ? "/" : "/run/secrets",
                     use.find("target") != nullptr ? filled(use["target"]).str() : name);
        const Data definition = document_[kind][name];
        if (const Data* const content = definition.find("content")) {
          files.write(target, {{.source = path_, .text = filled(*content), .span = content->variable()}}, {},
                      false);
        } else {
          const Data* const file = definition.find("file");
          bind(file != nullptr ? filled(*file) : holeFor(definition.variable()), target, files);
        }
      }
    }
  }

  shell::Arguments commandOf(const Data& value) const {
    shell::Arguments words = mapEach(value.items(), [this](const Data& item) { return filled(item); });
    // The text is parted as a shell would, but nothing in it is expanded.
    for (const shell::ShellWord& word : shell::parseWords(filled(value), false)) {
      words.emplace_back();
      for (const shell::WordPart& part : word.parts) words.back().append(part.text);
    }
    return words;
  }

  std::string path_;
  std::string folder_;
  Images& images_;
  const Tree& tree_;
  Data document_;
  Data variables_;
  Data::Members services_;
};

}  // namespace

Data readVariableFile(const Tree& tree, const std::string& path, bool unquotes) {
  Data::Members members;
  for (const TracedText& line : textAt(tree, path).split("\r\n")) {
    if (line.str().starts_with('#') || !hasText(line.str(), "=")) continue;
    auto [name, value] = settingIn(sliceFrom(line, line.str().starts_with("export ") ? 7 : 0));
    TracedText text = value.asText().trimmed();
    const char quote = unquotes && text.str().find_first_of("\"'") == 0 ? text.str().front() : '\0';
    if (quote != '\0') text = text.slice({1, std::max<std::size_t>(text.str().rfind(quote), 1)});
    if (unquotes && quote == '\0')
      text = text.slice({0, std::min(text.str().find(" #"), text.size())}).trimmed();
    if (unquotes && quote != '\'') {
      text = shell::withVariables(text, "$$", [&members](std::string_view sought) {
        const auto found = std::find_if(members.rbegin(), members.rend(),
                                        [sought](const auto& member) { return member.first == sought; });
        return found != members.rend() && found->second.str().size() < 10'000 ? found->second : Data();
      });
    }
    members.emplace_back(name, Data::text(std::move(text)).fromVariable(value.variable()));
  }
  return Data::map(std::move(members));
}

Deployments readComposeFiles(Images& images, const Data& given) {
  const Tree& tree = images.tree();
  // All are opened first, since one may name an image that another builds.
  std::vector<ComposeProject> projects;
  for (const std::string& path : tree.files()) {
    const bool isRead = isComposeFile(path) && !hasText(path, ".override.") &&
                        (tree.mentions(path) || images.hasDockerfileUnder(parentPath(path)));
    if (isRead) projects.emplace_back(path, images, given);
  }
  Deployments deployments;
  for (ComposeProject& project : projects) project.read(deployments);
  return deployments;
}

}  // namespace condor_policy::repository::docker
