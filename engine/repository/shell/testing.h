// For the tests of the readers that use the shell.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/tree.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {

using TestFiles = std::vector<std::pair<std::string, std::string>>;

// `<`, `|` and `>` stand for branches, `~` for one that is not taken, and `?` for a hole.
inline std::string sketchOf(const config::RenderedText& rendered) {
  std::string text = rendered.text.str();
  for (auto tag = rendered.tags.rbegin(); tag != rendered.tags.rend(); ++tag)
    text.insert(tag->offset, 1, tag->taken == config::Taken::No ? '~' : "<|>"[static_cast<int>(tag->kind)]);
  return std::string(trim(withReplaced(madeAt(text), config::kHoleText, madeAt("?")).str()));
}

// A line for each file, by its name at the destination: `+` appends, `?` may be installed and `~` is not.
inline std::string sketchOf(const Deployments& deployments) {
  std::vector<std::string> lines;
  for (const Deployment& deployment : deployments) {
    if (deployments.size() > 1) lines.push_back(cat("[", deployment.name, "]"));
    for (const Installation& file : deployment.files) {
      const char* const taken = file.taken == config::Taken::Yes  ? ""
                                : file.taken == config::Taken::No ? "~"
                                                                  : "?";
      lines.push_back(cat(taken, file.appends ? "+" : "", fileName(file.destination),
                          file.text ? cat(": ", sketchOf(*file.text)) : cat(" from ", file.source)));
    }
    for (const EnvironmentVariable& variable : deployment.environment) {
      if (startsWithIgnoreCase(variable.name.str(), "_condor_"))
        lines.push_back(cat(variable.name.str(), "=", sketchOf({variable.value})));
    }
    for (const Note& note : deployment.unseen) lines.push_back(cat("unseen: ", note.message));
  }
  return join(lines, "\n");
}

inline std::string sketchOf(const TestFiles& files,
                            const std::function<Deployments(const Tree&, const Data&)>& read) {
  const MemoryFileSystem disk(files);
  Sources sources(disk);
  const Result<Tree> tree = Tree::list({"."}, sources);
  return tree ? sketchOf(read(*tree, Data::map({}))) : tree.error().message;
}

}  // namespace condor_policy::repository::shell
