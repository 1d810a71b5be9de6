// Small readers and writers of ads that this library shares.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/evaluate.h"

namespace condor_policy::startd {

// As evaluateAttribute() with no other ad, but quick for a plain value, which may point into the ad's file.
classad::Value valueIn(const classad::Ad& ad, classad::Name name);
std::optional<std::string> stringIn(const classad::Ad& ad, classad::Name name);
std::optional<std::int64_t> integerIn(const classad::Ad& ad, classad::Name name);
std::optional<double> numberIn(const classad::Ad& ad, classad::Name name);
// Views of strings, and "" for any other value.
std::vector<std::string_view> textsOf(const std::vector<classad::Value>& values);
// The items of an attribute that is written as a list, unevaluated; none for anything else.
std::vector<classad::Expr> itemsIn(const classad::Ad& ad, classad::Name name);

// If `from` has it. Unlike Ad::find(), this leaves no parsed value behind in a file of a million ads.
void copyAttribute(const classad::Ad& from, classad::Name name, classad::AdBuilder& to);

// An integer if the amount is whole, as resources are published.
classad::Value amountValue(double amount);

// An expression that is true if `expr` is a number or a boolean, and false otherwise.
classad::Expr isNumberTest(const classad::Expr& expr);

// The context's time, or else the slot's, or else kDefaultNow; and the context with that time.
std::int64_t timeOf(const classad::Context& context, const classad::Ad& slot);
classad::Context timed(classad::Context context, const classad::Ad& slot);

// MyCurrentTime, LastHeardFrom, ClockMin and ClockDay. A slot that had a clock keeps its time zone; a new one
// is in UTC.
void setClock(classad::AdBuilder& ad, const classad::Ad& slot, std::int64_t now);

}  // namespace condor_policy::startd
