// Finds the playbooks and roles that may bear on HTCondor, and the hosts to run them for.
#include "engine/repository/ansible/read.h"

#include <algorithm>

#include "engine/repository/ansible/folding.h"
#include "engine/repository/common/file_survey.h"

namespace condor_policy::repository::ansible {
namespace {

// For one playbook with one inventory, or one role; and for all of them.
constexpr std::size_t kMaxPlaybookSteps = 5'000'000;
constexpr std::size_t kMaxAnsibleSteps = 20'000'000;
// Of hosts that are alike but for their names, how many are run.
constexpr std::size_t kMaxLikeHosts = 20;

// With no inventory, we take condor_workers to be within condor. Any group that no play names may hold it
// too.
void addLikelyGroups(InventoryHost& host, const std::set<std::string>& named, const AnsibleSite& site) {
  const std::string own = host.groups.back();
  std::set<std::string> others = site.groupsWithVariables();
  others.insert(named.begin(), named.end());
  for (const std::string& other : others) {
    if (own.starts_with(other + '_') || own.starts_with(other + '-')) {
      host.groups.insert(host.groups.end() - 1, other);
    } else if (other != "all" && !named.contains(other) && !namesAPoolRole(other)) {
      host.possibleGroups.push_back(other);
    }
  }
}

class AnsibleReader {
 public:
  AnsibleReader(const Tree& tree, const Data& given) : tree_(tree), given_(given) {}

  Deployments run() {
    findFolders();
    readPlaybooks();
    // A role that another one uses is not also read alone.
    std::map<std::string, std::vector<HostRun>> alone;
    const std::set<std::string> usedByPlays = used_;
    std::set<std::string> usedByRoles;
    for (const std::string& role : roles_) {
      if (isRun(role, usedByPlays)) continue;
      alone[role] = runAlone(role, mainTasksOf(role), [&role](TaskRunner& runner) { runner.runRole(role); });
      for (const HostRun& run : alone[role]) {
        for (const std::string& path : run.usedFiles) {
          if (!isWithin(path, role) && std::ranges::any_of(run.deployment.files, isForCondor))
            usedByRoles.insert(path);
        }
      }
    }
    for (auto& [role, runs] : alone) {
      if (!isRun(role, usedByRoles))
        add(fold(std::move(runs), siteOfRole(role), nameOfRole(role), cat("the Ansible role in ", role)));
    }
    for (const std::string& role : roles_) readStrays(role, true);
    for (const std::string& folder : playbookFolders_) readStrays(folder, false);
    dropRepeatedDormant(found_);
    if (!unfinished_.files.empty()) found_.push_back(std::move(unfinished_));
    return std::move(found_);
  }

 private:
  // Only folders that hold something of HTCondor's are searched.
  void findFolders() {
    for (const std::string& path : tree_.files()) {
      const bool mayCount = isYamlName(path) || path.ends_with(".j2") || hasText(path, "_vars/");
      if (!mayCount || !mentionsCondor(tree_, path)) continue;
      for (std::string folder = path; folder != "." && folder != "/" && fileName(folder) != "..";) {
        folder = pathIn(folder, "..");
        if (!folders_.insert(folder).second) break;
        if (!mainTasksOf(folder).empty()) roles_.insert(folder);
      }
    }
    for (const std::string& folder : std::set(folders_)) {
      for (const std::string_view name : {"playbooks", "plays", "playbook"}) {
        for (const std::string& path : tree_.under(pathIn(folder, name))) folders_.insert(pathIn(path, ".."));
      }
    }
  }

  std::string mainTasksOf(const std::string& folder) const {
    for (const std::string_view name : {"tasks/main.yml", "tasks/main.yaml"}) {
      if (tree_.hasFile(pathIn(folder, name))) return pathIn(folder, name);
    }
    return {};
  }

  bool isRun(const std::string& role, const std::set<std::string>& used) const {
    return std::ranges::any_of(tree_.under(pathIn(role, "tasks")),
                               [&used](const std::string& path) { return used.contains(path); });
  }

  // What a role keeps to test itself deploys nothing.
  bool isRoleTest(const std::string& path) const {
    return std::ranges::any_of(roles_, [&path](const std::string& role) {
      return path.starts_with(pathIn(role, "tests") + '/') ||
             path.starts_with(pathIn(role, "molecule") + '/');
    });
  }

  void readPlaybooks() {
    std::map<std::string, std::vector<Play>> playbooks;
    std::set<std::string> imported;
    for (const std::string& folder : folders_) {
      if (hasItem(split(folder, '/'), "group_vars") || hasItem(split(folder, '/'), "host_vars")) continue;
      for (const std::string& path : filesIn(tree_, folder)) {
        if (!isYamlName(path) || isRoleTest(path) ||
            !(tree_.mentions(path, "hosts:") || tree_.mentions(path, "import_playbook")))
          continue;
        if (std::vector<Play> plays = playsIn(tree_, path, imported); !plays.empty())
          playbooks[path] = std::move(plays);
      }
    }
    std::map<std::string, std::vector<AnsibleSite>> sites;
    for (const auto& [path, plays] : playbooks) {
      const std::string folder = pathIn(path, "..");
      playbookFolders_.insert(folder);
      if (imported.contains(path)) continue;
      if (!sites.contains(folder)) sites.emplace(folder, AnsibleSite::around(tree_, folder));
      for (const AnsibleSite& site : sites.at(folder)) readPlaybook(path, plays, site);
    }
  }

  // Groups that the plays or group_vars name, and whose hosts we do not know.
  static std::vector<InventoryHost> unlistedHosts(const AnsibleSite& site,
                                                  const std::vector<std::vector<std::string>>& patterns) {
    std::set<std::string> groups;
    for (const std::vector<std::string>& pattern : patterns) {
      for (const std::string& part : pattern) {
        const auto isHit = [&part](const InventoryHost& host) { return isSelected(host, {part}); };
        if (part.find_first_of("!&*~") == std::string::npos && std::ranges::none_of(site.hosts(), isHit))
          groups.insert(part);
      }
    }
    const std::set<std::string> named = groups;
    for (const std::string& group : site.groupsWithVariables()) {
      const bool isEmpty = site.groups()[group].is(DataKind::Unknown);
      if (isEmpty && (!site.hosts().empty() || groups.contains("all"))) groups.insert(group);
    }
    if (groups.size() > 1) groups.erase("all");
    std::vector<InventoryHost> hosts =
        mapEach(groups, [&site](const std::string& group) { return site.inventory().anyHostOf(group); });
    for (InventoryHost& host : hosts) {
      if (site.hosts().empty() && named.contains(host.groups.back())) addLikelyGroups(host, named, site);
    }
    // A group stands only for those below it.
    std::set<std::string> parents;
    for (const InventoryHost& host : hosts) parents.insert(host.groups.begin(), host.groups.end() - 1);
    std::erase_if(hosts,
                  [&parents](const InventoryHost& host) { return parents.contains(host.groups.back()); });
    return hosts;
  }

  void readPlaybook(const std::string& path, const std::vector<Play>& plays, const AnsibleSite& site) {
    jinja::JinjaBudget budget = newBudget();
    const auto patterns =
        mapEach(plays, [&](const Play& play) { return patternOf(play, site, given_, {}, budget); });

    // Hosts that are alike may still be named by different plays.
    std::vector<std::vector<const InventoryHost*>> kinds;
    const std::vector<InventoryHost> unlisted = unlistedHosts(site, patterns);
    std::vector<std::vector<const InventoryHost*>> alike = likeHosts(site);
    for (const InventoryHost& host : unlisted) alike.push_back({&host});
    for (const std::vector<const InventoryHost*>& hosts : alike) {
      std::map<std::string, std::vector<const InventoryHost*>> byPlays;
      for (const InventoryHost* const host : hosts) {
        std::string key;
        for (const std::vector<std::string>& pattern : patterns)
          key += budget.spend() && isSelected(*host, pattern) ? '1' : '0';
        if (hasText(key, "1")) byPlays[key].push_back(host);
      }
      for (auto& each : byPlays) kinds.push_back(std::move(each.second));
    }

    const auto runPlays = [&plays](TaskRunner& runner) {
      for (const Play& play : plays) runner.runPlay(play);
    };
    std::vector<HostRun> runs;
    for (const std::vector<const InventoryHost*>& hosts : kinds) {
      for (auto host = hosts.begin(); host != hosts.end();) {
        std::vector<HostRun> variants = runVariants({site, **host, given_, budget, runPlays});
        const bool differs = std::ranges::any_of(variants, [](const HostRun& run) {
          return run.readsHostName &&
                 std::ranges::any_of(run.deployment.files, mayBeConfigPath, &Installation::destination);
        });
        const auto next = differs && static_cast<std::size_t>(host - hosts.begin()) + 1 < kMaxLikeHosts
                              ? host + 1
                              : hosts.end();
        for (HostRun& run : variants) {
          used_.insert(run.usedFiles.begin(), run.usedFiles.end());
          run.hosts.assign(host, next);
          runs.push_back(std::move(run));
        }
        host = next;
      }
    }
    charge(budget, path);
    const std::string_view name = fileName(path);
    add(fold(std::move(runs), site, std::string(name.substr(0, name.rfind('.'))),
             cat("the playbook ", path)));
  }

  const AnsibleSite& siteOfRole(const std::string& folder) {
    return loneSites_.try_emplace(folder, tree_, folder, Inventory()).first->second;
  }

  static std::string nameOfRole(const std::string& folder) {
    return folder == "." || fileName(folder) == ".." ? "role" : std::string(fileName(folder));
  }

  std::vector<HostRun> runAlone(const std::string& folder, const std::string& start,
                                const std::function<void(TaskRunner&)>& action) {
    jinja::JinjaBudget budget = newBudget();
    VariableLayers defaults{Data::map({})};
    addVariableFiles(tree_, pathIn(folder, "defaults/main"), defaults);
    std::vector<HostRun> runs = runVariants({siteOfRole(folder), anyHost_, given_, budget, action, defaults});
    for (const HostRun& run : runs) used_.insert(run.usedFiles.begin(), run.usedFiles.end());
    charge(budget, start);
    return runs;
  }

  bool isConfigTemplate(const std::string& path) const {
    return !isYamlName(withoutTemplateEnding(path)) &&
           (containsIgnoreCase(path, "condor") || tree_.mentions(path)) &&
           looksLikeConfig(textAt(tree_, path).str());
  }

  // Tasks and templates that nothing above has reached.
  void readStrays(const std::string& folder, bool isRole) {
    for (const std::string_view kind : {"tasks", "templates"}) {
      for (const std::string& path : tree_.under(pathIn(folder, kind))) {
        if (used_.contains(path)) continue;
        const bool counts = kind == "tasks" ? isYamlName(path) && tree_.mentions(path)
                                            : (isRole || path.ends_with(".j2")) && isConfigTemplate(path);
        if (!counts) continue;
        const auto action = [&](TaskRunner& runner) { runner.runStray(path, isRole ? folder : ""); };
        add(fold(runAlone(folder, path, action), siteOfRole(folder),
                 std::string(textBefore(fileName(path), ".")), cat(path, ", which no task names")));
      }
    }
  }

  // What the limit cuts short counts as a file that was not read, even if it has given no host so far.
  void charge(const jinja::JinjaBudget& budget, const std::string& path) {
    steps_ += budget.steps;
    const SourceFile* const file = budget.isSpent() ? tree_.open(path) : nullptr;
    if (file == nullptr) return;
    const std::string why =
        budget.limit > 0 ? cat("its tasks pass the limit of ", kMaxPlaybookSteps, " steps")
                         : cat("the playbooks before it pass the limit of ", kMaxAnsibleSteps, " steps");
    unfinished_.files.push_back(unreadable(path, {why, textOf(*file).spanOf({0, 0})}));
  }

  jinja::JinjaBudget newBudget() const { return {steps_ < kMaxAnsibleSteps ? kMaxPlaybookSteps : 0}; }
  void add(Deployments more) { std::move(more.begin(), more.end(), std::back_inserter(found_)); }

  const Tree& tree_;
  const Data& given_;
  const InventoryHost anyHost_;
  std::set<std::string> folders_;
  std::set<std::string> roles_;
  std::set<std::string> playbookFolders_;
  std::map<std::string, AnsibleSite> loneSites_;
  std::set<std::string> used_;
  std::size_t steps_ = 0;
  Deployments found_;
  Deployment unfinished_{
      .name = "unfinished", .reason = "the Ansible tasks that pass a limit", .pool = "unfinished"};
};

}  // namespace

Deployments read(const Tree& tree, const Data& given) { return AnsibleReader(tree, given).run(); }

}  // namespace condor_policy::repository::ansible
