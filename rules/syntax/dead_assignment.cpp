#include "rules/knobs/written.h"
#include "rules/syntax/overwrites.h"

namespace condor_policy::rules {
namespace {

// Where a value may be read before the files end.
class Readings {
 public:
  explicit Readings(const config::Config& config) {
    using Kind = config::StatementKind;
    for (const config::Mention& mention : config.mentions())
      byName_[std::string(withoutPrefix(mention.name))].insert(mention.statement->position);
    for (const config::Statement& one : config.statements()) {
      // A template's own statements follow its `use`. A condition may reach any name through another macro.
      const bool hasMacro = hasText(one.value.str(), "$");
      if ((one.kind == Kind::Use && one.value.hasHole()) || one.kind == Kind::Include ||
          one.kind == Kind::Invalid || ((one.kind == Kind::If || one.kind == Kind::Elif) && hasMacro)) {
        ofAnyName_.insert(one.position);
      }
    }
  }

  bool lieBetween(const config::Statement& earlier, const config::Statement& later) const {
    const auto hasOne = [&](const std::set<std::size_t>& positions) {
      const auto next = positions.upper_bound(earlier.position);
      return next != positions.end() && *next <= later.position;
    };
    const std::set<std::size_t>* const named = valueAt(byName_, withoutPrefix(earlier.name));
    return hasOne(ofAnyName_) || (named != nullptr && hasOne(*named));
  }

 private:
  std::map<std::string, std::set<std::size_t>, LessIgnoreCase> byName_;
  std::set<std::size_t> ofAnyName_;
};

bool alwaysReplaces(const config::Statement& earlier, const config::Statement& later) {
  const auto isPlain = [](const config::Statement& one) {
    return one.provider == config::Provider::File && !isMisread(one) && !one.value.hasHole();
  };
  return isPlain(earlier) && isPlain(later) && later.selfReferences.empty() &&
         earlier.span.file == later.span.file && earlier.span.begin < later.span.begin &&
         config::liesWithin(earlier.branch, later.branch);
}

void checkDeadAssignment(lint::RuleContext& context, const pool::Host& host) {
  std::set<const config::Statement*> reportedElsewhere;
  for (const Overwrite& overwrite : context.shared<Overwrites>(host).all)
    reportedElsewhere.insert(overwrite.later);
  for (const config::Config* config : readingsOf(host)) {
    std::optional<Readings> readings;
    for (const std::string& name : config->assignedNames()) {
      const std::vector<const config::Statement*> history = config->assignmentsTo(name);
      for (std::size_t i = 1; i < history.size(); ++i) {
        const config::Statement& earlier = *history[i - 1];
        const config::Statement& later = *history[i];
        if (!alwaysReplaces(earlier, later) || reportedElsewhere.contains(&later)) continue;
        if (!readings) readings.emplace(*config);
        if (readings->lieBetween(earlier, later) ||
            lint::isSameValue(config->expand(earlier).text.str(), config->expand(later).text.str(),
                              host.version()))
          continue;
        context.add(
            {.message = cat("this value of ", earlier.name, " is never used: a later line replaces it"),
             .primary = earlier.nameSpan,
             .related = {{later.valueSpan, "it is replaced here"}},
             .fix = lint::Fix::advice("delete the line that is not meant")});
      }
    }
  }
}

}  // namespace

extern const lint::Rule kDeadAssignment{
    .name = "dead-assignment",
    .group = &lint::kSyntax,
    .severity = Severity::Note,
    .summary = "A value that a later line of the same file replaces before anything uses it.",
    .why = "The last assignment wins without a word, so the earlier line misleads whoever reads or edits it.",
    .exceptions = R"(It is silent if the values are the same, if a line between them may use the first, if
the later one is under an `if`, and across files, where overriding is the custom.)",
    .bad = R"(CLAIM_WORKLIFE = 3600
CLAIM_WORKLIFE = 600
)",
    .good = "CLAIM_WORKLIFE = 600\n",
    .upstream = "condor_utils/config.cpp, `Parse_macros`",
    .checkHost = checkDeadAssignment,
};

}  // namespace condor_policy::rules
