// $Fpnx(PATH) and its kin.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace condor_policy::config {

// `letters` are those after the F: p the folder, d one level of it, n the name, x the extension, b without
// the closing slash or the dot, q in double quotes (with a, single), u and w with / or \ between folders. A
// name that ends in `suffix` loses it. Nothing if there are more d's than folders.
std::optional<std::string> selectFileParts(std::string_view path, std::string_view letters,
                                           std::optional<std::string_view> suffix = {});

}  // namespace condor_policy::config
