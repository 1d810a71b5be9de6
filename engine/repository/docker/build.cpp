// Follows a Dockerfile.

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/docker/dockerfile.h"
#include "engine/repository/docker/images.h"
#include "engine/repository/shell/options.h"
#include "engine/repository/shell/render.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::docker {
namespace {

constexpr std::size_t kMaxStages = 100;

class ImageBuilder {
 public:
  ImageBuilder(const BuildRequest& request, Images& images)
      : request_(request),
        images_(images),
        tree_(images.tree()),
        outside_(images.named("", "")),
        image_(outside_) {}

  Container build() && {
    for (const Instruction& instruction : parseDockerfile(textAt(tree_, request_.dockerfile))) {
      if (instruction.keyword != "FROM") {
        follow(instruction);
        continue;
      }
      endStage();
      if ((stage_ && !stage_->empty() && *stage_ == request_.target) || stages_.size() > kMaxStages) break;
      startStage(instruction);
    }
    endStage();
    image_.dockerfiles.push_back(request_.dockerfile);
    return std::move(image_);
  }

 private:
  shell::ShellSession& session() { return image_.session; }

  shell::Arguments wordsOf(const Instruction& instruction) {
    const auto parse = [](const TracedText& word) {
      return shell::parseWord(word, shell::WordStyle::Document);
    };
    const std::optional<shell::Arguments> listed = instruction.asJsonList();
    return mapEach(listed ? mapEach(*listed, parse) : shell::parseWords(instruction.rest),
                   [this](const shell::ShellWord& word) { return session().expand(word); });
  }

  void endStage() {
    if (!stage_) {
      outside_ = image_;
      return;
    }
    for (const std::string& name : std::exchange(arguments_, {})) session().variables().erase(name);
    session().forgetDaemons();
    stages_.emplace_back(*stage_, image_);
  }

  const Container* stageNamed(const std::string& name) const {
    for (std::size_t at = 0; at < stages_.size(); ++at) {
      if (equalsIgnoreCase(stages_[at].first, name) || cat(at) == name) return &stages_[at].second;
    }
    return nullptr;
  }

  void startStage(const Instruction& instruction) {
    image_ = outside_;
    const shell::Arguments words = wordsOf(instruction);
    const std::string name = words.empty() ? std::string(config::kHoleText) : words.front().str();
    image_ = stageNamed(name) != nullptr ? *stageNamed(name) : images_.named(name, request_.dockerfile);
    stage_ = words.size() == 3 ? words.back().str() : "";
    arguments_.clear();
    hasOwnCommand_ = false;
  }

  void follow(const Instruction& instruction) {
    const std::string& keyword = instruction.keyword;
    if (keyword == "ARG") declare(instruction);
    if (keyword == "ENV") setVariables(instruction);
    if (keyword == "COPY" || keyword == "ADD") copy(instruction);
    if (keyword == "RUN") run(instruction);
    if (keyword == "WORKDIR") session().changeFolder(joinTexts(wordsOf(instruction), " ").str());
    if (keyword != "CMD" && keyword != "ENTRYPOINT") return;
    const shell::Arguments words =
        instruction.asJsonList().value_or(shell::Arguments{madeAt("sh"), madeAt("-c"), instruction.rest});
    hasOwnCommand_ = hasOwnCommand_ || keyword == "CMD";
    if (!hasOwnCommand_) image_.command.clear();
    (keyword == "CMD" ? image_.command : image_.entrypoint) = words;
    image_.commandPlace = instruction.span;
  }

  void declare(const Instruction& instruction) {
    for (const TracedText& word : wordsOf(instruction)) {
      const auto [name, preset] = shell::nameAndValue(word);
      shell::ShellVariables& variables = session().variables();
      // ENV outranks ARG.
      if (variables.contains(name.str()) && variables[name.str()].exported &&
          !arguments_.contains(name.str()))
        continue;
      arguments_.insert(name.str());
      if (const Data* const value = request_.arguments.find(name.str())) {
        session().exportVariable(name, *value);
      } else if (preset && !preset->empty()) {
        session().exportVariable(name, Data::text(*preset));
      } else {
        variables[name.str()] = outside_.session.variables()[name.str()];
      }
    }
  }

  void setVariables(const Instruction& instruction) {
    const TracedText& rest = instruction.rest;
    const std::size_t end = std::min(rest.str().find_first_of("= \t"), rest.size());
    shell::Arguments words;
    if (rest.str()[end] == '=') {
      words = wordsOf(instruction);
    } else {
      const TracedText value =
          session().expand(shell::parseWord(sliceFrom(rest, end).trimmed(), shell::WordStyle::Quoted));
      words.push_back(joinTexts({rest.slice({0, end}), value}, "="));
    }
    for (const TracedText& word : words) {
      const auto [name, written] = shell::nameAndValue(word);
      const TracedText value = written.value_or(TracedText());
      // An empty one only names what is to be given at run time.
      const bool isLeftOpen = value.empty() && !startsWithIgnoreCase(name.str(), "_condor_");
      session().exportVariable(name, isLeftOpen ? Data() : Data::text(value));
      arguments_.erase(name.str());
    }
  }

  void run(const Instruction& instruction) {
    if (const std::optional<shell::Arguments> words = instruction.asJsonList())
      return session().runCommand(*words, instruction.span);
    if (instruction.documents.size() == 1 && instruction.rest.str().starts_with("<<") &&
        !hasText(instruction.rest.str(), " ")) {
      const TracedText& body = instruction.documents.front().body;
      if (!body.str().starts_with("#!") || shell::hasShellLine(body.str())) session().runScript(body);
      return;
    }
    TracedText script = joinTexts({instruction.rest, {}}, "\n");
    for (const HereFile& document : instruction.documents) script.append(document.written);
    session().runScript(script);
  }

  // The files and folders of the repository that a source names.
  std::vector<std::string> inContext(std::string_view source) const {
    source.remove_prefix(std::min(source.find_first_not_of('/'), source.size()));
    for (std::string folder = request_.context.empty() ? parentPath(request_.dockerfile) : request_.context;;
         folder = parentPath(folder)) {
      const std::string path = pathIn(folder, source);
      if (tree_.hasFile(path) || tree_.hasFolder(path)) return {path};
      std::vector<std::string> found;
      if (const std::size_t wild = path.find_first_of("*?["); wild != std::string::npos) {
        for (std::string file : tree_.under(parentPath(path.substr(0, wild) + 'x'))) {
          while (std::count(file.begin(), file.end(), '/') > std::count(path.begin(), path.end(), '/'))
            file = parentPath(file);
          if ((found.empty() || found.back() != file) && shell::matchesGlob(file, path, true))
            found.push_back(std::move(file));
        }
      }
      if (!found.empty() || !request_.context.empty() || folder == parentPath(folder)) return found;
    }
  }

  void copy(const Instruction& instruction) {
    shell::Arguments sources = wordsOf(instruction);
    if (sources.size() < 2) return;
    shell::MachineFiles& files = session().files();
    const std::string target = session().absolute(sources.back().str());
    const bool isFolder = sources.back().str().ends_with('/') || sources.size() > 2 || files.isFolder(target);
    sources.pop_back();
    const auto placeFor = [&](std::string_view file) {
      return isFolder ? joinPath(target, fileName(file)) : target;
    };
    const auto put = [&](const std::string& path, TracedText text) {
      files.write(path, {{.source = request_.dockerfile, .text = std::move(text), .span = instruction.span}},
                  {}, false);
    };
    for (const HereFile& document : instruction.documents)
      put(placeFor(document.name), document.quoted ? document.body : withVariables(document.body));
    if (!instruction.documents.empty()) return;
    const TracedText* const from = firstThat(
        instruction.flags, [](const TracedText& flag) { return flag.str().starts_with("--from="); });
    for (const TracedText& source : sources) {
      std::vector<std::string> found;
      if (from == nullptr) {
        found = inContext(source.str());
        for (const std::string& path : found)
          files.install(path, tree_.hasFile(path) ? placeFor(path) : target, instruction.span);
      } else if (const Container* const stage = stageNamed(from->str().substr(7))) {
        const shell::MachineFiles& theirs = stage->session.files();
        found = theirs.matching(pathIn("/", source.str()));
        for (const std::string& path : found) {
          if (const std::optional<shell::Chunks> chunks = theirs.read(path, {}))
            files.write(placeFor(path), *chunks, {}, false);
          for (const std::string& inner : theirs.under(path))
            files.write(normalPath(target + inner.substr(path.size())),
                        theirs.read(inner, {}).value_or(shell::Chunks()), {}, false);
        }
      }
      if (found.empty()) put(placeFor(source.str()), holeFor(instruction.span));
    }
  }

  // Docker fills in variables, but runs no commands: $(KNOB) stays.
  TracedText withVariables(const TracedText& body) {
    const auto lookUp = [this](std::string_view name) {
      const shell::ShellVariable* const found = valueAt(session().variables(), name);
      return found != nullptr ? found->value.fromVariable(found->name) : Data();
    };
    return shell::withVariables(body, "\\$", lookUp);
  }

  const BuildRequest& request_;
  Images& images_;
  const Tree& tree_;
  // It holds the arguments from before the first FROM.
  Container outside_;
  Container image_;
  std::optional<std::string> stage_;
  std::vector<std::pair<std::string, Container>> stages_;
  std::set<std::string> arguments_;
  bool hasOwnCommand_ = false;
};

}  // namespace

Container Images::followDockerfile(const BuildRequest& request) {
  return ImageBuilder(request, *this).build();
}

}  // namespace condor_policy::repository::docker
