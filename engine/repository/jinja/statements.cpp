#include <algorithm>

#include "engine/repository/jinja/interpreter.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

Data loopState(const Data::Items& items, std::size_t index) {
  const std::size_t left = items.size() - index;
  return Data::map({{"index", countOf(index + 1)},
                    {"index0", countOf(index)},
                    {"revindex", countOf(left)},
                    {"revindex0", countOf(left - 1)},
                    {"first", Data::boolean(index == 0)},
                    {"last", Data::boolean(left == 1)},
                    {"length", countOf(items.size())},
                    {"depth", countOf(1)},
                    {"depth0", countOf(0)},
                    {"previtem", index > 0 ? items[index - 1] : Data::undefined()},
                    {"nextitem", left > 1 ? items[index + 1] : Data::undefined()}});
}

}  // namespace

void JinjaInterpreter::runTemplate(const JinjaBody& body) {
  const auto parent = std::ranges::find(body, JinjaTag::Extends, &JinjaStatement::kind);
  if (parent == body.end()) return run(body);
  const auto outer = blocks_;
  for (auto each = body.begin(); each != body.end(); ++each) {
    if (each < parent || each->kind == JinjaTag::Set || each->kind == JinjaTag::Macro ||
        each->kind == JinjaTag::Import)
      run(*each);
    if (each->kind == JinjaTag::Block) blocks_.emplace(each->name, &*each);
  }
  runInclude(*parent);
  blocks_ = outer;
}

void JinjaInterpreter::run(const JinjaBody& body) {
  ++context_.budget().depth;
  for (const JinjaStatement& statement : body) {
    if (exit_ == LoopExit::Unsure) {
      out_->hole(statement.span);
      // What the rest sets is not known either.
      Frames before = snapshot();
      exit_ = LoopExit::None;
      captured([&] { run(statement); });
      mergeWith(before);
      exit_ = LoopExit::Unsure;
    } else if (exit_ == LoopExit::None) {
      run(statement);
    }
  }
  --context_.budget().depth;
}

void JinjaInterpreter::runScoped(const JinjaBody& body) {
  pushFrame();
  run(body);
  frames_.pop_back();
}

void JinjaInterpreter::run(const JinjaStatement& statement) {
  if (statement.span) tag_ = statement.span;
  if (!step(1 + statement.text.size() / 64)) return;
  switch (statement.kind) {
    case JinjaTag::Text: return out_->write(statement.text);
    case JinjaTag::Print: return runPrint(statement);
    case JinjaTag::If: return runIf(statement);
    case JinjaTag::For: return runFor(statement);
    case JinjaTag::Set: return assign(statement.target, evaluate(statement.value));
    case JinjaTag::Capture: return runCapture(statement);
    case JinjaTag::Do: evaluate(statement.value); return;
    case JinjaTag::Arm:
    case JinjaTag::With: return runScoped(statement.body);
    case JinjaTag::Macro: frames_.back().macros[statement.name] = {&statement, frames_.size() - 1}; return;
    case JinjaTag::CallBlock: {
      const JinjaMacro* const macro = macroCalledBy(statement.value);
      return macro != nullptr ? runMacro(*macro, statement.value, &statement) : out_->hole(statement.span);
    }
    case JinjaTag::Extends:
    case JinjaTag::Include: return runInclude(statement);
    case JinjaTag::Import: return runImport(statement);
    case JinjaTag::Block:
      return runScoped(blocks_.contains(statement.name) ? blocks_[statement.name]->body : statement.body);
    case JinjaTag::Jump: exit_ = statement.name == "break" ? LoopExit::Break : LoopExit::Continue; return;
  }
}

void JinjaInterpreter::runPrint(const JinjaStatement& statement) {
  // Written in place, a macro's open conditions stay branches.
  if (const JinjaMacro* const macro = macroCalledBy(statement.value))
    return runMacro(*macro, statement.value);
  const Data value = evaluate(statement.value);
  if (value.is(DataKind::Null) || !step(weightOf(value).value_or(kMaxRenderSteps))) return;
  out_->print(printed(value), statement.span);
}

void JinjaInterpreter::runIf(const JinjaStatement& statement) {
  // How things stand after each arm that may be taken.
  std::vector<std::pair<Frames, LoopExit>> outcomes;
  bool isSettled = false;
  for (const JinjaStatement& arm : statement.body) {
    const Truth isTaken = isSettled ? false : decide(arm.value);
    if (isTaken == false) {
      runDormant(arm.span, [&] { run(arm.body); });
    } else if (isTaken && outcomes.empty()) {
      run(arm.body);
    } else {
      Frames before = snapshot();
      outcomes.empty() ? out_->openChoice(arm.span) : out_->nextArm(arm.span);
      ++openDepth_;
      run(arm.body);
      --openDepth_;
      outcomes.emplace_back(std::exchange(frames_, std::move(before)), std::exchange(exit_, LoopExit::None));
    }
    isSettled = isSettled || isTaken == true;
  }
  if (outcomes.empty()) return;
  out_->close();
  if (isSettled) std::tie(frames_, exit_) = outcomes.back();
  for (const auto& [frames, exit] : outcomes) {
    mergeWith(frames);
    if (exit != exit_) exit_ = LoopExit::Unsure;
  }
}

void JinjaInterpreter::runPass(const JinjaStatement& loop, const Data& item, const Data& state) {
  pushFrame();
  assign(loop.target, item);
  frames_.back().values["loop"] = state;
  run(loop.body.front().body);
  frames_.pop_back();
}

// Each of the items may or may not get its turn.
void JinjaInterpreter::runOpenLoop(const JinjaStatement& loop, const Data::Items& items) {
  ++openDepth_;
  for (const Data& item : items) {
    // Trial passes find what one pass changes for the next, until no more changes.
    for (std::size_t known = SIZE_MAX; step();) {
      std::size_t now = 0;
      const Frames before = snapshot();
      for (const JinjaFrame& frame : before) {
        for (const auto& each : frame.values) {
          now += each.second.isKnown() ? 1 : 0;
          for (const auto& member : each.second.members()) now += member.second.isKnown() ? 1 : 0;
        }
      }
      if (now == 0 || now >= std::exchange(known, now)) break;
      captured([&] { runPass(loop, item, {}); });
      exit_ = LoopExit::None;
      mergeWith(before);
    }
    const Frames before = snapshot();
    out_->openChoice(loop.span);
    runPass(loop, item, {});
    out_->close();
    exit_ = LoopExit::None;
    mergeWith(before);
  }
  if (loop.body.size() > 1) {
    const Frames before = snapshot();
    out_->openChoice(loop.body.back().span);
    run(loop.body.back());
    out_->close();
    mergeWith(before);
    if (exit_ != LoopExit::None) exit_ = LoopExit::Unsure;
  }
  --openDepth_;
}

void JinjaInterpreter::runFor(const JinjaStatement& statement) {
  const std::optional<Data::Items> all = itemsOf(evaluate(statement.value));
  if (!all) return runOpenLoop(statement, {Data()});
  Data::Items items;
  bool isOpen = false;
  for (const Data& item : *all) {
    pushFrame();
    assign(statement.target, item);
    const Truth isKept = step() && statement.filter ? decide(*statement.filter) : true;
    frames_.pop_back();
    isOpen = isOpen || !isKept;
    if (isKept != false) items.push_back(item);
  }
  if (isOpen) return runOpenLoop(statement, items);

  for (std::size_t i = 0; i < items.size() && step(4); ++i) {
    runPass(statement, items[i], loopState(items, i));
    const LoopExit exit = std::exchange(exit_, LoopExit::None);
    if (exit == LoopExit::Unsure)
      return runOpenLoop(statement, {items.begin() + static_cast<std::ptrdiff_t>(i) + 1, items.end()});
    if (exit == LoopExit::Break) break;
  }
  if (items.empty()) runDormant(statement.span, [&] { runPass(statement, {}, {}); });
  if (statement.body.size() == 1) return;
  const JinjaStatement& otherwise = statement.body.back();
  items.empty() ? run(otherwise) : runDormant(otherwise.span, [&] { run(otherwise); });
}

void JinjaInterpreter::runCapture(const JinjaStatement& statement) {
  const TracedText text = captured([&] { runScoped(statement.body); });
  pushFrame();
  frames_.back().values[kCaptured] = Data::text(text);
  const Data value = evaluate(statement.value);
  frames_.pop_back();
  if (statement.target.kind == JinjaForm::Literal) out_->print(printed(value), statement.span);
  assign(statement.target, value);
}

void JinjaInterpreter::runMacro(JinjaMacro macro, const JinjaExpression& call, const JinjaStatement* caller) {
  // Under an open condition, nothing would end the recursion.
  if (openDepth_ > 0 && hasItem(active_, macro.definition)) return out_->hole(tag_);
  const FilterCall given = argumentsOf(call, {});
  const Data named = Data::map(given.named);
  const std::size_t outer = frames_.size();
  if (macro.module) frames_.push_back(modules_[*macro.module]);
  step(frames_.back().values.size() + frames_.back().macros.size());
  frames_.push_back({macro.module ? outer : std::min(macro.frame, outer - 1)});
  if (caller != nullptr) frames_.back().macros["caller"] = {caller, outer - 1};

  const JinjaExpression& parameters = macro.definition->target;
  const std::size_t firstDefault = parameters.operands.size() - parameters.keywords.size();
  for (std::size_t i = 0; i < parameters.operands.size(); ++i) {
    const std::string& name =
        i < firstDefault ? parameters.operands[i].name : parameters.keywords[i - firstDefault];
    Data value = i < given.arguments.size() ? given.arguments[i] : named[name];
    if (i >= firstDefault && i >= given.arguments.size() && named.find(name) == nullptr)
      value = evaluate(parameters.operands[i]);
    frames_.back().values[name] = std::move(value);
  }
  frames_.back().values.try_emplace("varargs");
  frames_.back().values.try_emplace("kwargs");
  active_.push_back(macro.definition);
  ++macroDepth_;
  run(macro.definition->body);
  --macroDepth_;
  active_.pop_back();
  frames_.resize(outer);
}

const JinjaBody* JinjaInterpreter::load(const JinjaStatement& statement) {
  const Data names = evaluate(statement.value);
  for (const Data& name : oneOrMany(names)) {
    if (!name.isKnown()) return nullptr;
    if (const JinjaBody* known = valueAt(loaded_, name.str()))
      return hasItem(active_, known) ? nullptr : known;
    const std::optional<TracedText> source = context_.templateNamed(name.str());
    if (!source || !step(source->size() / 16)) continue;
    JinjaSettings settings = settings_;
    Result<JinjaBody> body = parseTemplate(withoutLastNewline(*source), settings);
    if (body) return &(loaded_[name.str()] = *std::move(body));
    root_.fail(body.error().message, body.error().span);
  }
  return nullptr;
}

void JinjaInterpreter::runInclude(const JinjaStatement& statement) {
  const JinjaBody* const body = load(statement);
  if (body == nullptr) return out_->hole(statement.span);
  active_.push_back(body);
  pushFrame();
  ++context_.budget().depth;
  runTemplate(*body);
  --context_.budget().depth;
  frames_.pop_back();
  active_.pop_back();
}

void JinjaInterpreter::runImport(const JinjaStatement& statement) {
  const JinjaBody* const body = load(statement);
  pushFrame();
  active_.push_back(body);
  if (body != nullptr) captured([&] { run(*body); });
  active_.pop_back();
  JinjaFrame& module = modules_.emplace_back(std::move(frames_.back()));
  frames_.pop_back();
  module.parent = 0;
  for (auto& each : module.macros) each.second.module = each.second.module.value_or(modules_.size() - 1);

  JinjaFrame& here = frames_.back();
  if (!statement.name.empty()) {
    here.values[statement.name] =
        body != nullptr ? Data::map({module.values.begin(), module.values.end()}) : Data();
    for (const auto& [name, macro] : module.macros) here.macros[cat(statement.name, '.', name)] = macro;
  }
  const std::vector<std::string>& names = statement.target.keywords;
  for (std::size_t i = 0; i + 1 < names.size(); i += 2) {
    if (module.macros.contains(names[i])) {
      here.macros[names[i + 1]] = module.macros[names[i]];
    } else {
      here.values[names[i + 1]] = module.values[names[i]];
    }
  }
}

}  // namespace condor_policy::repository::jinja
