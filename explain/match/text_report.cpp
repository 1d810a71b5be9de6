#include <algorithm>
#include <cmath>

#include "engine/source/text.h"
#include "explain/match/report.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kLineWidth = 100;
constexpr std::size_t kWholeExpression = 60;
constexpr std::string_view kDetailIndent = "     ";

std::string inBold(std::string_view text, Palette palette) {
  const std::string lines = wrap(text);
  return palette(Colour::Bold, trimRight(lines)) + "\n";
}

// The line with its caret, for a term that has no place in a file. Of a long expression only the term is
// kept.
std::string excerptOfText(const Citation& citation, const std::string& prefix, Palette palette) {
  const std::string& whole = citation.expression;
  const std::size_t at = whole.find(citation.term);
  const std::size_t end = at + citation.term.size();
  const bool keepsAll = at != std::string::npos && whole.size() <= kWholeExpression;
  const std::string before = cat(citation.name, " = ", keepsAll ? whole.substr(0, at) : at > 0 ? "... " : "");
  const std::string rest = keepsAll ? whole.substr(end) : end < whole.size() ? " ..." : "";
  std::string line = cat(before, citation.term, rest);
  std::replace(line.begin(), line.end(), '\n', ' ');
  const SourceFile text("", Contents::of(std::move(line)), Origin::BuiltIn);
  return renderExcerpt({&text, before.size(), before.size() + citation.term.size()}, prefix, {}, palette);
}

std::string renderCitations(const std::vector<Citation>& citations, Palette palette) {
  std::string text;
  std::string lastLine;
  for (const Citation& citation : citations) {
    const std::string prefix = cat(kDetailIndent, citation.origin, ": ");
    const auto excerptIn = [&](Palette colours) {
      return citation.span ? renderExcerpt(citation.span, prefix, {}, colours)
                           : excerptOfText(citation, prefix, colours);
    };
    const std::string excerpt = excerptIn(palette);
    const std::vector<std::string_view> lines = split(excerpt, '\n');
    if (lines.size() < 2) continue;
    if (lines[0] != lastLine) text += cat(lines[0], "\n");
    lastLine = lines[0];

    // The label follows the caret if there is room, and otherwise goes under it.
    const std::string label = printable(join(citation.inputs, ", "));
    const std::string plain = excerptIn({});
    const std::string_view caret = split(plain, '\n')[1];
    const std::size_t room = kLineWidth - std::min(kLineWidth, displayWidth(label));
    const std::size_t under = std::max(kDetailIndent.size(), std::min(caret.find('^'), room));
    const std::string gap = caret.size() < room ? " " : "\n" + std::string(under, ' ');
    text += cat(lines[1], label.empty() ? "" : gap + palette(Colour::Green, label), "\n");
  }
  return text;
}

std::string renderCell(const Json& cell) {
  if (cell.kind() == Json::Kind::String || cell.isNull()) return cell.string();
  const double number = cell.number();
  return formatNumber(std::abs(number) < 1e9 && std::abs(number) > 1e-3 ? std::round(number * 1e6) / 1e6
                                                                        : number);
}

std::string renderTable(const Table& data) {
  std::vector<std::vector<std::string>> rows = {data.columns};
  std::string alignment(data.columns.size(), 'l');
  for (const std::vector<Json>& row : data.rows) {
    std::vector<std::string>& cells = rows.emplace_back();
    for (const Json& cell : row) {
      if (cell.kind() == Json::Kind::Integer || cell.kind() == Json::Kind::Real)
        alignment[cells.size()] = 'r';
      cells.push_back(renderCell(cell));
    }
  }
  return table(rows, alignment, kDetailIndent) +
         (data.rowsLeftOut > 0 ? cat(kDetailIndent, "and ", data.rowsLeftOut, " more\n") : "");
}

std::string renderRemedy(const Remedy& remedy, bool isFirst, Palette palette) {
  const std::string lead =
      printable(isFirst ? cat(remedy.goal, ", ", remedy.action, ":") : cat("Or ", remedy.action, ":"));
  const bool fits = remedy.lines.size() == 1 && displayWidth(lead + remedy.lines.front()) + 2 <= kLineWidth;
  std::string text = lead;
  for (const std::string& line : remedy.lines) {
    text += cat(fits ? "  " : cat("\n", kDetailIndent), palette(Colour::Cyan, printable(line)));
  }
  return cat(text, "\n", wrap(cat("Replayed with that change, ", remedy.result, ". ", remedy.sideEffect)));
}

}  // namespace

std::string renderSteps(const std::vector<Step>& steps, Palette palette) {
  std::string text;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    text += wrap(step.text, cat(index + 1, ". ")) + renderCitations(step.citations, palette);
    if (step.table && !step.table->rows.empty()) text += renderTable(*step.table);
    for (const std::string& remark : step.remarks) text += wrap(remark, "   ");
  }
  return text;
}

std::string renderText(const Explanation& answer, Palette palette) {
  std::string text = inBold(answer.verdict, palette);
  if (!answer.steps.empty()) text += "\n" + renderSteps(answer.steps, palette);
  for (const Remedy& remedy : answer.remedies) {
    text += "\n" + renderRemedy(remedy, &remedy == &answer.remedies.front(), palette);
  }
  if (answer.assumptions.empty()) return text;
  text += "\nAssuming that:\n";
  for (const std::string& assumption : answer.assumptions) text += wrap(assumption, "  - ");
  return text;
}

}  // namespace condor_policy::explanation
