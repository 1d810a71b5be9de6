#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace condor_policy {

enum class Colour { Bold, Dim, Red, Green, Magenta, Cyan };

// Colours text, or with `enabled` false leaves it alone.
struct Palette {
  bool enabled = false;

  std::string operator()(Colour colour, std::string_view text) const;
};

// One line that is safe on a terminal: tabs and line ends become spaces, and other control characters,
// invisible characters and stray bytes are spelt out, as <U+00A0> or <FF>. All text from the input goes
// through this.
std::string printable(std::string_view text);

// The columns that printable text takes.
std::size_t displayWidth(std::string_view text);

// Fills lines of at most `width` columns, each ending in a newline. The first starts with `lead`, and the
// others are indented as far. The text is made printable.
std::string wrap(std::string_view text, std::string_view lead = {}, std::size_t width = 100);

// Lays out rows in columns two spaces apart. `alignment` has an 'l' or 'r' for each column, 'l' where it is
// short. The cells are made printable.
std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment = {},
                  std::string_view indent = {});

// A bar of '#' that is `width` long when the amount is `full`, and never empty for an amount above zero.
std::string bar(double amount, double full, std::size_t width);

}  // namespace condor_policy
