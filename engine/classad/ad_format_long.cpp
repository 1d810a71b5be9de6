#include <algorithm>

#include "engine/classad/ad_formats.h"
#include "engine/classad/ad_index.h"
#include "engine/source/byte_set.h"

// -long: a line for each attribute, and a blank line or a banner between ads.
namespace condor_policy::classad {
namespace {

[[gnu::always_inline]] inline void addLongValue(std::string_view line, std::size_t offset, AdIndex& index) {
  if (!index.inAd()) index.beginAd(line.data());
  const std::string_view value(line.begin() + offset, line.end());
  const bool isTrimmed = value.empty() || (value.front() > ' ' && value.back() > ' ');
  index.addValue(isTrimmed ? value : trim(value), line);
}

// A line whose name was not the one expected.
void scanOtherLine(std::string_view line, AdIndex& index) {
  // Files that were joined together have a mark at the start of each.
  const std::string_view content = trim(withoutByteOrderMark(line));
  if (const std::string_view name = nameOfLine(content); !name.empty()) {
    std::size_t offset = line.find('=') + 1;
    if (line.substr(offset).starts_with(' ')) ++offset;
    index.takeName(name, line.substr(0, offset));
    addLongValue(line, offset, index);
  } else if (content.empty() || isBanner(content)) {
    index.endAd(line.data());
  } else {
    index.noteGap();
    if (!content.starts_with('#')) index.passOver(content, "this line is not 'Name = value'");
  }
}

std::size_t scanLong(std::string_view text, std::size_t at, std::size_t stop, AdIndex& index) {
  while (at < text.size() && (at < stop || index.inAd())) {
    at += index.takeFamiliarLines({text.begin() + at, text.end()});
    if (at == text.size()) break;
    const std::string_view line = lineFrom(text, at);
    at += line.size() + 1;
    const std::size_t offset = index.takeExpectedName(line);
    if (offset != 0) {
      addLongValue(line, offset, index);
    } else {
      scanOtherLine(line, index);
    }
  }
  index.endAd(text.data() + text.size());
  return at;
}

std::size_t findLongBoundary(std::string_view text, std::size_t from) {
  for (std::size_t at = from + lineFrom(text, from).size() + 1; at < text.size();) {
    const std::string_view line = lineFrom(text, at);
    at += line.size() + 1;
    if (trim(line).empty() || isBanner(line)) return at;
  }
  return std::string_view::npos;
}

Result<Expr, ParseError> decodeLong(std::string_view text, CondorVersion version) {
  return parse(text, {.version = version});
}

}  // namespace

std::string_view nameOfLine(std::string_view line) {
  if (line.empty() || !(isLetter(line.front()) || line.front() == '_')) return {};
  // The daemons put the names of groups and resources into those of attributes, whatever they hold.
  static constexpr ByteSet kEndsName(" \t=\"(),<>!");
  const std::string_view name(line.begin(), std::find_if(line.begin(), line.end(), kEndsName));
  return trimLeft(line.substr(name.size())).starts_with('=') ? name : std::string_view();
}

FormatRules longRules() { return {scanLong, findLongBoundary, decodeLong}; }

}  // namespace condor_policy::classad
