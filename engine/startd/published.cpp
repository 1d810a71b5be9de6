#include "engine/startd/published.h"

#include <algorithm>

#include "engine/facts/attributes.h"
#include "engine/facts/policy.h"
#include "engine/source/collections.h"
#include "engine/startd/machine_resources.h"

namespace condor_policy::startd {
namespace {

// The knob, and each of its SLOT_TYPE_<n>_ forms.
std::vector<std::string> itemsOfEveryForm(const pool::Daemon& startd, std::string_view list) {
  std::vector<std::string> items = startd.knob(list).list();
  for (const std::string& form : assignedKnobs(startd, "SLOT_TYPE_")) {
    if (endsWithIgnoreCase(form, list)) addAll(items, startd.knob(form).list());
  }
  return items;
}

}  // namespace

PublishedNames::PublishedNames(const pool::Daemon& startd) : version_(startd.version()) {
  const auto add = [&](std::string_view list, std::string_view before, std::string_view after) {
    for (const std::string& item : itemsOfEveryForm(startd, list))
      patterns_.push_back(cat(before, item, after));
  };
  for (const char* latches : {"STARTD_LATCH_EXPRS", "SYSTEM_STARTD_LATCH_EXPRS"}) {
    add(latches, "", "Value");
    add(latches, "", "Time");
  }
  for (const char* shared : {"STARTD_SLOT_ATTRS", "STARTD_SLOT_EXPRS", "SYSTEM_STARTD_SLOT_ATTRS"}) {
    // A slot's name ends in a digit, whatever its prefix.
    for (char digit = '0'; digit <= '9'; ++digit) add(shared, cat('*', digit, '_'), "");
  }
  add("STARTD_PARTITIONABLE_SLOT_ATTRS", "Child", "");
  add("DOCKER_VOLUMES", "HasDockerVolume", "");

  // These built-in jobs publish only standard attributes.
  addCronJobs(startd, "STARTD_CRON", "GPUs_MONITOR");
  addCronJobs(startd, "BENCHMARKS", "mips kflops");
  for (const std::string& name : assignedKnobs(startd, "MACHINE_RESOURCE_INVENTORY_")) {
    const pool::Knob& knob = startd.knob(name);
    if (knob.isSet() && !containsIgnoreCase(knob.text(), "condor_gpu_discovery"))
      programs_.push_back({cat("the program of ", name), "", knob.valueSpan()});
  }
  if (const pool::Knob& registry = startd.knob("STARTD_PUBLISH_WINREG"); registry.isSet())
    programs_.push_back({"the Windows registry", "WINREG_", registry.valueSpan()});
}

void PublishedNames::addCronJobs(const pool::Daemon& startd, std::string_view family,
                                 std::string_view builtIn) {
  const pool::Knob& list = startd.knob(cat(family, "_JOBLIST"));
  if (!list.isKnown()) programs_.push_back({"a cron job", "", list.valueSpan()});
  for (const std::string& job : list.list()) {
    if (facts::isListedIn(builtIn, job)) continue;
    const pool::Knob& prefix = startd.knob(cat(family, '_', job, "_PREFIX"));
    programs_.push_back(
        {cat("the cron job '", job, "'"), prefix.isKnown() ? prefix.text() : "", list.valueSpan()});
  }
}

bool PublishedNames::isKeptByStartd(std::string_view name) const {
  return std::ranges::any_of(patterns_,
                             [name](const std::string& pattern) { return facts::isListedIn(pattern, name); });
}

bool PublishedNames::isNeverPublished(std::string_view name) const {
  const std::optional<facts::Attribute> known = facts::findAttribute(name, version_);
  return known && known->name.starts_with("Slot<n>_") && !isKeptByStartd(name);
}

std::optional<config::Premise> PublishedNames::programThatMaySet(std::string_view name) const {
  const Program* const program =
      firstThat(programs_, [name](const Program& one) { return startsWithIgnoreCase(name, one.prefix); });
  if (program == nullptr || name.starts_with('_') || facts::findPolicyExpression(name)) return std::nullopt;
  const std::optional<facts::Attribute> known = facts::findAttribute(name, version_);
  const bool isStandard = known && !known->sides.empty() && !facts::isOnlyInMessages(name);
  if (isStandard && !startsWithIgnoreCase(name, "Has")) return std::nullopt;
  return config::Premise{config::PremiseKind::CronOutput, std::string(name),
                         cat(program->name, " may set ", name), program->span};
}

std::string PublishedNames::fingerprint() const {
  std::string text = join(patterns_, " ");
  for (const Program& program : programs_) text += cat('\n', program.name, program.prefix);
  return text;
}

}  // namespace condor_policy::startd
