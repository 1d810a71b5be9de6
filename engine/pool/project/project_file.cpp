#include "engine/pool/project/project_file.h"

#include <optional>
#include <utility>

#include "engine/pool/roles.h"
#include "engine/repository/common/yaml.h"
#include "engine/source/collections.h"
#include "engine/startd/hardware.h"

namespace condor_policy::project {
namespace {

using repository::Data;
using repository::DataKind;
using TextList = std::vector<std::string>;

// A value in the file, with its key if it has one.
struct YamlEntry {
  std::string key;
  Data value;

  DataKind kind() const { return value.kind(); }
  const Span& keySpan() const { return value.variable(); }
  Span span() const { return value.str().empty() ? keySpan() : value.asText().span(); }
  // A block of text ends in a line end.
  std::string text() const {
    return std::string(value.str().ends_with('\n') ? trim(value.str()) : value.str());
  }
};

// A word keeps its spelling unless it is plainly a boolean or a whole number, so that 24.10 stays a release.
Data typed(const Data& value) {
  if (value.is(DataKind::List)) return Data::list(mapEach(value.items(), typed));
  Data::Members members = value.members();
  for (auto& [key, member] : members) member = typed(member).fromVariable(member.variable());
  if (value.is(DataKind::Map)) return Data::map(std::move(members));
  const std::string text = YamlEntry{{}, value}.text();
  const Span span = value.asText().span();
  const bool isQuoted = span && span.begin > 0 && hasText("\"'", span.file->text().substr(span.begin - 1, 1));
  if (!isQuoted && (equalsIgnoreCase(text, "true") || equalsIgnoreCase(text, "false")))
    return Data::boolean(toLower(text) == "true");
  if (const auto number = parseInteger(text); !isQuoted && number && cat(*number) == text)
    return Data::integer(*number);
  return Data::text(text == value.str() ? value.asText() : value.asText().trimmed());
}

// Keeps the first error and reads on, so that each key takes one line here.
class ProjectReader {
 public:
  ProjectReader(const SourceFile& file, const FileSystem& files) : project_{&file}, files_(files) {}

  Result<Project> read(const YamlEntry& root) {
    // A later format has keys that we would call misspelt, so its version is looked at first.
    if (const Data* const version = root.value.find("version")) checkFormat({"version", *version});
    for (const YamlEntry& member :
         members(root, {"version", "condor_version", "hosts", "exclude", "rules", "baseline", "knobs",
                        "attributes", "template_values", "submit_files", "promises"})) {
      readSetting(member);
    }
    if (error_) return *error_;
    return std::move(project_);
  }

 private:
  void fail(std::string message, Span span, std::vector<Note> notes = {}) {
    if (!error_) error_ = Diagnostic{std::move(message), span, std::move(notes)};
  }

  static std::string nameOf(const YamlEntry& node, std::string_view otherwise) {
    return !node.key.empty() ? cat("'", node.key, "'") : std::string(otherwise);
  }

  // With no `known` keys, any are allowed.
  std::vector<YamlEntry> members(const YamlEntry& node, const TextList& known = {}) {
    if (node.kind() != DataKind::Map && node.kind() != DataKind::Null)
      fail(cat(nameOf(node, "the project file"), " takes lines of the form 'name: value'"), node.span());
    std::vector<YamlEntry> found;
    for (const auto& [key, value] : node.value.members()) {
      found.push_back({key, value});
      if (known.empty() || hasItem(known, key)) continue;
      fail(cat("unknown key '", key, "'", didYouMean(key, known)), value.variable(),
           {{{}, "the keys here are " + listInWords(known)}});
    }
    return found;
  }

  std::string scalar(const YamlEntry& node) {
    if (node.kind() != DataKind::Text) fail(cat(nameOf(node, "each item"), " takes one value"), node.span());
    return node.text();
  }

  // One value stands for a list of one.
  std::vector<YamlEntry> items(const YamlEntry& node) {
    if (node.kind() == DataKind::Text) return {node};
    if (node.kind() == DataKind::Map) fail(cat("'", node.key, "' takes a list"), node.span());
    return mapEach(node.value.items(), [&node](const Data& item) {
      return YamlEntry{"", item.fromVariable(node.keySpan())};
    });
  }

  // Names hold neither spaces nor commas, so `knobs: A, B` is a list too.
  TextList names(const YamlEntry& node) {
    TextList found;
    for (const YamlEntry& item : items(node)) {
      const std::string text = scalar(item);
      for (const std::string_view name : splitAny(text)) found.emplace_back(name);
    }
    return found;
  }

  std::string choice(const YamlEntry& node, std::string_view word, const TextList& choices) {
    std::string lower = toLower(word);
    if (!hasItem(choices, lower))
      fail(cat("'", word, "' is not one of ", listInWords(choices, "or"), didYouMean(word, choices)),
           node.span());
    return lower;
  }

  std::string inFolder(const YamlEntry& node) {
    return normalPath(joinPath(project_.folder(), scalar(node)));
  }

  // The file may come from a stranger's pull request, so it can name only what lies beside it.
  std::string path(const YamlEntry& node) {
    std::string joined = inFolder(node);
    const std::optional<std::string> real = files_.realPath(joined);
    const bool isInside = real ? isWithin(*real, files_.realPath(project_.folder()).value_or(""))
                               : isWithin(normalPath(node.text()), ".");
    if (!isInside)
      fail(cat(node.text(), " is outside the project file's folder, and is not read"), node.span());
    return joined;
  }

  std::optional<CondorVersion> condorVersion(const YamlEntry& node) {
    const std::optional<CondorVersion> version = CondorVersion::parse(scalar(node));
    if (version < CondorVersion::oldest()) {
      fail(cat("'", node.text(), "' is not an HTCondor release, such as ", CondorVersion().text()),
           node.span());
    }
    return version;
  }

  Data values(const YamlEntry& node) { return members(node).empty() ? Data::map({}) : typed(node.value); }

  TextList patterns(const YamlEntry& node) {
    return mapEach(items(node), [this](const YamlEntry& item) { return inFolder(item); });
  }

  void checkFormat(const YamlEntry& node) {
    if (scalar(node) == cat(kFormatVersion)) return;
    fail(cat("this release reads project files of version ", kFormatVersion, ", not ", node.text()),
         node.span(), {{{}, "'version' is that of the file's format; HTCondor's goes in 'condor_version'"}});
  }

  void readSetting(const YamlEntry& node) {
    if (node.key == "condor_version") project_.settings.version = condorVersion(node);
    if (node.key == "knobs") project_.settings.siteKnobs = names(node);
    if (node.key == "attributes") project_.settings.siteAttributes = names(node);
    if (node.key == "template_values") project_.guidance.values = values(node);
    if (node.key == "baseline") project_.baseline = path(node);
    if (node.key == "exclude") project_.guidance.excluded = patterns(node);
    if (node.key == "submit_files") project_.submitFiles = patterns(node);
    if (node.key == "hosts") {
      for (const YamlEntry& member : members(node)) readHost(member);
    }
    if (node.key == "rules") {
      for (const YamlEntry& member : members(node)) readRule(member);
    }
    if (node.key == "promises") {
      for (const YamlEntry& member : members(node)) readPromise(member);
    }
  }

  void readHost(const YamlEntry& node) {
    ListedHost& host = project_.hosts.emplace_back(ListedHost{{.name = node.key}});
    if (node.kind() != DataKind::Map) {
      readFiles(node, host);
    } else {
      for (const YamlEntry& member : members(node, {"files", "deployment", "daemons", "machines", "hardware",
                                                    "condor_version", "template_values", "alone", "pool"})) {
        if (member.key == "files") readFiles(member, host);
        if (member.key == "template_values") host.values = values(member);
        if (member.key == "deployment") host.deployment = {scalar(member), member.span()};
        readHostSetting(member, host.layout);
      }
    }
    if (host.layout.paths.empty() && !host.deployment)
      fail(cat("the host '", node.key, "' has no files"), node.keySpan());
  }

  void readFiles(const YamlEntry& node, ListedHost& host) {
    for (const YamlEntry& item : items(node)) {
      host.layout.paths.push_back(path(item));
      host.pathSpans.push_back(item.span());
    }
  }

  void readHostSetting(const YamlEntry& node, pool::HostLayout& host) {
    if (node.key == "machines") host.machines = names(node);
    if (node.key == "hardware") readHardware(node, host);
    if (node.key == "condor_version") host.version = condorVersion(node);
    if (node.key == "pool") host.pool = scalar(node);
    if (node.key == "alone") host.alone = choice(node, scalar(node), {"true", "false"}) == "true";
    if (node.key != "daemons") return;
    for (const std::string& name : names(node)) {
      host.suggestedDaemons.push_back(
          pool::daemonKind(choice(node, name, {"collector", "negotiator", "schedd", "startd", "defrag"})));
    }
  }

  void readHardware(const YamlEntry& node, pool::HostLayout& host) {
    TextList parts;
    for (const YamlEntry& member : members(node)) {
      parts.push_back(cat(member.key, "=", scalar(member)));
      const Result<startd::MachineSpec> spec = startd::parseMachineSpec("host:" + join(parts, ","));
      if (!spec) return fail(spec.error().message, member.keySpan());
      host.hardware.cores = spec->hardware.cores;
      host.hardware.memoryMiB = spec->hardware.memoryMiB;
    }
    host.machineSpec = join(parts, ",");
  }

  void readRule(const YamlEntry& node) {
    const std::string level = choice(node, scalar(node), {"off", "note", "warning", "error"});
    project_.rules.push_back({node.key, node.keySpan(), severityNamed(level)});
  }

  void readPromise(const YamlEntry& node) {
    pool::Promise& promise =
        project_.settings.promises.emplace_back(pool::Promise{node.key, {""}, node.keySpan()});
    if (node.kind() == DataKind::Text) {
      promise.words.front() = node.text();
      return;
    }
    for (const YamlEntry& member : members(node, {"property", "job", "by", "within", "on"})) {
      if (member.key == "property") {
        promise.words.front() = scalar(member);
      } else {
        promise.words.insert(promise.words.end(), {"--" + member.key, scalar(member)});
      }
    }
    if (promise.words.front().empty())
      fail(cat("the promise '", node.key, "' has no property"), node.keySpan());
  }

  Project project_;
  const FileSystem& files_;
  std::optional<Diagnostic> error_;
};

}  // namespace

Result<Project> readProject(const std::string& path, Sources& sources) {
  const Result<const SourceFile*> file = sources.open(path);
  if (!file) return file.error();
  const Result<std::vector<Data>> documents =
      repository::parseYaml(repository::textOf(**file), {.typed = false, .strict = true, .forgiving = true});
  if (!documents) return documents.error();
  Data root = Data::null();
  for (const Data& document : *documents) {
    if (document.is(DataKind::Null)) continue;
    const Span start =
        document.members().empty() ? Span{*file, 0, 0} : document.members().front().second.variable();
    if (!root.is(DataKind::Null)) return Diagnostic{"a second YAML document starts here", start};
    root = document.fromVariable(start);
  }
  return ProjectReader(**file, sources.fileSystem()).read({"", root});
}

}  // namespace condor_policy::project
