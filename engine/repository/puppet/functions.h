// Puppet's view of data: its operators, and those of its own and of stdlib's functions that need nothing but
// their arguments.
#pragma once

#include "engine/repository/erb/values.h"

namespace condor_policy::repository::puppet {

using erb::afterFirst;
using erb::argumentAt;
using erb::asList;
using erb::callMethod;
using erb::Is;
using erb::Items;
using erb::Special;

// As in a string or an EPP tag.
TracedText interpolated(const Data& value, const Span& place = {});
// As a label of `case` or of a selector.
Truth isSelectedBy(const Data& label, const Data& subject);
Data applyOperator(std::string_view sign, const Data& left, const Data& right);
Data indexInto(const Data& subject, const Items& keys);
// Nothing if there is no such function here.
std::optional<Data> callPureFunction(std::string_view name, const Items& arguments);

}  // namespace condor_policy::repository::puppet
