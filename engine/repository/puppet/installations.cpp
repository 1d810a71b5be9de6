// From a catalog's resources to the files on each kind of machine.
#include "engine/repository/common/text_edits.h"
#include "engine/repository/puppet/catalog.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {

struct PuppetFile {
  Installation file;
  Arms arms;
};

namespace {

constexpr std::size_t kMaxAlternatives = 64;
// The open condition of every file whose `ensure` is not known. Those in the code count from 1.
constexpr int kMayBeAbsent = 0;

std::string pathOfResource(const FileResource& resource) {
  Data path = resource.attributes["path"];
  if (isNil(path) && resource.type != "file_line") path = resource.attributes["name"];
  const std::string text = erb::printed(isNil(path) ? resource.title : path).str();
  return text.empty() ? text : normalPath(text);
}

bool isFragment(const FileResource& resource) { return resource.type.ends_with("fragment"); }

bool holdsConfig(const std::string& path) {
  return containsIgnoreCase(path, "condor") &&
         (hasText(path, "/config.d") || fileName(path).starts_with("condor_config"));
}

bool isLiveConfig(const PuppetFile& placed) {
  return placed.file.taken != config::Taken::No && holdsConfig(placed.file.destination);
}

// The ways through the open conditions that give machines of different kinds.
std::vector<Arms> alternativesAmong(const std::vector<PuppetFile>& all) {
  std::map<int, std::set<int>> armsWithConfig;
  bool hasSureFile = false;
  for (const PuppetFile& placed : all) {
    if (!isLiveConfig(placed)) continue;
    hasSureFile = hasSureFile || placed.arms.empty();
    for (const auto& [fork, arm] : placed.arms) armsWithConfig[fork].insert(arm);
  }
  std::set<Arms> ways;
  for (const PuppetFile& placed : all) {
    Arms way = placed.arms;
    while (way.size() > (hasSureFile ? 0 : 1) && armsWithConfig[way.back().first].size() < 2) way.pop_back();
    if (isLiveConfig(placed)) ways.insert(way);
  }
  std::vector<Arms> longest;
  for (const Arms& way : ways) {
    const bool continues = !longest.empty() && way.size() > longest.back().size() &&
                           std::equal(longest.back().begin(), longest.back().end(), way.begin());
    if (continues) longest.pop_back();
    longest.push_back(way);
  }
  return longest.empty() || longest.size() > kMaxAlternatives ? std::vector<Arms>(1) : longest;
}

config::Taken takenOn(const Arms& way, const Arms& needed) {
  config::Taken taken = config::Taken::Yes;
  for (const auto& arm : needed) {
    const auto* const decided = firstWith(way, &Arms::value_type::first, arm.first);
    if (decided == nullptr) taken = config::Taken::Unknown;
    if (decided != nullptr && *decided != arm) return config::Taken::No;
  }
  return taken;
}

}  // namespace

class Installer {
 public:
  explicit Installer(Catalog& catalog) : catalog_(catalog), tree_(catalog.compiler_.library.tree()) {}

  std::vector<PuppetFile> placeAll() {
    std::vector<const FileResource*> fragments;
    for (const FileResource& resource : catalog_.resources_) {
      if (resource.type == "file") place(resource, pathOfResource(resource), false);
      if (isFragment(resource)) fragments.push_back(&resource);
      if (resource.type == "concat" || resource.type == "concat_file")
        concats_[resource.title.str()] = &resource;
    }
    placeFragments(std::move(fragments));
    for (const FileResource& resource : catalog_.resources_) {
      const std::string path = pathOfResource(resource);
      if (resource.type == "file" && resource.attributes["target"].is(Is::Text)) placeLink(resource, path);
      if (resource.type == "file_line" && !isAbsent(resource) && mayBeConfigPath(path))
        placeText(resource, path, true, resource.attributes["line"], true);
    }
    return std::move(all_);
  }

 private:
  static bool isAbsent(const FileResource& resource) {
    return resource.attributes["ensure"].str() == "absent";
  }

  void add(const FileResource& resource, Installation file, bool appends, const Arms& further = {}) {
    file.appends = appends;
    file.span = resource.span;
    if (resource.isDormant || isAbsent(resource)) file.taken = config::Taken::No;
    Arms arms = resource.arms;
    std::erase_if(arms, [this](const auto& arm) { return catalog_.settled_.contains(arm.first); });
    addAll(arms, further);
    if (resource.attributes["ensure"].is(Is::Unknown)) arms.emplace_back(kMayBeAbsent, 0);
    all_.push_back({std::move(file), std::move(arms)});
  }

  void noteUnknownContent(const FileResource& resource, const std::string& path) {
    if (!resource.isDormant && !isAbsent(resource) && holdsConfig(path))
      catalog_.noteUnseen(resource.span,
                          cat("what goes into ", Data::text(path).asText().display(), " is not known"));
  }

  void placeText(const FileResource& resource, const std::string& path, bool appends, const Data& content,
                 bool endsLine) {
    const RenderedTemplate* const rendering = catalog_.renderingOf(content);
    if (rendering == nullptr && (!content.is(Is::Text) || content.str() == config::kHoleText))
      return noteUnknownContent(resource, path);
    Output written = rendering != nullptr ? rendering->output : Output();
    const SourceFile* holder = resource.span.file;
    for (config::Segment segment :
         rendering == nullptr ? content.asText().segments() : std::vector<config::Segment>()) {
      if (!segment.span) segment.span = resource.span;
      if (segment.range.begin == 0 && hasText(segment.range.of(content.str()), "="))
        holder = segment.span.file;
      written.write({segment.range.of(content.str()), segment});
    }
    if (endsLine && !content.str().ends_with('\n')) written.write(madeAt("\n"));
    const bool hasFile = rendering != nullptr && !rendering->source.empty();
    if (!hasFile && (holder == nullptr || !mayBeConfigPath(path))) return;
    const std::string source = hasFile ? rendering->source : holder->name();
    if (!mayBeConfigPath(path)) return add(resource, {path, source}, appends);
    add(resource, Installation::of(path, source, written, resource.span), appends);
  }

  // The repository's path for a `puppet://` address, with `*` for what is not known.
  std::string pathOfSource(const Data& address) const {
    std::string text = address.str();
    const std::size_t slash = text.starts_with("puppet://") ? text.find('/', 9) : std::string::npos;
    if (slash == std::string::npos) return "";
    text.erase(0, slash + (text.compare(slash, 9, "/modules/") == 0 ? 9 : 1));
    return catalog_.compiler_.library.pathOf(replaceAll(text, config::kHoleText, "*"), "files",
                                             catalog_.site_);
  }

  void placeSources(const FileResource& resource, const std::string& path, bool appends) {
    // The first that exists is used, so each file that an unknown name may stand for is an alternative.
    std::vector<std::string> sources;
    const Data recurse = resource.attributes["recurse"];
    const bool recurses = erb::truthOf(recurse) != false && recurse.str() != "false";
    const bool takesAll = resource.attributes["sourceselect"].str() == "all";
    std::set<std::string> names;
    for (const Data& address : erb::flattened({resource.attributes["source"]})) {
      const std::string source = pathOfSource(address);
      const std::size_t star = source.find('*');
      if (source.empty()) continue;
      for (const std::string& file :
           tree_.under(star == std::string::npos ? source : parentPath(source.substr(0, star + 1)))) {
        if (star != std::string::npos && !recurses && matchesWildcard(file, source)) addOnce(sources, file);
        if (star == std::string::npos && recurses && names.insert(file.substr(source.size())).second)
          add(resource, {path + file.substr(source.size()), file}, false);
      }
      if (tree_.hasFile(source)) addOnce(sources, source);
      if (tree_.hasFile(source) || (!names.empty() && !takesAll)) break;
    }
    if (sources.empty() && names.empty()) noteUnknownContent(resource, path);
    const int fork = ++catalog_.forksMade_;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const bool isSure = sources.size() == 1 && resource.attributes["source"].isKnown();
      add(resource, {path, sources[i]}, appends, isSure ? Arms() : Arms{{fork, static_cast<int>(i)}});
    }
  }

  void place(const FileResource& resource, const std::string& path, bool appends, bool endsLine = false) {
    const Data content = resource.attributes["content"];
    const Data source = resource.attributes["source"];
    if (!isNil(source) && !content.is(Is::Text)) {
      placeSources(resource, path, appends);
    } else if (!isNil(content)) {
      placeText(resource, path, appends, content, endsLine);
    }
  }

  void placeFragments(std::vector<const FileResource*> fragments) {
    const auto concatOf = [this](const FileResource* fragment) {
      const auto found = concats_.find(fragment->attributes["target"].str());
      return found == concats_.end() ? nullptr : found->second;
    };
    const auto rankOf = [&concatOf](const FileResource* fragment) {
      const Data order = fragment->attributes["order"];
      const std::string text = isNil(order) ? "10" : erb::printed(order).str();
      const FileResource* const concat = concatOf(fragment);
      const bool numeric = concat != nullptr && concat->attributes["order"].str() == "numeric";
      return std::tuple(numeric ? parseInteger(text).value_or(0) : 0, text, fragment->title.str());
    };
    std::ranges::stable_sort(fragments, {}, rankOf);
    for (const FileResource* fragment : fragments) {
      const FileResource* const concat = concatOf(fragment);
      const std::string path =
          concat != nullptr ? pathOfResource(*concat) : erb::printed(fragment->attributes["target"]).str();
      place(*fragment, path, true, concat != nullptr && concat->attributes["ensure_newline"].asBoolean());
    }
  }

  void placeLink(const FileResource& link, const std::string& path) {
    const std::string target = normalPath(joinPath(parentPath(path), link.attributes["target"].str()));
    const std::size_t before = all_.size();
    for (std::size_t i = 0; i < before && holdsConfig(path) && all_.size() < erb::kMaxValueItems; ++i) {
      PuppetFile copy = all_[i];
      if (!isWithin(copy.file.destination, target) || copy.file.taken == config::Taken::No) continue;
      // A template that was not rendered cannot be read as it stands.
      if (!copy.file.text && hasText(copy.file.source, "templates/")) continue;
      copy.file.destination.replace(0, target.size(), path);
      add(link, copy.file, copy.file.appends, copy.arms);
    }
    if (all_.size() == before) noteUnknownContent(link, path);
  }

  Catalog& catalog_;
  const Tree& tree_;
  std::map<std::string, const FileResource*> concats_;
  std::vector<PuppetFile> all_;
};

Deployments Catalog::deployments(const Deployment& named) {
  const std::vector<PuppetFile> all = Installer(*this).placeAll();
  if (effort_.stepsLeft == 0 || out_.failure())
    unseen_.push_back({{},
                       cat("its manifests pass the limit of ", kMaxRenderSteps,
                           " steps or of nesting, and were not read to the end")});
  const std::vector<Arms> ways = alternativesAmong(all);
  Deployments found;
  for (const Arms& way : ways) {
    Deployment one = named;
    one.unseen = unseen_;
    if (ways.size() > 1) one.name += cat('-', found.size() + 1);
    if (ways.size() > 1)
      one.reason +=
          cat(", in alternative ", found.size() + 1, " of ", ways.size(), " that facts choose between");
    for (const PuppetFile& placed : all) {
      const config::Taken taken = takenOn(way, placed.arms);
      if (taken == config::Taken::No && isLiveConfig(placed)) continue;
      one.files.push_back(placed.file);
      if (placed.file.taken != config::Taken::No) one.files.back().taken = taken;
    }
    found.push_back(std::move(one));
  }
  return found;
}

}  // namespace condor_policy::repository::puppet
