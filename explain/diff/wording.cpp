#include "explain/diff/wording.h"

#include <algorithm>
#include <map>

#include "engine/source/collections.h"
#include "engine/source/secrets.h"

namespace condor_policy::diff {
namespace {

constexpr std::size_t kMostNamed = 4;

// Of a long list, only the items that come and go.
std::string describeDefault(const ValueChange& change) {
  const std::string before = shownValue(change, change.before);
  const std::string after = shownValue(change, change.after);
  const auto onlyIn = [](const std::string& one, const std::string& other) {
    std::vector<std::string_view> items = splitAny(one);
    for (const std::string_view item : splitAny(other)) std::erase(items, item);
    return join(items, " ");
  };
  const std::string gained = onlyIn(after, before);
  if (splitAny(before).size() > kMostNamed && !gained.empty() && onlyIn(before, after).empty())
    return cat(change.knob, " gains ", gained);
  return cat(change.knob, " was ", before, ", and is now ", after);
}

std::string describeOwnKnobs(const HostPair& lone, const Difference& difference) {
  constexpr std::size_t kMostKnobs = 12;
  std::vector<std::string> knobs;
  for (const ValueChange& change : difference.values) {
    if (change.isOfLoneHost && hasItem(change.hosts, lone.name())) knobs.push_back(change.knob);
  }
  return knobs.empty() ? "" : ", with its own settings of " + listInWords(knobs, "and", kMostKnobs);
}

bool isBroken(const PromiseChange& promise) { return promise.after && promise.after != "holds"; }

}  // namespace

std::string headline(const Difference& difference) {
  std::vector<std::string> parts;
  const auto add = [&parts](std::size_t count, std::string_view one, std::string_view several) {
    if (count > 0) parts.push_back(counted(count, one, several));
  };
  const auto countValues = [&difference](const auto& test) {
    return std::ranges::count_if(difference.values, test);
  };
  const auto countVerdicts = [&](prove::Sameness verdict) {
    return countValues(
        [verdict](const ValueChange& one) { return one.behaviour && one.behaviour->verdict == verdict; });
  };
  using enum prove::Sameness;
  const auto isPlain = [](const ValueChange& change) {
    return !change.behaviour && !change.isOnlyDefault() && !change.isOfLoneHost && change.doubt.empty();
  };
  const auto isDoubtful = [](const ValueChange& change) { return !change.doubt.empty(); };
  add(std::ranges::count_if(difference.promises, isBroken), "promise is not kept", "promises are not kept");
  add(countVerdicts(Differs), "policy behaves differently", "policies behave differently");
  add(countVerdicts(Unknown), "policy may behave differently", "policies may behave differently");
  add(difference.layouts.size(), "host has other slots", "hosts have other slots");
  add(countValues(isPlain), "value changes", "values change");
  add(countValues(isDoubtful), "value may have changed", "values may have changed");
  add(countVerdicts(Same), "rewrite behaves the same", "rewrites behave the same");
  const auto isNewDefault = [](const ValueChange& change) {
    return change.isOnlyDefault() && !change.onlyFollows();
  };
  add(countValues(isNewDefault), "default changes", "defaults change");
  add(difference.upgrade.newDefaults.size(), "default is new", "defaults are new");
  add(difference.upgrade.notes.size(), "release note applies", "release notes apply");
  add(describeHosts(difference).size(), "host is added, removed or renamed",
      "hosts are added, removed or renamed");
  add(difference.findingsGained.size(), "finding is new", "findings are new");
  add(difference.findingsLost.size(), "finding is gone", "findings are gone");
  if (difference.leftOut.unread().empty())
    return parts.empty() ? "No effective value changes." : join(parts, "; ") + ".";
  return cat(parts.empty() ? "No change was found" : join(parts, "; "), ", but not everything was read.");
}

std::vector<std::string> describeHosts(const Difference& difference) {
  std::vector<std::string> lines;
  for (const HostPair& pair : difference.hosts) {
    if (!pair.hasBoth()) {
      lines.push_back(cat("Host ", pair.name(), pair.before == nullptr ? " is added" : " is removed",
                          describeOwnKnobs(pair, difference), "."));
    } else if (pair.before->name() != pair.name() && difference.hosts.size() > 1) {
      lines.push_back(
          cat("Host ", pair.name(), " is compared with ", pair.before->name(), ", which is most like it."));
    }
  }
  return lines;
}

std::string describeScope(const ValueChange& change) {
  return cat("on ", listInWords(change.hosts, "and", kMostNamed),
             change.daemons.empty() ? "" : ", for " + listInWords(change.daemons),
             change.through.empty() ? "" : ", through " + change.through);
}

std::string describeScope(const LayoutChange& layout) {
  return cat("on ", layout.host, layout.assumedMachine.empty() ? "" : ", assuming " + layout.assumedMachine);
}

std::string shownValue(const ValueChange& change, const KnobValue& value) {
  return value.text ? hideSecretValue(change.knob, *value.text) : "(not set)";
}

ChangedParts changedPartsOf(const ValueChange& change) {
  if (!change.before.text || !change.after.text) return {};
  return changedParts(shownValue(change, change.before), shownValue(change, change.after));
}

std::string describeOrigin(const KnobValue& value) {
  return cat(value.origin, value.variables.empty() ? "" : ", from " + listInWords(value.variables, "and", 3));
}

std::vector<std::string> remarksOn(const ValueChange& change) {
  std::vector<std::string> remarks;
  const ChangedParts parts = changedPartsOf(change);
  if (!parts.removed.empty()) remarks.push_back("removed: " + join(parts.removed, "; "));
  if (!parts.added.empty()) remarks.push_back("added: " + join(parts.added, "; "));
  if (change.before.text != change.after.text &&
      shownValue(change, change.before) == shownValue(change, change.after))
    remarks.emplace_back("the secret has changed, and is not shown");
  if (!change.doubt.empty()) remarks.push_back("it may have changed: " + change.doubt);
  if (change.behaviour) remarks.push_back(describeBehaviour(*change.behaviour));
  if (change.needsRestart)
    remarks.emplace_back("it needs a restart: condor_reconfig leaves the old value in force");
  return remarks;
}

std::string describeBehaviour(const prove::Equivalence& behaviour) {
  if (behaviour.isSame()) return "same behaviour";
  if (!behaviour.differs()) return "may behave differently: " + behaviour.reason;
  return cat("for ", behaviour.example, ", it was ", behaviour.before, " and is now ", behaviour.after);
}

std::vector<std::string> describeDefaults(const Difference& difference) {
  std::map<std::string, std::vector<std::string>, LessIgnoreCase> followers;
  std::vector<std::string> lines;
  for (const ValueChange& change : difference.values) {
    if (change.isOnlyDefault() && !change.onlyFollows()) lines.push_back(describeDefault(change));
    if (change.onlyFollows()) addOnce(followers[change.through], change.knob);
  }
  for (const auto& [leader, names] : followers) {
    lines.push_back(
        cat(listInWords(names, "and", kMostNamed), names.size() == 1 ? " follows " : " follow ", leader));
  }
  return lines;
}

std::string describePromise(const PromiseChange& promise) {
  const auto present = [](const std::string& verdict) {
    return verdict == "unknown" ? "cannot be proved" : verdict;
  };
  if (!promise.after) return "is no longer made";
  if (!promise.before) return "is new, and " + present(*promise.after);
  const char* const past = promise.before == "holds"   ? "held"
                           : promise.before == "fails" ? "failed"
                                                       : "could not be proved";
  return cat(past, ", and now ", present(*promise.after));
}

std::string describeReplay(const Replay& replay) {
  return cat("In one cycle, ", replay.placedDifferently.size(), " of ",
             counted(replay.waiting, "waiting job"), " would be placed differently, and ",
             counted(replay.evictedDifferently.size(), "running job"),
             " evicted differently. Jobs placed: ", replay.startsBefore, " before, ", replay.startsAfter,
             " after. Evictions: ", replay.evictionsBefore, " before, ", replay.evictionsAfter, " after.");
}

std::string describeFate(const Fate& fate) {
  switch (fate.kind) {
    case FateKind::Starts: return cat("starts on ", fate.machine, fate.evicts ? ", by evicting" : "");
    case FateKind::IsEvicted: return "is evicted from " + fate.machine;
    case FateKind::KeepsRunning: return "keeps running";
    case FateKind::Waits: break;
  }
  return "waits";
}

std::vector<std::vector<std::string>> jobRows(const Replay& replay) {
  constexpr std::size_t kMostRows = 8;
  std::vector<std::vector<std::string>> rows;
  for (const std::vector<ChangedJob>* jobs : {&replay.placedDifferently, &replay.evictedDifferently}) {
    for (std::size_t i = 0; i < std::min(jobs->size(), kMostRows); ++i) {
      const ChangedJob& job = (*jobs)[i];
      rows.push_back({job.job, job.submitter, describeFate(job.before), describeFate(job.after)});
    }
    if (jobs->size() > kMostRows) rows.push_back({"...", cat(jobs->size() - kMostRows, " more"), "", ""});
  }
  if (!rows.empty()) rows.insert(rows.begin(), {"job", "submitter", "before", "after"});
  return rows;
}

}  // namespace condor_policy::diff
