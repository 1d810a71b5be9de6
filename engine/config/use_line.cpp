#include "engine/config/use_line.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "engine/config/config_limits.h"
#include "engine/config/rewriter.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

// Far more than any template has.
constexpr int kMostArgumentUses = 1000;

// The `)` that matches the `(` at `open`.
std::optional<std::size_t> closingParenthesis(std::string_view text, std::size_t open) {
  std::string expected;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '(' || text[at] == '[') {
      expected += text[at] == '(' ? ')' : ']';
    } else if (text[at] == expected.back()) {
      expected.pop_back();
      if (expected.empty()) return at;
    }
  }
  return std::nullopt;
}

// The text after the first `count` arguments. Empty ones are not counted.
TracedText argumentsAfter(const TracedText& arguments, std::size_t count) {
  const std::string& text = arguments.str();
  std::size_t at = 0;
  for (; count > 0 && at < text.size(); --count) at = text.find(',', text.find_first_not_of(", \t", at));
  if (at >= text.size()) return {};
  return arguments.slice({text[at] == ',' ? at + 1 : at, text.size()});
}

TracedText argumentFor(const Rewriter::Found& found, const TracedText& arguments) {
  const std::string body(found.call().body());
  char* end = nullptr;
  const std::size_t index = std::strtoul(body.c_str(), &end, 10);
  const bool asksIfGiven = *end == '?';
  const bool asksForMany = *end == '#' || *end == '+';
  const bool hasDefault = end[asksIfGiven || asksForMany ? 1 : 0] == ':';

  const std::vector<TracedText> items = arguments.split(",");
  TracedText value;
  if (index == 0) {
    value = asksForMany ? TracedText(cat(items.size()), found.place()) : arguments;
  } else if (asksForMany) {
    value = argumentsAfter(arguments, index - 1);
  } else if (index <= items.size()) {
    value = items[index - 1];
  }
  if (value.empty() && index > 0 && hasDefault) {
    value = found.text.slice(found.call().defaultRange().value_or(Range()));
  }
  value = value.trimmed();
  return asksIfGiven ? TracedText(value.empty() ? "0" : "1", found.place()) : value;
}

}  // namespace

std::vector<TemplateUse> parseTemplateList(const TracedText& list) {
  const std::string_view text = list.str();
  std::vector<TemplateUse> uses;
  for (std::size_t at = 0; (at = text.find_first_not_of(", \t\r", at)) != std::string_view::npos;) {
    Range item{at, std::min(text.find_first_of(", \t\r(", at), text.size())};
    // HTCondor ignores everything from a stray parenthesis on.
    if (item.begin == item.end) break;
    TemplateUse use{.name = std::string(item.of(text))};
    at = text.size() - trimLeft(text.substr(item.end)).size();
    if (text.substr(at).starts_with('(')) {
      if (const std::optional<std::size_t> close = closingParenthesis(text, at)) {
        use.arguments = list.slice({at + 1, *close});
        at = *close;
      }
      item.end = ++at;
    }
    use.span = list.spanOf(item);
    uses.push_back(std::move(use));
  }
  // After a final comma HTCondor finds no further name, and applies the one that it still holds again.
  if (!uses.empty() && trimRight(text).ends_with(',')) uses.push_back(uses.back());
  return uses;
}

std::optional<TracedText> applyArguments(std::string_view body, const TemplateUse& use) {
  const auto isArgument = [](const MacroCall& call) {
    return !call.body().empty() && isDigit(call.body().front());
  };
  Rewriter rewriter({body, {.span = use.span, .provider = Provider::Template}},
                    {MacroSyntax::TemplateArguments, isArgument});
  int uses = 0;
  while (const std::optional<Rewriter::Found> found = rewriter.next()) {
    if (++uses > kMostArgumentUses || rewriter.size() > kMaxValueBytes) return std::nullopt;
    rewriter.replace(argumentFor(*found, use.arguments));
  }
  return std::move(rewriter).finish();
}

}  // namespace condor_policy::config
