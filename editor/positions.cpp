#include "editor/positions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>

#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::editor {
namespace {

std::size_t firstCharacterBytes(std::string_view text) {
  const auto* const begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  return llvm::isLegalUTF8Sequence(begin, begin + text.size()) ? llvm::getNumBytesForUTF8(*begin) : 1;
}

std::size_t unitsOfCharacter(std::size_t bytes, CodeUnit unit) {
  if (unit == CodeUnit::Utf8) return bytes;
  return unit == CodeUnit::Utf16 && bytes == 4 ? 2 : 1;
}

}  // namespace

std::string_view encodingName(CodeUnit unit) {
  return unit == CodeUnit::Utf8 ? "utf-8" : unit == CodeUnit::Utf16 ? "utf-16" : "utf-32";
}

std::size_t countUnits(std::string_view text, CodeUnit unit) {
  std::size_t units = 0;
  while (!text.empty()) {
    const std::size_t bytes = firstCharacterBytes(text);
    units += unitsOfCharacter(bytes, unit);
    text.remove_prefix(bytes);
  }
  return units;
}

bool isPosition(const Json& position) {
  const auto isCount = [](const Json& one) { return one.kind() == JsonKind::Integer && one.integer() >= 0; };
  return isCount(position["line"]) && isCount(position["character"]);
}

std::size_t offsetOf(const Json& position, std::string_view text, CodeUnit unit) {
  std::size_t at = 0;
  for (std::int64_t line = position["line"].integer(); line > 0; --line) {
    at = text.find('\n', at);
    if (at++ == std::string_view::npos) return text.size();
  }
  std::size_t end = std::min(text.find('\n', at), text.size());
  if (end > at && text[end - 1] == '\r') --end;
  for (std::int64_t left = position["character"].integer(); at < end;) {
    const std::size_t bytes = firstCharacterBytes(text.substr(at, end - at));
    left -= static_cast<std::int64_t>(unitsOfCharacter(bytes, unit));
    if (left < 0) break;
    at += bytes;
  }
  return at;
}

std::optional<std::string> pathOfUri(std::string_view uri) {
  for (const std::string_view start : {"file://localhost/", "file:///", "file:/"}) {
    if (!startsWithIgnoreCase(uri, start) || uri.substr(start.size()).starts_with('/')) continue;
    std::string path = "/";
    for (std::size_t at = start.size(); at < uri.size(); ++at) {
      const bool isEscape = uri[at] == '%' && at + 2 < uri.size() && llvm::isHexDigit(uri[at + 1]) &&
                            llvm::isHexDigit(uri[at + 2]);
      path += isEscape ? static_cast<char>(llvm::hexFromNibbles(uri[at + 1], uri[at + 2])) : uri[at];
      if (isEscape) at += 2;
    }
    return normalPath(path);
  }
  return std::nullopt;
}

std::string uriOfPath(std::string_view path) {
  const auto isReserved = [](char c) { return !isWordCharacter(c) && !hasItem(std::string_view("/-.~"), c); };
  return "file://" + percentEncode(path, isReserved);
}

}  // namespace condor_policy::editor
