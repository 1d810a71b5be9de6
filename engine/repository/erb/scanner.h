// What the parsers of Ruby and of Puppet's language share. After a failure the code seems to have ended, so
// that every loop stops.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "engine/repository/erb/syntax.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {

template <typename... Parts>
std::vector<RubySyntax> partsOf(Parts&&... parts) {
  std::vector<RubySyntax> all;
  (all.push_back(std::forward<Parts>(parts)), ...);
  return all;
}

class Scanner {
 public:
  Scanner(const Scanner&) = delete;
  virtual ~Scanner() = default;

 protected:
  struct Infix {
    std::string_view sign;
    int strength;
  };
  // Counts one level of the parser's recursion while it lives.
  class NestingLevel {
   public:
    explicit NestingLevel(Scanner& scanner);
    NestingLevel(const NestingLevel&) = delete;
    ~NestingLevel() { --scanner_.depth_; }

   private:
    Scanner& scanner_;
  };

  explicit Scanner(const Script& script) : script_(script), code_(script.code.str()) {}

  // Passes spaces and comments, and in Puppet's language line ends.
  virtual void skipBlanks() = 0;
  virtual RubySyntax operand() = 0;
  virtual RubySyntax condition() = 0;
  // What follows a condition or an `else`.
  virtual RubySyntax armBody() = 0;
  // At what may start an interpolation within a string: its value, or nothing if it is plain text.
  virtual std::optional<RubySyntax> interpolation() = 0;
  // What a backslash and this character stand for in a double-quoted string.
  virtual std::string escaped(char c) const = 0;

  char peek(std::size_t ahead = 0) const;
  bool isAt(std::string_view sign) const { return !failure_ && code_.substr(at_).starts_with(sign); }
  std::string_view wordAhead();
  // These skip blanks first. A sign that ends in a letter matches only a whole word.
  bool sees(std::string_view sign);
  bool take(std::string_view sign);
  void expect(std::string_view sign);
  void skipLines();
  // Gives what stands for the code that failed.
  RubySyntax fail(std::string message);
  // Whether there is a failure that the parser may try to go on from.
  bool mayRecover();
  bool followsSpace() const;

  Span spanFrom(std::size_t start) const;
  // The tag that holds the offset, or outside a template the code from there.
  Span tagAt(std::size_t start) const;
  RubySyntax make(RubyForm form, std::string_view name, std::vector<RubySyntax> parts, std::size_t start);
  template <typename... Parts>
  RubySyntax node(RubyForm form, std::size_t start, Parts&&... parts) {
    return make(form, "", partsOf(std::forward<Parts>(parts)...), start);
  }
  RubySyntax constant(Data value, std::size_t start);
  // The code from `start` to here, as a string.
  RubySyntax textFrom(std::size_t start);

  // Operators of at least this strength. In the table, a longer sign comes before its prefix.
  RubySyntax operation(std::span<const Infix> table, int least = 0);
  // From the first condition to the end of the last arm.
  std::vector<RubySyntax> ifArms(bool isUnless);
  RubySyntax number();
  enum class Quoting : std::uint8_t { Single, Double, Regexp };
  // From just after the opening quote to just after `close`, or with none to `end`.
  RubySyntax quoted(char close, Quoting quoting, std::size_t end = std::string_view::npos);
  RubySyntax literal();

  const Script& script_;
  std::string_view code_;
  std::size_t at_ = 0;
  std::optional<Diagnostic> failure_;

 private:
  void passNestingLimit();

  int depth_ = 0;
  int recoveries_ = 0;
  // A limit was passed, so the parser should not try to go on.
  bool exhausted_ = false;
};

}  // namespace condor_policy::repository::erb
