#include "engine/repository/ansible/variants.h"

#include <algorithm>
#include <deque>

#include "engine/source/text.h"

namespace condor_policy::repository::ansible {
namespace {

constexpr std::size_t kMaxVariants = 48;

bool namesAPoolRole(std::string_view name) {
  return matchesAnyWildcard(
      toLower(name), {"*manager",   "*master",  "*collector", "*submit", "*submitter", "*schedd",
                      "*scheduler", "*execute", "*executor",  "*exec",   "*worker",    "*startd",
                      "*compute",   "*head",    "*_cm",       "cm",      "*_wn",       "wn",
                      "*_ap",       "ap",       "*_ep",       "ep",      "front*",     "*access*point"});
}

// One for each of condor_manager: false, condor_submit: false and the like, with only that one on.
std::vector<RunChoices> flagVariants(const VariableLayers& defaults) {
  Data::Members flags;
  for (const Data& layer : defaults) {
    for (const auto& [name, value] : layer.members()) {
      const std::string_view stem = std::string_view(name).substr(
          0, name.ends_with("_node") || name.ends_with("_host") ? name.size() - 5 : name.size());
      if (value.is(Data::Kind::Boolean) && namesAPoolRole(stem))
        flags.emplace_back(name, Data::boolean(false).fromVariable(value.variable()));
    }
  }
  if (flags.size() < 2) return {RunChoices()};
  std::vector<RunChoices> variants;
  for (const auto& [name, value] : flags)
    variants.push_back(
        {{name}, Data::map(flags).with(name, Data::boolean(true).fromVariable(value.variable()))});
  return variants;
}

// What to run in place of a run that met an alternative.
std::vector<RunChoices> refinements(const HostState& state, const RunRequest& request) {
  std::vector<RunChoices> variants;
  if (state.openFileName) {
    for (const std::string& value : state.openFileName->second) {
      RunChoices& variant = variants.emplace_back(state.choices);
      variant.fileNames[state.openFileName->first] = value;
      if (!value.empty()) variant.labels.push_back(value);
    }
    return variants;
  }
  for (auto [name, values] : state.compared) {
    if (request.defaults.empty() || state.choices.switches.find(name) != nullptr ||
        request.given.find(name) != nullptr ||
        !matchesAnyWildcard(name, {"*role*", "*type*", "*kind", "*mode"}) ||
        std::none_of(values.begin(), values.end(), namesAPoolRole))
      continue;
    Data preset;
    for (const Data& layer : request.defaults) preset = layer.find(name) != nullptr ? layer[name] : preset;
    if (preset.is(Data::Kind::List)) continue;
    if (!preset.str().empty() && !jinja::hasTags(preset.str())) values.insert(preset.str());
    for (const std::string& value : values) {
      RunChoices& variant = variants.emplace_back(state.choices);
      variant.switches = variant.switches.with(name, Data::text(value).fromVariable(preset.variable()));
      variant.labels.push_back(value);
    }
    break;
  }
  return variants;
}

}  // namespace

std::vector<HostRun> runVariants(const RunRequest& request) {
  std::vector<HostRun> runs;
  const std::vector<RunChoices> first = flagVariants(request.defaults);
  std::deque<RunChoices> waiting(first.begin(), first.end());
  for (std::size_t count = 0; count < kMaxVariants && !waiting.empty() && !request.budget.isSpent();
       ++count, waiting.pop_front()) {
    HostState state{request.site, request.host, request.given, waiting.front(), request.budget};
    TaskRunner runner(state);
    request.run(runner);
    const std::vector<RunChoices> finer = refinements(state, request);
    if (!finer.empty() && count + waiting.size() + finer.size() <= kMaxVariants) {
      waiting.insert(waiting.end(), finer.begin(), finer.end());
      continue;
    }
    runs.push_back({request.host, state.choices.labels, std::move(runner).finish(),
                    std::move(state.usedFiles), state.readsHostName});
    if (request.budget.isSpent())
      runs.back().deployment.unseen.push_back(
          {{}, cat("Ansible's tasks pass the limit of ", request.budget.limit, " steps")});
  }
  return runs;
}

}  // namespace condor_policy::repository::ansible
