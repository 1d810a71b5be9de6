// The commands of condor_submit. Any other name in a submit file is a macro.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/condor_version.h"

namespace condor_policy::schedd {

enum class CommandForm : std::uint8_t { Expression, Text, Boolean, Integer };

// A command that gives one attribute, whose name is its other spelling.
struct SimpleCommand {
  std::string_view name;
  std::string_view attribute;
  CommandForm form = CommandForm::Expression;
};

std::span<const SimpleCommand> simpleCommands();

// Those that the release has, without the families such as request_<resource>.
std::vector<std::string> submitCommandNames(CondorVersion version);
// In any release, under any spelling, `+Attr` included.
bool isSubmitCommand(std::string_view name);
// Its value is a ClassAd expression. `+Attr` is "MY.Attr".
bool takesExpression(std::string_view command);
// It names the job's own files or arguments, and so often differs from job to job with no effect on policy.
bool isIncidental(std::string_view command);

}  // namespace condor_policy::schedd
