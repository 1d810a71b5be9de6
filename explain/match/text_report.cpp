#include <algorithm>
#include <cmath>

#include "engine/source/text.h"
#include "explain/match/report.h"

namespace condor_policy::explanation {
namespace {

constexpr std::size_t kLineWidth = 100;
constexpr std::size_t kRoomForExcerpt = 55;
constexpr std::string_view kDetailIndent = "     ";

std::string inBold(std::string_view text, Palette palette) {
  const std::string lines = wrap(text);
  return palette(Colour::Bold, trimRight(lines)) + "\n";
}

// A line of a config, or an attribute of an ad, in three parts around a term.
struct Excerpt {
  std::string before;
  std::string term;
  std::string after;

  std::size_t width() const { return displayWidth(before) + displayWidth(term) + displayWidth(after); }
};

Excerpt excerptOf(const Citation& citation) {
  if (const Span& span = citation.span) {
    const Span line = span.file->lineAt(span.begin);
    const std::size_t begin = std::min(span.begin - line.begin, line.text().size());
    const std::size_t end = std::min(span.end - line.begin, line.text().size());
    return {printable(trimLeft(line.text().substr(0, begin))),
            printable(line.text().substr(begin, end - begin)), printable(trimRight(line.text().substr(end)))};
  }
  const std::string_view whole = citation.expression;
  const std::size_t at = whole.find(citation.term);
  if (at == std::string_view::npos)
    return {printable(citation.name + " = ... "), printable(citation.term), " ..."};
  return {printable(cat(citation.name, " = ", whole.substr(0, at))), printable(citation.term),
          printable(whole.substr(at + citation.term.size()))};
}

// Keeps the name that is assigned and the term, and of the rest what there is room for.
void shorten(Excerpt& excerpt, std::size_t room) {
  const auto cutAtSpace = [](std::string& text, std::size_t most) {
    const std::size_t space = text.rfind(' ', most);
    if (text.size() > most + 4) text = text.substr(0, space != std::string::npos ? space : 0) + " ...";
  };
  if (excerpt.width() <= room) return;
  const std::size_t name = excerpt.before.find(" =");
  const std::size_t kept = name != std::string::npos && excerpt.before.find(' ') == name ? name + 3 : 0;
  if (displayWidth(excerpt.before + excerpt.term) + 4 > room && excerpt.before.size() > kept + 4) {
    excerpt.before = excerpt.before.substr(0, kept) + "... ";
    if (excerpt.after.size() > 4) excerpt.after = " ...";
  }
  if (excerpt.term.size() > kLineWidth && excerpt.term.find(' ') < kLineWidth)
    cutAtSpace(excerpt.term, kLineWidth);
  if (excerpt.width() > room)
    cutAtSpace(excerpt.after, room - std::min(room, displayWidth(excerpt.before + excerpt.term) + 4));
}

std::string renderCitations(const std::vector<Citation>& citations, Palette palette) {
  std::string text;
  std::string lastLine;
  for (const Citation& citation : citations) {
    std::string lead = printable(cat(kDetailIndent, citation.origin, ": "));
    if (displayWidth(lead) + kRoomForExcerpt > kLineWidth) {
      text += cat(trimRight(lead), "\n");
      lead = cat(kDetailIndent, "  ");
    }
    Excerpt excerpt = excerptOf(citation);
    shorten(excerpt, kLineWidth - displayWidth(lead));
    const std::string line = cat(lead, excerpt.before, excerpt.term, excerpt.after, "\n");
    if (line != lastLine || trim(lead).empty()) text += line;
    lastLine = line;

    // The label follows the caret if there is room, and otherwise goes under it.
    const std::size_t column = displayWidth(lead + excerpt.before);
    std::string marks = "^" + std::string(std::max<std::size_t>(displayWidth(excerpt.term), 1) - 1, '~');
    const std::string label = printable(join(citation.inputs, ", "));
    const std::size_t room = kLineWidth - std::min(kLineWidth, displayWidth(label));
    if (!label.empty()) {
      const std::size_t under = std::max(kDetailIndent.size(), std::min(column, room));
      marks += cat(column + marks.size() < room ? " " : "\n" + std::string(under, ' '), label);
    }
    text += cat(std::string(column, ' '), palette(Colour::Green, marks), "\n");
  }
  return text;
}

std::string renderCell(const Json& cell) {
  if (cell.kind() == JsonKind::String || cell.isNull()) return cell.string();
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
      if (cell.kind() == JsonKind::Integer || cell.kind() == JsonKind::Real) alignment[cells.size()] = 'r';
      cells.push_back(renderCell(cell));
    }
  }
  return table(rows, alignment, kDetailIndent) +
         (data.rowsLeftOut > 0 ? cat(kDetailIndent, "and ", data.rowsLeftOut, " more\n") : "");
}

std::string renderRemedy(const Remedy& remedy, bool hasNewGoal, Palette palette) {
  const std::string lead =
      printable(hasNewGoal ? cat(remedy.goal, ", ", remedy.action, ":") : cat("Or ", remedy.action, ":"));
  const bool fits = remedy.lines.size() == 1 && displayWidth(lead + remedy.lines.front()) + 2 <= kLineWidth;
  std::string text = lead;
  for (const std::string& line : remedy.lines) {
    text += cat(fits ? "  " : cat("\n", kDetailIndent), palette(Colour::Cyan, printable(line)));
  }
  return cat(text, "\n", wrap(cat("Replayed with that change, ", remedy.result, ". ", remedy.sideEffect)));
}

}  // namespace

std::string renderSteps(const std::vector<ReasoningStep>& steps, Palette palette) {
  std::string text;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const ReasoningStep& step = steps[index];
    text += wrap(step.text, cat(index + 1, ". ")) + renderCitations(step.citations, palette);
    if (step.table && !step.table->rows.empty()) text += renderTable(*step.table);
    for (const std::string& remark : step.remarks) text += wrap(remark, "   ");
  }
  return text;
}

std::string renderText(const Explanation& answer, Palette palette) {
  std::string text = inBold(answer.verdict, palette);
  if (!answer.steps.empty()) text += "\n" + renderSteps(answer.steps, palette);
  std::string_view goal;
  for (const Remedy& remedy : answer.remedies) {
    text += "\n" + renderRemedy(remedy, remedy.goal != goal, palette);
    goal = remedy.goal;
  }
  if (answer.assumptions.empty()) return text;
  text += "\nAssuming that:\n";
  for (const std::string& assumption : answer.assumptions) text += wrap(assumption, "  - ");
  return text;
}

}  // namespace condor_policy::explanation
