#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// One self-contained HTML page, built from top to bottom. It has no script and loads nothing, and every text
// that is given to it stays text.
namespace condor_policy::page {

struct ChartSeries {
  std::string name;
  // One for each of the chart's periods.
  std::vector<double> amounts;
};

// A stretch of a timeline, in seconds from its start.
struct Stretch {
  std::int64_t from = 0;
  std::int64_t to = 0;
  // Its row and its colour.
  std::string kind;
  // Shown on pointing at it.
  std::string detail;
};

class HtmlPage {
 public:
  explicit HtmlPage(std::string_view title);

  void heading(std::string_view text);
  // The answer, set off from the rest.
  void lead(std::string_view text);
  void paragraph(std::string_view text);
  void bullets(const std::vector<std::string>& items);
  void preformatted(std::string_view text);
  // Each a number and what it counts.
  void figures(const std::vector<std::pair<std::string, std::string>>& items);
  // The first row has the headings. `alignment` is as for the terminal's table(). With `bars`, one for each
  // further row, a last column draws them to scale.
  void table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment = {},
             const std::vector<double>& bars = {});
  // A column for each period. Past the colours that can be told apart, the last series are added up as
  // "other".
  void stackedColumns(const std::vector<std::string>& periods, std::vector<ChartSeries> series,
                      std::string_view unit);
  // A row for each of `kinds` that occurs. `ticks` label the axis at equal distances, from its start to its
  // end.
  void timeline(const std::vector<Stretch>& stretches, const std::vector<std::string>& kinds,
                const std::vector<std::string>& ticks);

  std::string finish() &&;

 private:
  void element(std::string_view tag, std::string_view text, std::string_view style = {});

  std::string html_;
};

// Safe within an element and within an attribute's quotes.
std::string escapeHtml(std::string_view text);

}  // namespace condor_policy::page
