#include "engine/repository/terraform/read.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/repository/cloud_init/read.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/jinja/filters.h"
#include "engine/repository/shell/script.h"
#include "engine/repository/terraform/evaluator.h"
#include "engine/repository/terraform/parser.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::terraform {
namespace {

constexpr std::size_t kMaxTerraformSteps = 5'000'000;
constexpr int kMaxModuleDepth = 8;

// The blocks of all its files, by its folder.
using ParsedModules = std::map<std::string, std::vector<HclBlock>>;

struct TerraformRun {
  const Tree& tree;
  const Data& given;
  ParsedModules modules = {};
  cloud_init::MarkedTexts marks = {};
  jinja::JinjaBudget budget = {kMaxTerraformSteps};
  // Where the text of the installations so far is written.
  std::map<const SourceFile*, std::set<std::size_t>> placed = {};
  Deployments found = {};
  // For each module, its files that do not parse.
  std::map<std::string, std::vector<Note>> unparsed = {};
};

std::optional<std::string> calledModule(const HclBlock& block, const std::string& folder) {
  const HclAttribute* const source = block.labels.front() == "module" ? block.find("source") : nullptr;
  if (source == nullptr || source->value.operands.size() != 1 ||
      !source->value.operands[0].value.str().starts_with('.'))
    return std::nullopt;
  return normalPath(joinPath(folder, source->value.operands[0].value.str()));
}

class ModuleInstance : public HclEvaluator {
 public:
  ModuleInstance(TerraformRun& run, std::string folder, Data inputs, std::string pool, std::string label)
      : HclEvaluator(run.marks, run.budget),
        run_(run),
        folder_(std::move(folder)),
        inputs_(std::move(inputs)),
        pool_(std::move(pool)),
        label_(std::move(label)) {}

  void read(int depth) {
    // A text is put down to the resource that uses it, if one does.
    for (const std::string_view type : {"resource", "module", "data", "output", "locals"}) {
      for (const HclBlock& block : run_.modules.at(folder_)) {
        if (block.labels.front() != type || !budget_.spend()) continue;
        const Data all = valueIn(block, "for_each");
        Data::Members instances = sortedMembers(all);
        for (const Data& item : all.items()) instances.emplace_back(item.str(), item);
        if (instances.empty()) readInstance(block, depth);
        for (const auto& [key, value] : instances) {
          each_ = Data::map({{"key", Data::text(key)}, {"value", value}});
          forget(block);
          if (budget_.spend(10)) readInstance(block, depth);
        }
        each_ = {};
      }
    }
  }

 private:
  void readInstance(const HclBlock& block, int depth) {
    const std::optional<std::string> called = calledModule(block, folder_);
    if (called && run_.modules.contains(*called) && depth < kMaxModuleDepth) {
      Data::Members inputs;
      for (const HclAttribute& input : block.attributes) inputs.emplace_back(input.name, valueOf(input));
      ModuleInstance(run_, *called, Data::map(std::move(inputs)), pool_, withKey(block.labels.back()))
          .read(depth + 1);
    }
    readBlock(block);
  }

  std::string withKey(const std::string& name) const {
    return each_["key"].isKnown() ? cat(name, '-', each_["key"].str()) : name;
  }

  void forget(const HclBlock& block) {
    budget_.spend(1 + block.attributes.size());
    for (const HclAttribute& attribute : block.attributes) values_.erase(&attribute);
    for (const HclBlock& inner : block.blocks) forget(inner);
  }

  Data valueOf(const HclAttribute& attribute) {
    // One that needs itself finds Unknown here.
    const auto [known, isNew] = values_.try_emplace(&attribute);
    if (isNew) known->second = derivedFrom(evaluateApart(attribute.value), attribute.span);
    return known->second;
  }
  Data valueIn(const HclBlock& block, std::string_view name) {
    const HclAttribute* const attribute = block.find(name);
    return attribute != nullptr ? valueOf(*attribute) : Data::undefined();
  }

  // data "template_file"
  Data renderedBlock(const HclBlock& block) {
    Data variables = valueIn(block, "vars");
    for (const HclBlock& inner : block.blocks) {
      for (const HclAttribute& each : inner.attributes) variables = variables.with(each.name, valueOf(each));
    }
    return rendered(valueIn(block, "template").asText(), variables);
  }

  std::optional<Data> reference(const std::vector<std::string>& names) override {
    const std::string& kind = names[0];
    if (kind == "each") return each_[names[1]];
    if (kind == "path") return Data::text(".");
    if (kind == "data" && names[1] == "template_file" && names.size() < 4) return std::nullopt;
    for (const Data* const values : {&run_.given, &std::as_const(inputs_)}) {
      if (kind == "var" && (values->find(names[1]) != nullptr || inputs_.is(DataKind::Unknown)) &&
          !(*values)[names[1]].is(DataKind::Undefined))
        return (*values)[names[1]];
    }
    budget_.spend(run_.modules.at(folder_).size() / 16);
    for (const HclBlock& block : run_.modules.at(folder_)) {
      const std::vector<std::string>& labels = block.labels;
      if (kind == "var" && labels.front() == "variable" && labels.back() == names[1] &&
          block.find("default") != nullptr)
        return valueIn(block, "default");
      if (kind == "local" && labels.front() == "locals" && block.find(names[1]) != nullptr)
        return valueIn(block, names[1]);
      if (names.size() == 4 && names[3] == "rendered" &&
          std::equal(labels.begin(), labels.end(), names.begin(), names.end() - 1) &&
          block.find("for_each") == nullptr)
        return renderedBlock(block);
    }
    return Data();
  }

  std::optional<TracedText> fileNamed(const std::string& path) override {
    for (const std::string& from : {folder_, pool_}) {
      if (const SourceFile* const file = run_.tree.open(normalPath(joinPath(from, path))))
        return textOf(*file);
    }
    return std::nullopt;
  }

  void readBlock(const HclBlock& block) {
    Deployment deployment;
    isResource_ = block.labels.front() == "resource";
    if (block.labels.size() == 3 && block.labels[1] == "template_file") {
      readValue(renderedBlock(block), block.span, deployment, 0);
    } else {
      readFields(block, deployment);
    }
    if (deployment.files.empty()) return;
    const bool isOff = valueIn(block, "count").isSameAs(Data::integer(0));
    deployment.name =
        block.labels.size() > 1 && block.labels.back() != "this" && block.labels.back() != "main"
            ? block.labels.back()
            : std::string(fileName(folder_));
    if (deployment.name == "." || deployment.name == "..") deployment.name = "terraform";
    deployment.name = withKey(deployment.name);
    if (!label_.empty()) deployment.name = cat(label_, '-', deployment.name);
    deployment.reason = cat("the Terraform block ", join(block.labels, " "), " in ", block.span.file->name(),
                            isOff ? ", whose count is 0" : "");
    deployment.pool = pool_;
    addAll(deployment.unseen, run_.unparsed[folder_]);
    run_.found.push_back(std::move(deployment));
  }

  void readFields(const HclBlock& block, Deployment& deployment) {
    if (block.labels.front() == "provisioner" && block.labels.back() == "file")
      return readUpload(block, deployment);
    if (block.labels.front() == "provisioner" && block.labels.back() == "remote-exec") {
      const TracedText script = jinja::joined(valueIn(block, "inline").items(), madeAt("\n"));
      if (containsIgnoreCase(script.str(), "condor"))
        shell::readScript(cloud_init::MarkedTexts::withoutMarks(script), {}, deployment);
    }
    if (block.labels.front() == "provisioner") {
      if (hasText(valueIn(block, "command").str(), "ansible-playbook"))
        deployment.unseen.push_back({block.span, "a provisioner runs ansible-playbook"});
      return;
    }
    for (const HclAttribute& attribute : block.attributes) {
      if (attribute.name != "description" && attribute.name != "triggers")
        readValue(valueOf(attribute), attribute.span, deployment, 0);
    }
    for (const HclBlock& inner : block.blocks) readFields(inner, deployment);
  }

  void readUpload(const HclBlock& block, Deployment& deployment) {
    const Data destination = valueIn(block, "destination");
    const std::optional<TracedText> file = fileNamed(valueIn(block, "source").str());
    const TracedText text = file ? *file : valueIn(block, "content").asText();
    // It is often put in /tmp, and moved from there.
    const bool isFinal = mayBeConfigPath(destination.str()) && destination.str().starts_with("/etc/");
    if (isFinal) cloud_init::addFile(destination.asText(), text, block.span, marks_, deployment);
    isFinal ? notePlaced(deployment) : readValue(Data::text(text), block.span, deployment, 0);
  }

  void readValue(const Data& value, const Span& span, Deployment& deployment, int depth) {
    const TracedText& text = value.asText();
    if (depth > kMaxNesting || !budget_.spend(1 + text.size() / 16) || (!isResource_ && isPlaced(value, 0)))
      return;
    if (cloud_init::readCloudConfig(value, marks_, deployment) ||
        cloud_init::readUserData(text, marks_, deployment))
      return notePlaced(deployment);
    if (hasText(text.str(), "\n") && looksLikeConfig(text.str())) {
      cloud_init::addFile(holeFor({}), text, span, marks_, deployment);
      return notePlaced(deployment);
    }
    for (const Data& item : value.is(DataKind::Text) ? marks_.decode(text) : value.items())
      readValue(item, span, deployment, depth + 1);
    for (const auto& member : value.members()) readValue(member.second, span, deployment, depth + 1);
  }

  void notePlaced(const Deployment& deployment) {
    for (const Installation& file : deployment.files) {
      if (!file.text || !budget_.spend(file.text->text.segments().size())) continue;
      for (const config::Segment& segment : file.text->text.segments()) {
        if (segment.verbatim) run_.placed[segment.span.file].insert(segment.span.begin);
      }
    }
  }

  // Of a map, only user data counts: its other members may be new.
  bool isPlaced(const Data& value, int depth) {
    const auto holdsPlaced = [this](const config::Segment& segment) {
      const std::set<std::size_t>& starts = run_.placed[segment.span.file];
      return segment.verbatim &&
             starts.lower_bound(segment.span.begin) != starts.lower_bound(segment.span.end);
    };
    const Data files = depth == 0 ? value["write_files"] : Data();
    const auto isFilePlaced = [this](const Data& file) { return isPlaced(file["content"], 1); };
    return std::ranges::any_of(value.asText().segments(), holdsPlaced) ||
           std::ranges::any_of(files.items(), isFilePlaced);
  }

  TerraformRun& run_;
  std::string folder_;
  Data inputs_;
  // The root module's folder.
  std::string pool_;
  std::string label_;
  std::map<const HclAttribute*, Data> values_;
  // Of the block that is being read, if its for_each is known.
  Data each_;
  bool isResource_ = false;
};

Result<HclBlock> parseFile(const Tree& tree, const std::string& path) {
  const SourceFile* const file = tree.open(path);
  return file != nullptr ? HclParser(textOf(*file)).readFile() : HclBlock();
}

// The modules that hold something of HTCondor's.
void parseModules(TerraformRun& run) {
  const Tree& tree = run.tree;
  std::map<std::string, std::vector<std::string>> files;
  for (const std::string& path : tree.files()) {
    if (path.ends_with(".tf")) files[parentPath(path)].push_back(path);
  }
  std::set<std::string> wanted;
  static const std::vector<std::string> kNames = {"*.tf",  "*.tfvars", "*tpl", "*.tmpl", "*.template",
                                                  "*.yml", "*.yaml",   "*.sh", "*.cfg"};
  for (const std::string& path : files.empty() ? std::span<const std::string>() : std::span(tree.files())) {
    if (!matchesAnyWildcard(path, kNames)) continue;
    const std::string folder =
        files.contains(parentPath(path)) ? parentPath(path) : parentPath(parentPath(path));
    if (files.contains(folder) && !wanted.contains(folder) &&
        (containsIgnoreCase(path, "condor") || tree.mentions(path)))
      wanted.insert(folder);
  }
  for (const std::string& folder : wanted) {
    std::vector<HclBlock>& blocks = run.modules[folder];
    for (const std::string& path : files[folder]) {
      Result<HclBlock> parsed = parseFile(tree, path);
      if (parsed) std::move(parsed->blocks.begin(), parsed->blocks.end(), std::back_inserter(blocks));
      if (!parsed)
        run.unparsed[folder].push_back(
            {parsed.error().span, cat(path, " does not parse: ", parsed.error().message)});
    }
  }
}

Data withVariableFile(const Data& inputs, TerraformRun& run, const std::string& path) {
  const Result<HclBlock> parsed = parseFile(run.tree, path);
  // What cannot be read may set any variable.
  if (!parsed || inputs.is(DataKind::Unknown)) return {};
  Data::Members members = inputs.members();
  HclEvaluator evaluator(run.marks, run.budget);
  for (const HclAttribute& each : parsed->attributes)
    members.emplace_back(each.name, evaluator.evaluate(each.value).fromVariable(each.span));
  return Data::map(std::move(members));
}

// Terraform reads terraform.tfvars and then *.auto.tfvars. Any other such file is an alternative.
void readRootModule(TerraformRun& run, const std::string& folder) {
  Data inputs = withVariableFile(Data::map({}), run, normalPath(joinPath(folder, "terraform.tfvars")));
  const Data& json = run.tree.yaml(normalPath(joinPath(folder, "terraform.tfvars.json")));
  if (inputs.is(DataKind::Map)) inputs = inputs.mergedWith(json, false);
  std::vector<std::string> alternatives;
  for (const std::string& path : run.tree.under(folder)) {
    if (!path.ends_with(".tfvars") || fileName(path) == "terraform.tfvars") continue;
    if (!path.ends_with(".auto.tfvars") &&
        (parentPath(path) == folder || !run.modules.contains(parentPath(path))))
      alternatives.push_back(path);
    if (path.ends_with(".auto.tfvars") && parentPath(path) == folder)
      inputs = withVariableFile(inputs, run, path);
  }
  if (alternatives.empty()) ModuleInstance(run, folder, inputs, folder, {}).read(0);
  for (const std::string& path : alternatives) {
    const std::size_t first = run.found.size();
    const std::string label(textBefore(fileName(path), "."));
    run.placed.clear();
    ModuleInstance(run, folder, withVariableFile(inputs, run, path), folder, label).read(0);
    for (std::size_t i = first; i < run.found.size(); ++i) run.found[i].pool = path;
  }
}

}  // namespace

Deployments read(const Tree& tree, const Data& given) {
  TerraformRun run{tree, given};
  parseModules(run);
  std::set<std::string> called;
  for (const auto& [folder, blocks] : run.modules) {
    for (const HclBlock& block : blocks) {
      if (const std::optional<std::string> other = calledModule(block, folder); other && *other != folder)
        called.insert(*other);
    }
  }
  for (const auto& module : run.modules) {
    if (!called.contains(module.first)) readRootModule(run, module.first);
  }
  return std::move(run.found);
}

}  // namespace condor_policy::repository::terraform
