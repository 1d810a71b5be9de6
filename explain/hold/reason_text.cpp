#include "explain/hold/reason_text.h"

#include <algorithm>

#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::hold {

std::string_view withoutSender(std::string_view reason) {
  return reason.starts_with("Error from ") && hasText(reason, ": ") ? textAfter(reason, ": ") : reason;
}

std::string quoteReason(std::string_view reason) {
  constexpr std::size_t kLongestQuote = 300;
  reason = trim(withoutSender(reason));
  if (reason.ends_with('.') && !reason.ends_with("..")) reason.remove_suffix(1);
  return reason.empty() ? "" : cat(": \"", shortenedTo(reason, kLongestQuote), '"');
}

std::string_view textBetween(std::string_view text, std::string_view open, std::string_view close) {
  const std::string_view rest = textAfter(text, open);
  return hasText(rest, close) ? textBefore(rest, close) : std::string_view();
}

std::string_view withinScratch(std::string_view path) {
  for (const std::string_view folder : splitAny(path, "/\\")) {
    const auto end = static_cast<std::size_t>(folder.data() - path.data()) + folder.size();
    if (!folder.starts_with("dir_") || !history::leadingNumber(folder.substr(4)) || end == path.size())
      continue;
    std::string_view rest = path.substr(end + 1);
    history::consume(rest, "scratch/");
    return rest;
  }
  return path;
}

bool mentionsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return containsIgnoreCase(text, part); });
}

int errorNumberOf(std::string_view reason, int subcode) {
  for (const char* mark : {"(errno ", "(errno="}) {
    if (const std::optional<int> number = history::leadingNumber(textAfter(reason, mark))) return *number;
  }
  if (subcode != 0) return subcode;
  if (hasText(reason, "No such file or directory")) return kNoSuchFile;
  if (hasText(reason, "Permission denied")) return kPermissionDenied;
  return 0;
}

std::string_view describeErrorNumber(int number) {
  switch (number) {
    case kNotPermitted:
    case kPermissionDenied: return "permission was denied";
    case kNoSuchFile: return "it does not exist";
    case kNoMemory: return "there was not enough memory";
    case kNotAFolder: return "a part of its path is not a folder";
    case kIsAFolder: return "it is a folder";
    case kDiskFull: return "the disk is full";
    case kReadOnly: return "the file system is read-only";
    case kOverQuota: return "the disk quota is used up";
    default: return {};
  }
}

std::string errorOrReason(int number, std::string_view reason) {
  return describeErrorNumber(number).empty() ? quoteReason(reason) : cat(": ", describeErrorNumber(number));
}

}  // namespace condor_policy::hold
