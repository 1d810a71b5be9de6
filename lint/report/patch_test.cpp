#include "lint/report/patch.h"

#include <doctest/doctest.h>

namespace condor_policy::lint {

TEST_CASE("changes far apart are separate hunks, and near ones share one") {
  CHECK(unifiedDiff("f", "a\n1\n2\n3\n4\n5\n6\n7\nb\n8\nc\n", "A\n1\n2\n3\n4\n5\n6\n7\n8\nc\nd\n") ==
        "--- f\n+++ f\n"
        "@@ -1,4 +1,4 @@\n-a\n+A\n 1\n 2\n 3\n"
        "@@ -6,6 +6,6 @@\n 5\n 6\n 7\n-b\n 8\n c\n+d\n");
}

TEST_CASE("a patch keeps line ends, and marks a missing last one") {
  CHECK(unifiedDiff("my file", "a\r\nb", "a\r\nB") ==
        "--- my file\t\n+++ my file\t\n@@ -1,2 +1,2 @@\n a\r\n"
        "-b\n\\ No newline at end of file\n+B\n\\ No newline at end of file\n");
  CHECK(unifiedDiff("f", "a\n", "") == "--- f\n+++ f\n@@ -1,1 +0,0 @@\n-a\n");
}

}  // namespace condor_policy::lint
