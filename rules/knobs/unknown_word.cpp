#include "rules/knobs/live_values.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

struct WordKnob {
  // May have a '*'.
  std::string_view knob;
  std::string_view words;
  // What follows from any other word.
  std::string_view effect;
  bool isList = false;
  bool mindsCase = false;
};

constexpr std::array<WordKnob, 10> kWordKnobs = {{
    {"CGROUP_MEMORY_LIMIT_POLICY", "hard soft custom none", "jobs' memory is not limited", false, true},
    {"DEFAULT_UNIVERSE", "vanilla scheduler local grid java parallel vm docker container standard",
     "condor_submit refuses a job that names no universe"},
    {"SUBMIT_DEFAULT_SHOULD_TRANSFER_FILES", "YES NO IF_NEEDED True False", "it is not used"},
    {"JOB_DEFAULT_NOTIFICATION", "Never Always Complete Error Start",
     "condor_submit refuses a job that has no notification command"},
    {"JOB_SPOOL_PERMISSIONS", "user group world", "only the job's owner can read its spool folder"},
    {"DEFRAG_DRAINING_SCHEDULE", "graceful quick fast", "the defrag daemon will exit"},
    {"SEC_*_CRYPTO_METHODS", "AES BLOWFISH 3DES TRIPLEDES", "that method is passed over", true},
    {"ENABLE_IPV4", "True False auto", "the daemons will exit"},
    {"ENABLE_IPV6", "True False auto", "the daemons will exit"},
    {"VM_TYPE", "kvm xen vmware", "the slots take no vm jobs"},
}};

void checkWords(lint::RuleContext& context, const LiveValue& value, const WordKnob& known) {
  const pool::Knob& knob = *value.knob;
  const auto words = mapEach(splitAny(known.words), [](std::string_view word) { return std::string(word); });
  // A number or an expression may stand for a truth value or a universe.
  if (!known.mindsCase && !known.isList && knob.number()) return;
  for (const config::TracedText& item :
       known.isList ? knob.items() : std::vector{knob.expansion().text.trimmed()}) {
    const std::string& word = item.str();
    const bool isKnown = known.mindsCase ? hasItem(words, word) : matchesAnyWildcard(word, words);
    if (isKnown || item.hasHole() || !item.span()) continue;
    std::optional<std::string> meant = closestName(word, words);
    for (const std::string& right : words) {
      if (!meant && (editDistance(word, right, 1) <= 1 || equalsIgnoreCase(word, cat('"', right, '"'))))
        meant = right;
    }
    lint::Finding finding{.message = cat(known.effect, ": ", knob.name(), " takes ", listInWords(words, "or"),
                                         ", not ", quoteValue(word)),
                          .primary = item.span()};
    if (meant && item.span().text() == word) finding.fix = lint::Fix::replace(item.span(), *meant);
    if (!value.isReadHere) finding.severity = Severity::Note;
    context.add(std::move(finding));
  }
}

void checkWordKnobs(lint::RuleContext& context, const pool::Host& host) {
  for (const LiveValue& value : context.shared<LiveValues>(host).all) {
    if (!value.facts || !value.knob->isSet() || value.isNumberOrBoolean()) continue;
    for (const WordKnob& known : kWordKnobs) {
      if (matchesWildcard(value.knob->name(), known.knob)) checkWords(context, value, known);
    }
  }
}

}  // namespace

extern const lint::Rule kUnknownWord{
    .name = "unknown-word",
    .group = &lint::kKnobs,
    .summary = R"(A word outside the few that a knob takes.)",
    .why =
        R"(Some knobs are compared with a fixed set of words, and most treat any other as "none of these" without a
line in the log. `CGROUP_MEMORY_LIMIT_POLICY = hrad`, or even `Hard`, leaves jobs with no memory limit.)",
    .bad = R"(use ROLE : Execute
CGROUP_MEMORY_LIMIT_POLICY = hrad
)",
    .good = R"(use ROLE : Execute
CGROUP_MEMORY_LIMIT_POLICY = hard
)",
    .upstream = "condor_starter.V6.1/vanilla_proc.cpp, `StartJob`",
    .checkHost = checkWordKnobs,
};

}  // namespace condor_policy::rules
