#include "rules/knobs/written.h"
#include "rules/syntax/overwrites.h"

namespace condor_policy::rules {
namespace {

constexpr std::size_t kMostItemsNamed = 6;

lint::Fix adviseOnOverwrite(const Overwrite& overwrite) {
  const config::Statement& later = *overwrite.later;
  if (!isByAdministrator(&later))
    return lint::Fix::advice("move this line above the settings that it replaces");
  if (overwrite.lostItems.empty())
    return lint::Fix::advice("move this line above the 'use' line, which then extends it");
  const std::string self = cat("$(", later.name, ")");
  const std::string description = cat("to keep the earlier items, start the value with ", self);
  if (later.op == "@=" || later.value.empty()) return lint::Fix::advice(description);
  const Span& value = later.valueSpan;
  return lint::Fix::replace({value.file, value.begin, value.begin}, self + " ", description);
}

// `group` is all that one line discards.
lint::Finding describeOverwrites(const std::vector<const Overwrite*>& group) {
  const Overwrite& first = *group.front();
  const config::Statement& later = *first.later;
  lint::Finding finding{.primary = isByAdministrator(&later) ? later.nameSpan : later.valueSpan,
                        .knob = later.name,
                        .fix = adviseOnOverwrite(first)};
  std::vector<std::string> names;
  for (const Overwrite* overwrite : group) {
    const std::string& name = overwrite->earlier->name;
    if (!addOnce(names, name)) continue;
    const Span& place = overwrite->earlier->valueSpan;
    if (finding.related.empty() || finding.related.back().span != place)
      finding.related.push_back({place, cat("what this gives ", name, " is lost")});
  }
  if (names.size() == 1 && !first.lostItems.empty()) {
    finding.message = cat(later.name, " loses ", listInWords(first.lostItems, "and", kMostItemsNamed),
                          ": this line replaces the list");
  } else if (isByAdministrator(&later)) {
    finding.message = cat("this line undoes what 'use ", first.earlier->written().name, " : ",
                          first.earlier->valueSpan.text(), "' added to ", later.name);
  } else {
    finding.message =
        cat("this template replaces ", listInWords(names, "and", kMostItemsNamed), ", set above it");
  }
  return finding;
}

void checkOverwrittenSetting(lint::RuleContext& context, const pool::Host& host) {
  std::map<std::pair<const SourceFile*, std::size_t>, std::vector<const Overwrite*>> byLine;
  for (const Overwrite& overwrite : context.shared<Overwrites>(host).all) {
    const Span& line = overwrite.later->written().span;
    byLine[{line.file, line.begin}].push_back(&overwrite);
  }
  for (const auto& [line, group] : byLine) context.add(describeOverwrites(group));
}

}  // namespace

extern const lint::Rule kOverwrittenSetting{
    .name = "overwritten-setting",
    .group = &lint::kSyntax,
    .summary = "A line that discards a list's earlier items, or a policy set above it.",
    .why = R"(The last assignment wins, and a template is only a run of assignments. So setting
DAEMON_LIST or STARTD_ATTRS again drops what was there, a baseline template such as Always_Run_Jobs
replaces a START written above it, and a plain PREEMPT undoes a HOLD_IF or PREEMPT_IF template.

Put baseline templates first, then the site's own settings, then the additive templates.)",
    .exceptions = R"(It is silent if the new value keeps every item, for numbers and paths, for tuning a
knob after a baseline template, and where another file replaces the root file's DAEMON_LIST or policy.)",
    .bad = R"(DAEMON_LIST = MASTER, SCHEDD
DAEMON_LIST = MASTER, STARTD
)",
    .good = R"(DAEMON_LIST = MASTER, SCHEDD
DAEMON_LIST = $(DAEMON_LIST) STARTD
)",
    .upstream = "condor_utils/config.cpp, `Parse_macros`; condor_utils/param_info.in",
    .checkHost = checkOverwrittenSetting,
};

}  // namespace condor_policy::rules
