#include "engine/project/project_file.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/pool/roles.h"
#include "engine/project/yaml.h"
#include "engine/startd/hardware.h"

namespace condor_policy::project {
namespace {

using Kind = YamlNode::Kind;
using Names = std::vector<std::string>;

// Keeps the first error and reads on, so that each key takes one line here.
class ProjectReader {
 public:
  ProjectReader(const SourceFile& file, const FileSystem& files) : project_{&file}, files_(files) {}

  Result<Project> read(const YamlNode& root) {
    // A later format has keys that we would call misspelt, so its version is looked at first.
    for (const YamlNode& member : root.children) {
      if (member.key == "version") checkFormat(member);
    }
    for (const YamlNode& member :
         members(root, {"version", "condor_version", "hosts", "exclude", "rules", "baseline", "knobs",
                        "attributes", "template_values", "promises"})) {
      readSetting(member);
    }
    if (error_) return *error_;
    return std::move(project_);
  }

 private:
  void fail(std::string message, Span span, std::vector<Note> notes = {}) {
    if (!error_) error_ = Diagnostic{std::move(message), span, std::move(notes)};
  }

  static std::string nameOf(const YamlNode& node, std::string_view otherwise) {
    return node.keySpan ? cat("'", node.key, "'") : std::string(otherwise);
  }

  // With no `known` keys, any are allowed.
  const std::vector<YamlNode>& members(const YamlNode& node, const Names& known = {}) {
    static const std::vector<YamlNode> kNone;
    if (node.kind != Kind::Map && node.kind != Kind::Empty) {
      fail(cat(nameOf(node, "the project file"), " takes lines of the form 'name: value'"), node.span);
      return kNone;
    }
    for (const YamlNode& member : node.children) {
      if (known.empty() || std::count(known.begin(), known.end(), member.key) > 0) continue;
      fail(cat("unknown key '", member.key, "'", didYouMean(member.key, known)), member.keySpan,
           {{{}, "the keys here are " + listInWords(known)}});
    }
    return node.children;
  }

  const std::string& scalar(const YamlNode& node) {
    if (node.kind != Kind::Scalar) fail(cat(nameOf(node, "each item"), " takes one value"), node.span);
    return node.text;
  }

  // One value stands for a list of one.
  std::vector<const YamlNode*> items(const YamlNode& node) {
    if (node.kind == Kind::Scalar) return {&node};
    if (node.kind == Kind::Map) fail(cat("'", node.key, "' takes a list"), node.span);
    std::vector<const YamlNode*> found;
    found.reserve(node.children.size());
    for (const YamlNode& item : node.children) found.push_back(&item);
    return found;
  }

  // Names hold neither spaces nor commas, so `knobs: A, B` is a list too.
  Names names(const YamlNode& node) {
    Names found;
    for (const YamlNode* item : items(node)) {
      for (const std::string_view name : splitAny(scalar(*item))) found.emplace_back(name);
    }
    return found;
  }

  std::string choice(const YamlNode& node, std::string_view word, const Names& choices) {
    std::string lower = toLower(word);
    if (std::count(choices.begin(), choices.end(), lower) == 0) {
      fail(cat("'", word, "' is not one of ", listInWords(choices, "or"), didYouMean(word, choices)),
           node.span);
    }
    return lower;
  }

  // The file may come from a stranger's pull request, so it can name only what lies beside it.
  std::string path(const YamlNode& node) {
    std::string joined = normalPath(joinPath(project_.folder(), scalar(node)));
    const std::optional<std::string> real = files_.realPath(joined);
    const bool isInside = real ? isWithin(*real, files_.realPath(project_.folder()).value_or(""))
                               : isWithin(normalPath(node.text), ".");
    if (!isInside) fail(cat(node.text, " is outside the project file's folder, and is not read"), node.span);
    return joined;
  }

  std::optional<CondorVersion> condorVersion(const YamlNode& node) {
    const std::optional<CondorVersion> version = CondorVersion::parse(scalar(node));
    if (version < CondorVersion::oldest()) {
      fail(cat("'", node.text, "' is not an HTCondor release, such as ", CondorVersion().text()), node.span);
    }
    return version;
  }

  std::map<std::string, std::string> values(const YamlNode& node) {
    std::map<std::string, std::string> found;
    for (const YamlNode& member : members(node))
      found[member.key] = member.kind == Kind::Empty ? "" : scalar(member);
    return found;
  }

  void checkFormat(const YamlNode& node) {
    if (scalar(node) == cat(kFormatVersion)) return;
    fail(cat("this release reads project files of version ", kFormatVersion, ", not ", node.text), node.span,
         {{{}, "'version' is that of the file's format; HTCondor's goes in 'condor_version'"}});
  }

  void readSetting(const YamlNode& node) {
    if (node.key == "condor_version") project_.settings.version = condorVersion(node);
    if (node.key == "knobs") project_.settings.siteKnobs = names(node);
    if (node.key == "attributes") project_.settings.siteAttributes = names(node);
    if (node.key == "template_values") project_.templateValues = values(node);
    if (node.key == "baseline") project_.baseline = path(node);
    if (node.key == "exclude") {
      for (const YamlNode* item : items(node)) {
        project_.excluded.push_back(normalPath(joinPath(project_.folder(), scalar(*item))));
      }
    }
    if (node.key == "hosts") {
      for (const YamlNode& member : members(node)) readHost(member);
    }
    if (node.key == "rules") {
      for (const YamlNode& member : members(node)) readRule(member);
    }
    if (node.key == "promises") {
      for (const YamlNode& member : members(node)) readPromise(member);
    }
  }

  void readHost(const YamlNode& node) {
    ListedHost& host = project_.hosts.emplace_back(ListedHost{{.name = node.key}});
    if (node.kind != Kind::Map) {
      readFiles(node, host);
    } else {
      for (const YamlNode& member : members(node, {"files", "daemons", "machines", "hardware",
                                                   "condor_version", "template_values", "alone"})) {
        if (member.key == "files") readFiles(member, host);
        readHostSetting(member, host.layout);
      }
    }
    if (host.layout.paths.empty()) fail(cat("the host '", node.key, "' has no files"), node.keySpan);
  }

  void readFiles(const YamlNode& node, ListedHost& host) {
    for (const YamlNode* item : items(node)) {
      host.layout.paths.push_back(path(*item));
      host.pathSpans.push_back(item->span);
    }
  }

  void readHostSetting(const YamlNode& node, pool::HostLayout& host) {
    if (node.key == "machines") host.machines = names(node);
    if (node.key == "hardware") readHardware(node, host);
    if (node.key == "condor_version") host.version = condorVersion(node);
    if (node.key == "template_values") host.templateValues = values(node);
    if (node.key == "alone") host.alone = choice(node, scalar(node), {"true", "false"}) == "true";
    if (node.key != "daemons") return;
    for (const std::string& name : names(node)) {
      host.suggestedDaemons.push_back(
          pool::daemonKind(choice(node, name, {"collector", "negotiator", "schedd", "startd", "defrag"})));
    }
  }

  void readHardware(const YamlNode& node, pool::HostLayout& host) {
    Names parts;
    for (const YamlNode& member : members(node)) {
      parts.push_back(cat(member.key, "=", scalar(member)));
      const Result<startd::MachineSpec> spec = startd::parseMachineSpec("host:" + join(parts, ","));
      if (!spec) return fail(spec.error().message, member.keySpan);
      host.hardware.cores = spec->hardware.cores;
      host.hardware.memoryMiB = spec->hardware.memoryMiB;
    }
    host.machineSpec = join(parts, ",");
  }

  void readRule(const YamlNode& node) {
    const std::string level = choice(node, scalar(node), {"off", "note", "warning", "error"});
    project_.rules.push_back({node.key, node.keySpan, severityNamed(level)});
  }

  void readPromise(const YamlNode& node) {
    pool::Promise& promise =
        project_.settings.promises.emplace_back(pool::Promise{node.key, {""}, node.keySpan});
    if (node.kind == Kind::Scalar) {
      promise.words.front() = node.text;
      return;
    }
    for (const YamlNode& member : members(node, {"property", "job", "by", "within", "on"})) {
      if (member.key == "property") {
        promise.words.front() = scalar(member);
      } else {
        promise.words.insert(promise.words.end(), {"--" + member.key, scalar(member)});
      }
    }
    if (promise.words.front().empty())
      fail(cat("the promise '", node.key, "' has no property"), node.keySpan);
  }

  Project project_;
  const FileSystem& files_;
  std::optional<Diagnostic> error_;
};

}  // namespace

Result<Project> readProject(const std::string& path, Sources& sources) {
  const Result<const SourceFile*> file = sources.open(path);
  if (!file) return file.error();
  const Result<YamlNode> root = parseYaml(**file);
  if (!root) return root.error();
  return ProjectReader(**file, sources.fileSystem()).read(*root);
}

}  // namespace condor_policy::project
