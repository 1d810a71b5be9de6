#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// The loop, turned to start in the administrator's assignment that closes it. Empty if none is theirs.
std::vector<const config::Reference*> loopFromItsLastLine(const config::Expansion& expansion,
                                                          const config::ExpansionFailure& cycle) {
  auto loop = mapEach(cycle.loop, [&expansion](int index) { return &expansion.references[index]; });
  const auto lateness = [](const config::Reference* reference) {
    const config::Statement* const statement = reference->statement;
    return std::pair(isByAdministrator(statement), statement != nullptr ? statement->position + 1 : 0);
  };
  std::rotate(loop.begin(), std::ranges::max_element(loop, {}, lateness), loop.end());
  if (!loop.empty() && !loop.front()->span) loop.clear();
  return loop;
}

lint::Finding describeCycle(const std::vector<const config::Reference*>& loop) {
  constexpr std::size_t kMostShown = 8;
  const std::string& first = loop.back()->name;
  lint::Finding finding{.primary = loop.front()->span};
  std::string path = first;
  for (std::size_t i = 0; i < std::min(loop.size(), kMostShown); ++i) {
    path += " -> " + loop[i]->name;
    if (i > 0) {
      finding.related.push_back({loop[i]->span, cat(loop[i]->span ? "" : "the default of ", loop[i - 1]->name,
                                                    " uses ", loop[i]->name)});
    }
  }
  finding.message = cat("HTCondor will hang: ", first, " refers to itself through ", path,
                        loop.size() > kMostShown ? " -> ..." : "");
  finding.fix = lint::Fix::advice(
      cat("to extend the earlier value, write $(", first, ") directly in the assignment to ", first));
  return finding;
}

void checkMacroCycle(lint::RuleContext& context, const pool::Host& host) {
  std::set<std::pair<const SourceFile*, std::size_t>> reported;
  for (const config::Config* config : readingsOf(host)) {
    // A macro that another's expansion has been through needs none of its own.
    NameSet expanded;
    for (const std::string& name : config->assignedNames()) {
      if (expanded.contains(name)) continue;
      const std::size_t dot = name.find('.');
      const bool isForOneDaemon =
          dot != std::string::npos && facts::findSubsystem(name.substr(0, dot), host.version());
      const config::Expansion expansion =
          isForOneDaemon ? host.viewAs(name.substr(0, dot)).config().expand(name) : config->expand(name);
      for (const config::Reference& reference : expansion.references) expanded.insert(reference.setting.name);
      for (const config::ExpansionFailure& failure : expansion.failures) {
        if (failure.kind == config::FailureKind::Limit) {
          // Every macro built on this one would take as long to fail.
          context.add(
              {.message = failure.message + ", so what uses it is not checked", .primary = failure.span});
          return;
        }
        const std::vector<const config::Reference*> loop = loopFromItsLastLine(expansion, failure);
        if (!loop.empty() && reported.emplace(loop.front()->span.file, loop.front()->span.begin).second)
          context.add(describeCycle(loop));
      }
    }
  }
}

}  // namespace

extern const lint::Rule kMacroCycle{
    .name = "macro-cycle",
    .group = &lint::kSyntax,
    .severity = Severity::Error,
    .summary = "Macros whose final values refer to each other, or are too large to expand.",
    .why = R"(Only a knob's reference to itself is replaced at once. Every other `$()` waits until the
value is used, so `OLD = $(START)` does not save the earlier START: it stands for the final one. If that
uses OLD, the look-up never returns, and the daemon or tool hangs.

The first value that passes one of this program's limits on expansion is reported here too.)",
    .exceptions = "`START = $(START) && x` is the way to extend a value.",
    .bad = R"(OLD = $(START)
START = $(OLD) && RequestCpus <= 8
)",
    .good = "START = $(START) && RequestCpus <= 8\n",
    .upstream = "condor_utils/config.cpp, `expand_self_macro`, `expand_macro`",
    .checkHost = checkMacroCycle,
};

}  // namespace condor_policy::rules
