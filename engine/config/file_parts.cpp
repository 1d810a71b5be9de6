#include "engine/config/file_parts.h"

#include <algorithm>
#include <vector>

#include "engine/config/traced_text.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

std::string_view withoutQuotes(std::string_view text, char quote) {
  if (text.size() > 1 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'')) {
    text = text.substr(1, text.size() - 2);
  }
  // A second pair goes too, and so does an opening quote that is never closed.
  if (!text.empty() && (text.front() == '"' || text.front() == quote)) {
    const char opening = text.front();
    text.remove_prefix(1);
    if (text.ends_with(opening)) text.remove_suffix(1);
  }
  return text;
}

// Where the last `count` folders start. Here, unlike for the name, a backslash parts folders too.
std::optional<std::size_t> startOfLastFolders(std::string_view path, std::size_t count) {
  std::vector<std::size_t> starts = {0};
  for (std::size_t at = path.starts_with("\\\\") ? 1 : 0; at < path.size(); ++at) {
    if (path[at] == '/' || path[at] == '\\') starts.push_back(at + 1);
  }
  if (count >= starts.size()) return std::nullopt;
  return starts[starts.size() - 1 - count];
}

// The parts were chosen from the path with its quotes already on. HTCondor then writes quotes over the
// neighbouring characters, which leaves a lone quote for a missing extension.
std::string requoted(std::string path, Range part, char quote) {
  path.resize(path.size() + 1);
  if (path[part.begin] != quote && part.begin > 0) path[--part.begin] = quote;
  if (part.end <= 1 || path[part.end - 1] != quote) path[part.end++] = quote;
  return std::string(part.of(path));
}

}  // namespace

std::optional<std::string> selectFileParts(std::string_view path, std::string_view letters,
                                           std::optional<std::string_view> suffix) {
  const std::string wanted = toLower(letters);
  const auto has = [&wanted](char letter) { return wanted.find(letter) != std::string::npos; };
  const char quote = has('a') ? '\'' : '"';
  std::string text(withoutQuotes(path, has('q') ? quote : '"'));
  if (const std::size_t last = wanted.find_last_of("uw"); last != std::string::npos) {
    const bool toSlash = wanted[last] == 'u';
    std::ranges::replace(text, toSlash ? '\\' : '/', toSlash ? '/' : '\\');
  }
  if (has('q')) text = cat(quote, text, quote);

  const std::size_t name = text.rfind('/') + 1;
  std::size_t extension = text.rfind('.');
  if (extension == std::string::npos || extension <= name) extension = text.size();
  bool wantsExtension = has('x');
  if (suffix && endsWithIgnoreCase(std::string_view(text).substr(name), *suffix)) {
    extension = text.size() - suffix->size();
    wantsExtension = false;
  }

  const bool wantsFile = has('n') || wantsExtension;
  const bool wantsFolder = (has('p') || has('d')) && (name > 0 || !wantsFile);
  Range part{0, text.size()};
  if (!wantsFolder && has('n')) {
    part.begin = name;
  } else if (!wantsFolder && wantsExtension) {
    part.begin = extension + (has('b') && extension < text.size() ? 1 : 0);
  } else if (wantsFolder && has('d') && name > 0) {
    const auto start = startOfLastFolders(text, std::ranges::count(wanted, 'd'));
    if (!start) return std::nullopt;
    part.begin = *start;
  }
  if (has('n') && !wantsExtension) part.end = extension;
  if (wantsFolder && !wantsFile) part.end = name - (has('b') && name > 0 ? 1 : 0);
  if (wantsFolder && has('d') && name == 0) return has('q') ? std::string(2, quote) : "";
  // With backslashes in the name, the last folders can start after the part's end.
  if (part.begin > part.end) part.end = text.size();
  return has('q') ? requoted(text, part, quote) : std::string(part.of(text));
}

}  // namespace condor_policy::config
