// Config::mentions(): every use of a macro's name, in the order of the statements.
#include "engine/config/expander.h"
#include "engine/config/macro_syntax.h"
#include "engine/config/record.h"

namespace condor_policy::config {
namespace {

class MentionFinder {
 public:
  MentionFinder(const Statement& statement, const MacroTable& table, std::vector<Mention>& found)
      : statement_(statement), table_(table), found_(found) {}

  void run() {
    if (statement_.provider == Provider::File) scanSource(statement_.nameSpan);
    for (const TracedText* text : {&statement_.words, &statement_.value}) {
      if (scan(*text)) addComputedNames(*text);
      // A site template's block, though unknown, may hold macros.
      for (const Segment& segment : text->segments()) {
        if (segment.hole == Hole::SiteTemplate) scanSource(segment.span);
      }
    }
    if (statement_.kind == StatementKind::If || statement_.kind == StatementKind::Elif) addDefinedTest();
    for (const TemplateUse& use : statement_.templates) {
      for (const TracedText& argument : use.arguments.split(","))
        add(MentionKind::TemplateArgument, argument);
    }
  }

 private:
  void add(MentionKind kind, const TracedText& name) {
    if (isLegalName(name.str()) && !name.hasHole() && !parseReal(name.str())) {
      found_.push_back({kind, name.str(), name.span(), &statement_});
    }
  }

  void scanSource(const Span& span) {
    if (hasText(span.text(), "$")) scan(TracedText::written(span.text(), span));
  }

  // Returns whether some name is itself made of macros, as in `$(A_$(B))`.
  bool scan(const TracedText& text) {
    bool computed = false;
    for (std::size_t at = 0;;) {
      const MacroMatch match = findMacro(std::string_view(text.str()).substr(at));
      if (!match.call) return computed;
      computed |= match.unsettled < match.begin;
      const MacroCall& call = *match.call;
      const std::size_t body = at + match.begin + call.functionName().size() + 2;
      if (call.function == MacroFunction::None) {
        add(MentionKind::Macro, text.slice({body, body + call.name().size()}));
      } else if (call.function != MacroFunction::Env) {
        for (const TracedText& argument : text.slice({body, body + call.body().size()}).split(",")) {
          add(MentionKind::FunctionArgument, argument);
        }
      }
      // A default may hold more macros.
      at = call.function == MacroFunction::None || call.function == MacroFunction::Env
               ? body
               : body + call.body().size();
    }
  }

  void addComputedNames(const TracedText& text) {
    for (const Reference& reference : expandMacros(text, table_, statement_.branch).references) {
      const bool isAsWritten = startsWithIgnoreCase(reference.span.text(), cat("$(", reference.name, ')'));
      if (reference.parent == kNoReference && reference.kind == ReferenceKind::Macro && !isAsWritten &&
          !reference.nameUnknown) {
        found_.push_back({MentionKind::Macro, reference.name, reference.span, &statement_});
      }
    }
  }

  void addDefinedTest() {
    const std::vector<TracedText> words = statement_.value.split("! \t");
    if (words.size() == 2 && equalsIgnoreCase(words[0].str(), "defined"))
      add(MentionKind::IfDefined, words[1]);
  }

  const Statement& statement_;
  const MacroTable& table_;
  std::vector<Mention>& found_;
};

}  // namespace

std::vector<Mention> Config::mentions() const {
  std::vector<Mention> found;
  for (const Statement& statement : statements()) MentionFinder(statement, record_->table, found).run();
  return found;
}

}  // namespace condor_policy::config
