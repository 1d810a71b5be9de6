#include "explain/page/spreadsheet.h"

#include <array>
#include <cstdio>

#include "engine/source/terminal.h"
#include "engine/source/text.h"

namespace condor_policy::page {
namespace {

bool opensFormula(std::string_view text) {
  text = trimLeft(text);
  return !text.empty() && std::string_view("=+-@").find(text[0]) != std::string_view::npos;
}

std::string csvText(std::string_view given) {
  const std::string text = printable(given);
  std::string cell = opensFormula(text) || parseReal(text) ? "\"'" : "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    cell += text[at] == '"' ? "\"\"" : cat(text[at]);
    // Where the list separator is a semicolon, a spreadsheet starts a new cell there, whatever the quotes.
    if (text[at] == ';' && opensFormula(std::string_view(text).substr(at + 1))) cell += '\'';
  }
  return cell + '"';
}

// Never with an exponent.
std::string csvNumber(double number) {
  std::array<char, 400> digits = {};
  std::snprintf(digits.data(), digits.size(), "%.4f", number);
  std::string text = digits.data();
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::string renderCsv(const std::vector<std::vector<SheetCell>>& rows) {
  std::string csv = "\xEF\xBB\xBF";
  for (const std::vector<SheetCell>& row : rows) {
    for (const SheetCell& cell : row) {
      if (&cell != row.data()) csv += ',';
      if (const auto* text = std::get_if<std::string>(&cell); text != nullptr && !text->empty())
        csv += csvText(*text);
      if (const auto* number = std::get_if<double>(&cell)) csv += csvNumber(*number);
    }
    csv += "\r\n";
  }
  return csv;
}

}  // namespace condor_policy::page
