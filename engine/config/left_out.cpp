#include "engine/config/left_out.h"

#include <algorithm>

#include "engine/source/collections.h"
#include "engine/source/terminal.h"
#include "engine/source/text.h"

namespace condor_policy::config {

void LeftOut::add(const Config& config) {
  for (const UnreadFile& file : config.unreadFiles()) {
    // HTCondor's own defaults name files that few hosts have.
    if (!file.mayDefine && !file.span) continue;
    std::vector<const UnreadFile*>& list = !file.mayDefine                          ? absent_
                                           : file.reason == UnreadReason::Elsewhere ? elsewhere_
                                                                                    : unread_;
    const auto isSame = [&file](const UnreadFile* other) {
      return other->name == file.name && other->why == file.why;
    };
    if (std::ranges::none_of(list, isSame)) list.push_back(&file);
  }
}

std::vector<const UnreadFile*> LeftOut::all() const {
  std::vector<const UnreadFile*> files = unread_;
  addAll(files, absent_);
  addAll(files, elsewhere_);
  return files;
}

std::string LeftOut::render() const {
  constexpr std::size_t kMostPlaces = 6;
  std::vector<std::string> files;
  std::vector<std::string> templateLines;
  for (const UnreadFile* file : unread_) {
    if (file->reason == UnreadReason::SiteTemplate) {
      templateLines.push_back(file->span.place());
    } else {
      files.push_back(cat(file->name, " (", file->why, ")"));
    }
  }
  if (!templateLines.empty())
    files.push_back("the lines that a template fills in at " +
                    listInWords(templateLines, "and", kMostPlaces));
  const std::vector<std::string> optional = mapEach(absent_, &UnreadFile::name);
  return cat(files.empty() ? "" : wrap(listInWords(files) + ".", "Not read: "),
             optional.empty() ? "" : wrap(listInWords(optional) + ".", "Optional, and taken to be absent: "));
}

std::string LeftOut::renderElsewhere() const {
  constexpr std::size_t kMostParts = 6;
  const std::vector<std::string> parts =
      mapEach(elsewhere_, [](const UnreadFile* file) { return cat(file->name, " (", file->why, ")"); });
  return parts.empty() ? "" : wrap(listInWords(parts, "and", kMostParts) + ".", "Also has: ");
}

Json toJson(const UnreadFile& file) {
  return Json::object({{"name", file.name},
                       {"reason", file.why},
                       {"absent", !file.mayDefine},
                       {"span", condor_policy::toJson(file.span)}});
}

std::string describeLeftOut(const UnreadFile& file) {
  return file.mayDefine ? file.premise().clause : cat(file.name, " is optional, and is taken to be absent");
}

}  // namespace condor_policy::config
