// Runs each rule's own examples, and the cases in its *_test.conf. docs/writing-rules.md gives their form.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "lint/edits.h"
#include "lint/example.h"
#include "lint/report/text_report.h"
#include "lint/runner.h"
#include "rules/all_rules.h"

namespace condor_policy::rules {
namespace {

// A "# expect...: " line, and the line of the host's file that it speaks of: the next that is no expectation.
struct Expectation {
  std::string kind;
  std::string text;
  std::string file;
  std::size_t line = 0;
};

std::string fileOf(const std::string& host) { return host.ends_with(".sub") ? host : host + ".conf"; }

// Takes the expectations out of the hosts' files.
std::vector<Expectation> extractExpectations(lint::Example& example) {
  std::vector<Expectation> found;
  for (auto& [host, text] : example.hosts) {
    std::vector<std::string> kept;
    for (const std::string_view line : split(text, '\n')) {
      const std::size_t colon = line.find(':');
      if (line.starts_with("# expect")) {
        found.push_back({std::string(line.substr(2, colon - 2)), std::string(trim(line.substr(colon + 1))),
                         fileOf(host), kept.size() + 1});
      } else {
        kept.emplace_back(line);
      }
    }
    text = join(kept, "\n");
  }
  std::erase_if(example.hosts, [](const auto& host) { return host.second.empty(); });
  return found;
}

std::string everythingSaid(const lint::Report& report) {
  std::string text =
      cat(report.message, "\n", join(report.evidence, "\n"), "\n", report.fix ? report.fix->description : "");
  for (const Note& note : report.related) text += "\n" + note.message;
  return text;
}

// `warning at col 27 "has no effect"`; the column and the words are optional.
bool meets(const Expectation& wanted, Severity severity, const lint::FindingPlace& place,
           const std::string& said) {
  if (!place.span || place.span.file->name() != wanted.file) return false;
  if (place.span.position().line != wanted.line && place.statement.position().line != wanted.line)
    return false;
  const std::size_t quote = wanted.text.find('"');
  const std::vector<std::string_view> words = splitAny(std::string_view(wanted.text).substr(0, quote));
  const std::string quoted =
      quote == std::string::npos ? "" : wanted.text.substr(quote + 1, wanted.text.size() - quote - 2);
  return words.front() == severityName(severity) && said.find(quoted) != std::string::npos &&
         (words.size() == 1 || words.back() == std::to_string(place.span.position().column));
}

bool announces(const Expectation& wanted, const lint::Report& report) {
  return wanted.kind == "expect" &&
         std::any_of(report.places.begin(), report.places.end(), [&](const lint::FindingPlace& place) {
           return meets(wanted, report.severity, place, everythingSaid(report));
         });
}

bool announcesNoteOf(const Expectation& wanted, const lint::Report& report) {
  return std::any_of(report.related.begin(), report.related.end(), [&wanted](const Note& note) {
    return meets(wanted, Severity::Note, {note.span, note.span}, note.message);
  });
}

std::vector<lint::Report> reportsOf(std::string_view rule, lint::LintOutcome outcome) {
  std::erase_if(outcome.reports, [rule](const lint::Report& report) { return report.rule->name != rule; });
  return outcome.reports;
}

std::vector<lint::Report> lintFor(const lint::Rule& rule, const pool::Pool& pool) {
  return reportsOf(rule.name, lint::run(pool, {allRules()}));
}

// Applies the rule's fixes, and returns the new text of all the files.
std::string applyFixes(lint::Example& example, const pool::Pool& pool,
                       const std::vector<lint::Report>& reports) {
  std::string all = "\n";
  for (auto& [host, text] : example.hosts) {
    const SourceFile* const file = *pool.sources().open(fileOf(host));
    std::vector<lint::Edit> edits;
    for (const lint::Report& report : reports) {
      for (const lint::Edit& edit : report.fix ? report.fix->edits : std::vector<lint::Edit>()) {
        if (edit.span.file == file) edits.push_back(edit);
      }
    }
    text = lint::applyEdits(*file, edits);
    all += text;
  }
  return all;
}

bool hasEdits(const lint::Report& report) { return report.fix && !report.fix->edits.empty(); }

void runCase(const lint::Rule& rule, std::string_view text) {
  lint::Example example = lint::Example::parse(text);
  const std::vector<Expectation> expectations = extractExpectations(example);
  const pool::Pool pool = example.load();
  const lint::LintOutcome outcome = lint::run(pool, {allRules()});
  const std::vector<lint::Report> reports = reportsOf(rule.name, outcome);
  const std::string fixed = applyFixes(example, pool, reports);
  INFO(lint::renderText(pool, outcome, {}));

  CHECK_MESSAGE(!expectations.empty(), "a case must say what it expects");
  for (const Expectation& wanted : expectations) {
    INFO(wanted.kind, ": ", wanted.text);
    if (wanted.kind == "expect-fixed") {
      CHECK_MESSAGE(fixed.find(cat("\n", wanted.text, "\n")) != std::string::npos, fixed);
    } else if (wanted.kind == "expect-no") {
      CHECK(reportsOf(wanted.text, outcome).empty());
    } else if (wanted.text == "nothing") {
      CHECK(reports.empty());
    } else {
      CHECK(std::any_of(reports.begin(), reports.end(), [&wanted](const lint::Report& report) {
        return announces(wanted, report) || announcesNoteOf(wanted, report);
      }));
    }
  }
  for (const lint::Report& report : reports) {
    const auto announcesIt = [&report](const Expectation& wanted) { return announces(wanted, report); };
    CHECK_MESSAGE(std::any_of(expectations.begin(), expectations.end(), announcesIt),
                  "not announced: ", report.message);
  }
  if (std::any_of(reports.begin(), reports.end(), hasEdits)) {
    const pool::Pool after = example.load();
    const std::vector<lint::Report> left = lintFor(rule, after);
    CHECK_MESSAGE(std::none_of(left.begin(), left.end(), hasEdits),
                  "the fix does not end the finding:", fixed);
  }
}

void runCasesOf(const lint::Rule& rule) {
  std::string path = cat("rules/", rule.group->name, "/", rule.name, "_test.conf");
  std::replace(path.begin(), path.end(), '-', '_');
  const Result<Contents> contents = realFileSystem().read(path);
  REQUIRE_MESSAGE(contents, path);
  const std::string text = cat("\n", contents->text);
  constexpr std::string_view kCase = "\n# case: ";
  REQUIRE(text.find(kCase) != std::string::npos);
  for (std::size_t at = text.find(kCase); at != std::string::npos;) {
    const std::size_t body = text.find('\n', at + 1);
    const std::string title = text.substr(at + 1, body - at - 1);
    INFO(path, ": ", title);
    at = text.find(kCase, body);
    runCase(rule, std::string_view(text).substr(body + 1, at == std::string::npos ? at : at - body));
  }
}

}  // namespace

// One rule alone: rules_test --subcase=knob-typo
TEST_CASE("each rule's examples and cases") {
  for (const lint::Rule* rule : allRules()) {
    SUBCASE(std::string(rule->name).c_str()) {
      CHECK_MESSAGE(!lintFor(*rule, lint::Example::parse(rule->bad).load()).empty(),
                    "the bad example must fire");
      CHECK_MESSAGE(lintFor(*rule, lint::Example::parse(rule->good).load()).empty(),
                    "the good example must not");
      runCasesOf(*rule);
    }
  }
}

TEST_CASE("names are unique, and what a rule supersedes exists") {
  std::set<std::string_view> names;
  for (const lint::RuleGroup* group : lint::kGroups) names.insert(group->name);
  for (const lint::Rule* rule : allRules())
    CHECK_MESSAGE(names.insert(rule->name).second, std::string(rule->name));
  for (const lint::Rule* rule : allRules()) {
    for (const std::string_view name : splitAny(rule->supersedes))
      CHECK_MESSAGE(names.contains(name), std::string(name));
  }
}

}  // namespace condor_policy::rules
