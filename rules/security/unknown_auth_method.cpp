#include "rules/security/auth_methods.h"
#include "rules/security/security_settings.h"

namespace condor_policy::rules {
namespace {

// By a slip, as KERBEROSE, or by cutting it short, as ANON.
std::optional<std::string> methodMeantBy(std::string_view written, CondorVersion version) {
  std::vector<std::string> spellings;
  for (const AuthMethod& method : allAuthMethods()) {
    if (!method.existsIn(version)) continue;
    if (written.size() > 2 && startsWithIgnoreCase(method.spelling, written))
      return std::string(method.spelling);
    spellings.emplace_back(method.spelling);
  }
  return closestName(written, spellings);
}

bool mayWorkBetweenMachines(const SecurityItem& item, CondorVersion version) {
  const AuthMethod* const method = findAuthMethod(item.text);
  return item.hole != config::Hole::None || (method != nullptr && method->worksBetweenMachinesIn(version));
}

lint::Finding aboutUnknownMethod(const SecurityItem& item, CondorVersion version) {
  lint::Finding finding{
      .message = cat("HTCondor ignores ", item.text, ": no authentication method has that name"),
      .primary = item.span};
  if (const std::optional<std::string> meant = methodMeantBy(item.text, version)) {
    finding.fix = lint::Fix::rewrite(item.span, item.text, *meant,
                                     cat("write ", *meant, ", if that method is to be offered"));
    return finding;
  }
  std::vector<std::string> names;
  for (const AuthMethod& method : allAuthMethods()) {
    if (method.existsIn(version) && method.spelling == method.name) names.emplace_back(method.name);
  }
  finding.fix = lint::Fix::advice("delete it, or write " + listInWords(names, "or"));
  return finding;
}

lint::Finding aboutAbsentMethod(const SecurityItem& item, const AuthMethod& method, CondorVersion version,
                                bool anotherWorks) {
  const bool isRemoved = method.until && version >= *method.until;
  const std::string cause =
      isRemoved ? "it was removed in " + method.until->text() : cat(version.text(), " does not have it yet");
  return {.message = anotherWorks ? cat("HTCondor ignores the method ", item.text, ": ", cause)
                                  : cat("no method is left that works between machines, as HTCondor ignores ",
                                        item.text, ": ", cause),
          .primary = item.span,
          .fix = lint::Fix::advice(anotherWorks ? "delete it once no host needs it"
                                   : isRemoved  ? "set up IDTOKENS or SSL, and list that"
                                                : "list a method that this release has"),
          .severity = anotherWorks ? Severity::Note : Severity::Warning};
}

// By method, since one upgrade is the cause in all the lists that name it.
using AbsentMethods = std::map<std::string_view, std::vector<lint::Finding>>;

void checkMethodList(lint::RuleContext& context, const pool::Knob& list, CondorVersion version,
                     AbsentMethods& absent) {
  const std::vector<SecurityItem> items = securityItems(list);
  const bool anotherWorks = std::ranges::any_of(
      items, [version](const SecurityItem& item) { return mayWorkBetweenMachines(item, version); });
  for (const SecurityItem& item : items) {
    // A macro that was not expanded is another rule's finding.
    if (!item.isWritten() || item.hole != config::Hole::None || item.text.starts_with('$')) continue;
    const AuthMethod* const method = findAuthMethod(item.text);
    if (method == nullptr) {
      context.add(aboutUnknownMethod(item, version));
    } else if (!method->existsIn(version)) {
      lint::Finding finding = aboutAbsentMethod(item, *method, version, anotherWorks);
      finding.restsOn = {&list};
      absent[method->name].push_back(std::move(finding));
    }
  }
}

void checkUnknownAuthMethod(lint::RuleContext& context, const pool::Host& host) {
  AbsentMethods absent;
  for (const std::string& name : host.config().assignedNames()) {
    if (endsWithIgnoreCase(name, "_AUTHENTICATION_METHODS") && facts::findKnob(name, host.version())) {
      checkMethodList(context, host.knob(name), host.version(), absent);
    }
  }
  for (auto& [method, findings] : absent)
    context.add(asOneFinding(host, std::move(findings), "it is listed here too"));
}

}  // namespace

extern const lint::Rule kUnknownAuthMethod{
    .name = "unknown-auth-method",
    .group = &lint::kSecurity,
    .summary = "An authentication method that this release does not have.",
    .why = R"(A daemon skips a name in `SEC_*_AUTHENTICATION_METHODS` that it does not know, and says so
only under `D_SECURITY`. Peers that rely on that method then fail to authenticate. GSI is such a name from
10.0.)",
    .exceptions = R"(A method of another release is only a note while the list has one that still works
between machines, as in a pool that is being upgraded.)",
    .bad = "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, ID_TOKENS\n",
    .good = "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, IDTOKENS\n",
    .upstream = "condor_io/condor_secman.cpp, `filterAuthenticationMethods` and `sec_char_to_auth_method`",
    .checkHost = checkUnknownAuthMethod,
};

}  // namespace condor_policy::rules
