#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>

// Pieces of the sentences that HTCondor logs.
namespace condor_policy::history {

// Each line of a log is tried against dozens of prefixes. Left to itself, g++ calls strlen and memcmp for
// each, which doubles the time to read a log.
[[gnu::always_inline]] inline bool opensWith(std::string_view text, const char* prefix) {
  const std::size_t size = std::strlen(prefix);
  return text.size() >= size && text[0] == prefix[0] && std::memcmp(text.data(), prefix, size) == 0;
}
// Drops the prefix from the text, if it is there.
[[gnu::always_inline]] inline bool consume(std::string_view& text, const char* prefix) {
  if (!opensWith(text, prefix)) return false;
  text.remove_prefix(std::strlen(prefix));
  return true;
}

// The whole number, perhaps negative, that the text starts with.
std::optional<int> leadingNumber(std::string_view text);

// The first <address> in a text, brackets included.
std::string_view addressIn(std::string_view text);
// The host name that an address carries from 8.x on, or "".
std::string_view aliasOf(std::string_view address);
// "10.0.0.1" or "[::1]".
std::string_view hostOf(std::string_view address);
// The alias, or else the host.
std::string_view nameOfAddress(std::string_view address);
// Of "slot1_2@glidein_7@node1", "slot1_2" and "node1". A machine with one slot once gave it its own name.
std::string_view localSlotName(std::string_view slot);
std::string_view machineOf(std::string_view slot);
// A name from a log or an ad may go on a command line, ours or one that the user will paste, only if it is
// plain.
bool isPlainName(std::string_view name);

// Cuts each claim id down to its public part, as the daemons do: <address>#birthday#sequence#...
// Whoever has the rest can use the slot.
std::string withoutSecrets(std::string_view text);

}  // namespace condor_policy::history
