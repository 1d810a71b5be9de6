#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/solve/domain.h"

// What the solver knows of ads beyond the types and ranges in engine/facts: which attributes every ad has,
// their usual values, and how they are related.
namespace condor_policy::solve {

enum class Commonness : std::uint8_t { Always, Sometimes };

struct Ordinary {
  AdKind kind;
  std::string_view name;
  Commonness presence;
  // A ClassAd literal; empty for a date.
  std::string_view text;
  TextShape shape = TextShape::Any;

  classad::Value value(std::int64_t now) const;
};

std::span<const Ordinary> allOrdinary();
const Ordinary* findOrdinary(AdKind kind, std::string_view name);

// The least value of a standard attribute, where engine/facts gives none.
std::optional<double> leastOf(std::string_view name);

enum class RelationForm : std::uint8_t { AtMost, LocalPartOf };

// What holds between two attributes of one ad, whenever it has both.
struct Relation {
  AdKind kind;
  std::string_view first;
  RelationForm form;
  std::string_view second;
};

std::span<const Relation> allRelations();

// A name that the language itself gives a meaning, such as TARGET and CurrentTime.
bool isReservedName(std::string_view name);
// A name such as LEFT, which an attribute may have. The evaluator does not report a read that finds none.
bool namesAnAdIfAbsent(std::string_view name);

}  // namespace condor_policy::solve
