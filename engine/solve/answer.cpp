#include "engine/solve/answer.h"

#include "engine/classad/unparse.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

std::string settingInWords(const ChosenAttribute& choice, std::int64_t now) {
  if (!choice.value) return cat("no ", choice.name);
  if (!choice.date || choice.value->type() != classad::Type::Integer || choice.value->asInteger() <= 0) {
    return cat(choice.name, " = ", classad::unparse(*choice.value));
  }
  const std::int64_t age = now - choice.value->asInteger();
  if (age == 0) return cat(choice.name, " = time()");
  return cat(choice.name, " = time() ", age > 0 ? "- " : "+ ", age > 0 ? age : -age);
}

std::vector<std::string> settingsInWords(const Witness& witness, AdId ad) {
  std::vector<std::string> words;
  for (const ChosenAttribute& choice : witness.choices) {
    if (choice.ad == ad) words.push_back(settingInWords(choice, witness.now));
  }
  return words;
}

std::string_view articleFor(std::string_view noun) {
  return !noun.empty() && hasItem(std::string_view("aeiou"), toLower(noun.front())) ? "an " : "a ";
}

}  // namespace

classad::Context Witness::context() const { return {.now = now, .version = version, .seed = seed}; }

classad::Value Witness::evaluate(const Term& term) const {
  if (!term.expr) return {};
  return classad::evaluate(term.expr, ads[term.my], term.target ? &ads[*term.target] : nullptr, context());
}

std::string Witness::settings(AdId ad) const { return join(settingsInWords(*this, ad), ", "); }

std::string Witness::describe(AdId ad) const {
  const std::vector<std::string> words = settingsInWords(*this, ad);
  if (words.empty()) return cat("an ordinary ", names[ad]);
  return cat(articleFor(names[ad]), names[ad], " with ", listInWords(words));
}

std::string Witness::describe() const {
  std::vector<std::string> parts;
  for (AdId ad = 0; ad < ads.size(); ++ad) {
    if (!settings(ad).empty() || (choices.empty() && ad + 1 == ads.size())) parts.push_back(describe(ad));
  }
  return cat(join(parts, ", and "), clockMatters ? cat(", when time() is ", now) : "");
}

}  // namespace condor_policy::solve
