#include "engine/classad/same_bytes.h"

#include <doctest/doctest.h>

#include <string>

namespace condor_policy::classad {
namespace {

TEST_CASE("a difference is seen at every place of a text of any size") {
  for (std::size_t size = 0; size <= 70; ++size) {
    const std::string text(size, 'a');
    CHECK(sameBytes(text, std::string(size, 'a')));
    CHECK(startsWithBytes(text + 'b', text));
    CHECK_FALSE(startsWithBytes(text, text + 'a'));
    for (std::size_t at = 0; at < size; ++at)
      CHECK_FALSE(sameBytes(text, std::string(text).replace(at, 1, "b")));
  }
}

}  // namespace
}  // namespace condor_policy::classad
