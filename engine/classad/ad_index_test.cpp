#include <doctest/doctest.h>

#include <random>

#include "engine/classad/ad_file.h"
#include "engine/classad/evaluate.h"

namespace condor_policy::classad {
namespace {

struct WrittenValue {
  std::string name;
  std::string content;
  std::size_t offset;
};

struct Dump {
  std::string text;
  std::vector<std::vector<WrittenValue>> ads;
};

// Each ad is the one before with a few changes, which is what the index takes its short cuts on.
Dump randomDump(unsigned seed) {
  std::mt19937 random(seed);
  const auto oneIn = [&random](std::size_t count) { return random() % count == 0; };
  std::vector<std::string> contents(seed % 4 == 0 ? 600 : 20, "a");
  const std::size_t rarely = 20 * contents.size();
  Dump dump;
  for (int count = 0; count < 150; ++count) {
    std::vector<WrittenValue>& ad = dump.ads.emplace_back();
    for (std::size_t at = 0; at < contents.size(); ++at) {
      if (oneIn(at % 3 == 0 ? 2 : rarely)) contents[at].assign(random() % (oneIn(4) ? 80 : 3), 'a');
      if (oneIn(rarely)) continue;
      dump.text += cat("Name", at, oneIn(rarely) ? "=  " : " = ");
      ad.push_back({cat("Name", at), contents[at], dump.text.size()});
      dump.text += cat('"', contents[at], '"', oneIn(rarely) ? " \r\n" : "\n");
      if (oneIn(rarely)) dump.text += "# a comment\n";
    }
    dump.text += '\n';
  }
  return dump;
}

TEST_CASE("every value of a dump is found, at its place") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    INFO(seed);
    const Dump dump = randomDump(seed);
    Sources sources;
    const SourceFile* source = sources.add("ads", dump.text, Origin::File);
    const Result<AdFile> file = readAdsInStretches({source, 0, dump.text.size()}, {}, 1 + seed % 3);
    REQUIRE(file);
    REQUIRE(file->ads.size() == dump.ads.size());
    for (std::size_t at = 0; at < dump.ads.size(); ++at) {
      const Ad& ad = file->ads[at];
      REQUIRE(ad.size() == dump.ads[at].size());
      for (const WrittenValue& value : dump.ads[at]) {
        REQUIRE(evaluateAttribute(value.name, ad).toString() == value.content);
        REQUIRE(ad.spanOf(value.name).begin == value.offset);
      }
    }
  }
}

TEST_CASE("ads with names of their own and long values in common are each read as if alone") {
  std::mt19937 random(1);
  std::vector<std::string> texts(300);
  for (std::size_t at = 0; at < texts.size(); ++at) {
    for (int line = 0; line < 20; ++line) {
      const std::size_t number = random() % (at % 50 == 0 ? 1000 : 30);
      // The first few repeat, and the rest use up the room for copies.
      const std::size_t value = random() % (line % 2 == 0 ? 3 : 500);
      texts[at] += cat(random() % 8 == 0 ? "NAME" : "Name", number, " = ", value, " + size(\"",
                       std::string(value == 7 ? 17'000 : 40 + value % 50, 'a'), "\")\n");
    }
  }
  Sources sources;
  const Result<AdFile> file = readAds(*sources.add("ads", join(texts, "\n"), Origin::File), {});
  REQUIRE(file);
  REQUIRE(file->ads.size() == texts.size());
  for (std::size_t at = 0; at < texts.size(); ++at) {
    const Ad alone = Ad::fromText(texts[at]);
    REQUIRE(file->ads[at].size() == alone.size());
    for (int number = 0; number < 40; ++number) {
      const std::string name = cat("name", number);
      REQUIRE(evaluateAttribute(name, file->ads[at]) == evaluateAttribute(name, alone));
    }
  }
}

TEST_CASE("a long value that does not parse is reported at the first place where it is read") {
  const std::string ad = cat("A = 1 + + * ", std::string(70, 'x'), "\n\n");
  std::string text = "A = 0\n\n";
  for (int copy = 0; copy < 100; ++copy) text += ad;
  Sources sources;
  const Result<AdFile> file = readAds(*sources.add("ads", text, Origin::File), {});
  REQUIRE(file);
  for (const std::size_t at : {9, 4, 6}) CHECK(evaluateAttribute("A", file->ads[at]).isUnknown());
  const std::vector<Diagnostic> errors = unreadableAttributes(*file);
  REQUIRE(errors.size() == 1);
  CHECK(errors.front().span.position().line == 9);
}

TEST_CASE("a stray line is reported in each ad that repeats it") {
  const std::string ad = "FirstAttribute = 1\nnonsense\nSecondAttribute = 2\nThirdLongAttribute = 3\n\n";
  Sources sources;
  const Result<AdFile> file = readAds(*sources.add("ads", cat(ad, ad, ad), Origin::File), {});
  REQUIRE(file);
  CHECK(file->warnings.size() == 3);
}

}  // namespace
}  // namespace condor_policy::classad
