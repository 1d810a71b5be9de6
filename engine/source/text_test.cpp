#include "engine/source/text.h"

#include <doctest/doctest.h>

#include "engine/source/condor_version.h"

namespace condor_policy {

TEST_CASE("names compare without regard to case") {
  CHECK(equalsIgnoreCase("Start", "START"));
  CHECK(compareIgnoreCase("a_b", "AAB") < 0);
  CHECK(compareIgnoreCase("ab", "A") > 0);
  CHECK(HashIgnoreCase()("Rank") == HashIgnoreCase()("RANK"));
}

TEST_CASE("a wildcard's parts may not overlap") {
  CHECK(matchesWildcard("node12.Example.org", "node*.example.*"));
  CHECK(matchesWildcard("", "*"));
  CHECK_FALSE(matchesWildcard("aba", "ab*ba"));
}

TEST_CASE("lists split on commas and spaces") {
  CHECK(join(splitAny(" a,, b\tc,"), "|") == "a|b|c");
  CHECK(join(split("a,,b,", ','), "|") == "a||b|");
}

TEST_CASE("numbers, durations and lists read as people write them") {
  CHECK(cat(700000000.0, " ", 0.1, " ", -3) == "700000000 0.1 -3");
  CHECK(formatDuration(7500) == "2 h 5 min");
  CHECK(formatDuration(86400) == "1 day");
  CHECK(listInWords({"a", "b", "c"}, "or", 2) == "a, b or c");
  CHECK(listInWords({"a", "b", "c", "d"}, "and", 2) == "a, b and 2 more");
  CHECK_FALSE(parseInteger("12x"));
}

TEST_CASE("a swap of neighbours is one edit") {
  CHECK(editDistance("PREMEPT", "preempt", 2) == 1);
  CHECK(editDistance("kitten", "sitting", 5) == 3);
  CHECK(editDistance("kitten", "sitting", 1) == 2);
  CHECK(didYouMean("lnit", {"rule", "lint"}) == "; did you mean 'lint'?");
  CHECK(didYouMean("other", {"rule", "lint"}).empty());
}

TEST_CASE("versions parse from options and from ads, and order by number") {
  CHECK(CondorVersion::parse("$CondorVersion: 8.8.17 Mar 11 2022 $") == CondorVersion{8, 8, 17});
  CHECK(CondorVersion::parse("10.0") > CondorVersion{9, 12});
  CHECK_FALSE(CondorVersion::parse("9.x"));
}

TEST_CASE("text is cut and replaced at marks") {
  CHECK(textBefore("a@b@c", "@") == "a");
  CHECK(textBefore("a", "@") == "a");
  CHECK(textAfter("a@b@c", "@") == "b@c");
  CHECK(textAfter("a", "@").empty());
  CHECK(replaceAll("aaab", "aa", "a") == "aab");
  CHECK(replaceAll("ab", "", "x") == "ab");
  CHECK(shortenedTo("one two three", 9) == "one two ...");
  CHECK(shortenedTo("onetwothree", 3) == "one ...");
  CHECK(isWordOf("if", "elif if"));
  CHECK_FALSE(isWordOf("elif if", "elif if"));
  CHECK(withoutPrefix("SCHEDD.ce.START") == "START");
  CHECK(withoutPrefix("START") == "START");
  CHECK_FALSE(isWordOf("if", "elif iff"));
}

}  // namespace condor_policy
