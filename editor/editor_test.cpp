#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "editor/positions.h"
#include "editor/roots.h"

namespace condor_policy::editor {
namespace {

std::size_t offsetAt(std::string_view text, int line, int character) {
  return offsetOf(Json::object({{"line", line}, {"character", character}}), text, CodeUnit::Utf16);
}

TEST_CASE("a position outside the text, or inside a character, is the nearest before it") {
  constexpr std::string_view kText = "a\xF0\x9F\x98\x80z\r\nb";
  CHECK_EQ(offsetAt(kText, 0, 2), 1);
  CHECK_EQ(offsetAt(kText, 0, 3), 5);
  CHECK_EQ(offsetAt(kText, 0, 99), 6);
  CHECK_EQ(offsetAt(kText, 1, 0), 8);
  CHECK_EQ(offsetAt(kText, 5, 0), kText.size());
}

TEST_CASE("a byte of Latin-1, or of a character cut short, counts as one") {
  CHECK_EQ(countUnits("caf\xE9 x", CodeUnit::Utf16), 6);
  CHECK_EQ(countUnits("\xF0\x9F", CodeUnit::Utf32), 2);
}

TEST_CASE("URIs") {
  CHECK_EQ(uriOfPath("/a b/\xC3\xA9#%.conf"), "file:///a%20b/%C3%A9%23%25.conf");
  CHECK_EQ(pathOfUri("file:///a%20b/%c3%a9%23%25%2"), "/a b/\xC3\xA9#%%2");
  CHECK_EQ(pathOfUri("file://localhost/a/../b%41"), "/bA");
  CHECK_EQ(pathOfUri("file:/a"), "/a");
  CHECK_FALSE(pathOfUri("file://elsewhere/a"));
  CHECK_FALSE(pathOfUri("untitled:Untitled-1"));
}

TEST_CASE("the folder that a file is linted with") {
  namespace fs = std::filesystem;
  const fs::path top = fs::temp_directory_path() / cat("condor-policy-roots-", std::random_device()());
  for (const char* name : {"repo/.git/HEAD", "repo/pool/.condor-policy.yaml", "etc/condor_config"}) {
    fs::create_directories((top / name).parent_path());
    std::ofstream(top / name) << "\n";
  }
  const auto rootOf = [&top](const char* path, const char* workspace = "elsewhere") {
    const LintRoot root = rootOfConfig(top / path, {top / workspace});
    return fs::path(normalPath(joinPath(root.folder, root.operand))).lexically_relative(top).string();
  };
  CHECK_EQ(rootOf("repo/pool/a/b.conf", "repo/pool/a"), "repo/pool");
  CHECK_EQ(rootOf("repo/a/b.conf"), "repo");
  CHECK_EQ(rootOf("repo/a/b.conf", "repo/a"), "repo/a");
  CHECK_EQ(rootOf("etc/more/b.conf"), "etc");
  CHECK_EQ(rootOf("ce/config.d/10-a", "ce/config.d"), "ce");
  CHECK_EQ(rootOf("loose/b.conf"), "loose/b.conf");
  fs::remove_all(top);
}

}  // namespace
}  // namespace condor_policy::editor
