#include "engine/source/terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/source/secrets.h"
#include "engine/source/text.h"

namespace condor_policy {
namespace {

// Spaces, joiners and direction marks, which look like nothing or reorder what is around them.
bool isInvisible(llvm::UTF32 code) {
  return code == 0xA0 || code == 0xAD || (code >= 0x2000 && code <= 0x200F) ||
         (code >= 0x2028 && code <= 0x202F) || (code >= 0x205F && code <= 0x206F) || code == 0xFEFF;
}

std::string hexDigits(unsigned number, std::size_t digits) {
  const std::string hex = llvm::utohexstr(number);
  return std::string(digits - std::min(digits, hex.size()), '0') + hex;
}

}  // namespace

std::string Palette::operator()(Colour colour, std::string_view text) const {
  constexpr std::array<std::string_view, 6> kCodes = {"1", "2", "1;31", "1;32", "1;35", "1;36"};
  if (!enabled) return std::string(text);
  return cat("\x1b[", kCodes[static_cast<std::size_t>(colour)], "m", text, "\x1b[0m");
}

std::string printable(std::string_view text) {
  const std::string shown = hideSecrets(text);
  text = shown;
  std::string result;
  const auto* at = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* const end = at + text.size();
  while (at < end) {
    const llvm::UTF8* const start = at;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&at, end, &code, llvm::strictConversion) != llvm::conversionOK) {
      result += cat("<", hexDigits(*start, 2), ">");
      at = start + 1;
    } else if (code == '\t' || code == '\n') {
      result += ' ';
    } else if (isInvisible(code) || !llvm::sys::unicode::isPrintable(static_cast<int>(code))) {
      result += cat("<U+", hexDigits(code, 4), ">");
    } else {
      result.append(start, at);
    }
  }
  return result;
}

std::size_t displayWidth(std::string_view text) {
  const int width = llvm::sys::unicode::columnWidthUTF8({text.data(), text.size()});
  return width < 0 ? text.size() : static_cast<std::size_t>(width);
}

std::string wrap(std::string_view text, std::string_view lead, std::size_t width) {
  const std::size_t indent = displayWidth(lead);
  const std::string safe = printable(text);
  std::string result(lead);
  std::size_t column = indent;
  for (const std::string_view word : splitAny(safe, " ")) {
    if (column > indent && column + 1 + displayWidth(word) > width) {
      result += "\n" + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      result += ' ';
      ++column;
    }
    result += word;
    column += displayWidth(word);
  }
  return result + "\n";
}

std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment,
                  std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], displayWidth(printable(row[i])));
  }
  std::string result;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - displayWidth(cell), ' ');
      line +=
          i < alignment.size() && alignment[i] == 'r' ? cat(padding, cell, "  ") : cat(cell, padding, "  ");
    }
    result += cat(trimRight(line), "\n");
  }
  return result;
}

std::string bar(double amount, double full, std::size_t width) {
  if (!(amount > 0 && full > 0)) return {};
  const double length = std::round(std::fmin(amount / full, 1.0) * static_cast<double>(width));
  return std::string(std::max<std::size_t>(static_cast<std::size_t>(length), 1), '#');
}

}  // namespace condor_policy
