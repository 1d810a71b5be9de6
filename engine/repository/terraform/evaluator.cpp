#include "engine/repository/terraform/evaluator.h"

#include <algorithm>
#include <utility>

#include "engine/repository/jinja/filters.h"
#include "engine/repository/terraform/parser.h"
#include "engine/repository/terraform/render.h"
#include "engine/source/text.h"

namespace condor_policy::repository::terraform {
namespace {

Data itemOf(const Data& owner, const Data& key) {
  const std::optional<std::int64_t> index =
      owner.is(DataKind::List) ? parseInteger(asString(key).str()) : std::nullopt;
  if (owner.is(DataKind::List) ? !index || *index < 0 : !owner.is(DataKind::Map)) return {};
  return jinja::memberOf(owner, index ? Data::integer(*index) : key);
}

}  // namespace

Data HclEvaluator::evaluate(const HclNode& node) {
  if (!budget_.spend() || budget_.depth > 2 * kMaxNesting) return {};
  ++budget_.depth;
  const Data value = evaluateKind(node);
  --budget_.depth;
  return jinja::bounded(value, budget_);
}

Data HclEvaluator::evaluateApart(const HclNode& node) {
  Data::Members outer = std::exchange(names_, {});
  Data value = evaluate(node);
  names_ = std::move(outer);
  return value;
}

Data HclEvaluator::evaluateKind(const HclNode& node) {
  const std::vector<HclNode>& operands = node.operands;
  Data::Members members;
  switch (node.kind) {
    case HclForm::Name:
    case HclForm::Index: return evaluatePath(node);
    case HclForm::Call: return evaluateCall(node);
    case HclForm::Collect: return evaluateCollect(node);
    case HclForm::List:
      return Data::list(mapEach(operands, [this](const HclNode& item) { return evaluate(item); }));
    case HclForm::Object:
      for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
        const Data key = evaluate(operands[i]);
        if (!key.isKnown()) return {};
        members.emplace_back(asString(key).str(), derivedFrom(evaluate(operands[i + 1]), operands[i].span));
      }
      return Data::map(std::move(members));
    case HclForm::Conditional: {
      const Truth isTrue = asCondition(evaluate(operands[0]));
      return isTrue ? evaluate(operands[*isTrue ? 1 : 2]) : Data();
    }
    case HclForm::Template: {
      // A lone ${} keeps its type.
      if (operands.size() == 1 && operands[0].kind == HclForm::Print)
        return evaluate(operands[0].operands[0]);
      Output out;
      write(node, out);
      return out.failure() ? Data() : Data::text(marks_.flatten(out));
    }
    default: return node.value;
  }
}

Data HclEvaluator::evaluatePath(const HclNode& node) {
  Data::Items keys;
  const HclNode* root = &node;
  for (; root->kind == HclForm::Index; root = root->operands.data())
    keys.insert(keys.begin(), evaluate(root->operands[1]));
  std::optional<Data> value;
  const auto local = std::find_if(names_.rbegin(), names_.rend(),
                                  [root](const auto& each) { return each.first == root->name; });
  if (root->kind != HclForm::Name) {
    value = evaluate(*root);
  } else if (local != names_.rend() || isInTemplateFile_) {
    value = local != names_.rend() ? local->second : Data();
  }
  std::vector<std::string> names{root->name};
  for (const Data& key : keys) {
    if (!value) names.push_back(key.str());
    value = value ? itemOf(*value, key) : reference(names);
  }
  return value.value_or(Data());
}

Data HclEvaluator::evaluateCall(const HclNode& node) {
  const Data::Items arguments =
      mapEach(node.operands, [this](const HclNode& each) { return evaluate(each); });
  const std::string& name = node.name;
  if (arguments.empty()) return {};
  if (name == "file" || name == "filebase64" || name == "templatefile") {
    const std::optional<TracedText> text =
        arguments[0].isKnown() ? fileNamed(arguments[0].str()) : std::nullopt;
    if (!text || !budget_.spend(text->size() / 16)) return {};
    if (name == "templatefile") return rendered(*text, arguments.back());
    return Data::text(name == "file" ? *text : marks_.encode(Data::text(*text)));
  }
  if (name == "templatestring") return rendered(arguments[0].asText(), arguments.back());
  if (name == "base64encode" || name == "base64gzip" || name == "yamlencode" || name == "jsonencode")
    return Data::text(marks_.encode(arguments[0]));
  return applyFunction(name, arguments, budget_);
}

template <typename Action>
bool HclEvaluator::forEach(const HclNode& loop, const Data& source, const Action& action) {
  const auto run = [&](const Data& key, const Data& value) {
    names_.emplace_back(loop.keyName, key);
    names_.emplace_back(loop.name, derivedFrom(value, source));
    if (budget_.spend(1 + names_.size() / 16)) action();
    names_.resize(names_.size() - 2);
  };
  for (std::size_t i = 0; i < source.items().size(); ++i) run(countOf(i), source.items()[i]);
  for (const auto& [key, value] : sortedMembers(source)) run(Data::text(key), value);
  return isCollection(source);
}

Data HclEvaluator::evaluateCollect(const HclNode& node) {
  const bool isObject = node.operands.size() > 3;
  Data::Items items;
  Data::Members members;
  bool isSettled = true;
  const bool isKnown = forEach(node, evaluate(node.operands[0]), [&] {
    const Truth isKept = asCondition(evaluate(node.operands[1]));
    const Data key = isObject && isKept == true ? evaluate(node.operands[3]) : Data::null();
    isSettled = isSettled && isKept && key.isKnown();
    if (isKept == true && isObject) members.emplace_back(asString(key).str(), evaluate(node.operands[2]));
    if (isKept == true && !isObject) items.push_back(evaluate(node.operands[2]));
  });
  if (!isKnown || !isSettled) return {};
  return isObject ? Data::map(std::move(members)) : Data::list(std::move(items));
}

void HclEvaluator::write(const HclNode& node, Output& out) {
  ++budget_.depth;
  for (const HclNode& part : node.operands) {
    if (!budget_.spend(1 + part.value.str().size() / 64))
      out.fail(cat("the template passes the limit of ", budget_.limit, " steps"), part.span);
    if (out.failure() || !out.step()) break;
    if (part.kind == HclForm::Text) out.write(part.value.asText());
    if (part.kind == HclForm::Print) out.print(asString(evaluate(part.operands[0])), part.span);
    if (part.kind == HclForm::If) writeIf(part, out);
    if (part.kind == HclForm::For) writeFor(part, out);
  }
  --budget_.depth;
}

void HclEvaluator::writeIf(const HclNode& node, Output& out) {
  const Truth isTrue = asCondition(evaluate(node.operands[0]));
  for (std::size_t i = 1; i < node.operands.size(); ++i) {
    const HclNode& arm = node.operands[i];
    const bool isDormant = isTrue && *isTrue != (i == 1);
    if (isDormant) out.openDormant(arm.span);
    if (!isTrue) i == 1 ? out.openChoice(arm.span) : out.nextArm(arm.span);
    write(arm, out);
    if (isDormant) out.close();
  }
  if (!isTrue) out.close();
}

void HclEvaluator::writeFor(const HclNode& node, Output& out) {
  const Data source = evaluate(node.operands[0]);
  const bool isKnown = forEach(node, source, [&] { write(node.operands[1], out); });
  if (!source.items().empty() || !source.members().empty()) return;
  isKnown ? out.openDormant(node.span) : out.openChoice(node.span);
  names_.emplace_back(node.keyName, Data());
  names_.emplace_back(node.name, Data());
  write(node.operands[1], out);
  names_.resize(names_.size() - 2);
  out.close();
}

void HclEvaluator::render(const TracedText& source, const Data& variables, Output& out) {
  const Result<HclNode> parsed = HclParser(source).readTemplateFile();
  if (!parsed) return out.fail(parsed.error().message, parsed.error().span);
  Data::Members outer = std::exchange(names_, variables.members());
  const bool wasInTemplateFile = std::exchange(isInTemplateFile_, true);
  write(*parsed, out);
  isInTemplateFile_ = wasInTemplateFile;
  names_ = std::move(outer);
}

Data HclEvaluator::rendered(const TracedText& source, const Data& variables) {
  Output out;
  render(source, variables, out);
  return out.failure() ? Data() : Data::text(marks_.flatten(out));
}

void render(const TracedText& source, const Data& variables, Output& out) {
  cloud_init::MarkedTexts marks;
  jinja::JinjaBudget budget;
  HclEvaluator(marks, budget).render(source, variables, out);
}

}  // namespace condor_policy::repository::terraform
