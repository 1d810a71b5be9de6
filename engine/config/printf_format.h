// printf with a format that comes from a file. Each gives nothing unless the format has exactly one
// conversion, of the right type.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace condor_policy::config {

std::optional<std::string> formatInteger(std::string_view format, std::int64_t value);
std::optional<std::string> formatReal(std::string_view format, double value);
std::optional<std::string> formatString(std::string_view format, const std::string& value);

}  // namespace condor_policy::config
