#include "rules/expressions/code_expressions.h"

#include "rules/expressions/submit_reading.h"
#include "rules/expressions/transform_bodies.h"

namespace condor_policy::rules {

using facts::Carrier;
using schedd::Verb;

void CodeExpressions::add(std::string name, config::Expansion text, ExpressionKnob where) {
  where.knob = &parts_.emplace_back(std::move(name), std::move(text), where.daemon->version());
  all_.push_back(where);
}

CodeExpressions::CodeExpressions(lint::RuleContext& context, const pool::Host& host) {
  const auto& knobs = context.shared<ExpressionKnobs>(host);
  all_.assign(knobs.begin(), knobs.end());
  for (const TransformBody& body : context.shared<TransformBodies>(host)) {
    // The old form's own attributes and TARGET mean something else, and its text is not the site's.
    if (body.transform().isOldForm) continue;
    if (const schedd::TransformCondition* const condition = body.transform().condition()) {
      add("the REQUIREMENTS of " + body.transform().name, {.text = condition->text},
          {body.daemon, nullptr, Purpose::TransformTest, Carrier::Job});
    }
    for (const schedd::TransformStep& step : body.outcome.steps) {
      if (!step.expr) continue;
      const Verb verb = step.statement->verb;
      const bool isKept = verb == Verb::Set || verb == Verb::Default;
      config::Expansion text = step.value;
      // What a file that was not read may add to a macro does not excuse the text around it.
      text.grounds = {};
      add(cat(schedd::keywordOf(verb), ' ', step.statement->name.display()), std::move(text),
          {body.daemon, nullptr, isKept ? Purpose::TransformSetting : Purpose::TransformValue, Carrier::Job,
           isKept ? std::optional(Carrier::Slot) : std::nullopt});
    }
  }
}

CodeExpressions::CodeExpressions(lint::RuleContext& context, const SourceFile& submitFile) {
  const auto& reading = context.shared<SubmitReading>(submitFile);
  for (const SubmitExpression& written : reading.expressions()) {
    const bool isPolicy =
        matchesAnyWildcard(written.command, {"periodic_*", "on_exit_*", "retry_until", "leave_in_queue"});
    // A GPU's properties are in an ad of their own.
    const bool isOfDevice = startsWithIgnoreCase(written.command, "require_");
    add(written.command, {.text = written.text},
        {&reading.schedd(), nullptr, Purpose::SubmitCommand,
         isOfDevice ? std::nullopt : std::optional(Carrier::Job),
         isPolicy || isOfDevice ? std::nullopt : std::optional(Carrier::Slot), false, &reading.attributes()});
  }
}

}  // namespace condor_policy::rules
