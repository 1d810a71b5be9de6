#include "rules/expressions/submit_reading.h"

#include "engine/config/expander.h"
#include "engine/schedd/submit_host.h"
#include "engine/schedd/submit_vocabulary.h"

namespace condor_policy::rules {
namespace {

config::TracedText tracedValue(const schedd::SubmitValue& value) {
  if (value.span.text() == value.text) return config::TracedText::written(value.text, value.span);
  const config::Segment place{.span = value.span, .provider = config::Provider::File};
  config::TracedText text;
  std::string_view rest = value.text;
  for (std::size_t at = rest.find(config::kHoleText); at != std::string_view::npos;
       at = rest.find(config::kHoleText)) {
    text.append(rest.substr(0, at), place);
    text.append(config::holeAt(place, config::Hole::Environment));
    rest.remove_prefix(at + config::kHoleText.size());
  }
  text.append(rest, place);
  return text;
}

}  // namespace

SubmitReading::SubmitReading(lint::RuleContext& context, const SourceFile& file)
    : schedd_(**schedd::chooseSchedd(context.pool())),
      survey_(schedd::surveySubmitFile(file, context.pool().sources(),
                                       {.owner = std::string(config::kHoleText), .schedd = &schedd_})) {
  const std::size_t prefix = schedd::kCustomAttributePrefix.size();
  for (const schedd::SubmitLine& line : survey_.lines) {
    if (startsWithIgnoreCase(line.name.text, schedd::kCustomAttributePrefix))
      attributes_.insert(line.name.text.substr(prefix));
  }
  std::set<std::pair<const SourceFile*, std::size_t>> seen;
  for (const schedd::SubmittedJob& job : jobs()) {
    for (const std::string_view name : job.ad.names()) attributes_.emplace(name);
    for (const auto& [command, value] : *job.commands) {
      if (!schedd::takesExpression(command) || value.text.empty() ||
          !seen.emplace(value.span.file, value.span.begin).second)
        continue;
      const bool isCustom = startsWithIgnoreCase(command, schedd::kCustomAttributePrefix);
      expressions_.push_back({isCustom ? "+" + command.substr(prefix) : command, tracedValue(value), &job});
    }
  }
}

}  // namespace condor_policy::rules
