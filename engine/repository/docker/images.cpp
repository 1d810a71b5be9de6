#include "engine/repository/docker/images.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::docker {
namespace {

constexpr std::size_t kMaxImageChain = 20;
// In a larger folder, only the Dockerfile itself is searched for a mention of HTCondor.
constexpr std::size_t kMaxSearchedContext = 100;

// "worker" for Dockerfile.worker and worker.Dockerfile, "" for Dockerfile, and nothing for another file.
std::optional<std::string_view> variantOf(std::string_view path) {
  const std::string_view name = fileName(path);
  if (name.ends_with(".md") || name.ends_with("ignore")) return std::nullopt;
  for (const std::string_view word : {"Dockerfile", "Containerfile"}) {
    if (startsWithIgnoreCase(name, word)) return name.substr(std::min(word.size() + 1, name.size()));
    if (endsWithIgnoreCase(name, word)) return name.substr(0, name.size() - word.size() - 1);
  }
  return std::nullopt;
}

std::string imageNameOf(const std::string& dockerfile) {
  const std::string_view variant = variantOf(dockerfile).value_or("");
  return toLower(variant.empty() ? fileName(parentPath(dockerfile)) : variant);
}

std::string withoutTag(std::string_view image) {
  const std::string_view name = fileName(image);
  return toLower(name.substr(0, name.find_first_of(":@")));
}

// Base images run these themselves.
bool isStartUpScript(const std::string& path) {
  return path == "/root/config/pre-exec.sh" ||
         isWordOf(parentPath(path),
                  "/etc/osg/image-init.d /etc/osg/image-config.d /docker-entrypoint.d "
                  "/etc/cont-init.d /etc/my_init.d");
}

// A supervisor or an entrypoint that we do not have may run these.
bool mayBeRunAtStart(const std::string& path) {
  return parentPath(path) == "/" || parentPath(path) == "/root" ||
         fileName(parentPath(path)).ends_with("bin");
}

}  // namespace

shell::Arguments Container::commandLine() const {
  shell::Arguments words = entrypoint;
  addAll(words, command);
  return words;
}

Images::Images(const Tree& tree, Data given) : tree_(tree), given_(std::move(given)) {
  const auto mentions = [&tree](const std::string& path) { return mentionsCondor(tree, path); };
  for (const std::string& path : tree.files()) {
    if (!variantOf(path)) continue;
    const std::span<const std::string> context = tree.under(parentPath(path));
    if (mentions(path) || (context.size() <= kMaxSearchedContext && std::ranges::any_of(context, mentions)))
      dockerfiles_.push_back(path);
  }
}

bool Images::hasDockerfileUnder(const std::string& folder) const {
  return std::ranges::any_of(dockerfiles_,
                             [&folder](const std::string& path) { return isWithin(path, folder); });
}

void Images::addName(const std::string& image, const BuildRequest& request) {
  names_.try_emplace(withoutTag(image), request);
}

std::optional<BuildRequest> Images::find(const std::string& image, const std::string& user) const {
  const std::string name = withoutTag(image);
  if (name.empty() || fileName(parentPath(image)) == "htcondor") return std::nullopt;
  if (const auto known = names_.find(name);
      known != names_.end() && !building_.contains(known->second.dockerfile))
    return known->second;
  // Nothing says what an image is called, so its folder has to: the closer the name and the place, the
  // better.
  std::vector<std::pair<std::pair<std::size_t, std::ptrdiff_t>, std::string>> candidates;
  for (const std::string& dockerfile : dockerfiles_) {
    const std::string own = imageNameOf(dockerfile);
    const bool isPart = containsIgnoreCase(name, "condor") && own != "condor" && own != "htcondor" &&
                        (name.starts_with(own + '-') || name.ends_with('-' + own));
    if (building_.contains(dockerfile) || (own != name && !isPart)) continue;
    const auto shared = std::ranges::mismatch(dockerfile, user).in1;
    candidates.push_back({{own.size(), std::count(dockerfile.begin(), shared, '/')}, dockerfile});
  }
  std::sort(candidates.begin(), candidates.end(), std::greater());
  if (candidates.empty() || (candidates.size() > 1 && candidates[0].first == candidates[1].first))
    return std::nullopt;
  return BuildRequest{candidates.front().second};
}

Container Images::named(const std::string& image, const std::string& user) {
  if (const std::optional<BuildRequest> request =
          building_.size() < kMaxImageChain ? find(image, user) : std::nullopt)
    return build(*request);
  Container container{.session = {&tree_, given_}, .base = image};
  container.session.changeFolder("/");
  return container;
}

Container Images::build(const BuildRequest& request) {
  std::string key = cat(request.dockerfile, '\n', request.context, '\n', request.target);
  for (const auto& [name, value] : request.arguments.members()) key += cat('\n', name, '=', value.str());
  if (const auto earlier = built_.find(key); earlier != built_.end()) return earlier->second;
  building_.insert(request.dockerfile);
  Container image = followDockerfile(request);
  building_.erase(request.dockerfile);
  return built_.try_emplace(key, std::move(image)).first->second;
}

void Images::start(Container& container, Deployment& deployment) {
  shell::ShellSession& session = container.session;
  const auto runOnce = [&session](const std::string& path, const std::set<std::string>& done, bool isSure) {
    const shell::Chunks chunks = session.files().read(path, {}).value_or(shell::Chunks());
    if (chunks.empty() || done.contains(chunks.front().source)) return;
    const Span& place = chunks.front().span;
    if (isSure)
      return session.runScript(joinTexts({madeAt("."), madeAt(cat('\'', path, '\''), place)}, " "), true);
    const TracedText text = session.files().textOf(chunks.front());
    if ((path.ends_with(".sh") || shell::hasShellLine(text.str())) &&
        containsIgnoreCase(text.str(), "condor"))
      session.perhaps(place, [&] { session.runCommand({madeAt(path, place)}, place); });
  };
  const std::vector<std::string> paths = session.files().under("/");
  if (std::ranges::any_of(paths, isStartUpScript)) {
    shell::ShellSession trial = session;
    trial.runCommand(container.commandLine(), container.commandPlace);
    for (const std::string& path : paths) {
      if (isStartUpScript(path)) runOnce(path, trial.scripts(), true);
    }
  }
  if (fileName(parentPath(container.base)) == "htcondor") {
    for (const std::string& path : session.files().matching("/root/config/*.conf"))
      session.runCommand({madeAt("cp"), madeAt(path), madeAt("/etc/condor/config.d/")}, {});
  }
  session.runCommand(container.commandLine(), container.commandPlace);
  for (const std::string& path : paths) {
    if (mayBeRunAtStart(path)) runOnce(path, session.scripts(), false);
  }
  deployment.image = container.base;
  session.describe(deployment);
  scripts_.insert(session.scripts().begin(), session.scripts().end());
  started_.insert(container.dockerfiles.begin(), container.dockerfiles.end());
}

Deployments Images::startTheRest() {
  std::vector<Container> images;
  for (const std::string& dockerfile : dockerfiles_) {
    if (started_.contains(dockerfile)) continue;
    const std::vector<std::string>& chain = images.emplace_back(build({dockerfile})).dockerfiles;
    started_.insert(chain.begin(), chain.end() - 1);
  }
  Deployments deployments;
  for (Container& image : images) {
    const std::string dockerfile = image.dockerfiles.back();
    if (started_.contains(dockerfile)) continue;
    const bool isNamed = !variantOf(dockerfile).value_or("").empty();
    Deployment deployment{.name = isNamed ? imageNameOf(dockerfile)
                                          : shell::nameOfFolder(tree_, parentPath(dockerfile), "image"),
                          .reason = cat("the image that ", dockerfile, " builds"),
                          .pool = dockerfile};
    start(image, deployment);
    if (!deployment.files.empty() || shell::configuresCondor(deployment))
      deployments.push_back(std::move(deployment));
  }
  return deployments;
}

}  // namespace condor_policy::repository::docker
