#include "engine/history/log_text.h"

#include <algorithm>
#include <charconv>

#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

// Where the secret starts, if "#digits#digits#" stands at `at`.
std::optional<std::size_t> secretStart(std::string_view text, std::size_t at) {
  for (int field = 0; field < 2; ++field) {
    const std::size_t end = text.find_first_not_of("0123456789", at + 1);
    if (end == at + 1 || end == std::string_view::npos || text[end] != '#') return std::nullopt;
    at = end;
  }
  return at + 1;
}

}  // namespace

std::optional<int> leadingNumber(std::string_view text) {
  int number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::string_view addressIn(std::string_view text) {
  const std::size_t open = text.find('<');
  const std::size_t close = text.find('>', open);
  return close == std::string_view::npos ? std::string_view() : text.substr(open, close - open + 1);
}

std::string_view aliasOf(std::string_view address) {
  const std::string_view alias = textAfter(address, "alias=");
  return alias.substr(0, alias.find_first_of("&>"));
}

std::string_view hostOf(std::string_view address) {
  consume(address, "<");
  address = address.substr(0, address.find_first_of("?>"));
  return address.substr(0, address.rfind(':'));
}

std::string_view nameOfAddress(std::string_view address) {
  return aliasOf(address).empty() ? hostOf(address) : aliasOf(address);
}

std::string_view localSlotName(std::string_view slot) {
  return hasText(slot, "@") ? textBefore(slot, "@") : std::string_view();
}

bool isPlainName(std::string_view name) {
  const auto isPlain = [](char c) { return isWordCharacter(c) || c == '.' || c == '-' || c == '@'; };
  return !name.empty() && name[0] != '-' && std::ranges::all_of(name, isPlain);
}

std::string_view machineOf(std::string_view slot) { return slot.substr(slot.rfind('@') + 1); }

std::string withoutSecrets(std::string_view text) {
  std::string safe;
  std::size_t copied = 0;
  for (std::size_t at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
    const std::optional<std::size_t> start = at < copied ? std::nullopt : secretStart(text, at);
    if (!start) continue;
    // The key may follow the session's terms, which are in brackets and hold quotes.
    const std::size_t key = text.substr(*start).starts_with('[') ? text.find(']', *start) : *start;
    safe.append(text.substr(copied, *start - copied)).append("...");
    copied = std::min(text.find_first_of(" \t\r\n\"'),<", key), text.size());
  }
  return safe.append(text.substr(copied));
}

}  // namespace condor_policy::history
