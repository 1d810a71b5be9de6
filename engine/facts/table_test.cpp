#include "engine/facts/table.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "engine/source/text.h"

namespace condor_policy::facts {

TEST_CASE("a row runs on over indented lines, and its spans leave out their end") {
  const std::string_view table =
      "# heading\na\t..\nB\t..8.6.0,9.0.0..\n\tx\n\ty\nb\t8.6.0..9.0.0\tz\tw\nc\t..\n";
  CHECK(allRows(table).size() == 4);
  CHECK(rowsNamed(table, "b").size() == 2);
  CHECK(findRow(table, "b", {8, 5, 9}).value().indentedLines() == "\tx\n\ty");
  CHECK(findRow(table, "b", {8, 6, 0}).value().columnsFrom(2) == "z\tw");
  CHECK(findRow(table, "b", {9, 0, 0}).value().column(2).empty());
  for (const std::string_view absent : {"", "#", "0", "bb", "d", "\tx"})
    CHECK(rowsNamed(table, absent).empty());
}

TEST_CASE("the search finds every row of every table, and no name has two rows for one release") {
  for (const std::string_view table : {data::attributes, data::defaults, data::knobs, data::placeholders,
                                       data::subsystems, data::templates}) {
    for (const Row& row : allRows(table)) {
      CAPTURE(std::string(row.name()));
      const std::vector<Row> rows = rowsNamed(table, toUpper(row.name()));
      for (const ReleaseSpan& span : row.releases()) {
        const CondorVersion version = span.first.value_or(CondorVersion(0, 0));
        CHECK(span.contains(version));
        CHECK(std::count_if(rows.begin(), rows.end(), [&](const Row& r) { return r.holdsIn(version); }) == 1);
      }
    }
  }
}

TEST_CASE("the tables end at the newest known release") {
  CHECK(data::knobs.find(cat("Newest release: ", CondorVersion::newestKnown().text(), "\n")) !=
        std::string_view::npos);
}

}  // namespace condor_policy::facts
