#include <doctest/doctest.h>

#include "explain/page/html_page.h"
#include "explain/page/spreadsheet.h"

namespace condor_policy::page {
namespace {

TEST_CASE("no text that a page is given becomes markup") {
  const std::string evil = "\"'><img src=x>&lt;\xff";
  HtmlPage page(evil);
  page.heading(evil);
  page.lead(evil);
  page.bullets({evil});
  page.preformatted(evil);
  page.figures({{evil, evil}});
  page.table({{evil}, {evil}}, "l", {1});
  page.stackedColumns({evil}, {{evil, {2}}}, evil);
  page.timeline({{0, 5, evil, evil}}, {evil}, {evil, evil});
  const std::string html = std::move(page).finish();
  CHECK(html.find("<img") == std::string::npos);
  CHECK(html.find('\xff') == std::string::npos);
  CHECK(html.find("&quot;&#39;&gt;&lt;img src=x&gt;&amp;lt;") != std::string::npos);
}

TEST_CASE("series past the last colour are added up") {
  HtmlPage page("t");
  page.stackedColumns({"day"}, std::vector<ChartSeries>(10, {"cause", {1}}), "hours");
  CHECK(std::move(page).finish().find("day, other: 3 hours") != std::string::npos);
}

TEST_CASE("a spreadsheet gets text as text and numbers as numbers") {
  using Text = std::string;
  CHECK(
      renderCsv({{Text(" =1+1"), Text("a,\"b\"\nc"), Text("007"), Text("x;@y"), {}, 0.00001, 120.0, 2.5}}) ==
      "\xEF\xBB\xBF\"' =1+1\",\"a,\"\"b\"\" c\",\"'007\",\"x;'@y\",,0,120,2.5\r\n");
}

}  // namespace
}  // namespace condor_policy::page
