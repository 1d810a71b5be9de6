// Go's text/template, as trees.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/repository/common/data.h"
#include "engine/source/result.h"

namespace condor_policy::repository::go {

enum class GoForm : std::uint8_t {
  Constant,  // Unknown for what could not be parsed.
  Variable,  // "." is one too.
  Function,
  Command,   // Parts: a function or method, and its arguments.
  Pipeline,  // Parts: commands.
};

struct GoTerm {
  GoForm kind = GoForm::Constant;
  Data constant = {};
  std::string name = {};
  std::vector<GoTerm> parts = {};
  // The .a.b that follow it.
  std::vector<std::string> fields = {};
};

enum class GoTag : std::uint8_t { Text, Action, If, With, Range, Define, Template, Break, Continue };

struct GoNode {
  GoTag kind = GoTag::Text;
  // Or the name of a template.
  TracedText text = {};
  Span tag = {};
  GoTerm value = {};
  // Those before := or =.
  std::vector<std::string> variables = {};
  bool declares = false;
  std::vector<GoNode> body = {};
  // An `else if` is the one node in here.
  std::vector<GoNode> otherwise = {};
  Span elseTag = {};
};
using GoNodes = std::vector<GoNode>;

Result<GoNodes> parseTemplate(const TracedText& source);

}  // namespace condor_policy::repository::go
