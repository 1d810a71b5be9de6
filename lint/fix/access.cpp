#include "lint/fix/access.h"

#include <algorithm>
#include <vector>

#include "lint/knob_values.h"

namespace condor_policy::lint {
namespace {

bool isNamedLike(std::string_view knob, std::string_view patterns) {
  return std::ranges::any_of(splitAny(patterns),
                             [knob](std::string_view pattern) { return matchesWildcard(knob, pattern); });
}

bool isAccessList(std::string_view knob, std::string_view verb) {
  if (startsWithIgnoreCase(knob, "HOST")) knob.remove_prefix(std::string_view("HOST").size());
  return startsWithIgnoreCase(knob, verb) &&
         isNamedLike(knob.substr(verb.size()),
                     "_READ* _WRITE* _ADMINISTRATOR* _CONFIG* _DAEMON* _NEGOTIATOR* _OWNER* _ADVERTISE_* "
                     "_CLIENT* _DEFAULT* _SOAP*");
}

// Old releases join HOSTALLOW_X to ALLOW_X.
bool listsEitherWay(const pool::Daemon& daemon, const std::string& knob, std::string_view item) {
  const std::string old = "HOST" + knob;
  return daemon.knob(knob).lists(item) || (isKnobRead(old, daemon.version()) && daemon.knob(old).lists(item));
}

std::optional<std::string> howAllowedGrows(const pool::Daemon& before, const pool::Knob& after) {
  const std::string& knob = after.name();
  if (!after.isSet()) return cat(knob, " falls back on another list");
  if (listsEitherWay(before, knob, "*")) return std::nullopt;
  for (const std::string_view item : splitAny(after.text())) {
    if (!listsEitherWay(before, knob, item))
      return cat(knob, " gains ", item == "<unknown>" ? "items that are not known" : item);
  }
  return std::nullopt;
}

std::optional<std::string> howDeniedShrinks(const pool::Daemon& before, const pool::Daemon& after,
                                            const std::string& knob) {
  const std::string plain = startsWithIgnoreCase(knob, "HOST") ? knob.substr(4) : knob;
  // A list that is new may take the place of a more general one.
  std::vector<std::string> replaced = {knob};
  if (!before.knob(knob).isSet()) {
    replaced = {knob.substr(0, knob.rfind('_')), "DENY_DEFAULT"};
    if (containsIgnoreCase(knob, "ADVERTISE")) replaced.emplace_back("DENY_DAEMON");
  }
  for (const std::string& earlier : replaced) {
    for (const std::string_view item : splitAny(before.knob(earlier).text())) {
      if (!listsEitherWay(after, plain, item)) return cat(knob, " no longer denies ", item);
    }
  }
  return std::nullopt;
}

// HTCondor reads only the first letter.
char demandOf(const pool::Knob& knob) {
  const char letter = knob.isSet() ? toUpper(knob.text().front()) : ' ';
  return letter == 'Y' || letter == 'T' ? 'R' : letter;
}

}  // namespace

std::optional<std::string> howAccessWidens(const pool::Daemon& before, const pool::Daemon& after,
                                           const std::string& knob) {
  if (!isKnobRead(knob, after.version())) return std::nullopt;
  const pool::Knob& was = before.knob(knob);
  const pool::Knob& is = after.knob(knob);
  if (isAccessList(knob, "DENY")) return howDeniedShrinks(before, after, knob);
  if (isAccessList(knob, "ALLOW") ||
      isNamedLike(knob, "*_SUPER_USERS *_MAY_IMPERSONATE *SETTABLE_ATTRS* FLOCK_FROM VALID_COD_USERS")) {
    // Its items have moved to the new name, which is compared in its turn.
    if (startsWithIgnoreCase(knob, "HOST") && !is.isSet()) return std::nullopt;
    return howAllowedGrows(before, is);
  }
  if (isNamedLike(knob, "SEC_*_METHODS")) {
    for (const std::string_view method : {"CLAIMTOBE", "ANONYMOUS"}) {
      if (is.lists(method) && !was.lists(method)) return cat(knob, " gains ", method);
    }
  }
  const bool demandsLess =
      isNamedLike(knob, "SEC_*_AUTHENTICATION SEC_*_ENCRYPTION SEC_*_INTEGRITY SEC_*_NEGOTIATION") &&
      !isNamedLike(knob, "SEC_ENABLE_*") && demandOf(is) != 'R' && demandOf(is) != demandOf(was);
  const bool opens =
      isNamedLike(knob,
                  "QUEUE_ALL_USERS_TRUSTED ENABLE_RUNTIME_CONFIG ENABLE_PERSISTENT_CONFIG TRUST_*UID_DOMAIN "
                  "SOFT_UID_DOMAIN LEGACY_ALLOW_SEMANTICS SEC_ENABLE_* *_SKIP_HOST_CHECK AUTH_SSL_ALLOW_* "
                  "ALLOW_OAUTH_WITHOUT_ENCRYPTION ALLOW_ADMIN_COMMANDS STARTER_ALLOW_RUNAS_OWNER") &&
      is.boolean() != false && was.boolean() != true;
  const bool stopsChecking =
      isNamedLike(knob,
                  "ALLOW_SUBMIT_FROM_KNOWN_USERS_ONLY AUTH_SSL_REQUIRE_* DOCKER_DROP_ALL_CAPABILITIES") &&
      is.boolean() != true && was.boolean() != false;
  const bool runsAsRoot =
      isNamedLike(knob, "SLOT*_USER NOBODY_SLOT_USER") && is.lists("root") && !was.lists("root");
  if (demandsLess || opens || stopsChecking || runsAsRoot)
    return cat(knob, " becomes ", is.isSet() ? is.text() : "empty");
  return std::nullopt;
}

}  // namespace condor_policy::lint
