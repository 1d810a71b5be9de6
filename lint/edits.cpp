#include "lint/edits.h"

#include <algorithm>

#include "engine/source/secrets.h"

namespace condor_policy::lint {

bool canApply(const Fix& fix) {
  return !fix.edits.empty() && std::ranges::all_of(fix.edits, [](const Edit& edit) {
    return edit.span && edit.span.file->origin() == Origin::File;
  });
}

bool touchesSecret(const Fix& fix) {
  return std::ranges::any_of(fix.edits, [](const Edit& edit) {
    const SourceFile& file = *edit.span.file;
    for (std::size_t at = edit.span.begin; at <= edit.span.end; at = file.text().find('\n', at) + 1) {
      const Span line = file.lineAt(at);
      if (shownLineOf(line).text != line.text()) return true;
      if (line.end >= edit.span.end || file.text().find('\n', at) + 1 >= edit.span.end) break;
    }
    return hideSecrets(edit.replacement) != edit.replacement;
  });
}

std::string replacementText(const Edit& edit) {
  const std::string_view text = edit.span.file->text();
  const std::size_t lineEnd = std::min(text.find('\n', edit.span.begin), text.rfind('\n'));
  const bool usesCrlf = lineEnd != std::string_view::npos && lineEnd > 0 && text[lineEnd - 1] == '\r';
  std::string result;
  for (const char c : edit.replacement) {
    if (c == '\n' && usesCrlf && !result.ends_with('\r')) result += '\r';
    result += c;
  }
  return result;
}

std::string applyEdits(const SourceFile& file, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {},
                           [](const Edit& edit) { return std::pair(edit.span.begin, edit.span.end); });
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    result.append(file.text().substr(copied, edit.span.begin - copied)).append(replacementText(edit));
    copied = edit.span.end;
  }
  return result.append(file.text().substr(copied));
}

}  // namespace condor_policy::lint
