#include "editor/hover_text.h"

#include <algorithm>
#include <vector>

#include "engine/source/collections.h"
#include "engine/source/secrets.h"
#include "engine/source/terminal.h"
#include "engine/source/text.h"

namespace condor_policy::editor {

// Terminal editors show the backslashes, so there are as few as can be: an underscore within a word needs
// none.
std::string HoverText::escaped(std::string_view text) const {
  std::string plain = printable(text);
  if (!isMarkdown_) return plain;
  std::string result;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char c = plain[at];
    const bool isInWord = at > 0 && isWordCharacter(plain[at - 1]) && isWordCharacter(plain[at + 1]);
    if (hasItem(std::string_view("\\`*[<~"), c) || (c == '_' && !isInWord) ||
        (c == '&' && (isLetter(plain[at + 1]) || plain[at + 1] == '#')) ||
        (at == 0 && hasItem(std::string_view("#>-+"), c)))
      result += '\\';
    result += c;
  }
  return result;
}

void HoverText::addBlock(std::string_view block, bool isItem) {
  if (!text_.empty()) text_ += isItem && isInList_ ? "\n" : "\n\n";
  text_ += block;
  isInList_ = isItem;
}

void HoverText::heading(std::string_view name, std::string_view remark) {
  const std::string_view bold = isMarkdown_ ? "**" : "";
  addBlock(cat(bold, escaped(name), bold, ": ", escaped(remark)));
}

void HoverText::paragraph(std::string_view text) { addBlock(escaped(text)); }

void HoverText::item(std::string_view text) { addBlock("- " + escaped(text), true); }

void HoverText::code(std::string_view lines) {
  constexpr std::size_t kMostLines = 60;
  constexpr std::size_t kLongestLine = 2000;
  const std::string hidden = hideSecrets(lines);
  const std::vector<std::string_view> all = splitAny(hidden, "\r\n");
  std::string body;
  for (std::size_t i = 0; i < std::min(all.size(), kMostLines); ++i) {
    body += cat(isMarkdown_ ? "" : "    ", printable(all[i].substr(0, kLongestLine)),
                all[i].size() > kLongestLine ? " ...\n" : "\n");
  }
  if (all.size() > kMostLines) body += cat("# and ", counted(all.size() - kMostLines, "more line"), "\n");
  if (!isMarkdown_) return addBlock(trimRight(body));
  std::string fence = "```";
  while (hasText(body, fence)) fence += '`';
  addBlock(cat(fence, "htcondor\n", body, fence));
}

}  // namespace condor_policy::editor
