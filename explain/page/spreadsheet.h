#pragma once

#include <string>
#include <variant>
#include <vector>

namespace condor_policy::page {

// Empty, a text or a number.
using SheetCell = std::variant<std::monostate, std::string, double>;

// CSV as RFC 4180 has it, with the byte-order mark by which Excel knows UTF-8. A text that a spreadsheet
// would take for a formula or a number gets an apostrophe in front.
std::string renderCsv(const std::vector<std::vector<SheetCell>>& rows);

}  // namespace condor_policy::page
