// All that a rule needs to include. docs/writing-rules.md is the guide.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

#include "engine/pool/pool.h"
#include "engine/source/collections.h"
#include "lint/finding.h"
#include "lint/knob_values.h"
#include "lint/suppression.h"

namespace condor_policy::lint {

struct RuleGroup {
  std::string_view name;
  std::string_view title;
  // Its findings say what the pool will do, and so come before those about how the files are written.
  bool isAboutBehaviour = false;
};

inline constexpr RuleGroup kSyntax{"syntax", "Syntax and macros"};
inline constexpr RuleGroup kKnobs{"knobs", "Knob names and values"};
inline constexpr RuleGroup kExpressions{"expressions", "ClassAd expressions"};
inline constexpr RuleGroup kPreemption{"preemption", "Preemption and startd policy", true};
inline constexpr RuleGroup kPlacement{"placement", "Negotiator ordering and placement", true};
inline constexpr RuleGroup kSlots{"slots", "Slots and resources", true};
inline constexpr RuleGroup kQuotas{"quotas", "Groups and quotas", true};
inline constexpr RuleGroup kParallel{"parallel", "Parallel universe", true};
inline constexpr RuleGroup kSchedd{"schedd", "Schedd policy", true};
inline constexpr RuleGroup kTransforms{"transforms", "Job transforms and routes"};
inline constexpr RuleGroup kSubmit{"submit", "Submit files"};
inline constexpr RuleGroup kSecurity{"security", "Security basics"};
inline constexpr RuleGroup kUpgrades{"upgrades", "Upgrades"};
inline constexpr RuleGroup kProject{"project", "Suppressions and promises"};

inline constexpr std::array kGroups = {&kSyntax, &kKnobs,    &kExpressions, &kPreemption, &kPlacement,
                                       &kSlots,  &kQuotas,   &kParallel,    &kSchedd,     &kTransforms,
                                       &kSubmit, &kSecurity, &kUpgrades,    &kProject};

// What a rule reads, and where it puts what it finds.
class RuleContext {
 public:
  explicit RuleContext(const pool::Pool& pool, std::vector<std::string> hostsAskedAbout = {})
      : pool_(pool), hostsAskedAbout_(std::move(hostsAskedAbout)) {}

  const pool::Pool& pool() const { return pool_; }
  // Examples are costly, and are looked for only on such a host.
  bool isAskedAbout(const pool::Host& host) const {
    return hostsAskedAbout_.empty() || matchesAnyWildcard(host.name(), hostsAskedAbout_);
  }
  void add(Finding finding) { findings_.push_back(std::move(finding)); }
  // Unless this check has a finding at that place already.
  void addOncePerPlace(Finding finding) {
    if (!hasItem(findings_, finding.primary, &Finding::primary)) add(std::move(finding));
  }

  // Work that several rules share: Analysis(subject) or Analysis(context, subject), made once for each host,
  // daemon or file, or with no subject for the pool.
  template <typename Analysis, typename Subject>
  const Analysis& shared(const Subject& subject) {
    std::shared_ptr<const void>& made = analyses_[{typeid(Analysis), &subject}];
    if constexpr (std::is_constructible_v<Analysis, const Subject&>) {
      if (!made) made = std::make_shared<const Analysis>(subject);
    } else {
      if (!made) made = std::make_shared<const Analysis>(*this, subject);
    }
    return *static_cast<const Analysis*>(made.get());
  }
  template <typename Analysis>
  const Analysis& shared() {
    return shared<Analysis>(pool_);
  }

  // For the runner: what was added since the last call.
  std::vector<Finding> takeFindings() { return std::exchange(findings_, {}); }

 private:
  const pool::Pool& pool_;
  std::vector<std::string> hostsAskedAbout_;
  std::vector<Finding> findings_;
  std::map<std::pair<std::type_index, const void*>, std::shared_ptr<const void>> analyses_;
};

// Makes a rule's check out of one that looks at a single item of a shared analysis.
template <typename Analysis, auto kCheck, typename Subject>
void forEach(RuleContext& context, const Subject& subject) {
  for (const auto& item : context.shared<Analysis>(subject)) kCheck(context, item);
}

using Rules = std::vector<const Rule*>;

// For the rules about suppression comments: which rules there are, and which of them have looked.
struct Coverage {
  Rules known;
  Rules checked;

  // Whether the name is that of a rule or a group, all of which has looked.
  bool hasChecked(std::string_view name) const;
};

// A check and its page of the manual.
struct Rule {
  std::string_view name;
  const RuleGroup* group = nullptr;
  // The usual one; a finding may have another.
  Severity severity = Severity::Warning;

  // One sentence.
  std::string_view summary;
  // What HTCondor does, and why that hurts. A blank line parts paragraphs.
  std::string_view why;
  // When it stays silent, or may be suppressed.
  std::string_view exceptions = {};
  // The tests lint both: the first must fire, and the second must not. In an example a line "# host: NAME"
  // starts a host's file, and "# version: X.Y.Z" sets the release.
  std::string_view bad;
  std::string_view good;
  // Where in HTCondor's source the behaviour is.
  std::string_view upstream = {};

  // The releases that it applies to: from `since`, and before `until`.
  std::optional<CondorVersion> since = {};
  std::optional<CondorVersion> until = {};
  // The rules, parted by spaces, that only report what follows from this one's cause. Their findings on the
  // same statement, or on a knob that the statement feeds, are dropped.
  std::string_view supersedes = {};
  // For a rule that compares hosts: the other daemon without which it must stay silent. The report says so.
  std::optional<pool::DaemonKind> needs = {};

  // One of these checks: for each daemon of a kind that runs, for each host, once for the pool, or after all
  // others for each suppression comment.
  pool::DaemonKind daemon = pool::DaemonKind::Master;
  void (*check)(RuleContext&, const pool::Daemon&) = nullptr;
  void (*checkHost)(RuleContext&, const pool::Host&) = nullptr;
  void (*checkPool)(RuleContext&) = nullptr;
  void (*checkComment)(RuleContext&, const Suppression&, const Coverage&) = nullptr;
  // Alone, or beside one of those: for each submit file that is to be checked.
  void (*checkSubmitFile)(RuleContext&, const SourceFile&) = nullptr;

  // By its own name or its group's.
  bool answersTo(std::string_view word) const {
    return equalsIgnoreCase(word, name) || equalsIgnoreCase(word, group->name);
  }
  bool appliesTo(CondorVersion version) const {
    return (!since || version >= *since) && (!until || version < *until);
  }
};

}  // namespace condor_policy::lint
