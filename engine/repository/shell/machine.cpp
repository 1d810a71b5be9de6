#include "engine/repository/shell/machine.h"

#include <fnmatch.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::shell {
namespace {

// Of a larger folder, only files that may matter are copied.
constexpr std::size_t kMaxWholeFolder = 2000;

std::size_t sharedTurns(const BranchPath& one, const BranchPath& other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

bool excludeEachOther(const BranchPath& one, const BranchPath& other) {
  const std::size_t shared = sharedTurns(one, other);
  return shared < one.size() && shared < other.size() && one[shared].choice == other[shared].choice;
}

// Chunks of one source that follow each other, with their routes as branches.
Installation installationOf(const std::string& path, std::span<const Chunk> chunks) {
  BranchPath open = chunks.front().route;
  for (const Chunk& chunk : chunks) open.resize(sharedTurns(open, chunk.route));
  Installation installation{.destination = path,
                            .source = chunks.front().source,
                            .appends = std::ranges::none_of(chunks, &Chunk::replaces),
                            .span = chunks.front().span};
  if (!hasItem(chunks, BranchPath(), &Chunk::route))
    installation.taken = isDormant(open) ? config::Taken::No : config::Taken::Unknown;
  if (!chunks.front().text) return installation;

  const BranchPath common = open;
  Output out;
  for (const Chunk& chunk : chunks) {
    turnTo(chunk.route, open, out);
    out.write(chunk.text.value_or(TracedText()));
  }
  turnTo(common, open, out);
  installation.text = out.asConfig();
  installation.failure = out.failure();
  return installation;
}

// Takes out each form of the file that only other settings would write.
std::vector<Chunks> takeOtherForms(Chunks& chunks) {
  std::vector<Chunks> forms;
  Chunks kept;
  for (Chunk& chunk : chunks) {
    if (!forms.empty() && !chunk.replaces && liesWithin(chunk.route, forms.back().front().route)) {
      forms.back().push_back(std::move(chunk));
    } else if (isDormant(chunk.route) && (chunk.replaces || !chunk.text)) {
      forms.push_back({std::move(chunk)});
    } else {
      kept.push_back(std::move(chunk));
    }
  }
  chunks = std::move(kept);
  return forms;
}

bool isOnlyHoles(const Chunk& chunk) {
  return chunk.text && trim(withReplaced(*chunk.text, config::kHoleText, {}).str()).empty();
}

}  // namespace

std::vector<Installation> installationsOf(const std::string& path, Chunks chunks) {
  std::vector<Chunks> forms = takeOtherForms(chunks);
  forms.insert(forms.begin(), std::move(chunks));
  std::vector<Installation> installations;
  for (const Chunks& form : forms) {
    for (auto first = form.begin(); first != form.end();) {
      const auto last = std::find_if(first + 1, form.end(), [first](const Chunk& next) {
        const auto isApart = [&next](const Chunk& earlier) {
          return isDormant(earlier.route) || excludeEachOther(earlier.route, next.route);
        };
        return !first->text || !next.text || next.source != first->source ||
               (next.replaces && !std::all_of(&*first, &next, isApart));
      });
      installations.push_back(installationOf(path, {first, last}));
      first = last;
    }
  }
  return installations;
}

int newChoice() {
  static std::atomic<int> last = 0;
  return ++last;
}

bool isDormant(const BranchPath& route) { return std::ranges::any_of(route, &BranchArm::dormant); }

bool liesWithin(const BranchPath& route, const BranchPath& outer) {
  return sharedTurns(route, outer) == outer.size();
}

void follow(const Output::Event& event, BranchPath& route, std::size_t kept) {
  using Kind = OutputEventKind;
  if (event.kind == Kind::Choice || event.kind == Kind::Dormant) {
    route.push_back({.choice = newChoice(), .dormant = event.kind == Kind::Dormant, .tag = event.tag});
  } else if (route.size() > kept && event.kind == Kind::Arm) {
    ++route.back().arm;
    route.back().tag = event.tag;
  } else if (route.size() > kept && event.kind == Kind::Close) {
    route.pop_back();
  }
}

void turnTo(const BranchPath& wanted, BranchPath& open, Output& out) {
  const std::size_t shared = sharedTurns(open, wanted);
  const bool isNextArm = excludeEachOther(open, wanted);
  for (; open.size() > shared + (isNextArm ? 1 : 0); open.pop_back()) out.close();
  if (isNextArm) out.nextArm(wanted[shared].tag);
  for (const BranchArm& turn : std::span(wanted).subspan(open.size()))
    turn.dormant ? out.openDormant(turn.tag) : out.openChoice(turn.tag);
  open = wanted;
}

bool isUsualConfigPath(std::string_view path) {
  const std::string folder = parentPath(path);
  return fileName(path) == "condor_config" || fileName(path) == "condor_config.local" ||
         (fileName(folder) == "config.d" && containsIgnoreCase(folder, "condor"));
}

bool matchesGlob(const std::string& text, const std::string& pattern, bool asPath) {
  return fnmatch(pattern.c_str(), text.c_str(), asPath ? FNM_PATHNAME : 0) == 0;
}

std::string MachineFiles::followed(std::string path) const {
  for (int hops = 0; hops < 8 && links_.contains(path); ++hops) path = links_.at(path);
  return path;
}

void MachineFiles::write(const std::string& path, Chunks chunks, const BranchPath& route, bool appends) {
  if (isReadOnly_) return;
  Chunks& held = files_[followed(path)];
  if (!appends) {
    std::erase_if(held, [&route](const Chunk& chunk) {
      return liesWithin(chunk.route, route) && isDormant(chunk.route) == isDormant(route);
    });
  }
  bool replaces = !appends;
  for (Chunk& chunk : chunks) {
    if (!liesWithin(chunk.route, route)) {
      BranchPath both = route;
      both.insert(both.end(), chunk.route.begin() + sharedTurns(chunk.route, route), chunk.route.end());
      chunk.route = std::move(both);
    }
    const bool isAsSure = chunk.route.size() == route.size();
    chunk.replaces = (chunk.replaces && !appends) || (replaces && (isAsSure || !isDormant(chunk.route)));
    replaces = replaces && !chunk.replaces;
    held.push_back(std::move(chunk));
  }
}

void MachineFiles::remove(const std::string& path, const BranchPath& route) {
  if (isReadOnly_ || isDormant(route)) return;
  if (route.empty()) links_.erase(path);
  std::vector<std::string> paths = under(path);
  paths.push_back(path);
  const BranchArm kept{.choice = newChoice(), .tag = route.empty() ? Span() : route.back().tag};
  for (const std::string& each : paths) {
    const auto file = files_.find(each);
    if (file == files_.end()) continue;
    std::erase_if(file->second, [&route](const Chunk& chunk) { return liesWithin(chunk.route, route); });
    for (Chunk& chunk : file->second) {
      if (chunk.route.empty()) chunk.route.push_back(kept);
    }
    if (file->second.empty()) files_.erase(file);
  }
}

void MachineFiles::install(const std::string& source, const std::string& path, const Span& span,
                           const BranchPath& route) {
  if (tree_ == nullptr) return;
  if (tree_->hasFile(source)) return write(path, {{.source = source, .span = span}}, route, false);
  const std::span<const std::string> files = tree_->under(source);
  for (const std::string& file : files) {
    if (files.size() > kMaxWholeFolder && !file.ends_with(".sh") && !containsIgnoreCase(file, "condor"))
      continue;
    write(joinPath(path, pathBelow(source, file)), {{.source = file, .span = span}}, route, false);
  }
}

std::optional<Chunks> MachineFiles::read(const std::string& path, const BranchPath& route) const {
  const auto file = files_.find(followed(path));
  if (file == files_.end()) return std::nullopt;
  Chunks chunks;
  for (const Chunk& chunk : file->second) {
    const bool isOnTheWay = liesWithin(route, chunk.route);
    if (isOnTheWay && chunk.replaces && !chunk.route.empty()) chunks.clear();
    if (isOnTheWay || !excludeEachOther(route, chunk.route)) chunks.push_back(chunk);
  }
  return chunks;
}

bool MachineFiles::isFolder(const std::string& path) const {
  const std::string prefix = path == "/" ? path : path + '/';
  const auto first = files_.lower_bound(prefix);
  const std::string_view name = fileName(path);
  return (first != files_.end() && first->first.starts_with(prefix)) || folders_.contains(path) ||
         name.ends_with(".d") || path == "/" || parentPath(path) == "/" || name == "bin" || name == "sbin" ||
         path == "/etc/condor" || path == "/etc/condor-ce";
}

std::vector<std::string> MachineFiles::under(const std::string& folder) const {
  const std::string prefix = folder.empty() || folder == "/" ? folder : folder + '/';
  std::vector<std::string> paths;
  for (auto file = files_.lower_bound(prefix); file != files_.end() && file->first.starts_with(prefix);
       ++file)
    paths.push_back(file->first);
  return paths;
}

std::vector<std::string> MachineFiles::matching(const std::string& pattern) const {
  const auto depth = std::count(pattern.begin(), pattern.end(), '/');
  std::set<std::string> found;
  for (std::string path : under(parentPath(pattern.substr(0, pattern.find_first_of("*?[\\")) + 'x'))) {
    while (std::count(path.begin(), path.end(), '/') > depth) path.resize(path.rfind('/'));
    if (matchesGlob(path, pattern, true)) found.insert(std::move(path));
  }
  return {found.begin(), found.end()};
}

TracedText MachineFiles::textOf(const Chunk& chunk) const {
  if (chunk.text) return *chunk.text;
  const SourceFile* const file = tree_ != nullptr ? tree_->open(chunk.source) : nullptr;
  return file != nullptr ? repository::textOf(*file) : holeFor(chunk.span);
}

TracedText MachineFiles::textOf(const Chunks& chunks, const BranchPath& route) const {
  TracedText text;
  for (const Chunk& chunk : chunks) {
    if (liesWithin(route, chunk.route)) {
      text.append(textOf(chunk));
    } else if (!isDormant(chunk.route)) {
      if (chunk.replaces) text = {};
      text.append(holeFor(chunk.span));
      if (textOf(chunk).str().ends_with('\n')) text.append(madeAt("\n", chunk.span));
    }
  }
  return text;
}

void MachineFiles::describe(Deployment& deployment) const {
  std::map<std::string, const Chunks*> all;
  for (const auto& [path, chunks] : files_) all[path] = &chunks;
  for (const auto& [path, target] : links_) {
    const auto file = files_.find(followed(target));
    if (file != files_.end() && isUsualConfigPath(path)) all[path] = &file->second;
  }
  // A template stays behind where it was copied to, and a loop passes over each arm many times.
  std::set<std::string> installed;
  std::set<std::pair<const SourceFile*, std::size_t>> shown;
  for (const auto& [path, chunks] : all) {
    for (const Chunk& chunk : *chunks) {
      if (isUsualConfigPath(path)) installed.insert(chunk.source);
      if (!isDormant(chunk.route)) shown.emplace(chunk.span.file, chunk.span.begin);
    }
  }
  for (const auto& [path, held] : all) {
    const bool isUsual = isUsualConfigPath(path);
    Chunks chunks;
    for (const Chunk& chunk : *held) {
      const bool isRepeat =
          isDormant(chunk.route) && chunk.text && !shown.emplace(chunk.span.file, chunk.span.begin).second;
      if (!isRepeat && (isUsual || chunk.text || !installed.contains(chunk.source))) chunks.push_back(chunk);
    }
    const auto isUnknownForm = [](const Chunk& chunk) {
      return chunk.replaces && !chunk.route.empty() && isOnlyHoles(chunk);
    };
    if (chunks.empty()) continue;
    if (std::ranges::all_of(chunks, isOnlyHoles)) {
      if (isUsual && !isDormant(chunks.front().route) && textOf(chunks.front()).hasHole())
        deployment.unseen.push_back(
            {chunks.front().span, cat(fileName(chunks.front().source), " fills ", path,
                                      " with text that is not in the repository")});
      continue;
    }
    for (const Chunk& chunk : chunks) {
      if (isUsual && isUnknownForm(chunk) && !isDormant(chunk.route))
        deployment.unseen.push_back({chunk.span, cat(fileName(chunk.source), " may replace ", path)});
    }
    std::erase_if(chunks, isUnknownForm);
    if (!chunks.empty() && fileName(path) == "condor_config" && !chunks.front().replaces &&
        !isDormant(chunks.front().route))
      deployment.unseen.push_back(
          {chunks.front().span, cat("the rest of ", path, " is not in the repository")});
    const bool isWritten =
        std::ranges::any_of(chunks, [](const Chunk& chunk) { return chunk.text.has_value(); });
    const bool isTemplate =
        matchesAnyWildcard(path, {"*.in", "*.template", "*.tmpl", "*.tpl", "*.j2", "*.erb"});
    if (!isUsual && isTemplate) continue;
    const bool isForAnother = path.starts_with("/etc/") && !mayBeConfigPath(path);
    if (!isUsual && (isForAnother ? isWritten : !isWritten && !mayBeConfigPath(path))) continue;
    if (!isUsual && isWritten) {
      std::string text;
      for (const Chunk& chunk : chunks) text += textOf(chunk).str();
      if (!looksLikeConfig(text)) continue;
    }
    addAll(deployment.files,
           installationsOf(isForAnother || mayBeConfigPath(path) ? path : "", std::move(chunks)));
  }
}

}  // namespace condor_policy::repository::shell
