#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/source/result.h"

namespace condor_policy {

enum class JsonKind { Null, Boolean, Integer, Real, String, Array, Object };

// A JSON value whose objects keep their order. It keeps the JSON library's header out of every other file.
//
//   Json::object({{"job", id}, {"slot", optionalName}, {"victims", Json::array(names)}})
class Json {
 public:
  using Member = std::pair<std::string, Json>;

  Json();
  Json(std::nullptr_t);
  Json(bool value);
  Json(std::int64_t value);
  template <typename Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Json(Integer value) : Json(static_cast<std::int64_t>(value)) {}
  Json(double value);
  Json(std::string value);
  Json(std::string_view value);
  Json(const char* value);
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  // Out of line, so that the many files that build reports stay small.
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json object(std::vector<Member> members = {});
  static Json array();
  template <typename Items, typename Convert>
  static Json array(const Items& items, Convert convert) {
    Json result = array();
    for (const auto& item : items) result.push(convert(item));
    return result;
  }
  template <typename Items>
  static Json array(const Items& items) {
    return array(items, [](const auto& item) { return Json(item); });
  }
  static Result<Json> parse(std::string_view text);

  // Adds to an array.
  Json& push(Json item);
  // Adds to an object, or replaces a member.
  Json& set(std::string key, Json value);

  JsonKind kind() const { return kind_; }
  bool isNull() const { return kind_ == JsonKind::Null; }
  // A value of another kind reads as false, zero or empty, and a missing member as null.
  bool boolean() const { return kind_ == JsonKind::Boolean && integer_ != 0; }
  std::int64_t integer() const { return kind_ == JsonKind::Integer ? integer_ : 0; }
  double number() const { return kind_ == JsonKind::Real ? real_ : static_cast<double>(integer()); }
  const std::string& string() const { return string_; }
  const std::vector<Json>& items() const { return items_; }
  const std::vector<Member>& members() const { return members_; }
  const Json& operator[](std::string_view key) const;

  // Indented, and valid whatever bytes the strings hold. A real that is not finite is null.
  std::string dump() const;

 private:
  JsonKind kind_ = JsonKind::Null;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string string_;
  std::vector<Json> items_;
  std::vector<Member> members_;
};

inline Json textOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

// {file, line, column, end_line, end_column, built_in}, or null for no span. Every report gives places so.
Json toJson(const Span& span);
// {message, span}
Json noteToJson(const Note& note);
// {severity, message, span, notes}
Json toJson(const Diagnostic& diagnostic);

}  // namespace condor_policy
