// Filters, tests, methods and functions: those of Jinja, Python and Ansible that configuration uses.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/repository/jinja/render.h"
#include "engine/repository/jinja/values.h"

namespace condor_policy::repository::jinja {

struct FilterCall {
  JinjaContext& context;
  Data subject;
  // Once bound, in the order of the parameters, with Undefined for each that was not given.
  Data::Items arguments = {};
  Data::Members named = {};

  bool has(std::size_t index) const {
    return index < arguments.size() && !arguments[index].is(DataKind::Undefined);
  }
  Data get(std::size_t index, const Data& otherwise = Data::undefined()) const {
    return has(index) ? arguments[index] : otherwise;
  }
  bool flag(std::size_t index, bool otherwise = false) const {
    return has(index) ? truthOf(arguments[index]) == true : otherwise;
  }
  std::string text(std::size_t index, std::string_view otherwise = {}) const {
    return has(index) ? printed(arguments[index]).str() : std::string(otherwise);
  }
  std::int64_t whole(std::size_t index, std::int64_t otherwise) const {
    return has(index) ? wholeOf(arguments[index]) : otherwise;
  }
};
using Call = const FilterCall&;

// Short of this, a filter's result is Unknown. For all but Nothing, the arguments must be known.
enum class Need : std::uint8_t {
  Nothing,
  Kind,   // The subject's kind is known, though not all that is in it.
  Items,  // Likewise, and it can be looped over. The filter gets the list of its items.
  Map,
  Known,
  Text,  // The subject prints as known ASCII text, which the filter gets.
};

struct JinjaFilter {
  // With spaces between them. A method starts with ".", a test with "?" and a function with "(".
  std::string_view names;
  // Likewise. "*" takes any arguments, unbound.
  std::string_view parameters;
  Need needs;
  Data (*apply)(const FilterCall& call);
};

// Unknown for a name that we do not know.
Data applyFilter(const std::string& name, FilterCall call);
// Spends the value's weight. Unknown if that is too much.
Data bounded(const Data& value, JinjaBudget& budget);

// A member, or along a dotted path the member of a member.
Data attributeOf(const Data& owner, const Data& path, JinjaContext& context);
Data memberIn(const Data& owner, const Data& key, JinjaContext& context);
TracedText joined(const Data::Items& items, const TracedText& separator);

std::vector<JinjaFilter> textFilters();
std::vector<JinjaFilter> patternFilters();
std::vector<JinjaFilter> listFilters();
std::vector<JinjaFilter> mapFilters();
std::vector<JinjaFilter> testFilters();

}  // namespace condor_policy::repository::jinja
