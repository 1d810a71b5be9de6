#include "engine/config/macro_syntax.h"
#include "engine/facts/attributes.h"
#include "rules/knobs/live_values.h"
#include "rules/knobs/name_use.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

class PunctuationCheck {
 public:
  PunctuationCheck(lint::RuleContext& context, const pool::Host& host, const WrittenStatement& entry)
      : context_(context),
        host_(host),
        config_(*entry.config),
        statement_(*entry.statement),
        text_(statement_.value.str()) {}

  void run() {
    for (std::size_t at = text_.find_first_of("$("); at != std::string_view::npos;
         at = text_.find_first_of("$(", at + 1)) {
      const char before = at > 0 ? text_[at - 1] : ' ';
      if (before == '$') continue;
      if (text_.substr(at).starts_with("$(")) {
        checkUnclosed(at, wordAt(at + 2));
      } else if (text_[at] == '$') {
        checkUnopened(at, wordAt(at + 1));
      } else if (!isWordCharacter(before)) {
        checkLostDollar(at, wordAt(at + 1));
      }
    }
  }

 private:
  std::string_view wordAt(std::size_t at) const {
    const std::string_view rest = text_.substr(at);
    return {rest.begin(), std::ranges::find_if_not(rest, isWordCharacter)};
  }

  std::string_view after(std::string_view word) const { return {word.end(), text_.end()}; }
  bool isOwnName(std::string_view name) const {
    return equalsIgnoreCase(name, withoutPrefix(statement_.name));
  }

  // `$(hostname -f)` is for a shell, and `(Hour)` may be a job's attribute: only a macro's own spelling
  // counts.
  bool isMacro(std::string_view name) const {
    if (name.size() < 2 || isDigit(name.front())) return false;
    if (isOwnName(name)) return true;
    const config::Setting setting = config_.lookup(name);
    return setting.defined() &&
           (name == toUpper(name) || (setting.statement != nullptr && name == setting.statement->name));
  }

  std::vector<const LiveValue*> values() const {
    return context_.shared<LiveValues>(host_).fedBy(statement_);
  }

  void add(classad::Range range, std::string message, std::string_view name, std::string replacement) {
    // A value that does not parse has been reported as that.
    if (std::ranges::any_of(values(), &LiveValue::failsToParse)) return;
    const Span span = statement_.value.spanOf(range);
    context_.add({.message = std::move(message),
                  .primary = span,
                  .fix = lint::Fix::rewrite(span, range.of(text_), std::move(replacement),
                                            cat("write $(", name, ")"))});
  }

  void checkUnclosed(std::size_t at, std::string_view name) {
    const config::MacroMatch match = config::findMacro(text_.substr(at));
    const bool isNested = after(name).starts_with('$') ||
                          (after(name).starts_with(':') && after(name).find(')') != std::string_view::npos);
    if ((match.call && match.begin == 0) || isNested || trimLeft(after(name)).starts_with(')') ||
        !isMacro(name))
      return;
    add({at, at + 2 + name.size()},
        cat("$(", name, " is never closed, so it stays in ", statement_.name, " as typed"), name,
        cat("$(", name, ")"));
  }

  void checkUnopened(std::size_t at, std::string_view name) {
    const bool isBalanced = std::ranges::count(text_, '(') >= std::ranges::count(text_, ')');
    if (!after(name).starts_with(')') || isBalanced || !isMacro(name)) return;
    // The site's own macro after a bare '$' is another rule's.
    if (isByAdministrator(config_.lookup(name).statement) && !values().empty()) return;
    add({at, at + 1}, cat("$", name, ") lacks its '(', so it stays in ", statement_.name, " as typed"), name,
        "$(");
  }

  void checkLostDollar(std::size_t at, std::string_view name) {
    if (!after(name).starts_with(')') || !isMacro(name)) return;
    const bool isInString = std::count(text_.begin(), text_.begin() + at, '"') % 2 != 0;
    const bool isAttribute = facts::findAttribute(name, host_.version()) ||
                             context_.shared<NameUse>().isPublished(name) ||
                             context_.pool().isSiteAttribute(name);
    if (isInString || (isAttribute && !isOwnName(name))) return;
    // A slot's Rank or Memory may be meant in a knob of that name, which is not itself that attribute.
    const auto isItself = [name](const LiveValue* value) {
      return equalsIgnoreCase(value->knob->name(), name);
    };
    if (isAttribute && std::ranges::none_of(values(), isItself)) return;
    add({at, at + 1},
        isAttribute ? cat(name, " refers to itself as an attribute, and cannot be evaluated: (", name,
                          ") lacks its '$'")
                    : cat("(", name, ") lacks its '$', so ", statement_.name,
                          " has the name and not the macro's value"),
        name, "$(");
  }

  lint::RuleContext& context_;
  const pool::Host& host_;
  const config::Config& config_;
  const config::Statement& statement_;
  std::string_view text_;
};

void checkMacroPunctuation(lint::RuleContext& context, const pool::Host& host) {
  for (const WrittenStatement& entry : context.shared<WrittenStatements>(host).all) {
    const config::Statement& statement = *entry.statement;
    // The bodies of transforms and templates are in a language of their own.
    const bool isBody =
        matchesAnyWildcard(statement.name, {"*_TRANSFORM_*", "*JOB_ROUTER_ROUTE_*", "*SUBMIT_TEMPLATE_*"}) &&
        !endsWithIgnoreCase(statement.name, "_NAMES");
    if (statement.assigns() && !isBody && !isMisread(statement) && !entry.followsUnfinished)
      PunctuationCheck(context, host, entry).run();
  }
}

}  // namespace

extern const lint::Rule kMacroNotExpanded{
    .name = "macro-not-expanded",
    .group = &lint::kSyntax,
    .summary = R"(A macro that lacks its `$` or one of its parentheses, and so stays in the value as typed.)",
    .why =
        R"(HTCondor expands only a complete `$(NAME)`, and keeps any other text without a word. A path or a list
then holds the name itself. In an expression `(NAME)` is an attribute that no ad has, and `START = (START) && ...`
refers to itself, so that no job starts.)",
    .exceptions =
        R"(The name must be that of a macro, in capitals or as it is assigned. `(NAME)` passes inside a string,
and if the name is also an attribute.)",
    .bad = R"(use ROLE : Execute
EXECUTE = $(LOCAL_DIR/execute
)",
    .good = R"(use ROLE : Execute
EXECUTE = $(LOCAL_DIR)/execute
)",
    .upstream = "condor_utils/config.cpp, `next_config_macro`",
    .checkHost = checkMacroPunctuation,
};

}  // namespace condor_policy::rules
