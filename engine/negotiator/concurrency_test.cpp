#include "engine/negotiator/concurrency.h"

#include <doctest/doctest.h>

namespace condor_policy::negotiator {

TEST_CASE("a limit's size comes from its own knob, then its set's, then the default") {
  LimitSizes sizes;
  CHECK(sizes.sizeOf("lic.cad") > 1e6);
  sizes.set("CONCURRENCY_LIMIT_DEFAULT", 7);
  CHECK(sizes.sizeOf("lic.cad") == 7);
  sizes.set("CONCURRENCY_LIMIT_DEFAULT_LIC", 3);
  CHECK(sizes.sizeOf("lic.cad") == 3);
  CHECK(sizes.sizeOf("lic") == 7);
  sizes.set("LIC.CAD_LIMIT", 1);
  CHECK(sizes.sizeOf("lic.cad") == 1);
}

TEST_CASE("a job needs room in every limit that it names") {
  LimitSizes sizes;
  sizes.set("DB_LIMIT", 3);
  LimitUsage usage;
  usage.charge("DB:2, other");
  CHECK(!usage.firstFull("other,db", sizes));
  const FullLimit full = usage.firstFull("other,Db:1.5", sizes).value_or(FullLimit());
  CHECK(full.name == "db");
  CHECK(full.inUse == 2);
  CHECK(full.wanted == 1.5);
}

TEST_CASE("malformed limits are ignored, and an amount that is not positive is 1") {
  LimitSizes sizes;
  sizes.set("CONCURRENCY_LIMIT_DEFAULT", 0);
  CHECK(!LimitUsage().firstFull("a-b, 9x, a.b.c", sizes));
  CHECK(LimitUsage().firstFull("a:-4", sizes).value_or(FullLimit()).wanted == 1);
}

}  // namespace condor_policy::negotiator
