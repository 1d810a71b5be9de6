// `queue 5`, `queue name, size from (...)`, `queue input matching *.dat`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/schedd/submit_commands.h"
#include "engine/source/result.h"
#include "engine/source/sources.h"

namespace condor_policy::schedd {

struct QueueRow {
  // Its place before any slice.
  std::size_t index = 0;
  // One for each variable.
  std::vector<std::string> values;
};

struct QueueStatement {
  // Jobs for each row.
  std::int64_t count = 1;
  std::vector<std::string> variables;
  // A plain `queue N` has one row.
  std::vector<QueueRow> rows;
  // The items could not be had, so there is one row, of unknown values.
  std::optional<Diagnostic> note;
};

// What follows the word `queue`, if the line is such a statement.
std::optional<std::string_view> queueArguments(std::string_view line);

// `arguments` are expanded. A list in brackets may go on in the lines that `nextLine` gives. Files are looked
// for beside the submit file, and no command is run.
Result<QueueStatement> readQueueStatement(const SubmitValue& arguments,
                                          const std::function<std::optional<std::string>()>& nextLine,
                                          Sources& sources);

}  // namespace condor_policy::schedd
