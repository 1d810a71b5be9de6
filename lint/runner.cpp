#include "lint/runner.h"

#include <algorithm>
#include <future>
#include <set>
#include <tuple>
#include <utility>

#include "lint/baseline_scope.h"
#include "lint/edits.h"
#include "lint/former_findings.h"
#include "lint/other_releases.h"
#include "lint/statement_index.h"

namespace condor_policy::lint {
namespace {

// One host's finding, with the defaults filled in.
struct Raised {
  const Rule* rule;
  Finding finding;
  Span statement;
};

class Collector {
 public:
  Collector(const pool::Pool& pool, const RunOptions& options)
      : context_(pool, options.hostsAskedAbout), abandoned_(options.abandoned) {}

  void checkAll(const Rules& rules) {
    const std::vector<const pool::Host*>& hosts = context_.pool().hosts();
    for (const pool::Host* host : hosts) {
      for (const Rule* rule : rules) {
        if (isAbandoned()) return;
        if (rule->group->isAboutBehaviour && !context_.isAskedAbout(*host)) continue;
        if (rule->appliesTo(host->version())) check(*rule, *host);
      }
    }
    for (const Rule* rule : rules) {
      if (rule->checkPool == nullptr || hosts.empty() || isAbandoned()) continue;
      rule->checkPool(context_);
      collect(*rule, *hosts.front());
    }
    for (const SourceFile* file : submitFilesOf(context_.pool())) {
      const pool::Host& host = context_.pool().daemonOrDefaults(pool::DaemonKind::Schedd).host();
      for (const Rule* rule : rules) {
        if (rule->checkSubmitFile == nullptr || !rule->appliesTo(host.version())) continue;
        rule->checkSubmitFile(context_, *file);
        for (Finding& finding : context_.takeFindings()) {
          if (!finding.primary) finding.primary = file->lineAt(0);
          add(*rule, std::move(finding), host);
          // A submit file's statement is its line.
          Raised& raised = raised_.back();
          if (raised.statement == raised.finding.primary)
            raised.statement = raised.statement.file->lineAt(raised.statement.begin);
        }
      }
    }
  }

  void check(const Rule& rule, const Suppression& suppression, const Coverage& coverage) {
    rule.checkComment(context_, suppression, coverage);
    collect(rule, *suppression.host);
  }

  std::vector<Raised> take() { return std::exchange(raised_, {}); }

 private:
  bool isAbandoned() const { return abandoned_ != nullptr && *abandoned_; }

  void check(const Rule& rule, const pool::Host& host) {
    if (rule.checkHost != nullptr) rule.checkHost(context_, host);
    for (const pool::Daemon* daemon : host.daemons()) {
      if (rule.check != nullptr && daemon->kind() == rule.daemon) rule.check(context_, *daemon);
    }
    collect(rule, host);
  }

  void collect(const Rule& rule, const pool::Host& checked) {
    for (Finding& finding : context_.takeFindings()) add(rule, std::move(finding), checked);
  }

  void add(const Rule& rule, Finding finding, const pool::Host& checked) {
    if (finding.host == nullptr) finding.host = &checked;
    if (!finding.severity) finding.severity = rule.severity;
    if (!finding.primary) finding.primary = placeOfRole(*finding.host);
    const StatementIndex& index = indexes_.try_emplace(finding.host, *finding.host).first->second;
    const config::Statement* const statement = index.holding(finding.primary);
    if (finding.knob.empty() && statement != nullptr &&
        statement->kind == config::StatementKind::Assignment) {
      finding.knob = statement->name;
    }
    if (finding.fix && !canApply(*finding.fix)) finding.fix->edits.clear();
    weakenIfUnsure(finding);
    allowForOtherReleases(rule, finding);
    const Span whole = statement != nullptr ? statement->span : finding.primary;
    raised_.push_back({&rule, std::move(finding), whole});
  }

  static void weakenIfUnsure(Finding& finding) {
    if (!finding.isAboutMissing || finding.severity == Severity::Note) return;
    for (const pool::Knob* knob : finding.restsOn) {
      const config::Premise* const unread = knob->mayBeChangedBy();
      if (unread == nullptr) continue;
      finding.severity = Severity::Note;
      finding.related.push_back(
          {unread->span, cat("only a note, since ", knob->name(), " may be different: ", unread->clause)});
      return;
    }
  }

  RuleContext context_;
  const std::atomic<bool>* abandoned_;
  std::map<const pool::Host*, StatementIndex> indexes_;
  std::vector<Raised> raised_;
};

using FilePosition = std::pair<const SourceFile*, std::size_t>;

FilePosition startOf(const Span& span) { return {span.file, span.begin}; }

// Where the finding's own statement starts, and each that feeds a knob it rests on.
std::set<FilePosition> statementsBehind(const Raised& raised) {
  std::set<FilePosition> starts = {startOf(raised.statement)};
  const auto add = [&starts](const config::Statement* statement) {
    if (statement != nullptr) starts.insert(startOf(statement->written().span));
  };
  for (const pool::Knob* knob : raised.finding.restsOn) {
    add(knob->statement());
    for (const config::Reference& reference : knob->expansion().references) add(reference.setting.statement);
  }
  return starts;
}

void dropSuperseded(std::vector<Raised>& all) {
  std::map<std::pair<const pool::Host*, std::string_view>, std::set<FilePosition>> causes;
  for (const Raised& raised : all) {
    for (const std::string_view name : splitAny(raised.rule->supersedes)) {
      causes[{raised.finding.host, name}].insert(startOf(raised.statement));
    }
  }
  std::erase_if(all, [&causes](const Raised& raised) {
    const std::set<FilePosition>* const found =
        valueAt(causes, std::pair(raised.finding.host, raised.rule->name));
    return found != nullptr &&
           std::ranges::any_of(statementsBehind(raised),
                               [found](const FilePosition& start) { return found->contains(start); });
  });
}

// Tells a finding from others, but not from the same one on another host that reads the line.
using Identity = std::tuple<std::string_view, std::size_t, std::string_view, std::string_view>;

Identity identify(const Raised& raised) {
  const Span& span = raised.finding.primary;
  return {span ? std::string_view(span.file->name()) : "", span.begin, raised.rule->name,
          raised.finding.message};
}

// Drops the findings that are marked, and says how many distinct ones they were.
std::size_t setAside(std::vector<Raised>& all, const std::vector<bool>& marked) {
  std::set<Identity> distinct;
  std::vector<Raised> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (marked[i]) {
      distinct.insert(identify(all[i]));
    } else {
      kept.push_back(std::move(all[i]));
    }
  }
  const std::size_t count = distinct.size();
  all = std::move(kept);
  return count;
}

std::size_t applySuppressions(std::vector<Raised>& all, std::vector<Suppression>& suppressions) {
  std::map<const SourceFile*, std::vector<Suppression*>> byFile;
  for (Suppression& suppression : suppressions) byFile[suppression.comment.file].push_back(&suppression);
  std::vector<bool> marked(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (Suppression* suppression : byFile[all[i].statement.file]) {
      if (suppression->use(*all[i].rule, all[i].statement)) marked[i] = true;
    }
  }
  return setAside(all, marked);
}

void applyBaseline(std::vector<Raised>& all, const pool::Pool& pool, const RunOptions& options,
                   const Coverage& coverage, LintOutcome& outcome) {
  const Baseline& baseline = *options.baseline;
  std::map<Identity, std::size_t> indexes;
  std::vector<Baseline::AcceptedFinding> distinct;
  for (const Raised& raised : all) {
    if (!indexes.try_emplace(identify(raised), distinct.size()).second) continue;
    const std::string name = FindingPlace{raised.statement}.fileName();
    distinct.push_back({fingerprintIn(baseline, *raised.rule, raised.statement), name,
                        pool.sources().fileSystem().realPath(name).value_or(name)});
  }
  const std::vector<bool> accepted = baseline.accepts(distinct);
  outcome.baselined = setAside(
      all, mapEach(all, [&](const Raised& raised) { return accepted[indexes.at(identify(raised))]; }));
  outcome.notLookedAt = entriesNotLookedAt(baseline, distinct, pool, options.rules, coverage);
  outcome.mended =
      baseline.size() - std::min(baseline.size(), outcome.baselined + outcome.notLookedAt.size());
}

// The other files were read only as the rest of their hosts.
void dropUnasked(std::vector<Raised>& all, const pool::Layout& layout) {
  const std::vector<std::string>& named = layout.namedFiles;
  std::erase_if(all, [&named](const Raised& raised) {
    const std::string file = FindingPlace{raised.finding.primary}.fileName();
    return !named.empty() && !hasItem(named, file);
  });
}

// One rule may word its finding about one place differently for each host that reads it. The gravest wording
// stands for all, and the others as grave are kept beside it.
void joinAcrossHosts(std::vector<Raised>& all) {
  std::map<std::tuple<const Rule*, FilePosition, std::size_t>, std::vector<Raised*>> byPlace;
  for (Raised& raised : all) {
    const Span& span = raised.finding.primary;
    if (span) byPlace[{raised.rule, startOf(span), span.end}].push_back(&raised);
  }
  std::set<const Raised*> joined;
  for (const auto& [place, alike] : byPlace) {
    const auto weight = [](const Raised* one) {
      return std::pair(!one->finding.host->layout().isSample, *one->finding.severity);
    };
    Finding& gravest = std::ranges::max(alike, {}, weight)->finding;
    std::set<std::string_view> said;
    for (const Raised* one : alike) {
      if (one->finding.host == gravest.host) said.insert(one->finding.message);
    }
    std::set<std::string_view> noted;
    for (const Raised* one : alike) {
      const Finding& finding = one->finding;
      if (said.contains(finding.message) &&
          (finding.severity == gravest.severity || finding.host == gravest.host))
        continue;
      joined.insert(one);
      if (finding.severity == gravest.severity && noted.insert(finding.message).second)
        gravest.related.push_back({{}, cat("on ", finding.host->name(), ": ", finding.message)});
    }
  }
  std::erase_if(all, [&joined](const Raised& raised) { return joined.contains(&raised); });
}

// What a real host has too is reported for that host.
void lowerSamples(std::vector<Raised>& all) {
  const auto isSample = [](const Raised& raised) { return raised.finding.host->layout().isSample; };
  std::set<Identity> real;
  for (const Raised& raised : all) {
    if (!isSample(raised)) real.insert(identify(raised));
  }
  for (Raised& raised : all) {
    if (!isSample(raised) || real.contains(identify(raised)) || raised.finding.severity == Severity::Note)
      continue;
    raised.finding.severity = Severity::Note;
    raised.finding.related.push_back({{}, "only a note, since this host lies among examples or tests"});
  }
}

Coverage coverageOf(const pool::Pool& pool, const RunOptions& options, const LintOutcome& outcome) {
  Coverage coverage{options.rules, options.rules};
  addAll(coverage.known, options.unselected);
  std::erase_if(coverage.checked, [&](const Rule* rule) {
    const bool lacksDaemon = rule->check != nullptr && pool.daemons(rule->daemon).empty();
    const bool lacksPromises = rule->checkPool != nullptr && pool.layout().promises.empty();
    return lacksDaemon || lacksPromises || !rule->appliesTo(pool.version()) || outcome.hasSkipped(*rule);
  });
  return coverage;
}

void addHost(std::vector<const pool::Host*>& hosts, const pool::Host* host) {
  if (std::find(hosts.rbegin(), hosts.rend(), host) == hosts.rend()) hosts.push_back(host);
}

void mergeInto(Report& report, Raised raised) {
  Finding& finding = raised.finding;
  addHost(report.hosts, finding.host);
  if (FindingPlace* const same = firstWith(report.places, &FindingPlace::span, finding.primary))
    return addHost(same->hosts, finding.host);
  report.places.push_back({finding.primary, raised.statement, {finding.host}});
  if (report.fix && finding.fix) addAll(report.fix->edits, finding.fix->edits);
}

// One cause gives one report: the same words about the same line, be it shared by hosts or copied into each
// one's file.
std::vector<Report> merge(std::vector<Raised> all) {
  using Key = std::tuple<const Rule*, Severity, std::string, std::string_view, std::size_t, std::size_t>;
  std::map<Key, std::size_t> indexes;
  // Equal lines on one host are separate causes, so each is numbered.
  std::map<std::pair<const pool::Host*, Key>, std::vector<Span>> repeats;
  std::vector<Report> reports;
  for (Raised& raised : all) {
    Finding& finding = raised.finding;
    Key key = {raised.rule,
               *finding.severity,
               finding.message,
               raised.statement.text(),
               finding.primary.begin - raised.statement.begin,
               0};
    std::vector<Span>& seen = repeats[{finding.host, key}];
    std::get<5>(key) = static_cast<std::size_t>(std::ranges::find(seen, finding.primary) - seen.begin());
    if (std::get<5>(key) == seen.size()) seen.push_back(finding.primary);

    const auto [entry, isNew] = indexes.try_emplace(std::move(key), reports.size());
    if (!isNew) {
      mergeInto(reports[entry->second], std::move(raised));
      continue;
    }
    reports.push_back({raised.rule,
                       *finding.severity,
                       std::move(finding.message),
                       std::move(finding.knob),
                       {{finding.primary, raised.statement, {finding.host}}},
                       {finding.host},
                       std::move(finding.related),
                       std::move(finding.evidence),
                       std::move(finding.fix)});
  }
  return reports;
}

void putInOrder(std::vector<Report>& reports, const Rules& rules) {
  std::ranges::stable_sort(reports, {}, [&rules](const Report& report) {
    const bool isBehaviour = report.rule->group->isAboutBehaviour;
    const int tier = report.severity == Severity::Error ? 0 : isBehaviour ? 1 : 2;
    const auto rank = tier == 1 ? std::ranges::find(rules, report.rule) - rules.begin() : 0;
    const Span& span = report.place().span;
    return std::tuple(tier, report.severity == Severity::Note, rank,
                      span ? std::string_view(span.file->name()) : "", span.begin);
  });
}

// The rules that have one side of their comparison and lack the other.
std::vector<Skipped> findSkipped(const pool::Pool& pool, const Rules& rules) {
  std::map<pool::DaemonKind, Rules> byMissing;
  for (const Rule* rule : rules) {
    if (!rule->needs || !rule->appliesTo(pool.version())) continue;
    const bool hasOwn = !pool.daemons(rule->daemon).empty();
    if (hasOwn != !pool.daemons(*rule->needs).empty())
      byMissing[hasOwn ? *rule->needs : rule->daemon].push_back(rule);
  }
  return mapEach(byMissing, [](const auto& some) { return Skipped{some.first, some.second}; });
}

}  // namespace

std::size_t LintOutcome::count(Severity severity) const {
  return std::ranges::count(reports, severity, &Report::severity);
}

bool LintOutcome::hasSkipped(const Rule& rule) const {
  return std::ranges::any_of(skipped, [&rule](const Skipped& some) { return hasItem(some.rules, &rule); });
}

LintOutcome run(const pool::Pool& pool, const RunOptions& options) {
  // The rules about behaviour share analyses with each other, and few with the rest, so the two halves can
  // work at once.
  const auto isAboutBehaviour = [](const Rule* rule) { return rule->group->isAboutBehaviour; };
  Collector collector(pool, options);
  Collector second(pool, options);
  std::future<void> secondIsDone =
      std::async([&] { second.checkAll(allThat(options.rules, std::not_fn(isAboutBehaviour))); });
  collector.checkAll(allThat(options.rules, isAboutBehaviour));
  secondIsDone.get();
  std::vector<Raised> raised = collector.take();
  for (Raised& one : second.take()) raised.push_back(std::move(one));
  dropSuperseded(raised);
  joinAcrossHosts(raised);

  LintOutcome outcome{.skipped = findSkipped(pool, options.rules)};
  std::vector<Suppression> suppressions = findSuppressions(pool);
  dropUnasked(raised, pool.layout());
  outcome.suppressed = applySuppressions(raised, suppressions);
  const Coverage coverage = coverageOf(pool, options, outcome);
  for (const Rule* rule : options.rules) {
    if (rule->checkComment == nullptr) continue;
    for (const Suppression& suppression : suppressions) collector.check(*rule, suppression, coverage);
  }
  for (Raised& one : collector.take()) raised.push_back(std::move(one));
  dropUnasked(raised, pool.layout());
  if (options.baseline) applyBaseline(raised, pool, options, coverage, outcome);
  for (Raised& one : raised) {
    if (options.severities.contains(one.rule)) one.finding.severity = options.severities.at(one.rule);
  }
  lowerSamples(raised);

  outcome.reports = merge(std::move(raised));
  putInOrder(outcome.reports, options.rules);
  return outcome;
}

}  // namespace condor_policy::lint
