#include "engine/config/condition.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

using config::Statement;
using config::StatementKind;

// The arm that an `if` or `elif` opens; null if it is empty.
const config::Branch* armOpenedBy(const Statement& test, const config::Config& config) {
  if (test.position + 1 >= config.statements().size()) return nullptr;
  const config::Branch* const arm = config.statements()[test.position + 1].branch;
  return arm != nullptr && arm->opener == &test ? arm : nullptr;
}

// As in `if ! defined X`, `X = 1`, `endif`, which gives a default.
bool isSetWithin(const config::Branch& arm, std::string_view name, const config::Config& config) {
  return std::ranges::any_of(config.statements(), [&](const Statement& statement) {
    if (statement.kind != StatementKind::Assignment || !equalsIgnoreCase(statement.name, name)) return false;
    return config::liesWithin(statement.branch, &arm) || config::excludeEachOther(statement.branch, &arm);
  });
}

std::optional<config::Taken> resultAtTheEnd(const Statement& test, const config::Config& config) {
  const auto isDefined = [&config](std::string_view name) {
    const config::TracedText value = config.raw(name).text;
    return value.hasHole() ? config::Taken::Unknown : value.empty() ? config::Taken::No : config::Taken::Yes;
  };
  const auto verdict =
      config::testCondition(config.expandText(test.value).text, true, {config.version(), isDefined});
  return verdict && *verdict != config::Taken::Unknown ? std::optional(*verdict) : std::nullopt;
}

void checkIfOrder(lint::RuleContext& context, const pool::Host& host) {
  const config::Config& config = host.config();
  const auto isTest = [](const Statement& one) {
    return one.kind == StatementKind::If && isByAdministrator(&one);
  };
  if (std::ranges::none_of(config.statements(), isTest)) return;
  for (const config::Mention& mention : config.mentions()) {
    const Statement& test = *mention.statement;
    if (!isTest(test) || test.taken != config::Taken::Yes) continue;
    const std::vector<const Statement*> assignments = config.assignmentsTo(mention.name);
    if (assignments.empty() || assignments.front()->position < test.position) continue;
    const Statement& setting = *assignments.front();
    const config::Branch* const arm = armOpenedBy(test, config);
    if (arm == nullptr || arm->taken == config::Taken::Unknown ||
        setting.provider != config::Provider::File || setting.taken != config::Taken::Yes)
      continue;
    // `if defined LIST` before the first `LIST = $(LIST) more`, or a guard against reading a file twice.
    const bool isGuard = setting.span.file == test.span.file &&
                         (!setting.selfReferences.empty() || test.value.str().starts_with('!'));
    const std::optional<config::Taken> later = resultAtTheEnd(test, config);
    if (isGuard || !later || *later == arm->taken || isSetWithin(*arm, mention.name, config)) continue;
    context.add(
        {.message = cat("this block is ", arm->taken == config::Taken::No ? "skipped" : "read", " although ",
                        mention.name, " is set: 'if' is decided as it is read, and the setting comes later"),
         .primary = mention.span,
         .related = {{setting.nameSpan, cat(mention.name, " is first set here")}},
         .fix = lint::Fix::advice(cat(
             "set ", mention.name,
             setting.span.file == test.span.file ? " above the 'if'" : " in a file that is read earlier"))});
  }
}

}  // namespace

extern const lint::Rule kIfBeforeSetting{
    .name = "if-before-setting",
    .group = &lint::kSyntax,
    .summary = R"(An `if` tests a name that is set only later in the order of reading.)",
    .why =
        R"(A macro in a value is expanded when the value is used, so it may be set anywhere. An `if` is decided
at once. A switch in `90-site.conf` therefore does nothing to a block in `10-base.conf`.)",
    .exceptions =
        R"(It is silent if the final value would give the same result, and if the `if` itself sets the name.)",
    .bad = R"(use ROLE : Execute
if defined WANT_GPU_RULES
  START = TARGET.RequestGPUs > 0
endif
WANT_GPU_RULES = True
)",
    .good = R"(use ROLE : Execute
WANT_GPU_RULES = True
if defined WANT_GPU_RULES
  START = TARGET.RequestGPUs > 0
endif
)",
    .upstream = "condor_utils/config.cpp, `Parse_macros`",
    .checkHost = checkIfOrder,
};

}  // namespace condor_policy::rules
