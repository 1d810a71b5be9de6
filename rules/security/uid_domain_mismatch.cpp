#include "lint/rule.h"

namespace condor_policy::rules {
namespace {

// UID_DOMAIN or FILESYSTEM_DOMAIN on one host.
class DomainKnob {
 public:
  DomainKnob(const pool::Daemon& daemon, std::string_view name)
      : daemon_(daemon),
        knob_(daemon.knob(name)),
        isOwnHostName_(!knob_.isSet() || isMacro("FULL_HOSTNAME") || isMacro("HOSTNAME")) {}

  const pool::Daemon& daemon() const { return daemon_; }
  const pool::Knob& knob() const { return knob_; }

  // As it is by default, and when it is set to nothing.
  bool isOwnHostName() const { return isOwnHostName_; }

  // A fragment that leaves it unset may leave it to another file.
  bool isKnown() const {
    if (knob_.isDefault()) return daemon_.presence() == pool::Presence::Listed;
    return knob_.isKnown() || isOwnHostName();
  }

  // We do not know a host's full name, so a name that may be it counts as equal.
  bool mayEqual(const DomainKnob& other) const {
    if (!isOwnHostName())
      return other.isOwnHostName() ? other.mayEqual(*this)
                                   : equalsIgnoreCase(knob_.text(), other.knob_.text());
    if (other.isOwnHostName()) return true;
    const std::string& name = other.knob_.text();
    const pool::Host& host = daemon_.host();
    return equalsIgnoreCase(name, host.name()) || startsWithIgnoreCase(name, host.name() + ".") ||
           (host.runs(pool::DaemonKind::Collector) &&
            equalsIgnoreCase(name, other.daemon_.knob("CONDOR_HOST").text()));
  }

  std::string inWords() const { return isOwnHostName() ? "the host's own name" : knob_.text(); }

 private:
  bool isMacro(std::string_view macro) const {
    return knob_.text() == daemon_.knob(macro).text() && lint::usesMacro(knob_, macro);
  }

  const pool::Daemon& daemon_;
  const pool::Knob& knob_;
  bool isOwnHostName_;
};

struct DomainKnobs {
  explicit DomainKnobs(const pool::Daemon& daemon)
      : uid(daemon, "UID_DOMAIN"), files(daemon, "FILESYSTEM_DOMAIN") {}
  DomainKnob uid;
  DomainKnob files;
};

// Read once, since every execute host is compared with each, and every host of a pool may run a schedd.
struct ScheddDomains {
  explicit ScheddDomains(const pool::Pool& pool) {
    for (const pool::Daemon* schedd : pool.daemons(pool::DaemonKind::Schedd)) all.emplace_back(*schedd);
  }
  std::vector<DomainKnobs> all;
};

bool hasSlotUsers(const pool::Daemon& startd) {
  return std::ranges::any_of(startd.config().assignedNames(), [&startd](const std::string& name) {
    const std::optional<facts::KnobFacts> knob =
        endsWithIgnoreCase(name, "_USER") ? facts::findKnob(name, startd.version()) : std::nullopt;
    return knob && knob->isRead() && hasText(knob->name, "SLOT") && startd.knob(name).isSet();
  });
}

void compareDomain(lint::RuleContext& context, const DomainKnob& here, const DomainKnob& there,
                   std::string_view name) {
  if (!here.isKnown() || !there.isKnown() || here.mayEqual(there)) return;
  const bool isUid = name == "UID_DOMAIN";
  if (isUid && hasSlotUsers(here.daemon())) return;

  const std::string& submitter = there.daemon().host().name();
  lint::Finding finding{
      .message =
          cat("jobs from ", submitter, isUid ? " run as nobody" : " that transfer no files never match", ": ",
              name, " is ", here.inWords(), " here, but ", there.inWords(), " there"),
      .primary = here.knob().valueSpan(),
      .knob = std::string(name),
      .fix = lint::Fix::advice(
          isUid ? "if the hosts share their accounts, set the same value on both; if not, set up slot users"
                : "if the hosts share a file system, set the same value on both"),
      .restsOn = {&here.knob(), &there.knob()},
      .isAboutMissing = here.knob().isDefault() || there.knob().isDefault()};
  if (!there.knob().isDefault())
    finding.related = {{there.knob().valueSpan(), cat(submitter, " sets it here")}};
  // To write out the host's own name is the usual way to say that it shares no file system.
  const auto disclaims = [](const DomainKnob& domain) {
    return domain.knob().isWritten() && domain.isOwnHostName();
  };
  if (!isUid && (disclaims(here) || disclaims(there))) finding.severity = Severity::Note;
  context.add(std::move(finding));
}

// Two hosts that leave it unset each have their own name, so they differ.
void checkSharedFilesWithoutAccounts(lint::RuleContext& context, const DomainKnobs& here,
                                     const DomainKnobs& there) {
  const pool::Knob& files = here.files.knob();
  const bool sharesFiles = files.isWritten() && files.isKnown() && files.isSet() &&
                           equalsIgnoreCase(files.text(), there.files.knob().text());
  const auto isLeftUnset = [](const DomainKnob& domain) {
    return domain.isKnown() && domain.knob().isDefault() && domain.knob().mayBeChangedBy() == nullptr;
  };
  if (!sharesFiles || !isLeftUnset(here.uid) || !isLeftUnset(there.uid) || hasSlotUsers(here.uid.daemon()))
    return;
  context.add({.message = cat("jobs from ", there.uid.daemon().host().name(),
                              " use their owner's files in place, but run as nobody: the hosts share "
                              "FILESYSTEM_DOMAIN, and each has its own name for UID_DOMAIN"),
               .primary = files.valueSpan(),
               .fix = lint::Fix::advice("if the hosts share their accounts, set the same UID_DOMAIN on both"),
               .severity = Severity::Note});
}

void checkUidDomainMismatch(lint::RuleContext& context, const pool::Daemon& startd) {
  const std::vector<DomainKnobs>& schedds = context.shared<ScheddDomains>().all;
  if (schedds.empty()) return;
  const DomainKnobs here(startd);
  for (const DomainKnobs& there : schedds) {
    const pool::Host& host = there.uid.daemon().host();
    if (&host == &startd.host() || !context.pool().together(startd.host(), host)) continue;
    compareDomain(context, here.uid, there.uid, "UID_DOMAIN");
    compareDomain(context, here.files, there.files, "FILESYSTEM_DOMAIN");
    checkSharedFilesWithoutAccounts(context, here, there);
  }
}

}  // namespace

extern const lint::Rule kUidDomainMismatch{
    .name = "uid-domain-mismatch",
    .group = &lint::kSecurity,
    .summary = "A submit host and an execute host that disagree on their user or file-system domain.",
    .why = R"(A job runs as its owner only where `UID_DOMAIN` equals that of its submit host; elsewhere it
runs as `nobody`, whatever `TRUST_UID_DOMAIN` says. A job that transfers no files matches only where
`FILESYSTEM_DOMAIN` is equal. Both default to the host's own name, so setting one on a single side changes
nothing.)",
    .exceptions = R"(The hosts really share no accounts or no file system. The rule is silent if both keep
their own names, and about `UID_DOMAIN` if the execute host has slot users.)",
    .bad = R"(# host: submit
use ROLE : Submit
UID_DOMAIN = example.org
# host: worker
use ROLE : Execute
)",
    .good = R"(# host: submit
use ROLE : Submit
UID_DOMAIN = example.org
# host: worker
use ROLE : Execute
UID_DOMAIN = example.org
)",
    .upstream = "condor_starter.V6.1/jic_shadow.cpp, `sameUidDomain`; condor_utils/submit_utils.cpp",
    .needs = pool::DaemonKind::Schedd,
    .daemon = pool::DaemonKind::Startd,
    .check = checkUidDomainMismatch,
};

}  // namespace condor_policy::rules
