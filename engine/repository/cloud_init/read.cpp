#include "engine/repository/cloud_init/read.h"

#include <algorithm>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/jinja/render.h"
#include "engine/repository/shell/script.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::cloud_init {
namespace {

constexpr std::string_view kUserData = "the cloud-init user data in ";

// Every `name` in the text becomes what `value` prints, at its own place.
TracedText withFilledIn(const TracedText& text, const std::string& name, const Data& value) {
  Output out;
  std::size_t from = 0;
  const std::optional<std::string> plain = plainText(value);
  for (std::size_t at = 0;
       !name.empty() && (at = text.str().find(name, from)) != std::string::npos && out.step();
       from = at + name.size()) {
    out.write(text.slice({from, at}));
    out.print(Data::text(plain.value_or(std::string(config::kHoleText))).asText(),
              text.spanOf({at, at + name.size()}), value.variable());
  }
  out.write(text.slice({from, text.size()}));
  return out.asText();
}

// ${name} means nothing to HTCondor, so some tool fills it in.
TracedText withPlaceholders(TracedText text, const Data& given) {
  constexpr int kMostNames = 200;
  std::size_t at = 0;
  for (int count = 0; count < kMostNames && (at = text.str().find("${", at)) != std::string::npos; ++count) {
    const std::size_t end = text.str().find_first_of("}\n", at);
    if (end == std::string::npos) break;
    const std::string tag = text.str().substr(at, end + 1 - at);
    if (tag.ends_with('}')) text = withFilledIn(text, tag, given[tag.substr(2, tag.size() - 3)]);
    ++at;
  }
  return text;
}

class UserDataFinder {
 public:
  UserDataFinder(const Tree& tree, const Data& given, const std::string& path)
      : tree_(tree), given_(given), path_(path) {}

  Deployments run(const SourceFile& file) && {
    const std::string stem(textBefore(fileName(path_), "."));
    const std::string_view text = withoutByteOrderMark(file.text());
    if (shell::hasShellLine(text)) {
      readText(textOf(file), stem, "the script template ");
    } else if (hasText(text, "heat_template_version")) {
      for (const auto& [resource, fields] : membersAt(tree_.yaml(path_), "resources"))
        search(resolved(fields), resource);
    } else if (text.starts_with("#cloud-config") || text.starts_with("## template:") ||
               text.starts_with("write_files:") || hasText(text, "\nwrite_files:")) {
      readText(textOf(file), stem);
    } else {
      search(tree_.yaml(path_), stem);
    }
    return std::move(found_);
  }

 private:
  // With Heat's functions worked out.
  Data resolved(const Data& value) {
    if (++steps_ > kMaxRenderSteps) return {};
    if (value.is(DataKind::List))
      return Data::list(mapEach(value.items(), [this](const Data& item) { return resolved(item); }));
    Data::Members members = value.members();
    for (auto& [key, member] : members) member = resolved(member).fromVariable(member.variable());
    if (members.size() != 1) return value.is(DataKind::Map) ? Data::map(std::move(members)) : value;
    const auto& [function, argument] = members.front();
    if (function == "get_param") {
      const Data* const fixed = given_.find(argument.str());
      return fixed != nullptr ? *fixed : tree_.yaml(path_)["parameters"][argument.str()]["default"];
    }
    if (function == "get_file") {
      const SourceFile* const file = tree_.open(pathIn(parentPath(path_), argument.str()));
      return file != nullptr ? Data::text(textOf(*file)) : Data();
    }
    if (function != "str_replace") return Data::map(std::move(members));
    // Heat replaces the longest names first.
    Data::Members parameters = argument["params"].members();
    std::ranges::stable_sort(parameters, std::greater(), [](const auto& each) { return each.first.size(); });
    TracedText text = argument["template"].asText();
    for (const auto& [name, parameter] : parameters) {
      if ((steps_ += text.size() / 16) > kMaxRenderSteps) return {};
      text = withFilledIn(text, name, parameter);
    }
    return Data::text(std::move(text));
  }

  void search(const Data& value, const std::string& name, std::string_view key = {}) {
    if ((steps_ += 1 + value.str().size() / 16) > kMaxRenderSteps) return;
    Deployment deployment;
    if (key == "cloud_config" && readCloudConfig(value, marks_, deployment))
      return keep(std::move(deployment), name);
    if (key == "storage" && path_.ends_with(".bu"))
      return keep(butaneFiles(value["files"]), name, "the Butane file ");
    if (value.str().starts_with("#cloud-config") ||
        (!value.str().empty() && matchesAnyWildcard(toLower(key), {"*user*data", "config"})))
      readText(value.asText(), name);
    for (const Data& item : value.items()) search(item, name);
    for (const auto& [inner, member] : value.members())
      search(member, name, inner == "Fn::Base64" || inner == "Fn::Sub" ? key : std::string_view(inner));
  }

  Deployment butaneFiles(const Data& files) const {
    Deployment deployment;
    for (const Data& file : files.items()) {
      const Data path = file["path"];
      const Data text = file["contents"]["inline"];
      if (text.is(DataKind::Text)) addFile(path.asText(), text.asText(), path.variable(), marks_, deployment);
    }
    return deployment;
  }

  void readText(TracedText text, const std::string& name, std::string_view what = kUserData) {
    if (jinja::hasTags(text.str())) {
      Output out;
      jinja::render(text, given_, out);
      if (!out.failure()) text = marks_.flatten(out);
    }
    // A shell has its own ${name}.
    if (!trimLeft(text.str()).starts_with("#!")) text = withPlaceholders(std::move(text), given_);
    Deployment deployment;
    readUserData(text, marks_, deployment);
    keep(std::move(deployment), name, what);
  }

  void keep(Deployment deployment, const std::string& name, std::string_view what = kUserData) {
    if (deployment.files.empty() || (what != kUserData && !shell::configuresCondor(deployment))) return;
    deployment.name = name;
    deployment.reason = cat(what, path_);
    deployment.pool = parentPath(path_);
    found_.push_back(std::move(deployment));
  }

  const Tree& tree_;
  const Data& given_;
  const std::string& path_;
  MarkedTexts marks_;
  std::size_t steps_ = 0;
  Deployments found_;
};

bool mayHoldUserData(const Tree& tree, const std::string& path) {
  return (isJinjaName(path) && shell::hasShellLine(textAt(tree, path).str())) || path.ends_with(".bu") ||
         tree.mentions(path, "write_files") || tree.mentions(path, "#cloud-config") ||
         tree.mentions(path, "heat_template_version") || tree.mentions(path, "Fn::Base64");
}

}  // namespace

Deployments read(const Tree& tree, const Data& given) {
  const auto terraform = allThat(tree.files(), [](const std::string& path) { return path.ends_with(".tf"); });
  static const std::vector<std::string> kNames = {
      "*.yml",      "*.yaml", "*.j2",    "*.jinja*",    "*.tpl", "*.tftpl", "*.tmpl",
      "*.template", "*.hot",  "*cloud*", "*user*data*", "*.cfg", "*.txt",   "*.bu"};
  Deployments all;
  for (const std::string& path : tree.files()) {
    if (!matchesAnyWildcard(fileName(path), kNames) || path.ends_with(".tf") || path.ends_with(".md") ||
        path.ends_with(".sh") || path.ends_with(".py") || !tree.mentions(path) ||
        !mayHoldUserData(tree, path))
      continue;
    const auto namesIt = [&](const std::string& module) {
      return isWithin(path, parentPath(module)) && tree.mentions(module, fileName(path));
    };
    const SourceFile* const file = std::ranges::any_of(terraform, namesIt) ? nullptr : tree.open(path);
    if (file != nullptr) addAll(all, UserDataFinder(tree, given, path).run(*file));
  }
  return all;
}

}  // namespace condor_policy::repository::cloud_init
