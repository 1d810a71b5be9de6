#include "engine/repository/deployed_hosts.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/pool/roles.h"
#include "engine/repository/common/reading.h"
#include "engine/repository/installed_files.h"
#include "engine/repository/packaged.h"

namespace condor_policy::repository {
namespace {

using config::InstallStage;
using config::Taken;

// One set of daemons on a kind of machine: the batch system's, or the CE's.
struct Instance {
  const Deployment* deployment = nullptr;
  bool isCe = false;
  std::vector<ConfigPart> parts;
  std::vector<EnvironmentVariable> environment;
};

// Tells a text from others, but not from the same one on another machine.
using TextId = std::pair<const SourceFile*, std::size_t>;

TextId idOf(const ConfigPart& part) {
  const Installation& file = *part.installation;
  return {part.source, file.text && file.span.file == part.source ? file.span.begin : 0};
}

std::string signatureOf(const pool::HostLayout& host) {
  std::string text = host.pool;
  for (const config::InstalledFile& file : host.installed) {
    for (const SourceFile* source : file.sources) text += cat('\0', source->name());
    if (file.rendering)
      text += cat('\0', file.rendering->text.tags.size(), '\0', file.rendering->text.text.str());
  }
  for (const config::Elsewhere& part : host.elsewhere) text += cat('\0', part.unread.name);
  return text;
}

// A whole file whose place is unknown is grouped with its neighbours, as any other file is.
bool isLooseTemplate(const Installation& installation) {
  return installation.destination.empty() && !isOtherByName(fileName(installation.source)) &&
         !isBlock(installation);
}

class HostMaker {
 public:
  HostMaker(const Tree& tree, const Data& given) : tree_(tree), given_(given), render_(rendererFor(given)) {}

  DeployedHosts run(const Deployments& deployments) && {
    for (const Deployment& deployment : deployments) addInstances(deployment);
    for (const Instance& instance : instances_) addHost(instance, partsInForce(instance.parts));
    for (const Instance& instance : instances_) addAlternatives(instance);
    for (const PlacedHost& placed : result_.hosts) {
      for (const config::InstalledFile& file : placed.host.installed) {
        for (const SourceFile* source : file.sources)
          result_.placed.configs.insert(paths_.contains(source) ? paths_[source] : source->name());
      }
    }
    return std::move(result_);
  }

 private:
  void addInstances(const Deployment& deployment) {
    std::string root;
    for (const EnvironmentVariable& variable : deployment.environment) {
      if (variable.name.str() == "CONDOR_CONFIG") root = variable.value.str();
    }
    Instance batch{&deployment, false};
    Instance ce{&deployment, true};
    for (const Installation& installation : deployment.files) {
      if (isLooseTemplate(installation)) {
        keepUnplaced(installation);
      } else if (const std::optional<ConfigPart> part = asConfigPart(installation, tree_, root)) {
        (part->isForCe ? ce : batch).parts.push_back(*part);
        paths_[part->source] = installation.source;
      } else if (!installation.destination.empty() && !installation.text) {
        result_.placed.elsewhere.try_emplace(installation.source, installation.destination);
      }
    }
    (batch.parts.empty() && !ce.parts.empty() ? ce : batch).environment = deployment.environment;
    for (Instance* instance : {&batch, &ce}) instances_.push_back(std::move(*instance));
  }

  void keepUnplaced(const Installation& installation) {
    if (!installation.text) return;
    result_.unplaced.try_emplace(
        installation.source, std::make_shared<const config::Rendering>(config::Rendering{
                                 withGivenExpressions(*installation.text, given_), installation.failure}));
  }

  // A file that no host is sure to have is checked on a host of its own, with the files that all have.
  void addAlternatives(const Instance& instance) {
    for (std::size_t i = 0; i < instance.parts.size(); ++i) {
      const ConfigPart& chosen = instance.parts[i];
      const bool isLineOfAScript = chosen.installation->appends && chosen.taken == Taken::Unknown;
      if (certain_.contains(idOf(chosen)) || isLineOfAScript) continue;
      std::vector<ConfigPart> parts;
      for (std::size_t j = 0; j < instance.parts.size(); ++j) {
        const Installation& other = *instance.parts[j].installation;
        const bool isSameFile = other.destination == chosen.installation->destination;
        const bool goesWithIt =
            j == i || (j > i && isSameFile && other.appends && other.taken == chosen.taken);
        if (goesWithIt || (other.taken == Taken::Yes && !(j > i && isSameFile && !other.appends)))
          parts.emplace_back(instance.parts[j]).taken = Taken::Yes;
      }
      addHost(instance, partsInForce(parts), &chosen);
    }
  }

  void addHost(const Instance& instance, const std::vector<ConfigPart>& parts,
               const ConfigPart* chosen = nullptr) {
    const auto isCertain = [](const ConfigPart& part) {
      return part.taken == Taken::Yes || part.installation->appends;
    };
    // Its alternatives then stand for it.
    if (!parts.empty() && std::ranges::none_of(parts, isCertain)) return;
    const Deployment& deployment = *instance.deployment;
    pool::HostLayout host{.name = cat(deployment.name, instance.isCe ? "-ce" : ""),
                          .installed = installedFiles(parts, instance.environment, given_),
                          .render = render_,
                          .reason = deployment.reason,
                          .suggestedDaemons = pool::daemonsSuggestedBy(instance.isCe ? "" : deployment.name),
                          .pool = cat(deployment.pool, instance.isCe ? " (CE)" : "")};
    if (host.installed.empty()) return;
    for (const ConfigPart& part : parts) {
      if (part.taken == Taken::Yes) certain_.insert(idOf(part));
    }
    if (host.installed.front().stage == InstallStage::Root)
      host.rootFile = host.installed.front().sources.front()->name();
    addPackaged(host, instance.isCe, deployment.image);
    for (const Note& note : deployment.unseen) host.elsewhere.push_back(unseenPart(note.message, note.span));
    for (const EnvironmentVariable& variable : instance.environment) {
      const std::string& name = variable.name.str();
      const bool namesRoot = name == "CONDOR_CONFIG" && host.rootFile.empty() &&
                             variable.value.str() != "ONLY_ENV" &&
                             variable.value.str() != "/etc/condor/condor_config";
      if (namesRoot || startsWithIgnoreCase(name, "_condor_LOCAL_CONFIG_"))
        host.elsewhere.push_back(unseenPart(name + " names files of its own", variable.name.span()));
    }
    if (chosen != nullptr) markAsAlternative(host, instance, *chosen);

    const auto [twin, isNew] = signatures_.try_emplace(signatureOf(host), result_.hosts.size());
    if (isNew)
      return result_.hosts.push_back(
          {std::move(host), tree_.hasFile(deployment.pool) ? parentPath(deployment.pool) : deployment.pool});
    // Machines of several roles that get the same text have no role by name.
    std::vector<pool::DaemonKind>& suggested = result_.hosts[twin->second].host.suggestedDaemons;
    if (suggested != host.suggestedDaemons) suggested.clear();
  }

  static void markAsAlternative(pool::HostLayout& host, const Instance& instance, const ConfigPart& chosen) {
    const Installation& installation = *chosen.installation;
    const bool isPlacedBlock = installation.span.file == chosen.source && !installation.destination.empty();
    const std::string_view name = fileName(isPlacedBlock ? installation.destination : installation.source);
    host.name += cat("+", configStem(name));
    host.reason += cat(", if it gets ", name);
    host.alone = true;
    const auto mayGoWithIt = [&chosen](const ConfigPart& part) {
      return part.taken != Taken::Yes && idOf(part) != idOf(chosen);
    };
    // The setting that turns the file on may change the host's other files too.
    const bool isSwitchedOff = chosen.taken == Taken::No;
    if (!isSwitchedOff && std::ranges::none_of(instance.parts, mayGoWithIt)) return;
    host.elsewhere.push_back(
        unseenPart("what else goes with an optional file is not settled", installation.span));
    host.elsewhere.back().comesLast = isSwitchedOff;
  }

  const Tree& tree_;
  const Data& given_;
  config::Renderer render_;
  std::vector<Instance> instances_;
  // A file that the user named keeps the name that they gave it.
  std::map<const SourceFile*, std::string> paths_;
  std::set<TextId> certain_;
  std::map<std::string, std::size_t> signatures_;
  DeployedHosts result_;
};

}  // namespace

DeployedHosts deployedHosts(const Tree& tree, const Data& given) {
  return HostMaker(tree, given).run(readDeployments(tree, given));
}

}  // namespace condor_policy::repository
