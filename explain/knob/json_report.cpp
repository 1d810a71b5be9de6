#include <algorithm>
#include <array>

#include "explain/knob/report.h"

namespace condor_policy::explain {
namespace {

// In the order of the enumerations.
constexpr std::array<std::string_view, 7> kEffectNames = {
    "sets", "extends", "conditional", "overwritten", "outranked", "other-daemon", "not-taken"};
constexpr std::array<std::string_view, 6> kProviderNames = {"nowhere",  "file",     "template",
                                                            "override", "detected", "built-in"};

Json definitionToJson(const std::string& name, const std::string& text, config::Provider provider,
                      const config::Statement* statement) {
  return Json::object(
      {{"name", name},
       {"text", text},
       {"origin", kProviderNames.at(static_cast<std::size_t>(provider))},
       {"template", provider == config::Provider::Template ? statement->templateName : Json()},
       {"span", toJson(statement != nullptr ? statement->span : Span())}});
}

Json readingToJson(const KnobReading& reading) {
  const auto viewer = [](const KnobViewer& each) {
    return Json::object({{"host", textOrNull(each.host)},
                         {"subsystem", each.config.subsystem()},
                         {"local_name", textOrNull(each.config.localName())},
                         {"condor_version", each.config.version().text()},
                         {"reads", each.reads}});
  };
  const auto assignment = [](const KnobAssignment& each) {
    return definitionToJson(each.name, each.text, each.provider, each.statement)
        .set("effect", kEffectNames.at(static_cast<std::size_t>(each.effect)));
  };
  const auto macro = [](const UsedMacro& each) {
    return definitionToJson(each.setting.name, each.text, each.setting.provider, each.setting.statement);
  };
  const auto error = [](const Diagnostic& each) { return toJson(each); };
  return Json::object({{"value", reading.text()},
                       {"known", reading.value.grounds.areFirm()},
                       {"raw", textOrNull(reading.raw)},
                       {"daemons", Json::array(reading.viewers, viewer)},
                       {"assignments", Json::array(reading.history, assignment)},
                       {"macros", Json::array(reading.macros, macro)},
                       {"notes", Json::array(reading.notes, noteToJson)},
                       {"errors", Json::array(reading.errors, error)}});
}

}  // namespace

Json knobToJson(const KnobAnswer& answer) {
  const std::optional<std::string> value = answer.readings.front().text();
  const auto disagrees = [&value](const KnobReading& reading) {
    return reading.viewers.front().reads && reading.text() != value;
  };
  return Json::object({{"value", value},
                       {"differs", std::ranges::any_of(answer.readings, disagrees)},
                       {"suggestion", answer.suggestion},
                       {"readings", Json::array(answer.readings, readingToJson)}});
}

}  // namespace condor_policy::explain
