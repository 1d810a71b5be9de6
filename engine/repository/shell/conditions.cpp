// `test`, `[[ ]]` and `$(( ))`.
#include <algorithm>
#include <utility>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/jinja/values.h"
#include "engine/repository/shell/interpreter.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {
namespace {

CommandStatus statusOf(std::optional<bool> holds) {
  return !holds ? CommandStatus::Unknown : *holds ? CommandStatus::Success : CommandStatus::Failure;
}

std::optional<bool> isEmptyText(const TracedText& text) {
  if (!withReplaced(text, config::kHoleText, {}).empty()) return false;
  return text.empty() ? std::optional(true) : std::nullopt;
}

std::optional<bool> compareNumbers(const TracedText& left, std::string_view operation,
                                   const TracedText& right) {
  const std::optional<std::int64_t> one = parseInteger(left.str());
  const std::optional<std::int64_t> other = parseInteger(right.str());
  if (!one || !other) return std::nullopt;
  if (operation == "-eq" || operation == "-ne") return (*one == *other) == (operation == "-eq");
  if (operation == "-lt" || operation == "-ge") return (*one < *other) == (operation == "-lt");
  if (operation == "-gt" || operation == "-le") return (*one > *other) == (operation == "-gt");
  return std::nullopt;
}

// Whole numbers, names, brackets and + - * / %.
class Calculator {
 public:
  using Number = std::optional<std::int64_t>;
  Calculator(std::string_view text, std::function<Number(std::string_view)> lookUp)
      : rest_(text), lookUp_(std::move(lookUp)) {}

  Number whole() {
    const Number number = readOperations("+-", 0);
    return trim(rest_).empty() ? number : std::nullopt;
  }

 private:
  char takeOneOf(std::string_view signs) {
    rest_ = trimLeft(rest_);
    if (rest_.empty() || signs.find(rest_.front()) == std::string_view::npos) return '\0';
    return std::exchange(rest_, rest_.substr(1)).front();
  }

  static Number apply(std::int64_t left, char sign, std::int64_t right) {
    std::int64_t result = 0;
    if (sign == '/' || sign == '%') return right <= 0 ? Number() : sign == '/' ? left / right : left % right;
    const bool overflows = sign == '+'   ? __builtin_add_overflow(left, right, &result)
                           : sign == '-' ? __builtin_sub_overflow(left, right, &result)
                                         : __builtin_mul_overflow(left, right, &result);
    return overflows ? Number() : result;
  }

  Number readOperations(std::string_view signs, int depth) {
    const auto operand = [&] { return signs == "+-" ? readOperations("*/%", depth) : readOperand(depth); };
    Number left = operand();
    for (char sign = '\0'; left && (sign = takeOneOf(signs)) != '\0';) {
      const Number right = operand();
      left = right ? apply(*left, sign, *right) : right;
    }
    return left;
  }

  Number readOperand(int depth) {
    if (depth < kMaxNesting && takeOneOf("(") != '\0') {
      const Number inner = readOperations("+-", depth + 1);
      return takeOneOf(")") != '\0' ? inner : std::nullopt;
    }
    const std::string_view word =
        rest_.substr(0, std::find_if_not(rest_.begin(), rest_.end(), isWordCharacter) - rest_.begin());
    rest_.remove_prefix(word.size());
    // A leading 0 makes it octal.
    if (word.empty() || (word.size() > 1 && word.front() == '0')) return std::nullopt;
    return isDigit(word.front()) ? parseInteger(word) : lookUp_(word);
  }

  std::string_view rest_;
  std::function<Number(std::string_view)> lookUp_;
};

}  // namespace

std::optional<std::int64_t> ShellSession::calculate(std::string_view expression) const {
  return Calculator(expression, [this](std::string_view name) { return parseInteger(valueOf(name).str()); })
      .whole();
}

CommandStatus ShellSession::test(const Arguments& words, const std::vector<ShellWord>* written) {
  if (hasItem(words, "(", &TracedText::str)) return CommandStatus::Unknown;
  CommandStatus any = CommandStatus::Failure;
  CommandStatus all = CommandStatus::Success;
  for (std::size_t begin = 0, end = 0; end <= words.size(); ++end) {
    const std::string_view word = end < words.size() ? std::string_view(words[end].str()) : "||";
    const bool isOr = word == "||" || word == "-o";
    if (end < words.size() && (end == begin || (!isOr && word != "&&" && word != "-a"))) continue;
    const ShellWord* const last = written != nullptr && end > 0 ? &(*written)[end - 1] : nullptr;
    all = std::min(all, testOne(std::span(words).subspan(begin, end - begin), last));
    if (isOr) any = std::max(any, std::exchange(all, CommandStatus::Success));
    begin = end + 1;
  }
  return any;
}

CommandStatus ShellSession::testOne(std::span<const TracedText> words, const ShellWord* last) {
  const bool negated = words.size() > 1 && words.front().str() == "!";
  words = words.subspan(negated ? 1 : 0);
  std::optional<bool> holds;
  if (words.size() <= 1) {
    holds = words.empty() ? false : repository::negated(isEmptyText(words[0]));
  } else if (const std::string& option = words[0].str(); words.size() == 2) {
    if (option == "-z") holds = isEmptyText(words[1]);
    if (option == "-n") holds = repository::negated(isEmptyText(words[1]));
    if (option == "-f" || option == "-e" || option == "-r" || option == "-x") {
      const Chunks chunks =
          words[1].hasHole() ? Chunks() : files_.read(absolute(words[1].str()), route_).value_or(Chunks());
      if (!chunks.empty() && liesWithin(route_, chunks.front().route)) holds = true;
    }
  } else if (const std::string& operation = words[1].str();
             words.size() == 3 && !words[0].hasHole() && !words[2].hasHole()) {
    if (operation == "=" || operation == "==" || operation == "!=") {
      const bool matches =
          last != nullptr ? matchesGlob(option, patternOf(*last).value_or("")) : option == words[2].str();
      holds = matches == (operation != "!=");
    } else if (operation == "=~" && last != nullptr) {
      holds = hasMatch(option, patternOf(*last).value_or("("));
    } else {
      holds = compareNumbers(words[0], operation, words[2]);
    }
  }
  return statusOf(negated ? repository::negated(holds) : holds);
}

}  // namespace condor_policy::repository::shell
