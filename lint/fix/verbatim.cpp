#include "lint/fix/verbatim.h"

#include <algorithm>
#include <map>

#include "engine/repository/common/tags.h"
#include "lint/edits.h"

namespace condor_policy::lint {
namespace {

// What a file gives to the configuration, by where in the file it comes from.
class ConfigText {
 public:
  explicit ConfigText(const FileReading& reading) : file_(reading.file), covered_(file_->text().size()) {
    const config::Config& config = reading.host->config();
    for (const config::Comment& comment : config.comments()) addWritten(comment.span);
    for (const config::Statement& statement : config.statements()) {
      if (statement.provider != config::Provider::File || statement.span.file != file_) continue;
      cover(statement.span);
      for (const config::TracedText* text : {&statement.words, &statement.value}) addTraced(*text);
      for (const Span& span : {statement.nameSpan, statement.opSpan}) addWritten(span);
    }
  }

  // There is nothing else in the file.
  bool isWholeFile() const {
    const std::string_view text = file_->text();
    for (std::size_t at = text.size() - withoutByteOrderMark(text).size(); at < text.size(); ++at) {
      if (!covered_[at] && !isSpace(text[at]) && text[at] != '\\') return false;
    }
    return true;
  }

  // False if the edit takes away something that does not reach the configuration as it stands.
  bool apply(const Edit& edit) {
    for (std::size_t at = edit.span.begin; at < edit.span.end; ++at) {
      const std::string_view written = file_->text().substr(at, 1);
      if (pieces_[at] != written && !(pieces_[at].empty() && isLayout(written.front()))) return false;
      pieces_.erase(at);
    }
    inserted_[edit.span.begin] = edit.replacement;
    return true;
  }

  // Without white space and backslashes, which differ with how lines are joined.
  std::string squeezed() const {
    std::map<std::size_t, std::string> all = inserted_;
    for (const auto& [at, piece] : pieces_) all[at] += piece;
    std::string text;
    for (const auto& [at, piece] : all) text += piece;
    std::erase_if(text, isLayout);
    return text;
  }

 private:
  static bool isLayout(char c) { return isSpace(c) || c == '\\'; }

  void cover(const Span& span) {
    for (std::size_t at = span.begin; at < span.end; ++at) covered_[at] = true;
  }

  void addWritten(const Span& span) {
    if (span.file != file_) return;
    cover(span);
    for (std::size_t at = span.begin; at < span.end; ++at) pieces_.try_emplace(at, 1, file_->text()[at]);
  }

  void addTraced(const config::TracedText& text) {
    for (const config::Segment& segment : text.segments()) {
      if (segment.verbatim) {
        addWritten(segment.span);
      } else if (segment.span.file == file_) {
        pieces_.try_emplace(segment.span.begin, segment.range.of(text.str()));
      }
    }
  }

  const SourceFile* file_;
  std::vector<bool> covered_;
  std::map<std::size_t, std::string> pieces_;
  std::map<std::size_t, std::string> inserted_;
};

bool overlaps(const Span& one, const Span& other) { return one.begin < other.end && other.begin < one.end; }

bool isEdited(const Span& span, const std::vector<Edit>& edits) {
  return std::ranges::any_of(edits, [&span](const Edit& edit) { return overlaps(edit.span, span); });
}

// A variable's value, an escape or a hole stands in the file as something other than what it gives.
bool touchesDerivedText(const FileReading& reading, const std::vector<Edit>& edits) {
  for (const config::Statement& statement : reading.host->config().statements()) {
    if (statement.provider != config::Provider::File) continue;
    for (const config::Segment& segment : statement.value.segments()) {
      if (segment.verbatim || segment.span.file != reading.file) continue;
      if (segment.span.text().find_first_not_of(" \t\r\n\\") == std::string_view::npos) continue;
      if (isEdited(segment.span, edits)) return true;
    }
  }
  return false;
}

// As in `echo "A = 1" >> file`, where a new line would be another command of the script.
bool addsLineBesideOtherText(const FileReading& reading, const Edit& edit) {
  if (!hasText(edit.replacement, "\n")) return false;
  const Span line = reading.file->lineAt(edit.span.begin);
  return std::ranges::any_of(reading.host->config().statements(), [&](const config::Statement& statement) {
    const Span& span = statement.span;
    if (span.file != line.file || !overlaps(span, line)) return false;
    const Span lead{line.file, line.begin, std::max(span.begin, line.begin)};
    const Span tail{line.file, std::min(span.end, line.end), line.end};
    return !trim(withoutByteOrderMark(lead.text())).empty() || !trim(tail.text()).empty();
  });
}

// Whatever looks like a tag, also in a file that is not known to be a template. `${X}` may be a slip for
// `$(X)`, and where it is filled in, touchesDerivedText() guards it.
std::vector<std::string_view> tagsOf(std::string_view text) {
  std::vector<std::string_view> tags = repository::findTags(text);
  std::erase_if(tags, [](std::string_view tag) { return tag.starts_with("${"); });
  return tags;
}

}  // namespace

std::optional<std::string> whyEditsDamageFile(const std::vector<Edit>& edits) {
  const SourceFile& file = *edits.front().span.file;
  const std::vector<std::string_view> tags = tagsOf(file.text());
  const auto isTouched = [&](std::string_view tag) { return isEdited(file.spanOf(tag), edits); };
  const std::string edited = applyEdits(file, edits);
  if (std::ranges::none_of(tags, isTouched) && tagsOf(edited) == tags) return std::nullopt;
  return "it would change a tag of the template";
}

bool readsAsEdited(const FileReading& before, const FileReading& after, const std::vector<Edit>& edits) {
  if (touchesDerivedText(before, edits)) return false;
  ConfigText intended(before);
  if (intended.isWholeFile()) return true;
  for (const Edit& edit : edits) {
    if (addsLineBesideOtherText(before, edit) || !intended.apply(edit)) return false;
  }
  return intended.squeezed() == ConfigText(after).squeezed();
}

}  // namespace condor_policy::lint
