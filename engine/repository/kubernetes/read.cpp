#include "engine/repository/kubernetes/read.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/docker/compose.h"
#include "engine/repository/jinja/render.h"
#include "engine/repository/kubernetes/helm.h"
#include "engine/repository/kubernetes/loose_blocks.h"
#include "engine/repository/kubernetes/workloads.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::kubernetes {
namespace {

// Of a larger folder, only the manifests that mention HTCondor are read.
constexpr std::size_t kMaxNeighbours = 200;

bool isYamlTemplate(std::string_view path) {
  return isJinjaName(path) && isYamlName(path.substr(0, path.rfind('.')));
}

// The ConfigMaps and Secrets that a kustomization makes of files and literals.
void addGenerated(const Tree& tree, const Data& kustomization, const std::string& path, Bundle& bundle) {
  const std::string folder = parentPath(path);
  for (const std::string_view kind : {"configMap", "secret"}) {
    for (const Data& generator : listAt(kustomization, cat(kind, "Generator"))) {
      Data::Members members;
      for (const std::string_view list : {"files", "literals", "envs"}) {
        for (const Data& item : listAt(generator, list)) {
          const std::size_t equals = item.str().find('=');
          const TracedText value = sliceFrom(item.asText(), equals + 1);
          const std::string named = pathIn(folder, value.str());
          if (list == "envs") {
            addAll(members, docker::readVariableFile(tree, named, false).members());
            continue;
          }
          const SourceFile* const file = list == "files" ? tree.open(named) : nullptr;
          const TracedText text = list == "literals" ? value
                                  : file != nullptr  ? textOf(*file)
                                                     : holeFor(value.span());
          members.emplace_back(fileName(item.str().substr(0, equals)),
                               Data::text(text).fromVariable(item.asText().span()));
        }
      }
      bundle.manifests.push_back({Data::map({{"kind", Data::text(kind == "secret" ? "Secret" : "ConfigMap")},
                                             {"metadata", Data::map({{"name", generator["name"]}})},
                                             {"stringData", Data::map(std::move(members))}}),
                                  path, folder});
    }
  }
}

class ClusterReader {
 public:
  ClusterReader(docker::Images& images, const Data& given)
      : images_(images), tree_(images.tree()), given_(given) {}

  Deployments read() && {
    for (const std::string& chart : findCharts(tree_)) {
      if (std::ranges::none_of(tree_.under(chart), [this](const auto& path) { return concernsCondor(path); }))
        continue;
      readBundle(renderChart(tree_, chart, given_), chart);
      for (const std::string& values : otherValueFiles(tree_, chart))
        readBundle(renderChart(tree_, chart, tree_.yaml(values).mergedWith(given_, true)), values);
    }
    readBundle(plainManifests(), "");
    // Values for a chart that is elsewhere, or that no template prints.
    for (const std::string& path : tree_.files()) {
      if (!isYamlName(path) || !containsIgnoreCase(fileName(path), "values") || !tree_.mentions(path))
        continue;
      SetAside none;
      Deployment deployment{.name = shell::nameOfFolder(tree_, parentPath(path), "values"),
                            .reason = cat("the values in ", path),
                            .pool = path};
      loose_.add(tree_.yaml(path), config::Taken::Yes, none, deployment);
      if (!deployment.files.empty()) deployments_.push_back(std::move(deployment));
    }
    return std::move(deployments_);
  }

 private:
  bool concernsCondor(const std::string& path) const {
    return !path.ends_with(".md") && mentionsCondor(tree_, path);
  }

  bool isChartTemplate(const std::string& path) const {
    const std::size_t folder = cat('/', path).rfind("/templates/");
    return folder != std::string::npos && tree_.hasFile(cat(path.substr(0, folder), "Chart.yaml"));
  }

  std::vector<Data> documentsOf(const std::string& path, Bundle& bundle) const {
    if (!isYamlTemplate(path)) return bundle.arms.parse(textAt(tree_, path));
    Output out;
    jinja::render(textAt(tree_, path), given_, out);
    std::vector<Diagnostic> errors;
    std::vector<Data> documents = bundle.arms.parse(out, errors);
    if (!errors.empty() && tree_.mentions(path) && tree_.mentions(path, "kind: ConfigMap"))
      bundle.failures.push_back(unreadable(path, errors.front()));
    return documents;
  }

  Bundle plainManifests() const {
    std::set<std::string> paths;
    std::set<std::string> folders;
    const auto isManifest = [this](const std::string& path) {
      return !isChartTemplate(path) &&
             (fileName(path).starts_with("kustomization.") || tree_.mentions(path, "apiVersion"));
    };
    for (const std::string& path : tree_.files()) {
      if (!(isYamlName(path) || isYamlTemplate(path)) || !concernsCondor(path) || !isManifest(path)) continue;
      paths.insert(path);
      const std::span<const std::string> near = tree_.under(parentPath(path));
      if (!folders.insert(parentPath(path)).second || near.size() > kMaxNeighbours) continue;
      for (const std::string& other : near) {
        if ((isYamlName(other) || isYamlTemplate(other)) && isManifest(other)) paths.insert(other);
      }
    }
    Bundle bundle;
    for (const std::string& path : paths) {
      for (const Data& document : documentsOf(path, bundle)) {
        addGenerated(tree_, document, path, bundle);
        if (document.find("kind") == nullptr) continue;
        for (const Data& object :
             document["kind"].str() == "List" ? document["items"].items() : Data::Items{document})
          bundle.manifests.push_back({object, path, parentPath(path)});
      }
    }
    return bundle;
  }

  void readBundle(Bundle bundle, const std::string& pool) {
    bundle.pool = pool;
    Deployments found = readWorkloads(bundle, images_);
    loose_.notePlaced(found);
    for (const Manifest& manifest : bundle.manifests) {
      Deployment deployment{.name = manifest.name(),
                            .reason = cat("the ", manifest.object["kind"].str(), " in ", manifest.source),
                            .pool = pool.empty() ? manifest.scope : pool};
      loose_.add(manifest.object, config::Taken::Yes, bundle.arms, deployment);
      if (!deployment.files.empty()) found.push_back(std::move(deployment));
    }
    Deployment rest{.name = pool.empty() ? "manifests" : shell::nameOfFolder(tree_, pool, "chart"),
                    .reason = pool.empty() ? "the templates of manifests" : cat("the chart of ", pool),
                    .pool = pool,
                    .files = bundle.failures};
    for (const auto& [document, taken] : bundle.arms.takeTheRest())
      loose_.add(document, taken, bundle.arms, rest);
    // What other values switch on is most likely for the chart's one machine.
    if (found.size() == 1) {
      addAll(found.front().files, rest.files);
    } else if (!rest.files.empty()) {
      found.push_back(std::move(rest));
    }
    for (Deployment& deployment : found) {
      if (isYamlName(pool)) deployment.reason += cat(" with ", pool);
      deployments_.push_back(std::move(deployment));
    }
  }

  docker::Images& images_;
  const Tree& tree_;
  const Data& given_;
  LooseBlocks loose_;
  Deployments deployments_;
};

}  // namespace

Deployments read(docker::Images& images, const Data& given) { return ClusterReader(images, given).read(); }

}  // namespace condor_policy::repository::kubernetes
