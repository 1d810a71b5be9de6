// libFuzzer's entry point. FUZZ_TARGET names the target, so that one program serves for all.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "tools/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const char* const name = std::getenv("FUZZ_TARGET");
  for (const condor_policy::fuzz::Target& target : condor_policy::fuzz::allTargets()) {
    if (name == nullptr || target.name != name) continue;
    if (!target.run({reinterpret_cast<const char*>(data), size})) std::abort();
    return 0;
  }
  std::fputs("FUZZ_TARGET must name a folder of tools/fuzz/inputs\n", stderr);
  std::_Exit(2);
}
