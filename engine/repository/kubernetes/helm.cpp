#include "engine/repository/kubernetes/helm.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/go/render.h"

namespace condor_policy::repository::kubernetes {
namespace {

constexpr std::size_t kMaxCharts = 100;
constexpr std::size_t kMaxValueFiles = 10;

struct ChartUse {
  std::string folder;
  std::string name;
  Data values;
  bool isEnabled = true;
};

class ChartRenderer {
 public:
  explicit ChartRenderer(const Tree& tree) : tree_(tree) {}

  Bundle render(const std::string& chart, const Data& values) && {
    addChart({chart, tree_.yaml(pathIn(chart, "Chart.yaml"))["name"].str(), values});
    set_.readFile = [this](const std::string& path) {
      const SourceFile* const file = tree_.open(path);
      return file != nullptr ? withPlainLineEnds(textOf(*file)) : holeFor({});
    };
    set_.asText = [this](const Output& out) { return bundle_.arms.flatten(out); };
    // A chart's definitions outrank its subcharts'.
    for (auto use = charts_.rbegin(); use != charts_.rend(); ++use) {
      for (const std::string& path : tree_.under(pathIn(use->folder, "templates"))) {
        if (const std::optional<Diagnostic> error = set_.add(path, set_.readFile(path)))
          noteFailure(path, *error);
      }
    }
    for (const ChartUse& use : charts_) renderTemplates(use);
    return std::move(bundle_);
  }

 private:
  // Returns its values, with those of its subcharts.
  Data addChart(ChartUse use) {
    const std::size_t place = charts_.size();
    use.values = tree_.yaml(pathIn(use.folder, "values.yaml")).mergedWith(use.values, true);
    charts_.push_back(use);
    for (ChartUse sub : subchartsOf(use)) {
      if (charts_.size() >= kMaxCharts) break;
      const Data own = use.values[sub.name];
      sub.values = own.with("global", own["global"].mergedWith(use.values["global"], true));
      use.values = use.values.with(sub.name, addChart(sub));
    }
    return charts_[place].values = use.values;
  }

  std::vector<ChartUse> subchartsOf(const ChartUse& parent) const {
    std::map<std::string, std::string> folders;
    const std::string home = pathIn(parent.folder, "charts");
    for (const std::string& path : tree_.under(home)) {
      if (fileName(path) == "Chart.yaml" && parentPath(parentPath(path)) == home)
        folders[tree_.yaml(path)["name"].str()] = parentPath(path);
    }
    std::vector<ChartUse> uses;
    std::set<std::string> listed;
    for (const std::string_view file : {"Chart.yaml", "requirements.yaml"}) {
      for (const Data& dependency : listAt(tree_.yaml(pathIn(parent.folder, file)), "dependencies")) {
        const std::string name = dependency["name"].str();
        const std::string address = dependency["repository"].str();
        std::string folder = address.starts_with("file://") ? pathIn(parent.folder, address.substr(7)) : "";
        if (folders.contains(name)) folder = folders[name];
        listed.insert(name);
        if (folder.empty() || !tree_.hasFile(pathIn(folder, "Chart.yaml"))) continue;
        const std::string condition = dependency["condition"].str();
        Data enabled = parent.values;
        for (const std::string_view key : split(condition, '.')) enabled = enabled[key];
        const bool isEnabled = parent.isEnabled && !enabled.isSameAs(Data::boolean(false));
        uses.push_back({folder, firstMember(dependency, {"alias", "name"}).str(), {}, isEnabled});
      }
    }
    for (const auto& [name, folder] : folders) {
      if (!listed.contains(name)) uses.push_back({folder, name, {}, parent.isEnabled});
    }
    return uses;
  }

  Data contextOf(const ChartUse& use) const {
    Data::Members files;
    for (const std::string& path : tree_.under(use.folder)) {
      const std::string name = pathBelow(use.folder, path);
      if (!name.starts_with("templates/") && !name.starts_with("charts/"))
        files.emplace_back(name, Data::text(path));
    }
    const Data& chart = tree_.yaml(pathIn(use.folder, "Chart.yaml"));
    const Data hole = Data::text(config::kHoleText);
    return Data::map({
        {"Values", use.values},
        {"Chart", Data::map({{"Name", Data::text(use.name)},
                             {"Version", chart["version"]},
                             {"AppVersion", chart["appVersion"]}})},
        {"Release", Data::map({{"Name", set_.releaseName},
                               {"Namespace", hole},
                               {"Service", Data::text("Helm")},
                               {"Revision", {}},
                               {"IsInstall", {}},
                               {"IsUpgrade", {}}})},
        {"Capabilities", {}},
        {"Template", Data::map({{"BasePath", Data::text(pathIn(use.folder, "templates"))}, {"Name", hole}})},
        {"Files", Data::map(std::move(files))},
    });
  }

  void renderTemplates(const ChartUse& use) {
    const Data context = contextOf(use);
    for (const std::string& path : tree_.under(pathIn(use.folder, "templates"))) {
      if (fileName(path).starts_with('_') || path.ends_with(".txt")) continue;
      Output out;
      if (!use.isEnabled) out.openDormant({});
      go::render(set_, path, context, out);
      if (!use.isEnabled) out.close();
      std::vector<Diagnostic> errors;
      for (Data& object : bundle_.arms.parse(out, errors))
        bundle_.manifests.push_back({std::move(object), path, use.folder, use.name});
      if (!errors.empty()) noteFailure(path, errors.front());
    }
  }

  void noteFailure(const std::string& path, const Diagnostic& error) {
    if (tree_.mentions(path) && tree_.mentions(path, "ConfigMap"))
      bundle_.failures.push_back(unreadable(path, error));
  }

  const Tree& tree_;
  std::vector<ChartUse> charts_;
  go::TemplateSet set_;
  Bundle bundle_;
};

}  // namespace

std::vector<std::string> findCharts(const Tree& tree) {
  std::vector<std::string> charts;
  for (const std::string& path : tree.named("Chart.yaml")) {
    const std::string home = parentPath(parentPath(path));
    if (fileName(home) != "charts" || !tree.hasFile(pathIn(parentPath(home), "Chart.yaml")))
      charts.push_back(parentPath(path));
  }
  std::sort(charts.begin(), charts.end());
  return charts;
}

std::vector<std::string> otherValueFiles(const Tree& tree, const std::string& chart) {
  std::vector<std::string> paths;
  for (const std::string& path : tree.under(chart)) {
    const std::string folder = parentPath(path);
    const bool isBeside =
        folder == chart && containsIgnoreCase(fileName(path), "values") && fileName(path) != "values.yaml";
    if ((isBeside || folder == pathIn(chart, "values")) && isYamlName(path) && paths.size() < kMaxValueFiles)
      paths.push_back(path);
  }
  return paths;
}

Bundle renderChart(const Tree& tree, const std::string& chart, const Data& values) {
  return ChartRenderer(tree).render(chart, values);
}

}  // namespace condor_policy::repository::kubernetes
