#include "engine/classad/ad_file.h"

#include <doctest/doctest.h>

#include <array>

#include "engine/classad/evaluate.h"

namespace condor_policy::classad {
namespace {

constexpr std::string_view kTwoAds =
    "Cpus = 4\nName = \"é \\\"a\\\"\"\nStart = Cpus > 1\n\nCpus = 1\nL = { 1,2.5 }\n\n";

struct Sample {
  AdFormat format;
  std::string_view text;
};

// kTwoAds, as each option of the tools prints it.
constexpr std::array<Sample, 5> kSamples = {{
    {AdFormat::Long, kTwoAds},
    {AdFormat::Json, R"([
{
  "Cpus": 4,
  "Name": "\u00e9 \"a\"",
  "Start": "\/Expr(Cpus > 1)\/"
}
,
{
  "Cpus": 1,
  "L": [1, 2.5]
}
]
)"},
    {AdFormat::Json, R"({"Cpus": 4, "Name": "é \"a\"", "Start": "\/Expr(Cpus > 1)\/"}
{"Cpus": 1, "L": [1, 2.5]}
)"},
    {AdFormat::Xml, R"(<?xml version="1.0"?>
<!DOCTYPE classads SYSTEM "classads.dtd">
<classads>
<c>
    <a n="Cpus"><i>4</i></a>
    <a n="Name"><s>é &quot;a&quot;</s></a>
    <a n="Start"><e>Cpus &gt; 1</e></a>
</c>
<c>
    <a n="Cpus"><i>1</i></a>
    <a n="L"><l><i>1</i><r>2.500000000000000E+00</r></l></a>
</c>
</classads>
)"},
    {AdFormat::New, R"({
[
  Cpus = 4;
  Name = "é \"a\"";
  Start = Cpus > 1
]
,
[
  Cpus = 1;
  L = { 1, 2.5 }
]
}
)"},
}};

class AdTexts {
 protected:
  Result<AdFile> read(std::string_view text, std::size_t stretches = 1) {
    const SourceFile* file = sources_.add("ads", std::string(text), Origin::File);
    return readAdsInStretches({file, 0, text.size()}, {}, stretches);
  }

  // The ads as -long prints them, or the error.
  std::string reprinted(std::string_view text, std::size_t stretches = 1) {
    const Result<AdFile> file = read(text, stretches);
    if (!file) return file.error().message;
    std::string printed;
    for (const Ad& ad : file->ads) printed += toLongForm(ad) + '\n';
    return printed;
  }

 private:
  Sources sources_;
};

TEST_CASE_FIXTURE(AdTexts, "every form gives the same ads, however the file was saved") {
  for (const Sample& sample : kSamples) {
    const std::string_view text = sample.text;
    INFO(std::string(text));
    CHECK(read(text)->format == sample.format);
    CHECK(read(text)->warnings.empty());
    CHECK(reprinted(text) == kTwoAds);
    CHECK(reprinted(trimRight(text)) == kTwoAds);
    CHECK(reprinted(cat("\xEF\xBB\xBF", join(split(text, '\n'), "\r\n"))) == kTwoAds);
    CHECK(reprinted(cat("\n\n-- Schedd: ap.example.org : <192.0.2.1:9618>\n", text)) == kTwoAds);
  }
}

TEST_CASE_FIXTURE(AdTexts, "the number of threads makes no difference") {
  for (const Sample& sample : kSamples) {
    for (std::size_t stretches = 2; stretches < 9; ++stretches)
      CHECK(reprinted(sample.text, stretches) == kTwoAds);
  }
}

TEST_CASE_FIXTURE(AdTexts, "a file that is cut anywhere gives no more than it holds") {
  for (const Sample& sample : kSamples) {
    for (std::size_t size = 0; size < sample.text.size(); ++size) {
      const Result<AdFile> file = read(sample.text.substr(0, size));
      if (!file) continue;
      REQUIRE(file->ads.size() <= 2);
      for (const Ad& ad : file->ads) toLongForm(ad);
      REQUIRE(unreadableAttributes(*file).size() <= 1);
    }
  }
  const Result<AdFile> cut = read(kSamples[1].text.substr(0, kSamples[1].text.find("\"L\"")));
  REQUIRE(cut);
  CHECK(cut->warnings.size() == 1);
}

TEST_CASE_FIXTURE(AdTexts, "a history banner ends an ad") {
  CHECK(reprinted("A = 1\n*** Offset = 0 ClusterId = 1\nA = 2\n*** Offset = 9\n") == "A = 1\n\nA = 2\n\n");
}

TEST_CASE_FIXTURE(AdTexts, "what is not ads is refused, with the cause") {
  CHECK(reprinted("").empty());
  CHECK(reprinted("Dear all,\nthe pool is down.\n") == "this is not a file of ClassAds");
  CHECK(reprinted("\x1F\x8B\x08") == "ads is compressed; unpack it with gunzip");
  CHECK(reprinted("\xFF\xFEx") == "ads is UTF-16; save it as UTF-8");
  CHECK(reprinted(std::string("ELF\0\0", 5)) == "ads is a binary file, not ClassAds");
}

TEST_CASE_FIXTURE(AdTexts, "a value that does not parse is unknown, and is reported once it has been read") {
  const Result<AdFile> file = read("Good = 1\nBad = (1 +\n\n");
  REQUIRE(file);
  CHECK(evaluateAttribute("Good", file->ads.front()).toInteger() == 1);
  CHECK(unreadableAttributes(*file).empty());
  CHECK(evaluateAttribute("Bad", file->ads.front()).isUnknown());
  REQUIRE(unreadableAttributes(*file).size() == 1);
  CHECK(unreadableAttributes(*file).front().span.position().line == 2);
}

TEST_CASE_FIXTURE(AdTexts, "a bad value is reported at its first place, whichever ad is read first") {
  const Result<AdFile> file = read("Bad = (1 +\n\nBad = (1 +\n\n");
  REQUIRE(file);
  for (const std::size_t ad : {1, 0}) CHECK(evaluateAttribute("Bad", file->ads[ad]).isUnknown());
  REQUIRE(unreadableAttributes(*file).size() == 1);
  CHECK(unreadableAttributes(*file).front().span.position().line == 1);
}

TEST_CASE_FIXTURE(AdTexts, "setAll adds what an ad has, and not what was removed from it") {
  const Result<AdFile> file = read("A = 1\nB = 2\n");
  REQUIRE(file);
  const Ad more = Ad::fromText("B = 3\nC = 4");
  CHECK(toLongForm(AdBuilder(file->ads[0]).setAll(more).build()) == "A = 1\nB = 3\nC = 4\n");
  CHECK(toLongForm(AdBuilder(file->ads[0]).setAll(more.without("B")).build()) == "A = 1\nB = 2\nC = 4\n");
}

TEST_CASE_FIXTURE(AdTexts, "a list counts as an expression only if an item does") {
  const Result<AdFile> file = read("A = { 1,\"b\" }\nB = { 1,x }\nC = {1}[x] + {2}\nD = 4\n");
  REQUIRE(file);
  std::string visited;
  file->ads[0].forEachExpression([&visited](std::string_view name, const Expr&) { visited += name; });
  CHECK(visited == "BC");
}

TEST_CASE_FIXTURE(AdTexts, "ads share equal expressions, and each knows its own place") {
  const Result<AdFile> file = read("Start = a && bc\n\nStart = a && bc\n");
  REQUIRE(file);
  const Expr start = file->ads[1].find("START");
  CHECK(start.identity() == file->ads[0].find("Start").identity());
  CHECK(file->ads[1].spanOf("Start", start.child(1)).position() == Position{3, 14});
}

}  // namespace
}  // namespace condor_policy::classad
