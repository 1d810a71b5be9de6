#include "engine/source/source_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace condor_policy {

Contents Contents::of(std::string text) {
  auto owner = std::make_shared<const std::string>(std::move(text));
  return {*owner, owner};
}

SourceFile::SourceFile(std::string name, Contents contents, Origin origin)
    : name_(std::move(name)), contents_(std::move(contents)), origin_(origin) {}

void SourceFile::dropPages(std::string_view part) const {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* start = const_cast<char*>(part.data());
  std::size_t size = part.size();
  if (contents_.isMapped && std::align(page, page, start, size) != nullptr)
    madvise(start, size - size % page, MADV_DONTNEED);
}

Position SourceFile::position(std::size_t offset) const {
  std::call_once(indexed_, [this] {
    lineStarts_.push_back(0);
    for (std::size_t at = text().find('\n'); at != std::string_view::npos; at = text().find('\n', at + 1)) {
      lineStarts_.push_back(at + 1);
    }
  });
  const auto next = std::ranges::upper_bound(lineStarts_, offset);
  return {static_cast<std::size_t>(next - lineStarts_.begin()), offset - *(next - 1) + 1};
}

Span SourceFile::lineAt(std::size_t offset) const {
  const std::size_t begin = text().substr(0, offset).rfind('\n') + 1;
  std::size_t end = std::min(text().find('\n', begin), text().size());
  if (end > begin && text()[end - 1] == '\r') --end;
  return {this, begin, end};
}

Span SourceFile::spanOf(std::string_view part) const {
  const auto begin = static_cast<std::size_t>(part.data() - text().data());
  return {this, begin, begin + part.size()};
}

std::string Span::place() const {
  if (!file) return {};
  if (file->origin() != Origin::File) return file->name();
  return file->name() + ":" + std::to_string(position().line);
}

}  // namespace condor_policy
