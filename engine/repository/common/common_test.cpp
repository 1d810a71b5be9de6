#include <doctest/doctest.h>

#include "engine/repository/common/output.h"
#include "engine/repository/common/tree.h"
#include "engine/repository/common/yaml.h"
#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

// `<` opens a choice, `|` starts its next arm, `~` opens a dormant arm and `>` closes. In the result the same
// signs stand for branches, and `?` for a hole.
std::string branched(std::string_view sketch) {
  Output out;
  for (const char c : sketch) {
    if (c == '<') out.openChoice({});
    if (c == '|') out.nextArm({});
    if (c == '~') out.openDormant({});
    if (c == '>') out.close();
    if (std::string_view("<|~>").find(c) == std::string_view::npos) out.write(Data::text(cat(c)).asText());
  }
  const config::RenderedText rendered = out.asConfig();
  std::string text = rendered.text.str();
  for (auto tag = rendered.tags.rbegin(); tag != rendered.tags.rend(); ++tag) {
    text.insert(tag->offset, 1, tag->taken == config::Taken::No ? '~' : "<|>"[static_cast<int>(tag->kind)]);
  }
  for (std::size_t at = 0; (at = text.find(config::kHoleText)) != std::string::npos;)
    text.replace(at, config::kHoleText.size(), "?");
  return std::string(trimRight(text));
}

TEST_CASE("a choice between statements is a branch") {
  CHECK_EQ(branched("<A = 1\n|A = 2\n>B = 3\n"), "<A = 1\n|A = 2\n>B = 3");
  CHECK_EQ(branched("<A = 1>\nB = 3\n"), "<A = 1\n>\nB = 3");
  CHECK_EQ(branched("<A = 1\n<B = 2\n>>"), "<A = 1\n<B = 2\n>>");
}

TEST_CASE("a choice within a statement is a hole that leaves its neighbours whole") {
  CHECK_EQ(branched("A = x<, y>, z\n"), "A = x ?, z");
  CHECK_EQ(branched("A = x \\\n<y \\\n>z\nB = 1\n"), "A = x \\\n? \\\nz\nB = 1");
}

TEST_CASE("a choice that ends a statement takes its start into each arm") {
  CHECK_EQ(branched("A = \\\n<1\n|2\n>B = 3\n"), "<A = \\\n1\n|A = \\\n2\n>B = 3");
  CHECK_EQ(branched("A = <1\nC = 2\n|2> + 5\nB = 3\n"), "<A = 1\nC = 2\n|A = 2?\n>B = 3");
}

TEST_CASE("dormant statements go to the end, and parts of statements go") {
  CHECK_EQ(branched("~A = 1\n>B = 2~ + 3>\n"), "B = 2\n\n~A = 1\n>");
  CHECK_EQ(branched("A @=end\n~X = 1\n>@end\n"), "A @=end\n@end");
}

struct YamlSample {
  Sources sources;
  Result<std::vector<Data>> parse(std::string text) {
    return parseYaml(textOf(*sources.add("test", std::move(text), Origin::File)));
  }
};

TEST_CASE_FIXTURE(YamlSample, "YAML text keeps its place") {
  const Data root = parse(
                        "# caf\xE9\na: |\r\n  X = 1\r\n    Y = \xC3\xA9\r\nb: \"p\\n\\u00e9q\"\nc: >\n  r\n  "
                        "s\nd: &n 'it''s'\n")
                        ->front();
  CHECK_EQ(root["a"].str(), "X = 1\n  Y = \xC3\xA9\n");
  CHECK_EQ(root["a"].asText().spanOf({8, 9}).position(), Position{4, 5});
  CHECK_EQ(root["a"].variable().text(), "a");
  CHECK_EQ(root["b"].str(), "p\n\xC3\xA9q");
  CHECK_EQ(root["b"].asText().spanOf({4, 5}).text(), "q");
  CHECK_EQ(root["c"].str(), "r s\n");
  CHECK_EQ(root["d"].str(), "it's");
}

TEST_CASE_FIXTURE(YamlSample, "YAML has types, merges and secrets") {
  const Data root =
      parse("a: &a {x: yes, y: 0755, z: 1.5, v: 1.2.3}\nb: {<<: *a, z: '2'}\nc: !vault x\n")->front();
  CHECK(root["b"]["x"].asBoolean());
  CHECK_EQ(root["b"]["y"].asInteger(), 0755);
  CHECK_EQ(root["a"]["z"].asReal(), 1.5);
  CHECK_EQ(root["a"]["v"].str(), "1.2.3");
  CHECK_EQ(root["b"]["z"].str(), "2");
  CHECK_FALSE(root["c"].isKnown());
}

TEST_CASE_FIXTURE(YamlSample, "YAML that grows without bound is refused") {
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) laughs += cat("a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
  CHECK(parse(laughs).error().message.ends_with("1000000 values"));
  CHECK(parse(std::string(5000, '[')).error().message.ends_with("100 levels"));
}

TEST_CASE("a tree lists files, but not hidden folders or excluded paths") {
  const MemoryFileSystem files(
      {{"a/x.yml", "k: Condor"}, {"a-b/x.yml", ""}, {".git/x.yml", ""}, {"old/y", ""}});
  Sources sources(files);
  const Tree tree = *Tree::list({"."}, sources, {"old"});
  CHECK_EQ(tree.files(), std::vector<std::string>{"a-b/x.yml", "a/x.yml"});
  CHECK_EQ(tree.under("a").size(), 1);
  CHECK_EQ(tree.named("x.yml").size(), 2);
  CHECK(tree.mentions("a/x.yml"));
  CHECK_EQ(tree.yaml("a/x.yml")["k"].str(), "Condor");
  CHECK(tree.yaml("old/y").is(DataKind::Undefined));
}

}  // namespace
}  // namespace condor_policy::repository
