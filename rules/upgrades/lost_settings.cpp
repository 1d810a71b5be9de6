#include "rules/upgrades/lost_settings.h"

#include <algorithm>

namespace condor_policy::rules {
namespace {

bool grantsMoreThan(const pool::Knob& old, const pool::Knob& successor) {
  if (successor.lists("*") || successor.lists("*/*") || successor.text() == old.text()) return false;
  // What a hole stands for is most likely in both.
  if (successor.isWritten() && !(successor.isKnown() && old.isKnown())) return false;
  const std::vector<std::string> items = old.list();
  return !old.isKnown() || std::any_of(items.begin(), items.end(), [&successor](const std::string& item) {
    return !successor.lists(item) && !successor.lists("*/" + item);
  });
}

}  // namespace

bool isMissed(const DatedKnob& knob, const pool::Host& host) {
  const std::string_view name = knob.facts.name;
  const pool::Knob& old = host.knob(knob.first().name);
  // The OWNER level let a machine's owner vacate it. A pool that still lists GSI as a method is told so
  // there.
  if (matchesAnyWildcard(name, {"*ALLOW_OWNER*", "GSI_*", "GRIDMAP", "*_REFRESH"}) ||
      containsIgnoreCase(old.name(), "ALLOW_OWNER")) {
    return false;
  }
  if (!knob.facts.successor.empty()) {
    const pool::Knob& successor = host.knob(knob.facts.successor);
    if (name.starts_with("HOST") || name.starts_with("DENY")) return grantsMoreThan(old, successor);
    const bool definesRoutes = name.starts_with("JOB_ROUTER_");
    return definesRoutes || (!successor.isWritten() && successor.text() != old.text());
  }
  const bool isSwitch =
      matchesAnyWildcard(name, {"ENABLE_*", "USE_*", "*_ENABLED", "GLEXEC_*", "ALLOW_*", "REQUIRE_*"});
  // A template's variable promises its user a choice.
  const std::vector<config::Segment>& segments = knob.first().value.segments();
  const bool isOption = std::any_of(segments.begin(), segments.end(), [](const config::Segment& segment) {
    return segment.variable || segment.hole == config::Hole::SiteTemplate;
  });
  return isOption || knob.facts.type == facts::KnobType::Expression ||
         (isSwitch && equalsIgnoreCase(old.text(), "true"));
}

}  // namespace condor_policy::rules
