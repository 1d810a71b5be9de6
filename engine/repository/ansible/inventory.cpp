#include "engine/repository/ansible/inventory.h"

#include <algorithm>

#include "engine/repository/common/output.h"
#include "engine/repository/common/reading.h"
#include "engine/repository/common/yaml.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::ansible {
namespace {

constexpr std::size_t kMaxInventoryHosts = 20'000;

// wn[01:03] and rack[a:c]
void addRange(const std::string& pattern, std::vector<std::string>& names, int depth = 0) {
  const std::size_t open = pattern.find('[');
  const std::size_t close = pattern.find(']', open);
  const std::string_view inside =
      close != std::string::npos ? std::string_view(pattern).substr(open + 1, close - open - 1) : "";
  const std::vector<std::string_view> bounds = split(inside, ':');
  if (bounds.size() < 2 || depth > 4) return names.push_back(pattern.substr(0, pattern.find(':')));
  const bool isLetters = bounds[0].size() == 1 && bounds[1].size() == 1 && isLetter(bounds[0][0]);
  const auto number = [&](std::size_t which) {
    return isLetters && which < 2
               ? std::int64_t{bounds[which][0]}
               : std::clamp<std::int64_t>(parseInteger(bounds[which]).value_or(0), 0, 1'000'000'000);
  };
  const std::int64_t step = bounds.size() > 2 ? std::max<std::int64_t>(number(2), 1) : 1;
  for (std::int64_t at = number(0); at <= number(1) && names.size() < kMaxInventoryHosts; at += step) {
    std::string part = isLetters ? cat(static_cast<char>(at)) : cat(at);
    part.insert(0, bounds[0].size() - std::min(part.size(), bounds[0].size()), '0');
    const std::size_t before = names.size();
    addRange(cat(pattern.substr(0, open), part, pattern.substr(close + 1)), names, depth + 1);
    if (names.size() == before) return;
  }
}

// An INI inventory's values are Python's literals where they can be, so `true` is text and `True` is not.
Data pythonLiteral(const Data& value) {
  const std::string& text = value.str();
  const bool isLiteral =
      text == "True" || text == "False" || text.starts_with('[') || text.starts_with("{'") ||
      text.starts_with("{\"") ||
      (parseReal(text) && (!text.starts_with('0') || text == "0" || text.starts_with("0.")));
  if (text == "None") return Data::null().fromVariable(value.variable());
  if (!isLiteral) return value;
  const Result<std::vector<Data>> parsed = parseYaml(value.asText());
  return parsed && !parsed->empty() ? parsed->front().fromVariable(value.variable()) : value;
}

void addVariables(Data& to, const Data& more) {
  if (!more.members().empty()) to = to.mergedWith(more, false);
}

bool isYamlGroup(const Data& group) {
  const auto isSection = [](const auto& member) {
    return isWordOf(member.first, "hosts children vars") && !member.second.is(DataKind::List);
  };
  return (group.is(DataKind::Map) || group.is(DataKind::Null)) &&
         std::ranges::all_of(group.members(), isSection);
}

}  // namespace

std::vector<TracedText> wordsOf(const TracedText& text) {
  const std::string_view chars = text.str();
  std::vector<TracedText> words;
  std::size_t begin = 0;
  char quote = '\0';
  int tags = 0;
  for (std::size_t at = 0; at <= chars.size(); ++at) {
    const std::string_view pair = chars.substr(at, 2);
    if (pair.empty() || (isSpace(pair[0]) && quote == '\0' && tags == 0)) {
      if (begin < at) words.push_back(text.slice({begin, at}));
      begin = at + 1;
    } else if (pair == "{{" || pair == "{%" || (tags > 0 && (pair == "}}" || pair == "%}"))) {
      tags += pair[0] == '{' ? 1 : -1;
      ++at;
    } else if (tags == 0 && (pair[0] == '"' || pair[0] == '\'') && (at == 0 || chars[at - 1] != '\\')) {
      quote = quote == '\0' ? pair[0] : quote == pair[0] ? '\0' : quote;
    }
  }
  return words;
}

Data assignmentsIn(const std::vector<TracedText>& words) {
  Data::Members members;
  for (const TracedText& word : words) {
    const std::size_t equals = word.str().find('=');
    if (equals == std::string::npos) continue;
    const TracedText key = word.slice({0, equals}).trimmed();
    TracedText value = word.slice({equals + 1, word.size()}).trimmed();
    const std::string& chars = value.str();
    if (chars.size() > 1 && (chars.front() == '"' || chars.front() == '\'') && chars.back() == chars.front())
      value = value.slice({1, chars.size() - 1});
    members.emplace_back(key.str(), Data::text(std::move(value)).fromVariable(key.span()));
  }
  return Data::map(std::move(members));
}

bool Inventory::add(const Tree& tree, const std::string& path) {
  const SourceFile* const file = tree.open(path);
  if (file == nullptr) return false;
  const Data& yaml = path.ends_with(".ini") ? Data() : tree.yaml(path);
  if (yaml.is(DataKind::Map) &&
      std::ranges::all_of(yaml.members(), isYamlGroup, &Data::Members::value_type::second)) {
    for (const auto& [name, group] : yaml.members()) readGroup(name, group);
  } else if (yaml.find("plugin") == nullptr) {
    Inventory with = *this;
    if (isYamlName(path) || !with.readIni(textOf(*file))) return false;
    *this = std::move(with);
  }
  files_.push_back(path);
  return true;
}

bool Inventory::readIni(const TracedText& text) {
  if (text.str().starts_with("#!")) return false;
  std::string group = "ungrouped";
  std::string section;
  for (const TracedText& line : text.split("\n")) {
    const std::string& chars = line.str();
    if (chars.starts_with('#') || chars.starts_with(';') || chars == "---") continue;
    if (const std::size_t close = chars.find(']'); chars.starts_with('[') && close != std::string::npos) {
      const std::size_t colon = std::min(chars.find(':'), close);
      group = chars.substr(1, colon - 1);
      section = chars.substr(colon, close - colon);
      groups_.try_emplace(group);
      continue;
    }
    std::vector<TracedText> words = section == ":vars" ? std::vector{line} : wordsOf(line);
    const auto startsComment = [](const TracedText& word) { return word.str().starts_with('#'); };
    words.erase(std::ranges::find_if(words, startsComment), words.end());
    if (words.empty() || !readIniLine(words, group, section)) return false;
  }
  return !groups_.empty();
}

bool Inventory::readIniLine(const std::vector<TracedText>& words, const std::string& group,
                            std::string_view section) {
  Data::Members variables = assignmentsIn(words).members();
  for (auto& each : variables) each.second = pythonLiteral(each.second);
  const std::string& first = words.front().str();
  if (section == ":vars") {
    addVariables(groups_[group].variables, Data::map(variables));
    return !variables.empty();
  }
  const auto isAssignment = [](const TracedText& word) {
    return hasText(word.str(), "=") && !word.str().starts_with('=');
  };
  if (isAssignment(words.front()) || first.ends_with(':') ||
      !std::all_of(words.begin() + 1, words.end(), isAssignment))
    return false;
  if (section == ":children") {
    groups_[first].parents.insert(group);
  } else {
    addHosts(first, group, Data::map(variables));
  }
  return true;
}

void Inventory::readGroup(const std::string& name, const Data& group) {
  addVariables(groups_[name].variables, group["vars"]);
  const Data hosts = group["hosts"];
  const Data children = group["children"];
  if (!hosts.str().empty()) addHosts(hosts.str(), name, {});
  for (const auto& [host, variables] : hosts.members()) addHosts(host, name, variables);
  for (const auto& [child, contents] : children.members()) {
    groups_[child].parents.insert(name);
    readGroup(child, contents);
  }
}

void Inventory::addHosts(const std::string& pattern, const std::string& group, const Data& variables) {
  groups_.try_emplace(group);
  if (hosts_.size() >= kMaxInventoryHosts || listings_ >= 10 * kMaxInventoryHosts) return;
  std::vector<std::string> names;
  addRange(pattern, names);
  listings_ += names.size();
  for (const std::string& name : names) {
    const auto [place, isNew] = places_.try_emplace(name, hosts_.size());
    if (isNew) hosts_.push_back({name, {}});
    hosts_[place->second].groups.push_back(group);
    addVariables(hosts_[place->second].variables, variables);
  }
}

// Ansible ranks groups by their depth, then by their priority, then by their name.
std::vector<std::string> Inventory::withAncestors(const std::vector<std::string>& groups) const {
  std::map<std::string, int> depths{{"all", 0}};
  const auto depthOf = [&](const auto& self, const std::string& group, int nesting) -> int {
    const auto [known, isNew] = depths.try_emplace(group, 1);
    const auto found = groups_.find(group);
    if (!isNew || found == groups_.end() || nesting > kMaxNesting) return known->second;
    for (const std::string& parent : found->second.parents) {
      const int depth = self(self, parent, nesting + 1) + 1;
      known->second = std::max(known->second, depth);
    }
    return known->second;
  };
  for (const std::string& group : groups) depthOf(depthOf, group, 0);
  std::vector<std::tuple<int, std::int64_t, std::string>> ranked;
  for (const auto& [group, depth] : depths) {
    const Data priority = variablesOf(group)["ansible_group_priority"];
    ranked.emplace_back(depth, priority.is(DataKind::Integer) ? priority.asInteger() : 1, group);
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> names;
  for (const auto& [depth, priority, group] : ranked) {
    if (group != "ungrouped" || groups.size() == 1) names.push_back(group);
  }
  return names;
}

std::vector<InventoryHost> Inventory::hosts() const {
  std::map<std::vector<std::string>, std::vector<std::string>> ancestors;
  std::vector<InventoryHost> all = hosts_;
  for (InventoryHost& host : all) {
    const auto [known, isNew] = ancestors.try_emplace(host.groups);
    if (isNew) known->second = withAncestors(host.groups);
    host.groups = known->second;
  }
  return all;
}

InventoryHost Inventory::anyHostOf(const std::string& group) const { return {{}, withAncestors({group})}; }

Data Inventory::variablesOf(const std::string& group) const {
  const auto found = groups_.find(group);
  return found != groups_.end() ? found->second.variables : Data::map({});
}

std::vector<std::string> Inventory::groupNames() const {
  return mapEach(groups_, [](const auto& group) { return group.first; });
}

std::vector<std::string> patternParts(const Data& pattern) {
  std::vector<std::string> parts;
  for (const Data& each : oneOrMany(pattern)) {
    // Of workers[0] and workers[1:], we take the whole group.
    for (const std::string_view part : splitAny(each.str(), ",: ")) {
      if (!part.ends_with(']') || hasText(part, "[")) parts.emplace_back(textBefore(part, "["));
    }
  }
  return parts;
}

bool isSelected(const InventoryHost& host, const std::vector<std::string>& parts) {
  const auto matches = [&host](std::string_view name) {
    return (!host.name.empty() && matchesWildcard(host.name, name)) ||
           std::ranges::any_of(host.groups,
                               [name](const std::string& group) { return matchesWildcard(group, name); });
  };
  bool hasPlain = false;
  bool matchesPlain = false;
  for (const std::string_view part : parts) {
    if (part.starts_with('!') || part.starts_with('&')) {
      if (matches(part.substr(1)) == part.starts_with('!')) return false;
    } else {
      hasPlain = true;
      matchesPlain = matchesPlain || matches(part);
    }
  }
  return hasPlain ? matchesPlain : !parts.empty();
}

}  // namespace condor_policy::repository::ansible
