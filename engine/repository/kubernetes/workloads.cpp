#include "engine/repository/kubernetes/workloads.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::kubernetes {
namespace {

constexpr std::size_t kMaxExpandedValue = 100'000;

// By their paths within it.
using VolumeFiles = std::map<std::string, shell::Chunks>;

Data podOf(const Data& object) {
  Data spec = object["spec"];
  if (object["kind"].str() == "Pod") return spec;
  return (spec.find("jobTemplate") != nullptr ? spec["jobTemplate"]["spec"] : spec)["template"]["spec"];
}

class PodReader {
 public:
  PodReader(const Manifest& workload, Bundle& bundle, docker::Images& images)
      : workload_(workload), pod_(podOf(workload.object)), bundle_(bundle), images_(images) {}

  void read(Deployments& deployments) {
    for (const Data& volume : listAt(pod_, "volumes")) {
      VolumeFiles& files = volumes_[volume["name"].str()];
      addSource(volume, files);
      for (const Data& source : listAt(volume["projected"], "sources")) addSource(source, files);
    }
    for (const Data& each : listAt(pod_, "initContainers")) prepareVolumes(each);
    Deployments own;
    for (const Data& each : listAt(pod_, "containers")) {
      docker::Container container = containerFor(each);
      Deployment deployment{.name = each["name"].str(),
                            .reason = cat("the ", workload_.object["kind"].str(), " in ", workload_.source),
                            .pool = bundle_.pool.empty() ? workload_.scope : bundle_.pool};
      const shell::Arguments hook =
          mapEach(listAt(each["lifecycle"]["postStart"]["exec"], "command"), &Data::asText);
      container.session.runCommand(hook, each["lifecycle"].variable());
      container.session.forgetDaemons();
      images_.start(container, deployment);
      if (shell::configuresCondor(deployment)) own.push_back(std::move(deployment));
    }
    for (Deployment& deployment : own) {
      if (own.size() == 1) deployment.name = workload_.name();
      deployments.push_back(std::move(deployment));
    }
  }

 private:
  // The members of a ConfigMap or Secret. Unknown if the repository does not have it.
  Data contentsOf(std::string_view kind, const std::string& name) const {
    const Manifest* best = nullptr;
    const auto nearness = [this](const Manifest& other) {
      const std::string& own = workload_.source;
      const auto sharedFolders = std::count(own.begin(), std::ranges::mismatch(own, other.source).in1, '/');
      return sharedFolders * 4 + (other.scope == workload_.scope ? 1 : 0) + (other.source == own ? 2 : 0);
    };
    for (const Manifest& other : bundle_.manifests) {
      const bool isIt = other.object["kind"].str() == kind && other.object["metadata"]["name"].str() == name;
      if (isIt && (best == nullptr || nearness(other) > nearness(*best))) best = &other;
    }
    if (best == nullptr) return {};
    Data::Members members = best->object["data"].members();
    for (auto& [key, value] : members) {
      if (kind == "Secret") value = Data::text(holeFor(value.variable())).fromVariable(value.variable());
    }
    return Data::map(std::move(members)).mergedWith(best->object["stringData"], false);
  }

  shell::Chunks unknownFile(const Span& place) const {
    return {{.source = workload_.source, .text = holeFor(place), .span = place}};
  }

  void addSource(const Data& volume, VolumeFiles& files) {
    const bool isSecret = volume.find("secret") != nullptr;
    const Data source = volume[isSecret ? "secret" : "configMap"];
    if (!source.is(DataKind::Map)) {
      if (volume.find("name") != nullptr && volume.find("emptyDir") == nullptr &&
          volume.find("projected") == nullptr)
        files["*"] = unknownFile(volume["name"].variable());
      return;
    }
    const Data contents =
        contentsOf(isSecret ? "Secret" : "ConfigMap", firstMember(source, {"secretName", "name"}).str());
    if (contents.is(DataKind::Unknown)) files["*"] = unknownFile(source.variable());
    const Data::Items chosen = listAt(source, "items");
    for (const auto& [key, value] : contents.members()) {
      const shell::Chunks chunks = bundle_.arms.chunksOf(value.asText(), value.variable());
      if (chosen.empty()) files[key] = chunks;
      for (const Data& item : chosen) {
        if (item["key"].str() == key) files[item["path"].str()] = chunks;
      }
    }
  }

  // $(NAME) is a variable that was given earlier. Any other stays as it is, for HTCondor to expand.
  static TracedText expanded(const TracedText& text, const Data& variables) {
    const auto replace = [&](const std::vector<config::Range>& groups) {
      if (groups.size() < 2) return text.slice({groups[0].begin, groups[0].begin + 1});
      const Data* const value = variables.find(groups[1].of(text.str()));
      if (value == nullptr) return text.slice(groups[0]);
      return value->str().size() > kMaxExpandedValue
                 ? holeFor(text.span())
                 : printedAt(value->asText(), text.spanOf(groups[0]), value->variable());
    };
    return withMatchesReplaced(text, R"(\$\$|\$\(([\w.-]+)\))", "", replace).value_or(text);
  }

  Data variablesOf(const Data& container) const {
    Data variables = Data::map({});
    for (const Data& from : listAt(container, "envFrom")) {
      const bool isSecret = from.find("secretRef") != nullptr;
      Data::Members members = contentsOf(isSecret ? "Secret" : "ConfigMap",
                                         from[isSecret ? "secretRef" : "configMapRef"]["name"].str())
                                  .members();
      for (auto& member : members) member.first.insert(0, from["prefix"].str());
      variables = variables.mergedWith(Data::map(std::move(members)), false);
    }
    for (const Data& entry : listAt(container, "env")) {
      const Span place = entry["name"].asText().span();
      Data value = Data::text(expanded(entry["value"].asText(), variables));
      if (const Data* const from = entry.find("valueFrom")) {
        const Data reference = (*from)["configMapKeyRef"];
        value = contentsOf("ConfigMap", reference["name"].str())[reference["key"].str()];
        if (!value.is(DataKind::Text)) value = Data::text(holeFor(from->variable()));
      }
      variables = variables.with(entry["name"].str(), value.fromVariable(place));
    }
    return variables;
  }

  docker::Container containerFor(const Data& written) {
    docker::Container container = images_.named(written["image"].str(), workload_.source);
    const Data variables = variablesOf(written);
    for (const auto& [name, value] : variables.members())
      container.session.exportVariable(madeAt(name, value.variable()), value);
    if (written.find("workingDir") != nullptr) container.session.changeFolder(written["workingDir"].str());
    if (!listAt(written, "command").empty()) container.entrypoint = container.command = {};
    if (!listAt(written, "args").empty()) container.command.clear();
    for (const Data& word : listAt(written, "command"))
      container.entrypoint.push_back(expanded(word.asText(), variables));
    for (const Data& word : listAt(written, "args"))
      container.command.push_back(expanded(word.asText(), variables));

    std::map<std::string, Data> mounts;
    for (const Data& mount : listAt(written, "volumeMounts"))
      mounts[normalPath(mount["mountPath"].str())] = mount;
    shell::MachineFiles& files = container.session.files();
    for (const auto& [target, mount] : mounts) {
      files.remove(target, {});
      const std::string part = mount["subPath"].str();
      if (part.empty()) files.addFolder(target);
      for (const auto& [name, chunks] : volumes_[mount["name"].str()]) {
        if (part.empty() || name.starts_with(part + '/'))
          files.write(joinPath(target, name.substr(part.empty() ? 0 : part.size() + 1)), chunks, {}, false);
        if (!part.empty() && (name == part || name == "*")) files.write(target, chunks, {}, false);
      }
    }
    return container;
  }

  // An init container leaves files in the volumes that it shares.
  void prepareVolumes(const Data& written) {
    docker::Container container = containerFor(written);
    container.session.runCommand(container.commandLine(), written["name"].variable());
    for (const Data& mount : listAt(written, "volumeMounts")) {
      const std::string target = normalPath(mount["mountPath"].str());
      for (const std::string& path : container.session.files().under(target)) {
        volumes_[mount["name"].str()][joinPath(
            mount["subPath"].str(), path.substr(target.size() + (target.ends_with('/') ? 0 : 1)))] =
            container.session.files().read(path, {}).value_or(shell::Chunks());
      }
    }
  }

  const Manifest& workload_;
  Data pod_;
  Bundle& bundle_;
  docker::Images& images_;
  std::map<std::string, VolumeFiles> volumes_;
};

}  // namespace

Deployments readWorkloads(Bundle& bundle, docker::Images& images) {
  Deployments deployments;
  for (const Manifest& manifest : bundle.manifests) {
    if (podOf(manifest.object).find("containers") != nullptr)
      PodReader(manifest, bundle, images).read(deployments);
  }
  return deployments;
}

}  // namespace condor_policy::repository::kubernetes
