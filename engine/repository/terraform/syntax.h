// HCL, the language of Terraform, as a tree.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/repository/common/data.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::terraform {

enum class HclForm : std::uint8_t {
  Literal,  // Also, with an Unknown value, whatever we do not evaluate.
  Name,
  List,
  Object,       // Keys and values in turn.
  Index,        // The owner and the key.
  Call,         // `name` is the function or the operator.
  Conditional,  // The condition and the two values.
  Collect,      // [for ...]: the source, the condition, the value and, for {for ...}, the key.
  Template,     // Its parts, which are those below.
  Text,
  Print,
  If,   // The condition, then a Template for each arm.
  For,  // The source and a Template.
};

struct HclNode {
  HclForm kind = HclForm::Literal;
  // For a loop, its value's name.
  std::string name = {};
  std::vector<HclNode> operands = {};
  Data value = {};
  Span span = {};
  // For a loop, its key's name.
  std::string keyName = {};
};

struct HclAttribute {
  std::string name;
  Span span;
  HclNode value;
};

// Also a whole file, which has no labels.
struct HclBlock {
  // The type comes first.
  std::vector<std::string> labels = {};
  Span span = {};
  std::vector<HclAttribute> attributes = {};
  std::vector<HclBlock> blocks = {};

  const HclAttribute* find(std::string_view name) const {
    return firstWith(attributes, &HclAttribute::name, name);
  }
};

}  // namespace condor_policy::repository::terraform
