// What tools/compare-jinja cannot check: Ansible's additions, open conditions, places and limits.
#include <doctest/doctest.h>

#include "engine/repository/common/yaml.h"
#include "engine/repository/jinja/render.h"
#include "engine/repository/shell/testing.h"

namespace condor_policy::repository::jinja {
namespace {

std::string jinjaSketch(std::string_view text) {
  Sources sources;
  const Data variables =
      parseYaml(Data::text("{n: 8, on_: true, word: 'yes', names: [b, a], m: {a: {x: 1}}}").asText())
          ->front();
  Output out;
  render(textOf(*sources.add("t.j2", std::string(text), Origin::File)), variables, out);
  return out.failure() ? out.failure()->message : shell::sketchOf(out.asConfig());
}

TEST_CASE("Ansible's filters and tests") {
  CHECK_EQ(jinjaSketch("{{ word | bool }} {{ 'no' | bool | ternary('a', 'b') }}"), "True b");
  CHECK_EQ(jinjaSketch(R"({{ 'wn01.a.org' | regex_replace('^(\\w+)\\..*$', '\\1-x') }})"), "wn01-x");
  CHECK_EQ(jinjaSketch("{{ names | map('regex_replace', '^', '*.') | join(',') }}"), "*.b,*.a");
  CHECK_EQ(jinjaSketch("{{ 'ab' | regex_replace('x*', '-') }} {{ 'a12' | regex_search('[0-9]+') }}"),
           "-a-b- 12");
  CHECK_EQ(jinjaSketch("{{ '10.0' is version('9.12', '>=') }} {{ 'wn1' is match('n') }}"), "True False");
  CHECK_EQ(jinjaSketch("{{ m | combine({'a': {'y': 2}}, recursive=true) | to_json }}"),
           R"({"a": {"x": 1, "y": 2}})");
  CHECK_EQ(
      jinjaSketch("{{ (m | dict2items)[0].key }} {{ names | union(['a', 'c']) | difference(['b']) | join }}"),
      "a ac");
  CHECK_EQ(jinjaSketch("{{ [1, [2, [3]]] | ansible.builtin.flatten | sum }} {{ 'a b' | quote }}"), "6 'a b'");
  CHECK_EQ(jinjaSketch("{{ other | comment }}\nA = 1"), "#\n# ?\n#\nA = 1");
}

TEST_CASE("what cannot be evaluated is a hole") {
  CHECK_EQ(jinjaSketch("A = {{ other }} {{ n | secret }} {{ lookup('env', 'X') }} {{ n + }} {{ n }}"),
           "A = ? ? ? ? 8");
  CHECK_EQ(jinjaSketch("A = {{ other | default(1) }} {{ names | join(',', bad=1) }} {{ 2 ** 64 }}"),
           "A = ? ? ?");
  CHECK_EQ(jinjaSketch("A = {{ [other, 'x'] | join(':') }}"), "A = ?:x");
}

TEST_CASE("an open condition is a choice") {
  CHECK_EQ(jinjaSketch("{% if other %}\nA = 1\n{% elif on_ %}\nA = 2\n{% endif %}\n"), "<A = 1\n|A = 2\n>");
  CHECK_EQ(jinjaSketch("{% if other and not on_ %}\nA = 1\n{% endif %}\n"), "~A = 1\n>");
  CHECK_EQ(jinjaSketch("{% for x in other %}\nA = {{ x }}\n{% endfor %}\n"), "<A = ?\n>");
  CHECK_EQ(jinjaSketch("{% if n ( %}\nA = 1\n{% endif %}\n"), "<A = 1\n>");
  CHECK_EQ(
      jinjaSketch("{% set a, b = 1, 1 %}{% if other %}{% set a, b = 2, 1 %}{% endif %}A = {{ a }} {{ b }}"),
      "A = ? 1");
}

TEST_CASE("white space") {
  CHECK_EQ(jinjaSketch("A = {% if on_ %}1{% endif %}\r\nB = 2"), "A = 1B = 2");
  CHECK_EQ(jinjaSketch("#jinja2: trim_blocks: False\nA = {% if on_ %}1{% endif %}\nB = 2"), "A = 1\nB = 2");
  CHECK_EQ(jinjaSketch("#jinja2:variable_start_string:'[%', variable_end_string:'%]'\nA = [% n %] {{ 1 }}"),
           "A = 8 {{ 1 }}");
}

TEST_CASE("a value points at its tag and cites its variable") {
  Sources sources;
  const Data variables = parseYaml(textOf(*sources.add("vars.yml", "cpus: 4", Origin::File)))->front();
  Output out;
  render(textOf(*sources.add("t.j2", "A = {{ cpus * 2 }}", Origin::File)), variables, out);
  const TracedText text = out.asText();
  CHECK_EQ(text.segmentAt(4)->span.text(), "{{ cpus * 2 }}");
  CHECK_EQ(text.segmentAt(4)->variable.text(), "cpus");
}

TEST_CASE("bad nesting and endless work are failures") {
  CHECK_EQ(jinjaSketch("{% if n %}"), "this 'if' has no 'endif'");
  CHECK_EQ(jinjaSketch("{% endfor %}"), "this 'endfor' belongs to no open tag");
  CHECK_EQ(jinjaSketch("A = {{ n }"), "this '{{' is never closed");
  CHECK(jinjaSketch("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}").ends_with("limit of 300 levels"));
  CHECK(jinjaSketch("{% for a in range(99) %}{{ (range(99999) * 2) | length }}{% endfor %}")
            .ends_with("steps"));
}

}  // namespace
}  // namespace condor_policy::repository::jinja
