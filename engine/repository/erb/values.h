// Ruby's view of data: how it prints and compares, and its methods that take no block. Whatever Ruby would
// raise an error for, and whatever is not known here, gives Unknown.
#pragma once

#include <optional>
#include <string_view>

#include "engine/repository/common/values.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {

using Items = Data::Items;
using Is = DataKind;

// No value that code works out is larger. docs/limits.md states them.
inline constexpr std::size_t kMaxValueItems = 100'000;
inline constexpr std::size_t kMaxValueBytes = std::size_t{1} << 20;

// Values that Data has no kind for: a Map with one member, whose key no file can hold.
enum class Special : char { Regexp = 'r', Range = 'n', Type = 't', Default = 'd', Object = 'o' };
Data special(Special kind, Items fields);
// Null if it is something else. A Regexp has its text and options; a Range its ends and whether the last is
// left out; a Type its name and arguments; an Object its name and whatever its maker likes.
const Items* fieldsOf(const Data& value, Special kind);
bool isSpecial(const Data& value);

Truth truthOf(const Data& value);
Truth areEqual(const Data& one, const Data& other, bool ignoreCase = false);
// As <=>, or nothing.
std::optional<int> orderOf(const Data& one, const Data& other);
Truth holds(const Items& items, const Data& item, bool ignoreCase = false);
// Whether a value is of the class or Puppet type with this name.
Truth isOfType(const Data& value, std::string_view type);
// As `label === subject`.
Truth fitsLabel(const Data& label, const Data& subject);
// The value if the two are the same, and otherwise Unknown.
Data eitherOf(const Data& one, const Data& other);

// As to_s, with a hole at `place` for what is not known.
TracedText printed(const Data& value, const Span& place = {});
// "[a, b]" or "{k=>a}". `before` gives what stands before a member's value.
TracedText listed(const Data& collection, const std::function<TracedText(const Data&)>& show,
                  const std::function<std::string(const std::string&)>& before);
// As a hash's key, or nothing.
std::optional<std::string> keyOf(const Data& value);
// A list's or range's items, or a hash's pairs.
std::optional<Items> itemsOf(const Data& value);
// A list of that one value, unless it is a list or Unknown.
Data asList(const Data& value);
Items flattened(const Items& items);
// The items in the order of their keys, or Unknown.
Data sortedBy(const Items& items, const Items& keys);

// The whole match and each group; nil if there is none.
Data firstMatch(const Data& pattern, const Data& text);
Data operate(std::string_view sign, const Data& left, const Data& right);
Data callMethod(const Data& self, std::string_view name, const Items& arguments = {});

// The parts of callMethod, for each kind of receiver.
Data textMethod(const Data& self, std::string_view name, const Items& arguments);
Data listMethod(const Data& self, std::string_view name, const Items& arguments);
Data hashMethod(const Data& self, std::string_view name, const Items& arguments);
Data formatted(const Data& format, const Items& arguments);
// What `[start, length]`, `[range]` or `[index]` picks among `size` things: an empty list for nil.
std::optional<std::vector<std::size_t>> pickedRange(const Items& arguments, std::size_t size);

// The argument, or Undefined.
const Data& argumentAt(const Items& arguments, std::size_t index);
Items afterFirst(const Items& arguments);

}  // namespace condor_policy::repository::erb
