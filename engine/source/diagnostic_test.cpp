#include "engine/source/diagnostic.h"

#include <doctest/doctest.h>

#include "engine/source/json.h"
#include "engine/source/sources.h"
#include "engine/source/text.h"

namespace condor_policy {

TEST_CASE("the caret lands under the span, past tabs and accents") {
  const SourceFile file("a.conf", Contents::of("X = 1\r\n\tCAFÉ = bad\r\n"), Origin::File);
  const Span span = file.spanOf(file.text().substr(file.text().find("bad"), 3));
  CHECK(render({"no good", span, {{{}, "try again"}}}) ==
        "a.conf:2:10: error: no good\n"
        " CAFÉ = bad\n"
        "        ^~~\n"
        "note: try again\n");
}

TEST_CASE("a long line is cut down to the part around the span") {
  const SourceFile file("a", Contents::of(std::string(500, 'x') + "!" + std::string(500, 'y')), Origin::File);
  CHECK(renderExcerpt({&file, 500, 501}) ==
        cat("...", std::string(50, 'x'), "!", std::string(89, 'y'), "...\n", std::string(53, ' '), "^\n"));
}

TEST_CASE("input cannot steer a terminal or break JSON") {
  CHECK(printable("a\x1b[2J\xC2\xA0\xFFé") == "a<U+001B>[2J<U+00A0><FF>é");
  const Result<Json> back = Json::parse(Json::object({{"text", "a\xFF\""}, {"real", 2.0}}).dump());
  REQUIRE(back);
  CHECK((*back)["text"].string() == "a\xEF\xBF\xBD\"");
  CHECK((*back)["real"].kind() == JsonKind::Real);
  CHECK_FALSE(Json::parse(std::string(1000, '[') + std::string(1000, ']')));
}

TEST_CASE("prose wraps under its lead, and tables align") {
  CHECK(wrap("one two three", "1. ", 10) == "1. one two\n   three\n");
  CHECK(table({{"slot", "n"}, {"a", "100"}}, "lr", "  ") == "  slot    n\n  a     100\n");
}

TEST_CASE("a file is read once, whatever the spelling of its path") {
  const MemoryFileSystem files({{"d/a.conf", "A = 1\n"}, {"d/e/b.conf", ""}});
  Sources sources(files);
  CHECK(*sources.open("./d/a.conf") == *sources.open("d/e/../a.conf"));
  CHECK(*files.list("d") == std::vector<std::string>{"a.conf", "e"});
  CHECK(sources.open("d/none").error().message == "cannot read d/none: no such file or directory");
  CHECK(isWithin("d/e/b.conf", "d"));
  CHECK_FALSE(isWithin("de/b.conf", "d"));
}

}  // namespace condor_policy
