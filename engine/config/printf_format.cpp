#include "engine/config/printf_format.h"

#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

namespace condor_policy::config {
namespace {

// Of a width or a precision.
constexpr std::size_t kMostFormatDigits = 5;

// The `l`, `h` or the like of the format's one conversion, if that is safe and ends in one of `letters`.
std::optional<std::string_view> lengthModifier(std::string_view format, std::string_view letters) {
  std::size_t at = format.find('%');
  if (at == std::string_view::npos) return std::nullopt;
  const auto skip = [&](std::string_view characters) {
    const std::size_t begin = at;
    at = std::min(format.find_first_not_of(characters, at), format.size());
    return format.substr(begin, at - begin);
  };
  const auto skipNumber = [&] { return skip("0123456789").size() <= kMostFormatDigits; };
  ++at;
  skip("#0- +'");
  if (!skipNumber() || skip(".").size() > 1 || !skipNumber()) return std::nullopt;
  const std::string_view modifier = skip("hlLqjzt");
  if (at == format.size() || letters.find(format[at]) == std::string_view::npos) return std::nullopt;
  for (++at; (at = format.find('%', at)) != std::string_view::npos; at += 2) {
    if (!format.substr(at).starts_with("%%")) return std::nullopt;
  }
  return modifier;
}

template <typename Argument>
std::string printChecked(std::string_view format, Argument argument) {
  const std::string terminated(format);
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format(terminated.c_str(), argument);
  return text.substr(0, text.find('\0'));
}

}  // namespace

std::optional<std::string> formatInteger(std::string_view format, std::int64_t value) {
  const std::optional<std::string_view> modifier = lengthModifier(format, "diouxXc");
  if (!modifier) return std::nullopt;
  if (modifier->empty() || modifier == "h" || modifier == "hh") {
    return printChecked(format, static_cast<int>(value));
  }
  const bool isWide = (modifier->size() == 1 || modifier == "ll") && lengthModifier(format, "diouxX");
  return isWide ? std::optional(printChecked(format, value)) : std::nullopt;
}

std::optional<std::string> formatReal(std::string_view format, double value) {
  const std::optional<std::string_view> modifier = lengthModifier(format, "eEfFgGaA");
  if (modifier != "" && modifier != "l") return std::nullopt;
  return printChecked(format, value);
}

std::optional<std::string> formatString(std::string_view format, const std::string& value) {
  if (lengthModifier(format, "s") != "") return std::nullopt;
  return printChecked(format, value.c_str());
}

}  // namespace condor_policy::config
