#include "engine/source/json.h"

#include <nlohmann/json.hpp>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy {
namespace {

using LibraryJson = nlohmann::ordered_json;

constexpr int kMaxJsonDepth = 200;

LibraryJson toLibrary(const Json& value) {
  switch (value.kind()) {
    case JsonKind::Null: return nullptr;
    case JsonKind::Boolean: return value.boolean();
    case JsonKind::Integer: return value.integer();
    case JsonKind::Real: return value.number();
    case JsonKind::String: return value.string();
    case JsonKind::Array:
    case JsonKind::Object: break;
  }
  LibraryJson result = value.kind() == JsonKind::Array ? LibraryJson::array() : LibraryJson::object();
  for (const Json& item : value.items()) result.push_back(toLibrary(item));
  // Appended directly, since the library's own insertion searches all earlier members.
  for (const auto& [key, member] : value.members()) {
    result.get_ref<LibraryJson::object_t&>().emplace_back(key, toLibrary(member));
  }
  return result;
}

Json fromLibrary(const LibraryJson& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (value.is_number()) return value.get<double>();
  if (value.is_string()) return value.get<std::string>();
  if (value.is_array()) return Json::array(value, fromLibrary);
  if (!value.is_object()) return {};
  std::vector<Json::Member> members;
  for (const auto& member : value.items()) members.emplace_back(member.key(), fromLibrary(member.value()));
  return Json::object(std::move(members));
}

}  // namespace

Json::Json() = default;
Json::Json(std::nullptr_t) {}
Json::Json(bool value) : kind_(JsonKind::Boolean), integer_(value ? 1 : 0) {}
Json::Json(std::int64_t value) : kind_(JsonKind::Integer), integer_(value) {}
Json::Json(double value) : kind_(JsonKind::Real), real_(value) {}
Json::Json(std::string value) : kind_(JsonKind::String), string_(std::move(value)) {}
Json::Json(std::string_view value) : Json(std::string(value)) {}
Json::Json(const char* value) : Json(std::string(value)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::object(std::vector<Member> members) {
  Json result;
  result.kind_ = JsonKind::Object;
  result.members_ = std::move(members);
  return result;
}

Json Json::array() {
  Json result;
  result.kind_ = JsonKind::Array;
  return result;
}

Result<Json> Json::parse(std::string_view text) {
  bool tooDeep = false;
  const auto limitDepth = [&tooDeep](int depth, LibraryJson::parse_event_t, const LibraryJson&) {
    tooDeep = tooDeep || depth > kMaxJsonDepth;
    return !tooDeep;
  };
  try {
    const LibraryJson value = LibraryJson::parse(text, limitDepth);
    if (tooDeep) return Diagnostic{cat("the JSON nests deeper than the limit of ", kMaxJsonDepth, " levels")};
    return fromLibrary(value);
  } catch (const LibraryJson::exception& error) {
    // The library's message starts with its own code in brackets.
    const std::string_view message = error.what();
    return Diagnostic{cat("not valid JSON: ", trim(message.substr(message.find(']') + 1)))};
  }
}

Json& Json::push(Json item) {
  items_.push_back(std::move(item));
  return *this;
}

Json& Json::set(std::string key, Json value) {
  if (Member* const member = firstWith(members_, &Member::first, key)) {
    member->second = std::move(value);
  } else {
    members_.emplace_back(std::move(key), std::move(value));
  }
  return *this;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json kNull;
  const Member* const member = firstWith(members_, &Member::first, key);
  return member != nullptr ? member->second : kNull;
}

std::string Json::dump() const {
  return toLibrary(*this).dump(2, ' ', false, LibraryJson::error_handler_t::replace);
}

Json toJson(const Span& span) {
  if (!span) return {};
  const Position begin = span.position();
  const Position end = span.file->position(span.end);
  return Json::object({{"file", span.file->name()},
                       {"line", begin.line},
                       {"column", begin.column},
                       {"end_line", end.line},
                       {"end_column", end.column},
                       {"built_in", span.isBuiltIn()}});
}

Json noteToJson(const Note& note) {
  return Json::object({{"message", note.message}, {"span", toJson(note.span)}});
}

Json toJson(const Diagnostic& diagnostic) {
  return Json::object({{"severity", severityName(diagnostic.severity)},
                       {"message", diagnostic.message},
                       {"span", toJson(diagnostic.span)},
                       {"notes", Json::array(diagnostic.notes, noteToJson)}});
}

}  // namespace condor_policy
