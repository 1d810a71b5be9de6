#include "lint/report/junit_report.h"

#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "lint/report/annotations.h"

namespace condor_policy::lint {
namespace {

pugi::xml_node addTestCase(pugi::xml_node suite, const Rule& rule, const std::string& name) {
  pugi::xml_node test = suite.append_child("testcase");
  test.append_attribute("classname") = cat(rule.group->name, ".", rule.name).c_str();
  test.append_attribute("name") = printable(name).c_str();
  return test;
}

void addFinding(pugi::xml_node suite, const Annotation& annotation, const RepositoryPaths& paths,
                bool fails) {
  const Report& report = *annotation.report;
  const Span& span = annotation.place.span;
  pugi::xml_node test =
      addTestCase(suite, *report.rule,
                  cat(report.rule->name, " at ", paths.inText(span.place()), ":", span.position().column));
  pugi::xml_node body = test.append_child(fails ? "failure" : "system-out");
  if (fails) {
    body.append_attribute("type") = std::string(severityName(report.severity)).c_str();
    body.append_attribute("message") = printable(paths.inText(report.message)).c_str();
  }
  body.text() = annotation.text.c_str();
}

}  // namespace

std::string renderJUnit(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths,
                        const Rules& rules, std::optional<Severity> failOn) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  std::set<const Rule*> fired;
  for (const Annotation& annotation : annotationsOf(outcome, paths)) {
    addFinding(suite, annotation, paths, failOn && annotation.report->severity >= *failOn);
    fired.insert(annotation.report->rule);
  }
  for (const Rule* rule : rules) {
    if (fired.contains(rule)) continue;
    pugi::xml_node test = addTestCase(suite, *rule, std::string(rule->name));
    if (outcome.hasSkipped(*rule)) test.append_child("skipped");
  }
  for (const FileNotice& notice : fileNoticesOf(pool, paths)) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = cat("files.", notice.kind).c_str();
    test.append_attribute("name") = notice.message.c_str();
    if (notice.kind != "absent") test.append_child("skipped");
  }
  suite.append_attribute("name") = "condor-policy";
  suite.append_attribute("tests") = suite.select_nodes("testcase").size();
  suite.append_attribute("failures") = suite.select_nodes("testcase/failure").size();
  suite.append_attribute("errors") = 0;
  suite.append_attribute("skipped") = suite.select_nodes("testcase/skipped").size();
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace condor_policy::lint
