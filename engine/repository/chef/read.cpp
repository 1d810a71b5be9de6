#include "engine/repository/chef/read.h"

#include "engine/repository/chef/run.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::chef {
namespace {

// For all the runs of a repository.
constexpr std::size_t kMaxTotalSteps = 10 * kMaxRenderSteps;

bool isInFolder(const std::string& file, std::string_view name) { return fileName(parentPath(file)) == name; }

std::string stemOfFile(const std::string& file) {
  return std::string(fileName(file).substr(0, fileName(file).rfind('.')));
}

std::string nameOfCookbook(Kitchen& kitchen, const std::string& folder) {
  if (const Result<erb::RubySyntax>& metadata = kitchen.parse(joinPath(folder, "metadata.rb"))) {
    for (const erb::RubySyntax& line : metadata->parts) {
      if (line.name == "name" && !line.parts.empty() && line.parts[0].parts.size() == 1)
        return line.parts[0].parts[0].value.str();
    }
  }
  return std::string(fileName(folder));
}

}  // namespace

Deployments read(const Tree& tree, const Data& given) {
  Kitchen kitchen = {tree, given};
  std::set<std::string> folders;
  std::vector<std::string> roles;
  for (const std::string& file : tree.files()) {
    const bool isRuby = file.ends_with(".rb");
    if ((isRuby || file.ends_with(".json")) && isInFolder(file, "roles")) roles.push_back(file);
    if (isRuby && (isInFolder(file, "recipes") || isInFolder(file, "attributes")) && tree.mentions(file))
      folders.insert(parentPath(parentPath(file)));
  }
  if (folders.empty()) return {};
  for (const std::string& folder : folders)
    kitchen.cookbooks.push_back({nameOfCookbook(kitchen, folder), folder});
  std::stable_partition(kitchen.cookbooks.begin(), kitchen.cookbooks.end(),
                        [](const Cookbook& one) { return isWordOf(one.name, "condor htcondor"); });

  std::vector<std::pair<std::string, Deployment>> byFile;
  std::size_t steps = 0;
  const auto converge = [&](const std::string& file, Deployment deployment,
                            const std::function<void(ChefRun&)>& start) {
    if (steps > kMaxTotalSteps) return;
    Output counter;
    erb::Effort effort;
    ChefRun run(kitchen, counter, effort);
    start(run);
    run.install(deployment);
    steps += kMaxRenderSteps - effort.stepsLeft;
    if (!deployment.files.empty()) byFile.emplace_back(file, std::move(deployment));
  };
  for (const std::string& role : roles)
    converge(role, {stemOfFile(role), cat("the role in ", role), parentPath(parentPath(role))},
             [&role](ChefRun& run) { run.applyRole(role); });
  for (const Cookbook& cookbook : kitchen.cookbooks) {
    for (const std::string& recipe : tree.under(joinPath(cookbook.folder, "recipes"))) {
      if (!recipe.ends_with(".rb") || kitchen.included.contains(recipe)) continue;
      converge(recipe,
               {cat(cookbook.name, "::", stemOfFile(recipe)), cat("the recipe in ", recipe), cookbook.folder},
               [&](ChefRun& run) {
                 run.loadAttributes();
                 run.runRecipe(cookbook, recipe);
               });
    }
  }
  // A recipe that another includes is no machine by itself.
  Deployments all;
  for (auto& [file, deployment] : byFile) {
    if (!kitchen.included.contains(file)) all.push_back(std::move(deployment));
  }
  return all;
}

}  // namespace condor_policy::repository::chef
