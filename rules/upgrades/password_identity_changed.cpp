#include "rules/security/auth_methods.h"
#include "rules/security/security_settings.h"

namespace condor_policy::rules {
namespace {

constexpr std::string_view kOldUser = "condor_pool@";
constexpr std::string_view kNewIdentity = "condor@password";

bool mayAdmitNewIdentity(const SecurityItem& item) {
  const AccessEntry entry = AccessEntry::parse(item.text);
  // A hole in the domain of the old identity cannot make it the new one.
  if (item.hole != config::Hole::None) return !entry.user.starts_with(kOldUser);
  return matchesWildcard(kNewIdentity, entry.user);
}

// A peer also has a level through those that include it.
std::vector<SecuritySetting> listsThatGrant(const pool::Daemon& daemon, std::string_view level) {
  std::vector<SecuritySetting> lists = {accessList(daemon, "ALLOW", level)};
  if (level == "WRITE") {
    lists.push_back(accessList(daemon, "ALLOW", "DAEMON"));
    lists.push_back(accessList(daemon, "ALLOW", "ADMINISTRATOR"));
  }
  return lists;
}

std::optional<lint::Finding> findRefusal(const pool::Daemon& daemon, std::string_view level) {
  const SecuritySetting methods = securitySetting(daemon, level, "AUTHENTICATION_METHODS");
  const std::vector<std::string> usable = methodsBetweenMachines(methods.knob(), daemon.version());
  if (!hasItem(usable, "PASSWORD")) return std::nullopt;

  const std::vector<SecuritySetting> lists = listsThatGrant(daemon, level);
  const std::vector<SecurityItem> items = securityItems(lists.front().knob());
  const auto old = std::ranges::find_if(items, [](const SecurityItem& item) {
    return item.isWritten() && AccessEntry::parse(item.text).user.starts_with(kOldUser);
  });
  if (old == items.end()) return std::nullopt;

  const bool isOnlyMethod = usable.size() == 1;
  lint::Finding finding{
      .message = cat(isOnlyMethod ? "the pool's own daemons are refused"
                                  : "daemons that use the pool password are refused",
                     ": from 23.9 it authenticates them as ", kNewIdentity, ", which ",
                     lists.front().knob().name(), " does not admit"),
      .primary = old->span,
      .related = {{methods.knob().valueSpan(), "PASSWORD is offered here"}},
      .fix = lint::Fix::advice(cat("list ", kNewIdentity, " beside it until every host is upgraded")),
      .isAboutMissing = true};
  if (!isOnlyMethod) finding.severity = Severity::Warning;
  for (const SecuritySetting& list : lists) {
    if (std::ranges::any_of(securityItems(list.knob()), mayAdmitNewIdentity)) return std::nullopt;
    addAll(finding.restsOn, list.tried);
  }
  return finding;
}

void checkPasswordIdentityChanged(lint::RuleContext& context, const pool::Host& host) {
  std::vector<lint::Finding> refusals;
  for (const pool::Daemon* daemon : host.daemons()) {
    const auto namesOldUser = [](const pool::Knob& knob) { return hasText(knob.text(), kOldUser); };
    if (!assignsAny(*daemon, "ALLOW_", namesOldUser)) continue;
    for (const std::string_view level : kLevelsAboveRead) {
      if (std::optional<lint::Finding> found = findRefusal(*daemon, level))
        refusals.push_back(*std::move(found));
    }
  }
  if (refusals.empty()) return;
  context.add(asOneFinding(host, std::move(refusals), "this list lacks it too"));
}

}  // namespace

extern const lint::Rule kPasswordIdentityChanged{
    .name = "password-identity-changed",
    .group = &lint::kUpgrades,
    .severity = Severity::Error,
    .summary = "An access list that knows the pool password only by its old identity.",
    .why = R"(The pool password used to authenticate a daemon as `condor_pool@DOMAIN`. Between two daemons
of 23.9 or later it gives `condor@password`, which such a list refuses. Where another method may be used
between machines, this is a warning.)",
    .exceptions = "The list also has `condor@password`, `condor@*` or a bare host pattern.",
    .bad = R"(SEC_DEFAULT_AUTHENTICATION_METHODS = FS, PASSWORD
ALLOW_DAEMON = condor_pool@example.org
)",
    .good = R"(SEC_DEFAULT_AUTHENTICATION_METHODS = FS, PASSWORD
ALLOW_DAEMON = condor_pool@example.org, condor@password
)",
    .upstream = "condor_io/condor_auth_passwd.cpp, `fetchLogin` and `doServerRec2`",
    .since = CondorVersion{23, 9},
    .checkHost = checkPasswordIdentityChanged,
};

}  // namespace condor_policy::rules
