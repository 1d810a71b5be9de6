#include "tools/fuzz/targets.h"

#include <doctest/doctest.h>

#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::fuzz {
namespace {

TEST_CASE("the seeds, and every input that once showed a fault") {
  for (const Target& target : allTargets()) {
    const std::string folder = cat("tools/fuzz/inputs/", target.name);
    const Result<std::vector<std::string>> names = realFileSystem().list(folder);
    REQUIRE_MESSAGE(names, folder);
    for (const std::string& name : *names) {
      const std::string path = joinPath(folder, name);
      const Result<Contents> input = realFileSystem().read(path);
      REQUIRE_MESSAGE(input, path);
      CHECK_MESSAGE(target.run(input->text), path);
    }
  }
}

}  // namespace
}  // namespace condor_policy::fuzz
