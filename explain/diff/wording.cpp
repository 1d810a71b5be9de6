#include "explain/diff/wording.h"

#include <algorithm>
#include <map>

#include "engine/source/secrets.h"

namespace condor_policy::diff {
namespace {

constexpr std::size_t kMostNamed = 4;

std::size_t countVerdicts(const Difference& difference, Behaviour::Verdict verdict) {
  return std::count_if(difference.values.begin(), difference.values.end(),
                       [verdict](const ValueChange& change) {
                         return change.behaviour && change.behaviour->verdict == verdict;
                       });
}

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

bool isBroken(const PromiseChange& promise) { return promise.after && promise.after != "holds"; }

}  // namespace

std::string headline(const Difference& difference) {
  std::vector<std::string> parts;
  const auto add = [&parts](std::size_t count, std::string_view one, std::string_view several) {
    if (count > 0) parts.push_back(counted(count, one, several));
  };
  const auto isPlain = [](const ValueChange& change) { return !change.behaviour && !change.isOnlyDefault(); };
  add(std::count_if(difference.promises.begin(), difference.promises.end(), isBroken), "promise is not kept",
      "promises are not kept");
  add(countVerdicts(difference, Behaviour::Verdict::Differs), "policy behaves differently",
      "policies behave differently");
  add(countVerdicts(difference, Behaviour::Verdict::Unknown), "policy may behave differently",
      "policies may behave differently");
  add(difference.layouts.size(), "host has other slots", "hosts have other slots");
  add(std::count_if(difference.values.begin(), difference.values.end(), isPlain), "value changes",
      "values change");
  add(countVerdicts(difference, Behaviour::Verdict::Same), "rewrite behaves the same",
      "rewrites behave the same");
  const auto isNewDefault = [](const ValueChange& change) {
    return change.isOnlyDefault() && !change.onlyFollows();
  };
  add(std::count_if(difference.values.begin(), difference.values.end(), isNewDefault), "default changes",
      "defaults change");
  add(difference.upgrade.newDefaults.size(), "default is new", "defaults are new");
  add(difference.upgrade.notes.size(), "release note applies", "release notes apply");
  add(describeHosts(difference).size(), "host is added, removed or renamed",
      "hosts are added, removed or renamed");
  add(difference.findingsGained.size(), "finding is new", "findings are new");
  add(difference.findingsLost.size(), "finding is gone", "findings are gone");
  const std::string doubt = !difference.leftOut.unread().empty() ? "not everything was read"
                            : !difference.conditions.areFirm()   ? "machines of another size may differ"
                                                                 : "";
  if (doubt.empty()) return parts.empty() ? "No effective value changes." : join(parts, "; ") + ".";
  return cat(parts.empty() ? "No change was found" : join(parts, "; "), ", but ", doubt, ".");
}

std::vector<std::string> describeHosts(const Difference& difference) {
  std::vector<std::string> lines;
  for (const HostPair& pair : difference.hosts) {
    if (pair.before == nullptr || pair.after == nullptr) {
      lines.push_back(cat("Host ", pair.name(), pair.before == nullptr ? " is added." : " is removed."));
    } else if (pair.before->name() != pair.name() && difference.hosts.size() > 1) {
      lines.push_back(
          cat("Host ", pair.name(), " is compared with ", pair.before->name(), ", which had its role."));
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

std::string shownValue(const ValueChange& change, const Value& value) {
  return value.text ? hideSecretValue(change.knob, *value.text) : "(not set)";
}

bool changesOnlySecret(const ValueChange& change) {
  return change.before.text != change.after.text &&
         shownValue(change, change.before) == shownValue(change, change.after);
}

std::string describeDoubts(const Difference& difference) {
  std::string text = difference.leftOut.render();
  for (const config::Premise& condition : difference.conditions.premises())
    text += wrap(condition.clause + ".", "Not compared: ");
  return text;
}

std::string describeBehaviour(const Behaviour& behaviour) {
  switch (behaviour.verdict) {
    case Behaviour::Verdict::Same: return "same behaviour";
    case Behaviour::Verdict::Unknown: return "may behave differently: " + behaviour.reason;
    case Behaviour::Verdict::Differs: break;
  }
  return cat("for ", behaviour.example, ", it was ", behaviour.before, " and is now ", behaviour.after);
}

std::vector<std::string> describeDefaults(const Difference& difference) {
  std::map<std::string, std::vector<std::string>, LessIgnoreCase> followers;
  std::vector<std::string> lines;
  for (const ValueChange& change : difference.values) {
    if (change.isOnlyDefault() && !change.onlyFollows()) lines.push_back(describeDefault(change));
    if (!change.onlyFollows()) continue;
    std::vector<std::string>& names = followers[change.through];
    if (std::find(names.begin(), names.end(), change.knob) == names.end()) names.push_back(change.knob);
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
    case Fate::Kind::Starts: return cat("starts on ", fate.machine, fate.evicts ? ", by evicting" : "");
    case Fate::Kind::IsEvicted: return "is evicted from " + fate.machine;
    case Fate::Kind::KeepsRunning: return "keeps running";
    case Fate::Kind::Waits: break;
  }
  return "waits";
}

std::vector<std::vector<std::string>> jobRows(const Replay& replay) {
  constexpr std::size_t kMostRows = 8;
  std::vector<std::vector<std::string>> rows;
  for (const std::vector<JobChange>* jobs : {&replay.placedDifferently, &replay.evictedDifferently}) {
    for (std::size_t i = 0; i < std::min(jobs->size(), kMostRows); ++i) {
      const JobChange& job = (*jobs)[i];
      rows.push_back({job.job, job.submitter, describeFate(job.before), describeFate(job.after)});
    }
    if (jobs->size() > kMostRows) rows.push_back({"...", cat(jobs->size() - kMostRows, " more"), "", ""});
  }
  return rows;
}

}  // namespace condor_policy::diff
