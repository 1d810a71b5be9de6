#include "explain/page/html_page.h"

#include <algorithm>

#include "engine/source/terminal.h"
#include "engine/source/text.h"

namespace condor_policy::page {
namespace {

// The policy is a second guard: were some text not escaped, it still could neither run nor load anything.
constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --ink: #1c2430; --dim: #5b6675; --line: #d9dee5; --paper: #fff; --panel: #f3f5f8; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6e9ee; --dim: #a0aab8; --line: #39414d; --paper: #14181e; --panel: #1f252e; }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: 0 0 1rem; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
.lead { font-size: 1.1rem; background: var(--panel); border-left: 4px solid #0072b2; padding: .7rem 1rem; }
pre { background: var(--panel); padding: .7rem 1rem; white-space: pre-wrap; font-size: 13px; }
.figures { display: flex; flex-wrap: wrap; gap: .7rem; }
.figures div { flex: 1 1 8rem; background: var(--panel); padding: .6rem 1rem; color: var(--dim); }
.figures b { display: block; font-size: 1.6rem; color: var(--ink); }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .25rem .6rem; border-bottom: 1px solid var(--line);
  min-width: 5rem; }
th { color: var(--dim); font-weight: 600; white-space: nowrap; }
.r { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; width: 5rem; }
.bar { width: 22%; vertical-align: middle; }
.bar i { display: block; height: .7rem; background: #0072b2; }
svg { width: 100%; min-width: 40rem; height: auto; font-size: 12px; }
svg text { fill: var(--dim); }
svg line { stroke: var(--line); }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; padding: 0; list-style: none; }
.legend i { display: inline-block; width: .8rem; height: .8rem; margin-right: .4rem; }
</style>
)";

}  // namespace

std::string escapeHtml(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    switch (c) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += c;
    }
  }
  return safe;
}

HtmlPage::HtmlPage(std::string_view title) : html_(kHead) {
  element("title", title);
  html_ += "</head>\n<body>\n";
  element("h1", title);
}

void HtmlPage::element(std::string_view tag, std::string_view text, std::string_view style) {
  html_ += cat('<', tag, style.empty() ? "" : cat(" class=\"", style, '"'), '>', escapeHtml(text), "</", tag,
               ">\n");
}

void HtmlPage::heading(std::string_view text) { element("h2", text); }

void HtmlPage::lead(std::string_view text) { element("p", text, "lead"); }

void HtmlPage::paragraph(std::string_view text) { element("p", text); }

void HtmlPage::bullets(const std::vector<std::string>& items) {
  html_ += "<ul>\n";
  for (const std::string& item : items) element("li", item);
  html_ += "</ul>\n";
}

void HtmlPage::preformatted(std::string_view text) {
  html_ += "<pre>";
  for (const std::string_view line : split(trimRight(text), '\n')) html_ += escapeHtml(line) + '\n';
  html_ += "</pre>\n";
}

void HtmlPage::figures(const std::vector<std::pair<std::string, std::string>>& items) {
  html_ += "<div class=\"figures\">\n";
  for (const auto& [number, what] : items)
    html_ += cat("<div><b>", escapeHtml(number), "</b> ", escapeHtml(what), "</div>\n");
  html_ += "</div>\n";
}

void HtmlPage::table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment,
                     const std::vector<double>& bars) {
  const double longest = bars.empty() ? 0 : std::ranges::max(bars);
  html_ += "<div class=\"wide\"><table>\n";
  for (std::size_t row = 0; row < rows.size(); ++row) {
    html_ += "<tr>";
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      element(row == 0 ? "th" : "td", rows[row][column],
              column < alignment.size() && alignment[column] == 'r' ? "r" : "");
    }
    if (longest > 0 && row == 0) html_ += "<td></td>";
    if (longest > 0 && row > 0)
      html_ += cat("<td class=\"bar\"><i style=\"width:", static_cast<int>(bars.at(row - 1) / longest * 100),
                   "%\"></i></td>");
    html_ += "</tr>\n";
  }
  html_ += "</table></div>\n";
}

std::string HtmlPage::finish() && { return std::move(html_) + "</body>\n</html>\n"; }

}  // namespace condor_policy::page
