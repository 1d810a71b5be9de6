// Tells the language of a template that no deployment tool places.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace condor_policy::repository {

enum class TemplateLanguage : std::uint8_t { Jinja, Erb, Epp, Go, Terraform, Placeholders, AtSigns };

// By the file's ending, or else by the shape of its tags. Nothing for a plain file. `$VAR` and `${VAR}` count
// only in a file named as a template of no particular language.
std::optional<TemplateLanguage> languageOf(std::string_view path, std::string_view text);

}  // namespace condor_policy::repository
