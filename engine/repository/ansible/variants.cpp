#include "engine/repository/ansible/variants.h"

#include <algorithm>
#include <deque>

namespace condor_policy::repository::ansible {
namespace {

constexpr std::size_t kMaxVariants = 48;

// An empty default for the central manager's name and the like is there to be filled in by the caller.
Data blanksAmong(const VariableLayers& defaults) {
  Data::Members blanks;
  for (const auto& [name, value] : variablesIn(defaults)) {
    const bool isEmpty = value.is(DataKind::Null) || (value.is(DataKind::Text) && value.str().empty());
    if (isEmpty && matchesAnyWildcard(name, {"*host", "*daemon*", "*domain", "*manager", "*collector",
                                             "*master", "*server", "*_ip", "*fqdn", "*address"}))
      blanks.emplace_back(name, Data());
  }
  return Data::map(std::move(blanks));
}

// One for each of condor_manager: false, condor_submit: false and the like, with only that one on.
std::vector<RunChoices> flagVariants(const VariableLayers& defaults) {
  Data::Members flags;
  for (const auto& [name, value] : variablesIn(defaults)) {
    const std::size_t ending = name.ends_with("_node") || name.ends_with("_host") ? 5 : 0;
    if (value.is(DataKind::Boolean) && namesAPoolRole(name.substr(0, name.size() - ending)))
      flags.emplace_back(name, Data::boolean(false).fromVariable(value.variable()));
  }
  const Data blanks = blanksAmong(defaults);
  if (flags.size() < 2) return {RunChoices{{}, blanks}};
  std::vector<RunChoices> variants;
  for (const auto& [name, value] : flags)
    variants.push_back({{name},
                        blanks.mergedWith(Data::map(flags), false)
                            .with(name, Data::boolean(true).fromVariable(value.variable()))});
  return variants;
}

// One for each value that the variable may have. `place` is where it is set.
std::vector<RunChoices> valueVariants(const RunChoices& choices, const std::string& name,
                                      const std::set<std::string>& values, const Span& place = {}) {
  return mapEach(values, [&](const std::string& value) {
    RunChoices variant = choices;
    variant.switches = variant.switches.with(name, Data::text(value).fromVariable(place));
    variant.labels.push_back(value);
    return variant;
  });
}

// Files that are installed only on some systems go together with the others for that system.
std::vector<RunChoices> systemVariants(const HostState& state, const Deployment& result) {
  const auto isOpen = [](const Installation& file) {
    return file.taken == config::Taken::Unknown && mayBeConfigPath(file.destination);
  };
  for (const std::string fact : {"ansible_os_family", "ansible_distribution"}) {
    if (state.choices.switches.find(fact) != nullptr || std::ranges::none_of(result.files, isOpen)) break;
    if (const auto* const values = valueAt(state.compared, fact))
      return valueVariants(state.choices, fact, *values);
  }
  return {};
}

// What to run in place of a run that met an alternative.
std::vector<RunChoices> refinements(const HostState& state, const Deployment& result,
                                    const RunRequest& request) {
  std::vector<RunChoices> variants;
  if (state.openFileName) {
    for (const std::string& value : state.openFileName->second) {
      RunChoices& variant = variants.emplace_back(state.choices);
      const std::string& tags = state.openFileName->first;
      variant.fileNames[tags] = value;
      if (!value.empty() && matchesWildcard(tags, "*os_family*") &&
          !matchesAnyWildcard(tags, {"*|*", "*}}*{{*"}))
        variant.switches = variant.switches.with("ansible_os_family", Data::text(value));
      if (!value.empty()) variant.labels.push_back(value);
    }
    return variants;
  }
  for (auto [name, values] : state.compared) {
    if (request.defaults.empty() || state.choices.switches.find(name) != nullptr ||
        request.given.find(name) != nullptr ||
        !matchesAnyWildcard(name, {"*role*", "*type*", "*kind", "*mode"}) ||
        std::ranges::none_of(values, namesAPoolRole))
      continue;
    Data preset;
    for (const Data& layer : request.defaults) preset = layer.find(name) != nullptr ? layer[name] : preset;
    if (preset.is(DataKind::List)) continue;
    if (!preset.str().empty() && !jinja::hasTags(preset.str())) values.insert(preset.str());
    return valueVariants(state.choices, name, values, preset.variable());
  }
  return state.choices.fileNames.empty() ? systemVariants(state, result) : variants;
}

}  // namespace

bool isForCondor(const Installation& file) {
  return file.taken != config::Taken::No && mayBeConfigPath(file.destination);
}

bool namesAPoolRole(std::string_view name) {
  if (name.ends_with('s')) name.remove_suffix(1);
  return matchesAnyWildcard(
      toLower(name), {"*manager",   "*master",  "*collector", "*submit", "*submitter", "*schedd",
                      "*scheduler", "*execute", "*executor",  "*exec",   "*worker",    "*startd",
                      "*compute",   "*head",    "*_cm",       "cm",      "*_wn",       "wn",
                      "*_ap",       "ap",       "*_ep",       "ep",      "front*",     "*access*point"});
}

std::vector<HostRun> runVariants(const RunRequest& request) {
  std::vector<HostRun> runs;
  const std::vector<RunChoices> first = flagVariants(request.defaults);
  std::deque<RunChoices> waiting(first.begin(), first.end());
  for (std::size_t count = 0; count < kMaxVariants && !waiting.empty() && !request.budget.isSpent();
       ++count, waiting.pop_front()) {
    HostState state{request.site, request.host, request.given, waiting.front(), request.budget};
    TaskRunner runner(state);
    request.run(runner);
    Deployment result = std::move(runner).finish();
    const std::vector<RunChoices> finer = refinements(state, result, request);
    if (!finer.empty() && count + waiting.size() + finer.size() <= kMaxVariants) {
      waiting.insert(waiting.end(), finer.begin(), finer.end());
      continue;
    }
    runs.push_back({{&request.host},
                    state.choices.labels,
                    std::move(result),
                    std::move(state.usedFiles),
                    state.readsHostName});
    if (request.budget.isSpent())
      runs.back().deployment.unseen.push_back(
          {{}, cat("Ansible's tasks pass the limit of ", request.budget.limit, " steps")});
  }
  return runs;
}

}  // namespace condor_policy::repository::ansible
