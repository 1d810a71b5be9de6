#include "engine/repository/ansible/folding.h"

#include <algorithm>
#include <map>

#include "engine/repository/jinja/values.h"

namespace condor_policy::repository::ansible {
namespace {

// Whether a host's own variable only says how to reach it.
bool isAddress(const std::string& name, const Data& value) {
  const std::string& text = value.str();
  const bool isNumeric =
      text.find_first_not_of("0123456789abcdefABCDEF.:/") == std::string::npos &&
      std::count(text.begin(), text.end(), '.') + std::count(text.begin(), text.end(), ':') >= 3;
  return name.starts_with("ansible_") ||
         (isNumeric &&
          !matchesAnyWildcard(name, {"*condor_host*", "*collector*", "*manager*", "*master*", "*allow*"}));
}

// A machine's own name and address do not make it another kind of host.
std::string withoutOwnName(std::string text, const InventoryHost& host, const AnsibleSite& site) {
  std::vector<std::string> names{host.name};
  for (const auto& [name, value] : variablesIn(site.ownVariablesOf(host))) {
    if (isAddress(name, value) && value.str().find_first_of(".:") != std::string::npos)
      names.push_back(value.str());
  }
  names.emplace_back(textBefore(host.name, "."));
  for (const std::string& name : names) {
    for (std::size_t at = 0; !name.empty() && (at = text.find(name, at)) != std::string::npos; ++at) {
      const bool isWhole =
          (at == 0 || !isWordCharacter(text[at - 1])) && !isWordCharacter(text[at + name.size()]);
      if (isWhole) text.replace(at, name.size(), 1, '\1');
    }
  }
  return text;
}

std::string textsOf(const Deployment& deployment) {
  std::string all;
  for (const Installation& file : deployment.files) {
    if (!isForCondor(file)) continue;
    all += cat(file.destination, '\n', file.source, '\n', static_cast<int>(file.taken), '\n');
    if (file.text) all += file.text->text.str();
  }
  return all;
}

// The group that has just these hosts, or else the host, or else the smallest group that has them all.
std::string nameOf(const std::vector<const InventoryHost*>& hosts, const AnsibleSite& site) {
  std::map<std::string, std::size_t> counts;
  for (const InventoryHost* const host : hosts) {
    for (const std::string& group : host->groups) counts[group] += host->name.empty() ? 0 : 1;
  }
  const std::size_t listed = counts["all"];
  if (listed == 0) return hosts.front()->groups.back();
  std::string best = "all";
  std::size_t bestOthers = SIZE_MAX;
  for (const auto& [group, count] : counts) {
    // The hosts that it lacks, and those that it has besides.
    const std::size_t others = (listed - count) + (site.groups()[group].items().size() - count);
    const auto& order = hosts.front()->groups;
    const bool isDeeper = std::ranges::find(order, group) > std::ranges::find(order, best);
    if (count > 0 && group != "ungrouped" && (others < bestOthers || (others == bestOthers && isDeeper)))
      std::tie(best, bestOthers) = std::pair(group, others);
  }
  const auto named =
      std::ranges::find_if(hosts, [](const InventoryHost* host) { return !host->name.empty(); });
  return listed == 1 && bestOthers > 0 ? (*named)->name : best;
}

std::string reasonFor(const std::vector<const InventoryHost*>& hosts, const std::string& origin) {
  std::vector<std::string> names;
  for (const InventoryHost* const host : hosts) {
    const std::string name = host->name.empty() ? cat("the group '", host->groups.back(), "'") : host->name;
    const bool isKnown = host->groups.size() > 1 || !host->name.empty();
    if (isKnown && (names.size() > 3 || !hasItem(names, name))) names.push_back(name);
  }
  return names.empty() ? origin : cat(origin, ", for ", listInWords(names, "and", 3));
}

}  // namespace

std::vector<std::vector<const InventoryHost*>> likeHosts(const AnsibleSite& site) {
  std::vector<std::vector<const InventoryHost*>> kinds;
  std::map<std::string, std::size_t> places;
  for (const InventoryHost& host : site.hosts()) {
    std::string key = join(host.groups, " ");
    for (const Data& layer : site.ownVariablesOf(host)) {
      if (layer.is(DataKind::Unknown)) key += '?';
      for (const auto& [name, value] : layer.members()) {
        if (!isAddress(name, value))
          key += cat('\n', name, '=', value.is(DataKind::Text) ? value.str() : jinja::spelt(value));
      }
    }
    const auto [place, isNew] = places.try_emplace(std::move(key), kinds.size());
    if (isNew) kinds.emplace_back();
    kinds[place->second].push_back(&host);
  }
  return kinds;
}

Deployments fold(std::vector<HostRun> runs, const AnsibleSite& site, const std::string& name,
                 const std::string& origin) {
  std::vector<HostRun> folded;
  std::map<std::string, std::size_t> places;
  for (HostRun& run : runs) {
    const std::string texts = textsOf(run.deployment);
    const std::string plain = withoutOwnName(texts, *run.hosts.front(), site);
    const auto same = places.find(places.contains(texts) ? texts : plain);
    if (same == places.end()) {
      places[texts] = places[plain] = folded.size();
      folded.push_back(std::move(run));
      continue;
    }
    HostRun& first = folded[same->second];
    const std::set<const InventoryHost*> known(first.hosts.begin(), first.hosts.end());
    addAll(first.hosts, allThat(run.hosts, [&](const InventoryHost* host) { return !known.contains(host); }));
    std::erase_if(first.labels, [&run](const std::string& label) { return !hasItem(run.labels, label); });
    for (Installation& file : run.deployment.files) {
      if (!isForCondor(file)) first.deployment.files.push_back(std::move(file));
    }
  }

  Deployments deployments;
  for (HostRun& run : folded) {
    Deployment& deployment = deployments.emplace_back(std::move(run.deployment));
    deployment.name = nameOf(run.hosts, site);
    if (deployment.name == "all" || deployment.name == "localhost") deployment.name = name;
    for (const std::string& label : run.labels) deployment.name += '-' + label;
    deployment.reason = reasonFor(run.hosts, origin);
    if (!run.labels.empty()) deployment.reason += cat(", as ", listInWords(run.labels));
    deployment.pool = site.pool();
  }
  return deployments;
}

void dropRepeatedDormant(Deployments& deployments) {
  const auto keyOf = [](const Installation& file) {
    return std::tuple(file.source, isBlock(file) ? file.span.begin : 0, mayBeConfigPath(file.destination));
  };
  std::set<decltype(keyOf({}))> seen;
  std::set<std::pair<decltype(keyOf({})), std::string>> kept;
  for (const Deployment& deployment : deployments) {
    for (const Installation& file : deployment.files) {
      if (isForCondor(file)) seen.insert(keyOf(file));
    }
  }
  for (Deployment& deployment : deployments)
    std::erase_if(deployment.files, [&](const Installation& file) {
      if (isForCondor(file)) return false;
      // A loop gives many blocks from one task.
      const std::string text = std::get<1>(keyOf(file)) > 0 && file.text ? file.text->text.str() : "";
      return seen.contains(keyOf(file)) || !kept.emplace(keyOf(file), text).second;
    });
  std::erase_if(deployments, [](const Deployment& deployment) { return deployment.files.empty(); });
}

}  // namespace condor_policy::repository::ansible
