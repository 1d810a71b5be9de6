#include <doctest/doctest.h>

#include "engine/config/test_host.h"
#include "engine/repository/readers.h"

namespace condor_policy::repository {
namespace {

using config::TestHost;

std::string templateValue(const std::string& file, const std::string& text,
                          const Data& given = Data::map({})) {
  const TestHost host({{file, text}}, {.render = rendererFor(given)});
  CHECK_EQ(host.errors(), "");
  return host.value("A");
}

TEST_CASE("a tag that prints is a hole") {
  CHECK_EQ(templateValue("a.j2", "A = x{{ y | default('=') }}z\n"), "x<unknown>z");
  CHECK_EQ(templateValue("a.erb", "A = <%= @y %>\n"), "<unknown>");
  CHECK_EQ(templateValue("a.epp", "<%- | String $y,\n  $z\n| -%>\nA = <%= $y -%>\n"), "<unknown>");
  CHECK_EQ(templateValue("a.in", "A = @Y@ $Y ${Y} $(MINUTE) $INT(2)\n"),
           "<unknown> <unknown> <unknown> 60 2");
}

TEST_CASE("a plain file's look-alikes are not tags") {
  CHECK_EQ(templateValue("a.conf", "A = @Y@ $Y {{1, 2}, {3}}\n"), "@Y@ $Y {{1, 2}, {3}}");
}

TEST_CASE("a hole can be given a value") {
  const Data given = Data::map({{"cm", Data::text("head")}, {"facts.fqdn | lower", Data::text("node")}});
  CHECK_EQ(templateValue("a.j2", "A = {{ facts.fqdn | lower }}\n", given), "node");
  CHECK_EQ(templateValue("a.j2", "A = {{ cm }}:9618\n", given), "head:9618");
  CHECK_EQ(templateValue("a.erb", "A = <%= @cm %>\n", given), "head");
}

TEST_CASE("comments and code leave nothing, even inside a continued value") {
  CHECK_EQ(templateValue("a.j2", "{# two\n lines #}\nA = x \\\n{% set y = 1 %}\n  z\n"), "x z");
}

TEST_CASE("a block inside a statement is one hole") {
  CHECK_EQ(templateValue("a.j2", "A = x{% if y %}, z{% endif %}\n"), "x <unknown>");
  CHECK_EQ(templateValue("a.erb", "A = x \\\n<% @y.each do |z| -%>\n  <%= z %> \\\n<% end -%>\n  last\n"),
           "x <unknown> last");
}

TEST_CASE("the arms of a block exclude each other, and keep the template's lines") {
  for (const auto& file :
       TestHost::Files{{"a.j2", "{% if y %}\nA = 1\n{% else %}\nA = 2\n{% endif %}\nB = 3\n"},
                       {"a.erb", "<% if @y -%>\nA = 1\n<% else -%>\nA = 2\n<% end -%>\nB = 3\n"},
                       {"a.epp", "<% if $y { -%>\nA = 1\n<% } else { -%>\nA = 2\n<% } -%>\nB = 3\n"}}) {
    const TestHost host({file}, {.render = rendererFor()});
    const auto assignments = host->assignmentsTo("A");
    REQUIRE_EQ(assignments.size(), 2);
    CHECK(excludeEachOther(assignments[0]->branch, assignments[1]->branch));
    CHECK_EQ(assignments[1]->span.position().line, 4);
    CHECK_EQ(host.value("A"), "<unknown>");
    CHECK_EQ(host.value("B"), "3");
  }
}

TEST_CASE("a hole in a name may set only the names that fit") {
  CHECK_EQ(templateValue("a.j2", "QUOTA_{{ y }} = 1\nA = $(QUOTA_x)/$(Other)/\n"), "<unknown>//");
}

TEST_CASE("a hole causes no syntax error, and hides none elsewhere") {
  CHECK_EQ(templateValue("a.j2",
                         "{{ extra }}\nuse ROLE : {{ role }}\nif {{ y }}\nendif\ninclude : {{ z }}\nA = 1\n"),
           "1");
  CHECK_EQ(TestHost(TestHost::Files{{"a.j2", "A = {{ y }}\nnonsense\n"}}, {.render = rendererFor()})
               ->errors()
               .size(),
           1);
}

}  // namespace
}  // namespace condor_policy::repository
