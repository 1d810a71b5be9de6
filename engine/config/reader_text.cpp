#include <utility>

#include "engine/config/causes.h"
#include "engine/config/config_limits.h"
#include "engine/config/dump.h"
#include "engine/config/reader.h"

namespace condor_policy::config {
namespace {

// A crash or a full disk leaves zeros at the end of a file, and HTCondor reads the rest as usual.
std::string_view withoutPadding(std::string_view text) {
  const std::string_view kept = text.substr(0, text.find_last_not_of('\0') + 1);
  return kept.empty() || kept.ends_with('\n') ? kept : text;
}

}  // namespace

void Reader::readSource(const SourceFile& file, const FileRequest& request, const InstalledFile* installed) {
  const std::string identity = installed != nullptr ? installed->path : locator_.identity(file.name());
  read_.insert(identity);
  std::shared_ptr<const Rendering> rendering = installed != nullptr ? installed->rendering : nullptr;
  const std::size_t size = rendering ? rendering->text.text.size() : file.text().size();
  const Span start{&file, 0, 0};
  bytesRead_ += size;
  if (size > kMaxFileBytes) stopAtLimit(cat(kMaxFileBytes / kMebibyte, " MiB in one file"), start);
  if (bytesRead_ > kMaxBytesRead) stopAtLimit(cat(kMaxBytesRead / kMebibyte, " MiB of text"), start);
  if (record_.files.size() >= kMaxFilesRead) stopAtLimit(cat(kMaxFilesRead, " files"), start);
  if (stopped_ || (!rendering && !isReadable(file, request))) return;

  const std::string outerFile = std::exchange(currentFile_, file.name());
  const int outerLine = std::exchange(currentLine_, 1);
  Frame frame{.branches = {record_.branches, request.isInclude() ? request.via->branch : nullptr},
              .depth = request.depth,
              .oldComments = dialect_.oldComments};
  const RenderedText plain = rendering ? RenderedText() : prepare(file, frame);
  if (!rendering && options_.render && frame.format == ReadFile::Format::Plain)
    rendering = options_.render(file);
  if (rendering) frame.format = ReadFile::Format::SiteTemplate;
  for (const SourceFile* source : installed != nullptr ? installed->sources : std::vector{&file})
    record_.files.push_back({source, frame.format, request.via});

  openFiles_.push_back(identity);
  if (rendering && rendering->failure) {
    addUnread({.reason = UnreadReason::Unreadable,
               .name = file.name(),
               .why = rendering->failure->message,
               .span = rendering->failure->span ? rendering->failure->span : start,
               .statement = request.via});
  } else {
    readLines(rendering ? rendering->text : plain, frame);
  }
  openFiles_.pop_back();
  if (!outerFile.empty()) {
    currentFile_ = outerFile;
    currentLine_ = outerLine;
  }
}

bool Reader::isReadable(const SourceFile& file, const FileRequest& request) {
  const std::string_view text = withoutPadding(file.text());
  const std::optional<std::string> why = whyNotText(text);
  if (!why) return true;
  // HTCondor reads on after a zero byte, and what it loses depends on its buffers.
  const bool startsAsText = text.find('\n') < text.find('\0') && !whyNotText(text.substr(0, text.find('\0')));
  const Span start{&file, 0, 0};
  if (!startsAsText || options_.mode == Mode::Exact) {
    report({.kind = SyntaxErrorKind::Encoding,
            .message = cat("this file is not a config: ", *why),
            .span = start,
            .reportedFile = file.name(),
            .reportedLine = 1});
  }
  addUnread({.reason = UnreadReason::Unreadable,
             .name = file.name(),
             .why = startsAsText ? "it holds zero bytes, after which HTCondor loses parts of lines" : *why,
             .span = start,
             .statement = request.via});
  return false;
}

// The file's text as the line reader should see it.
RenderedText Reader::prepare(const SourceFile& file, Frame& frame) {
  if (const auto dump = options_.mode == Mode::Lenient ? recogniseDump(file.text()) : std::nullopt) {
    frame.format = ReadFile::Format::Dump;
    readADump_ = true;
    const std::string_view pasted = file.text().substr(dump->begin);
    RenderedText plain{TracedText::written(pasted, file.spanOf(pasted))};
    plain.text.append("\n", {.span = {&file, file.text().size(), file.text().size()}});
    return plain;
  }
  const std::string_view unmarked = withoutByteOrderMark(file.text());
  if (unmarked.size() < file.text().size()) {
    report({.kind = SyntaxErrorKind::Encoding,
            .message =
                "the file starts with a byte-order mark, which HTCondor takes for part of a name; save it as "
                "UTF-8 without one",
            .span = {&file, 0, file.text().size() - unmarked.size()}});
  }
  const std::string_view text = withoutPadding(unmarked);
  return {TracedText::written(text, file.spanOf(text))};
}

}  // namespace condor_policy::config
