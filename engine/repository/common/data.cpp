#include "engine/repository/common/data.h"

#include <algorithm>
#include <unordered_map>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

template <typename T, typename Variant>
const T& contentsOr(const Variant& contents) {
  static const T kEmpty;
  const auto* const held = std::get_if<std::shared_ptr<const T>>(&contents);
  return held != nullptr ? **held : kEmpty;
}

}  // namespace

Data Data::undefined() { return {DataKind::Undefined, {}}; }
Data Data::null() { return {DataKind::Null, {}}; }
Data Data::boolean(bool value) { return {DataKind::Boolean, std::int64_t{value ? 1 : 0}}; }
Data Data::integer(std::int64_t value) { return {DataKind::Integer, value}; }
Data Data::real(double value) { return {DataKind::Real, value}; }

Data Data::text(TracedText value) {
  const bool known = !value.hasHole();
  return {DataKind::Text, std::make_shared<const TracedText>(std::move(value)), known};
}

Data Data::text(std::string_view value) {
  TracedText traced;
  for (std::size_t hole = 0; (hole = value.find(config::kHoleText)) != std::string_view::npos;) {
    traced.append(value.substr(0, hole), {.provider = config::Provider::File});
    traced.append(holeFor({}));
    value.remove_prefix(hole + config::kHoleText.size());
  }
  traced.append(value, {.provider = config::Provider::File});
  return text(std::move(traced));
}

Data Data::list(Items items) {
  const bool known = std::ranges::all_of(items, &Data::isKnown);
  return {DataKind::List, std::make_shared<const Items>(std::move(items)), known};
}

Data Data::map(Members members) {
  Members distinct;
  distinct.reserve(members.size());
  std::unordered_map<std::string_view, std::size_t> places;
  for (auto& member : members) {
    const auto [place, isNew] = places.try_emplace(member.first, distinct.size());
    if (isNew) distinct.emplace_back(member.first, Data());
    distinct[place->second].second = std::move(member.second);
  }
  const bool known = std::ranges::all_of(distinct, &Data::isKnown, &Members::value_type::second);
  return {DataKind::Map, std::make_shared<const Members>(std::move(distinct)), known};
}

bool Data::asBoolean() const { return is(DataKind::Boolean) && std::get<std::int64_t>(contents_) != 0; }
std::int64_t Data::asInteger() const { return is(DataKind::Integer) ? std::get<std::int64_t>(contents_) : 0; }
double Data::asReal() const {
  return is(DataKind::Real) ? std::get<double>(contents_) : static_cast<double>(asInteger());
}
const TracedText& Data::asText() const { return contentsOr<TracedText>(contents_); }
const Data::Items& Data::items() const { return contentsOr<Items>(contents_); }
const Data::Members& Data::members() const { return contentsOr<Members>(contents_); }

const Data* Data::find(std::string_view key) const {
  const auto* const member = firstWith(members(), &Members::value_type::first, key);
  return member != nullptr ? &member->second : nullptr;
}

Data Data::operator[](std::string_view key) const {
  if (const Data* const member = find(key)) return *member;
  return is(DataKind::Unknown) ? Data() : undefined();
}

Data Data::with(std::string key, Data value) const {
  Members all = members();
  all.emplace_back(std::move(key), std::move(value));
  return map(std::move(all)).fromVariable(variable_);
}

Data Data::mergedWith(const Data& over, bool deep) const {
  Members all = members();
  for (const auto& [key, value] : over.members()) {
    const Data* const earlier = deep && value.is(DataKind::Map) ? find(key) : nullptr;
    all.emplace_back(
        key, earlier != nullptr && earlier->is(DataKind::Map) ? earlier->mergedWith(value, true) : value);
  }
  return map(std::move(all)).fromVariable(over.variable_ ? over.variable_ : variable_);
}

Data Data::fromVariable(const Span& name) const {
  Data named = *this;
  named.variable_ = name;
  return named;
}

bool Data::isSameAs(const Data& other) const {
  if (kind_ != other.kind_ || !known_ || !other.known_) return false;
  if (contents_ == other.contents_) return true;
  if (is(DataKind::Text)) return str() == other.str();
  if (is(DataKind::List)) return std::ranges::equal(items(), other.items(), &Data::isSameAs);
  return is(DataKind::Map) && members().size() == other.members().size() &&
         std::ranges::all_of(
             members(), [&other](const auto& member) { return member.second.isSameAs(other[member.first]); });
}

std::optional<std::string> plainText(const Data& value) {
  switch (value.isKnown() ? value.kind() : DataKind::Unknown) {
    case DataKind::Null: return "";
    case DataKind::Boolean: return value.asBoolean() ? "true" : "false";
    case DataKind::Integer: return cat(value.asInteger());
    case DataKind::Real: return cat(value.asReal());
    case DataKind::Text: return value.str();
    default: return std::nullopt;
  }
}

TracedText textOf(const SourceFile& file) {
  const std::string_view text = withoutByteOrderMark(file.text());
  return TracedText::written(text, file.spanOf(text));
}

TracedText holeFor(const Span& span) {
  return {config::kHoleText,
          {.span = span, .provider = config::Provider::File, .hole = config::Hole::SiteTemplate}};
}

}  // namespace condor_policy::repository
