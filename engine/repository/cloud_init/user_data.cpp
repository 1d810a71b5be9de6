// What cloud-init does with user data, in its order: bootcmd, write_files, runcmd.
#include <algorithm>

#include "engine/repository/cloud_init/read.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::cloud_init {
namespace {

void runScript(const TracedText& script, Deployment& deployment) {
  for (const std::string_view tool :
       {"ansible-playbook", "ansible-pull", "puppet a", "chef-client", "salt-call", "get.htcondor.org"}) {
    const std::size_t at = script.str().find(tool);
    if (at != std::string::npos)
      deployment.unseen.push_back({script.spanOf({at, at + tool.size()}),
                                   cat("its user data runs ", tool.substr(0, tool.find(' ')))});
  }
  if (!containsIgnoreCase(script.str(), "condor")) return;
  // The arms of an open condition stand one after another, so nothing that they write is certain.
  const config::Taken taken = MarkedTexts::isMarked(script) ? config::Taken::Unknown : config::Taken::Yes;
  shell::readScript(MarkedTexts::withoutMarks(script), {.taken = taken}, deployment);
}

// cloud-init makes one script of them. An item that is a list is a command's words.
TracedText scriptOf(const Data& commands) {
  TracedText script;
  const auto add = [&script](std::string_view text) {
    script.append(madeAt(text, script.spanOf({script.size(), script.size()})));
  };
  for (const Data& command : commands.items()) {
    const Data::Items& words = command.items();
    script.append(command.asText());
    if (words.size() == 3 && words[0].str().ends_with("sh") && words[1].str().ends_with('c')) {
      script.append(words[2].asText());
    } else if (std::ranges::all_of(
                   words, [](const Data& word) { return word.str().find('\'') == std::string::npos; })) {
      for (const Data& word : words) {
        add("'");
        script.append(word.asText());
        add("' ");
      }
    }
    add("\n");
  }
  return script;
}

void writeFile(const Data& entry, const MarkedTexts& marks, Deployment& deployment) {
  const Data path = entry["path"];
  Data content = entry["content"];
  const std::string encoding = entry["encoding"].str();
  if (const Data::Items decoded = marks.decode(content.asText());
      decoded.size() == 1 && trim(content.str()) == config::kHoleText) {
    content = decoded.front();
  } else if (!encoding.empty() && encoding != "text/plain") {
    content = {};
  }
  if (path.str().empty()) return;
  if (content.is(DataKind::Text) && trim(content.str()) != config::kHoleText) {
    addFile(path.asText(), content.asText(), path.variable(), marks, deployment, entry["append"].asBoolean());
  } else if (matchesAnyWildcard(path.str(), {"*condor*/config.d/*", "*/condor_config*"})) {
    deployment.unseen.push_back({path.variable(), cat("the text of ", path.asText().display(),
                                                      " is encoded or comes from elsewhere")});
  }
}

}  // namespace

void addFile(const TracedText& path, const TracedText& text, const Span& span, const MarkedTexts& marks,
             Deployment& deployment, bool appends) {
  const config::Segment* const written = firstThat(text.segments(), &config::Segment::span);
  if (!mayBeConfigPath(path.str()) || written == nullptr) return;
  Output out;
  marks.restore(text, out, path);
  Installation& file =
      deployment.files.emplace_back(Installation::of(path.str(), written->span.file->name(), out, span));
  file.appends = appends;
  if (MarkedTexts::isMarked(path)) file.taken = config::Taken::Unknown;
}

bool readCloudConfig(const Data& config, const MarkedTexts& marks, Deployment& deployment) {
  const Data files = config["write_files"];
  if (!files.is(DataKind::List) && !config["runcmd"].is(DataKind::List)) return false;
  runScript(scriptOf(config["bootcmd"]), deployment);
  for (const Data& entry : files.items()) writeFile(entry, marks, deployment);
  const TracedText commands = scriptOf(config["runcmd"]);
  for (const Data& entry : files.items()) {
    const std::string path = entry["path"].str();
    const bool isRun = path.starts_with("/var/lib/cloud/scripts/") || hasText(commands.str(), fileName(path));
    if (isRun && shell::hasShellLine(entry["content"].str()))
      runScript(entry["content"].asText(), deployment);
  }
  runScript(commands, deployment);
  for (const std::string_view tool : {"ansible", "puppet", "chef", "salt_minion"}) {
    if (const Data* const setting = config.find(tool))
      deployment.unseen.push_back({setting->variable(), cat("its user data runs ", tool)});
  }
  return true;
}

bool readUserData(const TracedText& text, const MarkedTexts& marks, Deployment& deployment) {
  const TracedText body = sliceFrom(text, text.size() - trimLeft(text.str()).size());
  if (shell::hasShellLine(body.str())) {
    runScript(body, deployment);
    return true;
  }
  if (!hasText(text.str(), "write_files:") && !hasText(text.str(), "runcmd:")) return false;
  // A line that is only a hole is more YAML, which we do not have.
  TracedText yaml;
  for (const TracedText& line : linesOf(text)) {
    if (trimRight(line.str()) != config::kHoleText) yaml.append(line);
  }
  const Result<std::vector<Data>> documents = parseYaml(yaml);
  if (documents) return !documents->empty() && readCloudConfig(documents->front(), marks, deployment);
  deployment.unseen.push_back({documents.error().span, "its user data is not valid YAML"});
  return true;
}

}  // namespace condor_policy::repository::cloud_init
