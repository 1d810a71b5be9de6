#include "engine/config/site_template.h"

#include <algorithm>
#include <utility>

#include "engine/config/macro_syntax.h"
#include "engine/config/template_tags.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

// What comes before a tag, leaving out the tags that print nothing and the lines that hold only those.
struct TagContext {
  bool startsLine = true;
  bool endsLine = true;
  // The text before it ends in a backslash, on this line or the one before.
  bool continues = false;
  bool inComment = false;
};

struct Block {
  // The index of the closing tag; none if it never closes.
  std::optional<std::size_t> close;
  // Some tag of it falls inside a statement.
  bool splitsStatement = false;
};

bool startsAStatement(std::string_view line) {
  const std::vector<std::string_view> words = splitAny(line.substr(0, line.find('=') + 1), " \t=");
  const bool isAssignment = words.size() == 1 && isLegalName(words[0]) && line.find("==") != line.find('=');
  return isAssignment || line.empty() || line.starts_with("<%") || line.starts_with("{%") ||
         line.starts_with('#') || startsWithIgnoreCase(line, "use ");
}

class SiteTemplateReader {
 public:
  SiteTemplateReader(const Span& source, std::vector<TemplateTag> tags,
                     const std::map<std::string, std::string>& values)
      : source_(source), text_(source.text()), tags_(std::move(tags)), values_(values) {}

  RenderedText run() {
    findContexts();
    findBlocks();
    for (std::size_t index = 0; index < tags_.size(); ++index) {
      copyUpTo(tags_[index].range.begin);
      index = readTag(index);
    }
    copyUpTo(text_.size());
    // Whether the rendered file will end in a newline is the renderer's affair.
    result_.text.append("\n", placeAt({text_.size(), text_.size()}));
    return std::move(result_);
  }

 private:
  void findContexts() {
    TagContext now;
    bool onlySilentTags = false;
    std::size_t at = 0;
    for (const TemplateTag& tag : tags_) {
      for (; at < tag.range.begin; ++at) {
        const char c = text_[at];
        if (c == '\n') {
          now = {.continues = now.continues && !now.inComment && (!now.startsLine || onlySilentTags)};
          onlySilentTags = false;
        } else if (!isSpace(c)) {
          now.inComment |= now.startsLine && !now.continues && c == '#';
          now.startsLine = false;
          now.continues = c == '\\';
        }
      }
      at = tag.range.end;
      const std::size_t next = text_.find_first_not_of(" \t\r", at);
      now.endsLine = next == std::string_view::npos || text_[next] == '\n';
      contexts_.push_back(now);
      if (tag.kind == TemplateTag::Kind::Output) now.startsLine = now.continues = false;
      onlySilentTags = true;
    }
  }

  void findBlocks() {
    blocks_.resize(tags_.size());
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < tags_.size(); ++index) {
      TemplateTag::Kind& kind = tags_[index].kind;
      if (kind == TemplateTag::Kind::Open) open.push_back(index);
      if (kind == TemplateTag::Kind::Output || kind == TemplateTag::Kind::Silent) continue;
      if (open.empty()) {
        kind = TemplateTag::Kind::Silent;
        continue;
      }
      const TagContext& context = contexts_[index];
      const bool endsStatement = context.endsLine && (kind == TemplateTag::Kind::Close || context.inComment);
      blocks_[open.back()].splitsStatement |= context.continues || !(context.startsLine || endsStatement);
      if (kind == TemplateTag::Kind::Close) {
        blocks_[open.back()].close = index;
        open.pop_back();
      }
    }
  }

  // Returns the last tag that it used.
  std::size_t readTag(std::size_t index) {
    const TemplateTag& tag = tags_[index];
    const Block& block = blocks_[index];
    copied_ = tag.range.end;
    if (tag.kind == TemplateTag::Kind::Output) {
      addOutput(tag);
      return index;
    }
    if (block.splitsStatement && block.close) {
      addBlockAsHole(index, *block.close);
      return *block.close;
    }
    if (tag.kind != TemplateTag::Kind::Silent) {
      const ControlTag::Kind kind = tag.kind == TemplateTag::Kind::Open   ? ControlTag::Kind::Open
                                    : tag.kind == TemplateTag::Kind::Next ? ControlTag::Kind::Next
                                                                          : ControlTag::Kind::Close;
      result_.tags.push_back({kind, result_.text.size(), placeAt(tag.range).span});
    }
    // A line that holds only tags leaves no blank line, which would end a continued value.
    const bool isLastOfItsTag = index + 1 == tags_.size() || tags_[index + 1].range.end != tag.range.end;
    if (contexts_[index].startsLine && contexts_[index].endsLine && isLastOfItsTag) {
      copied_ = std::min(text_.find('\n', copied_), text_.size() - 1) + 1;
    }
    return index;
  }

  void addOutput(const TemplateTag& tag) {
    auto given = values_.find(std::string(tag.code));
    if (given == values_.end() && (tag.code.starts_with('@') || tag.code.starts_with('$'))) {
      given = values_.find(std::string(tag.code.substr(1)));
    }
    if (given == values_.end()) return addHole(tag.range);
    result_.text.append(given->second, placeAt(tag.range));
  }

  void addBlockAsHole(std::size_t open, std::size_t close) {
    addHole({tags_[open].range.begin, tags_[close].range.end});
    copied_ = tags_[close].range.end;
    if (!contexts_[close].continues || !contexts_[close].endsLine) return;
    // Its last line is continued, but another arm, or the last turn of a loop, may end the value instead.
    const std::string_view rest = text_.substr(std::min(text_.find('\n', copied_), text_.size() - 1) + 1);
    bool everyArmContinues = true;
    for (std::size_t index = open + 1; index < close; ++index) {
      everyArmContinues &= tags_[index].kind != TemplateTag::Kind::Next || contexts_[index].continues;
    }
    const std::string_view nextLine = trim(rest.substr(0, rest.find('\n')));
    if (everyArmContinues || !startsAStatement(nextLine))
      result_.text.append(" \\", placeAt({copied_, copied_}));
  }

  void addHole(Range range) {
    Segment place = placeAt(range);
    place.hole = Hole::SiteTemplate;
    result_.text.append(kHoleText, place);
  }

  void copyUpTo(std::size_t end) {
    if (end <= copied_) return;
    const Range range{std::exchange(copied_, end), end};
    result_.text.append(TracedText::written(range.of(text_), placeAt(range).span));
  }

  Segment placeAt(Range range) const {
    return {.span = {source_.file, source_.begin + range.begin, source_.begin + range.end},
            .provider = Provider::File};
  }

  Span source_;
  std::string_view text_;
  std::vector<TemplateTag> tags_;
  const std::map<std::string, std::string>& values_;
  // One of each for each tag.
  std::vector<TagContext> contexts_;
  std::vector<Block> blocks_;
  std::size_t copied_ = 0;
  RenderedText result_;
};

}  // namespace

std::optional<RenderedText> readSiteTemplate(const Span& source,
                                             const std::map<std::string, std::string>& values) {
  std::vector<TemplateTag> tags = findTemplateTags(source.text(), source.file->name());
  if (tags.empty()) return std::nullopt;
  return SiteTemplateReader(source, std::move(tags), values).run();
}

}  // namespace condor_policy::config
