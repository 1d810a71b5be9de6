// What is known is compared with Ruby by tools/compare-erb. These are about what is not.
#include "engine/repository/erb/render.h"

#include <doctest/doctest.h>

#include "engine/repository/common/yaml.h"
#include "engine/source/file_system.h"
#include "engine/source/sources.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {
namespace {

// `<`, `|` and `>` stand for an open condition's branches, `~` for the start of a dormant one.
std::string sketched(std::string_view source, std::string_view variables = "{}") {
  Output out;
  render(Data::text(source).asText(), parseYaml(Data::text(variables).asText())->front(), out);
  if (const auto& failure = out.failure()) return failure->message;
  const config::RenderedText rendered = out.asConfig();
  std::string text = rendered.text.str();
  for (auto tag = rendered.tags.rbegin(); tag != rendered.tags.rend(); ++tag)
    text.insert(tag->offset, 1, tag->taken == config::Taken::No ? '~' : "<|>"[static_cast<int>(tag->kind)]);
  std::erase(text, '\n');
  return text;
}

TEST_CASE("an open condition has a branch for each arm that may be taken") {
  CHECK_EQ(sketched("<% if @a -%>\nA = 1\n<% elsif true -%>\nA = 2\n<% end -%>\n"), "<A = 1|A = 2>");
  CHECK_EQ(sketched("<% if @a || @b -%>\nA = 1\n<% end -%>\n", "b: true"), "A = 1");
  CHECK_EQ(sketched("<% if @a && @b -%>\nA = <%= @c %>\n<% end -%>\n", "{b: false, c: }"), "~A = _unknown_>");
  CHECK_EQ(sketched("<% [1, 2].each do |i| next if @a -%>\nA = <%= i %>\n<% end -%>\n"), "<A = 1><A = 2>");
}

TEST_CASE("a variable is unknown only if the arms leave it different") {
  CHECK_EQ(sketched("<% if @a then x = 1; y = 2 else x = 1; y = 3 end %>A = <%= x %> <%= y %>"),
           "A = 1 _unknown_");
  CHECK_EQ(sketched("<% if @a then x = 1 else raise 'no' end %>A = <%= x %>"), "A = 1");
  CHECK_EQ(sketched("<% l = []; l << 1 if @a %>A = <%= l.size %>"), "A = _unknown_");
}

TEST_CASE("a loop over unknown items runs once, and its counter is unknown") {
  CHECK_EQ(sketched("<% n = 0; @a.each do |x| n += 1 -%>\nA = <%= n %>\n<% end -%>\n"), "<A = _unknown_>");
}

TEST_CASE("code that cannot be parsed spoils only its tag") {
  CHECK_EQ(sketched("A = <%= ->(x) { x }.(1) %> <%= 2 %>"), "A = _unknown_ 2");
  CHECK_EQ(sketched("<% if `hostname` == 'a' -%>\nA = 1\n<% end -%>\n"), "<A = 1>");
  CHECK_EQ(sketched("<% x = 1 %><% x = `id` %>A = <%= x %>"), "A = _unknown_");
  CHECK_EQ(sketched("<% `ls`.each do |f| -%>\nA = <%= f %>\n<% end -%>\n"), "<A = _unknown_>");
}

TEST_CASE("heredocs and methods of the template's own") {
  CHECK_EQ(sketched("<% t = <<~E\n  A = #{1 + 1}\nE\ndef twice(x)\n return x * 2\nend -%>\n<%= twice(t) %>"),
           "A = 2A = 2");
}

TEST_CASE("a template's own faults and limits are named") {
  CHECK_EQ(sketched("<% if @a %>x"), "this block has no 'end'");
  CHECK_EQ(sketched("<% end %>"), "this closes no block");
  CHECK_EQ(sketched("A = <%= 1"), "this tag has no closing '%>'");
  CHECK(sketched("<% while true do end %>").find("steps") != std::string::npos);
  CHECK(sketched("<% def f(x) f(x) end; f(1) %>").find("too deeply") != std::string::npos);
  CHECK(sketched(cat("<%= ", std::string(5000, '('), " %>")).find("nesting") != std::string::npos);
  CHECK_EQ(sketched("<% a = [1]; 60.times { a = [a, a] } %>A = <%= 2 ** 63 %>"), "A = _unknown_");
}

TEST_CASE("text keeps its place") {
  const MemoryFileSystem files({{"a.erb", "<%- if true -%>\n  START = x\n<% end %>"}, {"b", ""}});
  Sources sources(files);
  Output out;
  render(textOf(**sources.open("a.erb")), Data::map({}), out);
  CHECK_EQ(out.asText().spanOf({2, 7}).position(), Position{2, 3});
}

}  // namespace
}  // namespace condor_policy::repository::erb
