#include "engine/pool/layout.h"

#include <algorithm>

#include "engine/source/text.h"

namespace condor_policy::pool {

std::string_view subsystemName(DaemonKind kind) {
  switch (kind) {
    case DaemonKind::Master: return "MASTER";
    case DaemonKind::Collector: return "COLLECTOR";
    case DaemonKind::Negotiator: return "NEGOTIATOR";
    case DaemonKind::Schedd: return "SCHEDD";
    case DaemonKind::Startd: return "STARTD";
    case DaemonKind::Defrag: return "DEFRAG";
    case DaemonKind::Other: break;
  }
  return "TOOL";
}

Result<Override> Override::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view left = text.substr(0, equals);
  const std::size_t colon = left.rfind(':');
  const bool hasHost = colon != std::string_view::npos;
  const std::string_view knob = trim(hasHost ? left.substr(colon + 1) : left);
  const bool isName = std::ranges::all_of(knob, [](char c) { return isWordCharacter(c) || c == '.'; });
  if (equals == std::string_view::npos || knob.empty() || !isName) {
    return Diagnostic{cat("--set takes [HOST:]KNOB=VALUE, not '", text, "'")};
  }
  return Override{std::string(hasHost ? trim(left.substr(0, colon)) : ""), std::string(knob),
                  std::string(trim(text.substr(equals + 1)))};
}

}  // namespace condor_policy::pool
