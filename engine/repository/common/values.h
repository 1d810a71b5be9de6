// What several languages do alike with their values.
#pragma once

#include <functional>
#include <map>

#include "engine/repository/common/data.h"
#include "engine/source/text.h"

namespace condor_policy::repository {

// Nothing if it cannot be decided.
using Truth = std::optional<bool>;

inline Truth negated(Truth truth) { return truth ? Truth(!*truth) : std::nullopt; }
inline Data dataOf(Truth truth) { return truth ? Data::boolean(*truth) : Data(); }
inline Data countOf(std::size_t count) { return Data::integer(static_cast<std::int64_t>(count)); }
// Each is Unknown unless the whole text is such a number. The last takes either kind.
Data parsedInteger(std::string_view text);
Data parsedReal(std::string_view text);
Data parsedNumber(std::string_view text);
// Hexadecimal after "0x", and octal after "0".
Data parsedIntegerLiteral(std::string_view text);

inline bool isNil(const Data& value) { return value.is(DataKind::Null) || value.is(DataKind::Undefined); }
inline bool isNumber(const Data& value) { return value.is(DataKind::Integer) || value.is(DataKind::Real); }
inline bool isCollection(const Data& value) { return value.is(DataKind::List) || value.is(DataKind::Map); }
inline bool isKnownText(const Data& value) { return value.is(DataKind::Text) && value.isKnown(); }
// The same for all copies of one text, list or map. Null for any other value.
const void* objectOf(const Data& value);

// In place of Undefined it gives `otherwise`, by default Unknown.
Data definedOr(const Data& value, const Data& otherwise = {});
// A list's items, or else the value alone.
Data::Items oneOrMany(const Data& value);
// In the order of their keys.
Data::Members sortedMembers(const Data& map);
// A list or map with `change` applied to each item or member.
Data withEachPart(const Data& collection, const std::function<Data(const Data&)>& change);
// The items, in the order of their keys. Equal keys keep their order.
Data::Items sortedByKeys(const Data::Items& items, const Data::Items& keys,
                         const std::function<bool(const Data&, const Data&)>& isBefore);
// True if the test is true of an item, and false only if it is false of all.
Truth isTrueOfAny(const Data::Items& items, const std::function<Truth(const Data&)>& test);

// The value, citing this variable or that of `source` unless it has its own.
Data derivedFrom(const Data& value, const Span& variable);
Data derivedFrom(const Data& value, const Data& source);
// Each part of the text cites the variable, unless it has its own.
TracedText citing(const TracedText& text, const Span& variable);

// + - * ** // and %, where division rounds down. Unknown for any other sign, and past 64 bits.
Data wholeArithmetic(std::string_view sign, std::int64_t a, std::int64_t b);
// Likewise, and also /.
Data realArithmetic(std::string_view sign, double a, double b);

// Tables of a language's functions, by each of the space-separated `names` of their entries.
template <typename Entry>
std::map<std::string_view, Entry> byEachName(std::initializer_list<std::vector<Entry>> tables) {
  std::map<std::string_view, Entry> all;
  for (const std::vector<Entry>& table : tables) {
    for (const Entry& entry : table) {
      for (const std::string_view name : splitAny(entry.names, " ")) all.emplace(name, entry);
    }
  }
  return all;
}

// How much a value holds, at all depths. Each language has its own limits.
struct Bulk {
  std::size_t values = 0;
  std::size_t segments = 0;
  std::size_t bytes = 0;

  // Stops with false once the sums do not fit, or past kMaxNesting.
  bool add(const Data& value, bool (*fits)(const Bulk&), int depth = 0);
};

}  // namespace condor_policy::repository
