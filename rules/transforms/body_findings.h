// What the rules about transforms and routes share.
#pragma once

#include "rules/expressions/transform_bodies.h"

namespace condor_policy::rules {

// For a body that is not listed the message says so, and an error is only a warning.
void addFinding(lint::RuleContext& context, const TransformBody& body, lint::Finding finding);

// `Requirements = ...`, which only sets a macro.
bool assignsRequirements(const schedd::Transform& transform);

// "SET Rank", "this 'if'"
std::string statementInWords(const schedd::TransformStatement& statement);

// Where a `$` that was meant to start a macro is left in the step's value.
std::optional<classad::Range> malformedMacroIn(const schedd::TransformStep& step);
// A macro in the step's value that nothing defines, other than an attribute of the job; or null.
const config::Reference* undefinedMacroIn(const schedd::TransformStep& step);

}  // namespace condor_policy::rules
