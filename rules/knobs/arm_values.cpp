#include "rules/knobs/arm_values.h"

#include "engine/repository/common/tags.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {

ArmValues::ArmValues(const pool::Daemon& daemon) {
  // A value that is extended in thousands of arms would be expanded as often.
  constexpr std::size_t kMostArms = 2000;
  const config::Config& config = daemon.config();
  for (const config::Statement& statement : config.statements()) {
    if (statement.kind != config::StatementKind::Assignment || statement.provider != config::Provider::File ||
        statement.nameUnknown || isMisread(statement) || values_.size() == kMostArms) {
      continue;
    }
    // In a dormant arm a variable that is not set prints nothing, which it would not do once the arm is
    // taken.
    const bool sleeps =
        isDormant(statement) && statement.op == "=" && repository::findTags(statement.span.text()).empty();
    if (statement.taken != config::Taken::Unknown && !sleeps) continue;
    config::Expansion value = config.expand(statement);
    // Another dormant arm may define them.
    if (sleeps && !value.undefinedMacros().empty()) continue;
    values_.emplace_back(statement.name, std::move(value), daemon.version());
  }
}

std::vector<const pool::Knob*> ArmValues::of(std::string_view name) const {
  std::vector<const pool::Knob*> found;
  for (const pool::Knob& value : values_) {
    if (equalsIgnoreCase(value.name(), name)) found.push_back(&value);
  }
  return found;
}

bool isDormant(const config::Statement& statement) {
  const config::Branch* const arm = statement.branch;
  return arm != nullptr && arm->opener == nullptr && arm->taken == config::Taken::No &&
         statement.provider == config::Provider::File;
}

}  // namespace condor_policy::rules
