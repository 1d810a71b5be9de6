#include "engine/repository/kubernetes/loose_blocks.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/go/render.h"
#include "engine/repository/shell/script.h"

namespace condor_policy::repository::kubernetes {

void LooseBlocks::notePlaced(const TracedText& text) {
  for (const config::Segment& segment : text.segments()) {
    if (!segment.verbatim || trim(segment.range.of(text.str())).empty()) continue;
    std::size_t& end = placed_[segment.span.file][segment.span.begin];
    end = std::max(end, segment.span.end);
  }
}

void LooseBlocks::notePlaced(const Deployments& deployments) {
  for (const Deployment& deployment : deployments) {
    for (const Installation& file : deployment.files) {
      if (file.text) notePlaced(file.text->text);
    }
  }
}

bool LooseBlocks::isPlaced(const TracedText& text) const {
  return std::ranges::any_of(text.segments(), [this](const config::Segment& segment) {
    const auto file = placed_.find(segment.span.file);
    if (file == placed_.end() || !segment.verbatim) return false;
    const auto after = file->second.lower_bound(segment.span.end);
    return after != file->second.begin() && std::prev(after)->second > segment.span.begin;
  });
}

void LooseBlocks::add(const Data& value, config::Taken taken, SetAside& arms, Deployment& deployment) {
  for (const Data& item : value.items()) add(item, taken, arms, deployment);
  for (const auto& [key, member] : value.members()) {
    if (member.is(DataKind::Text)) addText(key, member, taken, arms, deployment);
    if (key != "annotations") add(member, taken, arms, deployment);
  }
}

void LooseBlocks::addText(const std::string& key, const Data& value, config::Taken taken, SetAside& arms,
                          Deployment& deployment) {
  const std::string& text = value.str();
  if (!hasText(text, "\n") || isPlaced(value.asText())) return;
  shell::MachineFiles files(nullptr);
  const shell::Chunks chunks = arms.chunksOf(value.asText(), value.variable());
  if (key.ends_with(".sh") || text.starts_with("#!")) {
    if (containsIgnoreCase(text, "condor") && (!text.starts_with("#!") || shell::hasShellLine(text)))
      shell::readScript(files.textOf(chunks, {}), {.taken = taken}, deployment);
    return;
  }
  std::string whole;
  for (const shell::Chunk& chunk : chunks) whole += files.textOf(chunk).str();
  if (!looksLikeConfig(whole)) return;
  notePlaced(value.asText());
  std::vector<Installation> found = shell::installationsOf("", chunks);
  // A chart passes such a value through `tpl`.
  if (hasText(text, "{{")) {
    Output out;
    go::render(value.asText(), Data::map({}), out);
    found = {Installation::of("", chunks.front().source, out, value.variable())};
  }
  for (Installation& file : found) {
    file.taken = takenWithin(taken, file.taken);
    deployment.files.push_back(std::move(file));
  }
}

}  // namespace condor_policy::repository::kubernetes
