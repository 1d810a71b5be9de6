// Replays expressions whose values were recorded from HTCondor. tools/compare-classads records fresh ones and
// names their file in CLASSAD_CASES.
#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/classad/ad_file.h"
#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"
#include "engine/classad/trace.h"
#include "engine/classad/unparse.h"

namespace condor_policy::classad {
namespace {

constexpr Context kRecordingContext = {.now = 1'800'000'000, .seed = 1};

std::vector<nlohmann::json> recordedCases() {
  const char* const path = std::getenv("CLASSAD_CASES");
  const char* const build = std::getenv("BUILD_DIR");
  std::ifstream file(path != nullptr ? path
                                     : cat(build != nullptr ? build : "build", "/cases/classad.jsonl"));
  std::vector<nlohmann::json> cases;
  for (std::string line; std::getline(file, line);) cases.push_back(nlohmann::json::parse(line));
  return cases;
}

std::optional<Ad> recordedAd(const nlohmann::json& recorded, const std::string& side, Sources& sources) {
  if (!recorded.contains(side)) return std::nullopt;
  const Result<AdFile> file = readAds(*sources.add(side, recorded[side], Origin::File));
  REQUIRE(file);
  return file->ads.empty() ? Ad() : file->ads.front();
}

bool isRecordedReal(double real, const nlohmann::json& recorded) {
  if (std::isnan(real)) return recorded == "nan";
  if (std::isinf(real)) return recorded == (real < 0 ? "-inf" : "inf");
  // pow() may differ in the last bit from one C library to another.
  return recorded.is_number() && std::fabs(real - recorded.get<double>()) <= 1e-15 * std::fabs(real);
}

bool isAsRecorded(const Value& value, const nlohmann::json& recorded) {
  if (recorded["type"] != std::string(typeName(value.type()))) return false;
  switch (value.type()) {
    case Type::Undefined:
    case Type::Error: return true;
    case Type::Boolean: return recorded["value"] == value.asBoolean();
    case Type::Integer: return recorded["value"] == value.asInteger();
    case Type::Real: return isRecordedReal(value.asReal(), recorded["value"]);
    case Type::String: return recorded["value"] == *value.toString();
    default: return recorded["value"] == unparse(value, Style::Old);
  }
}

TEST_CASE("recorded expressions have HTCondor's values, with and without a trace") {
  const std::vector<nlohmann::json> cases = recordedCases();
  REQUIRE(!cases.empty());
  Sources sources;
  for (const nlohmann::json& recorded : cases) {
    const std::string text = recorded["expr"];
    const std::string wanted =
        cat(recorded["type"].dump(), ' ', recorded.value("value", nlohmann::json()).dump());
    const auto expr = parse(text);
    if (!expr) {
      CHECK_MESSAGE(recorded["type"] == "syntax-error", cat(text, "  does not parse, but is ", wanted));
      continue;
    }
    const Ad my = recordedAd(recorded, "my", sources).value_or(Ad());
    const std::optional<Ad> other = recordedAd(recorded, "target", sources);
    const Ad* const target = other ? &*other : nullptr;
    const Value value = evaluate(*expr, my, target, kRecordingContext);
    const bool agrees = isAsRecorded(value, recorded);
    CHECK_MESSAGE(agrees, cat(text, "  gives ", unparse(value), ", not ", wanted));
    CHECK_MESSAGE(unparse(trace(*expr, my, target, kRecordingContext).value()) == unparse(value), text);
  }
}

TEST_CASE("every recorded expression parses back from its unparsed text") {
  for (const nlohmann::json& recorded : recordedCases()) {
    const auto expr = parse(recorded["expr"].get<std::string>());
    if (!expr) continue;
    const std::string text = unparse(*expr);
    const auto again = parse(text);
    REQUIRE_MESSAGE(again, text);
    const Value before = evaluate(*expr, {}, nullptr, kRecordingContext);
    CHECK_MESSAGE(evaluate(*again, {}, nullptr, kRecordingContext).type() == before.type(), text);
  }
}

}  // namespace
}  // namespace condor_policy::classad
