#include <algorithm>
#include <array>
#include <cmath>

#include "engine/source/text.h"
#include "explain/page/html_page.h"

namespace condor_policy::page {
namespace {

// Okabe and Ito's, which the colour-blind can tell apart, and grey for the rest.
constexpr std::array kChartColours = {"#0072b2", "#d55e00", "#009e73", "#e69f00",
                                      "#cc79a7", "#56b4e9", "#f0e442", "#999999"};
constexpr double kChartWidth = 960;

double toTenths(double number) { return std::round(number * 10) / 10; }

// Without the noise that sums of fractions gather.
std::string shortAmount(double amount) {
  const double scale = amount > 0 ? std::pow(10, std::max(2 - std::floor(std::log10(amount)), 0.0)) : 1;
  return formatNumber(std::round(amount * scale) / scale);
}

std::string openChart(double height, std::string_view label) {
  return cat("<div class=\"wide\"><svg role=\"img\" aria-label=\"", escapeHtml(label), "\" viewBox=\"0 0 ",
             kChartWidth, ' ', height, "\">\n");
}

std::string svgText(double x, double y, std::string_view anchor, std::string_view text) {
  return cat("<text x=\"", toTenths(x), "\" y=\"", toTenths(y), "\" text-anchor=\"", anchor, "\">",
             escapeHtml(text), "</text>\n");
}

std::string svgLine(double x1, double y1, double x2, double y2) {
  return cat("<line x1=\"", toTenths(x1), "\" y1=\"", toTenths(y1), "\" x2=\"", toTenths(x2), "\" y2=\"",
             toTenths(y2), "\"/>\n");
}

std::string svgBox(double x, double y, double width, double height, std::size_t colour,
                   std::string_view detail) {
  return cat("<rect x=\"", toTenths(x), "\" y=\"", toTenths(y), "\" width=\"", toTenths(width),
             "\" height=\"", toTenths(height), "\" fill=\"", kChartColours.at(colour % kChartColours.size()),
             "\"><title>", escapeHtml(detail), "</title></rect>\n");
}

// 1, 2 or 5 times a power of ten, so that at most five steps reach the top.
double gridStep(double top) {
  const double power = std::pow(10, std::floor(std::log10(top / 5)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * 5 >= top) return factor * power;
  }
  return 10 * power;
}

void foldIntoOther(std::vector<ChartSeries>& series) {
  while (series.size() > kChartColours.size()) {
    ChartSeries& other = series[kChartColours.size() - 1];
    other.name = "other";
    for (std::size_t i = 0; i < other.amounts.size(); ++i) other.amounts[i] += series.back().amounts.at(i);
    series.pop_back();
  }
}

}  // namespace

void HtmlPage::stackedColumns(const std::vector<std::string>& periods, std::vector<ChartSeries> series,
                              std::string_view unit) {
  constexpr double kLeft = 70;
  constexpr double kTop = 28;
  constexpr double kBottom = 270;
  constexpr double kLabelWidth = 130;
  foldIntoOther(series);
  std::vector<double> totals(periods.size());
  for (const ChartSeries& one : series) {
    for (std::size_t i = 0; i < totals.size(); ++i) totals[i] += one.amounts.at(i);
  }
  const double most = totals.empty() ? 0 : std::ranges::max(totals);
  if (!(most > 0)) return;
  const double step = gridStep(most);
  const auto steps = static_cast<int>(std::ceil(most / step));
  const double scale = (kBottom - kTop) / (steps * step);
  html_ += openChart(kBottom + 26, unit) + svgText(0, 12, "start", unit);
  for (int i = 0; i <= steps; ++i) {
    const double y = kBottom - i * step * scale;
    html_ += svgLine(kLeft, y, kChartWidth, y) + svgText(kLeft - 8, y + 4, "end", shortAmount(i * step));
  }
  const double pitch = (kChartWidth - kLeft) / static_cast<double>(periods.size());
  const double width = std::min(pitch * 0.8, 90.0);
  const auto labelEvery = static_cast<std::size_t>(std::ceil(kLabelWidth / pitch));
  for (std::size_t i = 0; i < periods.size(); ++i) {
    const double middle = kLeft + pitch * (static_cast<double>(i) + 0.5);
    double y = kBottom;
    for (std::size_t k = 0; k < series.size(); ++k) {
      const double amount = series[k].amounts[i];
      if (amount <= 0) continue;
      y -= amount * scale;
      html_ += svgBox(middle - width / 2, y, width, amount * scale, k,
                      cat(periods[i], ", ", series[k].name, ": ", shortAmount(amount), ' ', unit));
    }
    if (i % labelEvery == 0 && middle + kLabelWidth / 2 <= kChartWidth)
      html_ +=
          svgLine(middle, kBottom, middle, kBottom + 5) + svgText(middle, kBottom + 19, "middle", periods[i]);
  }
  html_ += "</svg></div>\n<ul class=\"legend\">\n";
  for (std::size_t k = 0; k < series.size(); ++k)
    html_ += cat("<li><i style=\"background:", kChartColours.at(k), "\"></i>", escapeHtml(series[k].name),
                 "</li>\n");
  html_ += "</ul>\n";
}

void HtmlPage::timeline(const std::vector<Stretch>& stretches, const std::vector<std::string>& kinds,
                        const std::vector<std::string>& ticks) {
  constexpr double kLeft = 110;
  constexpr double kRight = kChartWidth - 4;
  constexpr double kRowHeight = 30;
  constexpr double kThinnest = 3;
  std::int64_t length = 1;
  for (const Stretch& stretch : stretches) length = std::max(length, stretch.to);
  const double scale = (kRight - kLeft) / static_cast<double>(length);
  std::string rows;
  double y = 0;
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    std::string boxes;
    for (const Stretch& stretch : stretches) {
      if (stretch.kind != kinds[k]) continue;
      boxes += svgBox(kLeft + static_cast<double>(stretch.from) * scale, y + 5,
                      std::max(static_cast<double>(stretch.to - stretch.from) * scale - 1, kThinnest),
                      kRowHeight - 10, k, stretch.detail);
    }
    if (boxes.empty()) continue;
    rows += svgText(kLeft - 8, y + 19, "end", kinds[k]) + boxes;
    y += kRowHeight;
  }
  if (rows.empty()) return;
  html_ += openChart(y + 24, "timeline");
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    const double x = kLeft + (kRight - kLeft) * static_cast<double>(i) /
                                 static_cast<double>(std::max<std::size_t>(ticks.size() - 1, 1));
    const char* const anchor = i == 0 ? "start" : i + 1 == ticks.size() ? "end" : "middle";
    html_ += svgLine(x, 0, x, y + 4) + svgText(x, y + 18, anchor, ticks[i]);
  }
  html_ += rows + "</svg></div>\n";
}

}  // namespace condor_policy::page
