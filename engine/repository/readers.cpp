#include "engine/repository/readers.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "engine/repository/ansible/read.h"
#include "engine/repository/chef/read.h"
#include "engine/repository/cloud_init/read.h"
#include "engine/repository/containers/read.h"
#include "engine/repository/erb/render.h"
#include "engine/repository/go/render.h"
#include "engine/repository/jinja/render.h"
#include "engine/repository/puppet/read.h"
#include "engine/repository/puppet/render.h"
#include "engine/repository/shell/render.h"
#include "engine/repository/template_language.h"
#include "engine/repository/terraform/read.h"
#include "engine/repository/terraform/render.h"

namespace condor_policy::repository {
namespace {

using RenderTemplate = void (*)(const TracedText&, const Data&, Output&);
using ReadTool = Deployments (*)(const Tree&, const Data&);

const std::map<TemplateLanguage, RenderTemplate> kLanguages = {
    {TemplateLanguage::Jinja, jinja::render},         {TemplateLanguage::Erb, erb::render},
    {TemplateLanguage::Epp, puppet::render},          {TemplateLanguage::Go, go::render},
    {TemplateLanguage::Placeholders, shell::render},  {TemplateLanguage::AtSigns, shell::renderAtSigns},
    {TemplateLanguage::Terraform, terraform::render},
};

const std::vector<ReadTool> kTools = {
    ansible::read, cloud_init::read, terraform::read, puppet::read, chef::read, containers::read,
};

std::shared_ptr<const config::Rendering> renderAlone(const SourceFile& file, const Data& given) {
  const std::optional<TemplateLanguage> language = languageOf(file.name(), file.text());
  if (!language) return nullptr;
  Output out;
  kLanguages.at (*language)(textOf(file), given, out);
  return std::make_shared<config::Rendering>(
      config::Rendering{withGivenExpressions(out.asConfig(), given), out.failure()});
}

// "x.y" for "{{- x.y }}", "<%= @x.y %>" and "${x.y}".
std::string_view expressionIn(std::string_view tag) {
  tag.remove_prefix(std::min(tag.find_first_not_of("{<%=-+~@$ \t"), tag.size()));
  return tag.substr(0, tag.find_last_not_of("}>%-+~@ \t\r\n") + 1);
}

}  // namespace

Deployments readDeployments(const Tree& tree, const Data& given) {
  Deployments all;
  for (const ReadTool read : kTools) {
    for (Deployment& deployment : read(tree, given)) all.push_back(std::move(deployment));
  }
  return all;
}

config::Renderer rendererFor(const Data& given, Renderings ready) {
  // Every daemon of every host reads the file again.
  struct Done {
    std::mutex mutex;
    Renderings byPath;
    std::map<const SourceFile*, std::shared_ptr<const config::Rendering>> byFile;
  };
  const auto done = std::make_shared<Done>();
  done->byPath = std::move(ready);
  return [done, given](const SourceFile& file) {
    if (const auto found = done->byPath.find(file.name()); found != done->byPath.end()) return found->second;
    const std::lock_guard lock(done->mutex);
    const auto [entry, isNew] = done->byFile.try_emplace(&file);
    if (isNew) entry->second = renderAlone(file, given);
    return entry->second;
  };
}

config::RenderedText withGivenExpressions(config::RenderedText rendered, const Data& given) {
  if (given.members().empty() || !rendered.text.hasHole()) return rendered;
  config::RenderedText filled;
  auto tag = rendered.tags.begin();
  for (config::Segment segment : rendered.text.segments()) {
    for (; tag != rendered.tags.end() && tag->offset <= segment.range.begin; ++tag)
      filled.tags.emplace_back(*tag).offset = filled.text.size();
    const auto isItsKey = [&segment](const auto& member) {
      return segment.hole == config::Hole::SiteTemplate && !member.first.empty() &&
             expressionIn(member.first) == expressionIn(segment.span.text());
    };
    const auto member = std::find_if(given.members().begin(), given.members().end(), isItsKey);
    const std::optional<std::string> value =
        member != given.members().end() ? plainText(member->second) : std::nullopt;
    if (value) {
      segment.hole = config::Hole::None;
      segment.variable = member->second.variable();
    }
    filled.text.append(value ? *value : segment.range.of(rendered.text.str()), segment);
  }
  for (; tag != rendered.tags.end(); ++tag) filled.tags.emplace_back(*tag).offset = filled.text.size();
  return filled;
}

}  // namespace condor_policy::repository
