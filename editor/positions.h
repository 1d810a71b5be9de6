// Between our offsets and paths, and the protocol's positions and URIs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/source/json.h"

namespace condor_policy::editor {

// What a position's `character` counts.
enum class CodeUnit : std::uint8_t { Utf8, Utf16, Utf32 };

std::string_view encodingName(CodeUnit unit);

// A byte that is not valid UTF-8 counts as one character.
std::size_t countUnits(std::string_view text, CodeUnit unit);

bool isPosition(const Json& position);

// A position past the end of its line is at that end, and one inside a character is at its start. Lines end
// with LF or CRLF: editors show a lone CR within the line, or replace it before we see it.
std::size_t offsetOf(const Json& position, std::string_view text, CodeUnit unit);

// Nothing unless it names a file of this machine.
std::optional<std::string> pathOfUri(std::string_view uri);
std::string uriOfPath(std::string_view path);

}  // namespace condor_policy::editor
