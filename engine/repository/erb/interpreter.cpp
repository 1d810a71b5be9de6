#include "engine/repository/erb/interpreter.h"

namespace condor_policy::repository::erb {

bool Interpreter::step(std::size_t count) {
  effort_.stepsLeft -= std::min(count, effort_.stepsLeft);
  if (effort_.stepsLeft == 0) out_.fail(cat("the code passes the limit of ", kMaxRenderSteps, " steps"), {});
  return effort_.stepsLeft > 0 && out_.step();
}

Data Interpreter::bounded(Data value) {
  Bulk bulk;
  const bool fits = bulk.add(value, [](const Bulk& sum) {
    return sum.values + sum.segments <= kMaxValueItems && sum.bytes <= kMaxValueBytes;
  });
  return step((bulk.values + bulk.segments) / 4 + bulk.bytes / 64) && fits ? std::move(value) : Data();
}

Data Interpreter::evaluate(const RubySyntax& code) {
  if (!step()) return {};
  if (effort_.depth >= 4 * kMaxNesting) {
    out_.fail("the code calls itself too deeply", code.span);
    effort_.stepsLeft = 0;
    return {};
  }
  ++effort_.depth;
  Data value = dispatch(code);
  --effort_.depth;
  return value;
}

Data Interpreter::evaluateBody(const RubySyntax& code) {
  Data value = evaluate(code);
  if (flow_ == Flow::Return) value = jumpValue_;
  if (flow_ == Flow::Fail || maybe_ != Flow::Onward) value = {};
  flow_ = maybe_ = Flow::Onward;
  return value;
}

Data Interpreter::dispatch(const RubySyntax& code) {
  switch (code.form) {
    case RubyForm::Value: return code.value;
    case RubyForm::Literal: out_.write(code.value.asText()); return Data::null();
    case RubyForm::Print: print(code); return Data::null();
    case RubyForm::Sequence: return sequence(code, 0);
    case RubyForm::String: return bounded(string(code));
    case RubyForm::Regexp: return special(Special::Regexp, {bounded(string(code)), Data::text(code.name)});
    case RubyForm::List: {
      const Data list = Data::list(argumentsOf(code));
      const bool isOpen = hasItem(code.parts, RubyForm::Splat, &RubySyntax::form);
      return isOpen && !list.isKnown() ? Data() : bounded(list);
    }
    case RubyForm::Hash: return bounded(hash(code));
    case RubyForm::Variable: return variable(code);
    case RubyForm::Logic: return logic(code);
    case RubyForm::Not: return dataOf(negated(test(evaluate(code.parts[0]))));
    case RubyForm::If:
    case RubyForm::Case: return branch(code);
    case RubyForm::While: return whileLoop(code);
    case RubyForm::Unread: return unread(code);
    case RubyForm::Assign: {
      if (code.name == "||" || code.name == "&&") {
        Data value = logic(code);
        assign(code.parts[0], value);
        return value;
      }
      const Data before = code.name.empty() ? Data() : evaluate(code.parts[0]);
      Data value = evaluate(code.parts[1]);
      if (!code.name.empty()) value = bounded(operate(code.name, before, value));
      assign(code.parts[0], value);
      return value;
    }
    case RubyForm::Jump:
      jumpValue_ = code.parts.empty() ? Data::null() : evaluate(code.parts[0]);
      flow_ = code.name == "next" ? Flow::Next : code.name == "break" ? Flow::Break : Flow::Return;
      return jumpValue_;
    case RubyForm::Splat:
    case RubyForm::Arm:
    case RubyForm::Block:
    case RubyForm::Parameter: return {};
    default: return bounded(apply(code));
  }
}

void Interpreter::print(const RubySyntax& code) {
  const Data value = evaluate(code.parts[0]);
  const TracedText text = show(value, code.span);
  // Other settings would give it something to print.
  if (text.empty() && (isDormant_ || (hasOnlyDefaults_ && value.variable()))) {
    out_.hole(code.span);
  } else {
    out_.print(text, code.span, value.variable());
  }
}

Data Interpreter::sequence(const RubySyntax& code, std::size_t from) {
  Data last = Data::null();
  for (std::size_t i = from; i < code.parts.size() && flow_ == Flow::Onward; ++i) {
    if (maybe_ != Flow::Onward && i > from && effort_.depth < 3 * kMaxNesting) {
      const Flow jump = std::exchange(maybe_, Flow::Onward);
      ++effort_.depth;
      perhaps({[&] { return sequence(code, i); }, code.parts[i - 1].span, code.prints});
      --effort_.depth;
      maybe_ = std::max(maybe_, jump);
      return {};
    }
    last = evaluate(code.parts[i]);
  }
  return last;
}

Data Interpreter::string(const RubySyntax& code) {
  TracedText text;
  for (const RubySyntax& part : code.parts) {
    text.append(show(evaluate(part), part.span));
    if (text.size() > kMaxValueBytes) return {};
  }
  return Data::text(std::move(text));
}

Data Interpreter::hash(const RubySyntax& code) {
  Data::Members members;
  for (std::size_t i = 0; i + 1 < code.parts.size(); i += 2) {
    const std::optional<std::string> key = keyOf(evaluate(code.parts[i]));
    if (!key) return {};
    members.emplace_back(*key, evaluate(code.parts[i + 1]));
  }
  return Data::map(std::move(members));
}

Items Interpreter::argumentsOf(const RubySyntax& code, std::size_t from) {
  Items values;
  for (std::size_t i = from; i < code.parts.size(); ++i) {
    const RubySyntax& part = code.parts[i];
    if (part.form == RubyForm::Splat) {
      const Data list = evaluate(part.parts[0]);
      const Items items = itemsOf(list).value_or(Items{list});
      if (step(items.size())) addAll(values, items);
    } else if (part.form != RubyForm::Block) {
      values.push_back(evaluate(part));
    }
  }
  return values;
}

Data Interpreter::logic(const RubySyntax& code) {
  Data left = evaluate(code.parts[0]);
  const bool decider = code.name == "||";
  const Truth first = test(left);
  if (first && *first != decider) left = evaluate(code.parts[1]);
  if (first) return code.value.asBoolean() ? dataOf(test(left)) : left;
  Data right;
  perhaps({[&] { return right = evaluate(code.parts[1]); }, code.span, code.parts[1].prints});
  // `unknown && false` is nil or false. `unknown || true` may be any value, and only armIsTaken() can use it.
  return !decider && test(right) == false ? Data::boolean(false) : Data();
}

Truth Interpreter::armIsTaken(const RubySyntax& arm, const Data* subject) {
  if (arm.parts.size() == 1) return true;
  const RubySyntax& condition = arm.parts[0];
  if (subject != nullptr)
    return isTrueOfAny(argumentsOf(condition), [&](const Data& label) { return matches(label, *subject); });
  if (condition.form != RubyForm::Logic || condition.name != "||") return test(evaluate(condition));
  const Truth first = test(evaluate(condition.parts[0]));
  const Truth second = first == true ? first : test(evaluate(condition.parts[1]));
  return second == false ? first : second;
}

Data Interpreter::branch(const RubySyntax& code) {
  const bool isCase = code.form == RubyForm::Case;
  const Data subject = isCase ? evaluate(code.parts[0]) : Data();
  std::vector<OpenWay> ways;
  bool settled = false;
  for (std::size_t i = isCase ? 1 : 0; i < code.parts.size(); ++i) {
    const RubySyntax& arm = code.parts[i];
    const RubySyntax& body = arm.parts.back();
    const Truth taken = settled ? false : armIsTaken(arm, isCase ? &subject : nullptr);
    if (taken != false) {
      ways.push_back({[this, &body] { return evaluate(body); }, arm.span, body.prints});
    } else if (wantsDormant(body)) {
      runDormant([&] { evaluate(body); }, arm.span);
    }
    settled = settled || taken == true;
  }
  if (!settled) {
    // Puppet's selector fails if nothing matches.
    ways.push_back({[&] {
      if (code.name == "selector" && ways.size() > 1) flow_ = Flow::Fail;
      return code.name == "selector" ? Data() : Data::null();
    }});
  }
  return ways.size() == 1 ? ways[0].run() : choose(ways);
}

Data Interpreter::choose(const std::vector<OpenWay>& ways) {
  if (!step(variables_.size() * ways.size() / 8)) return {};
  const bool prints = std::ranges::any_of(ways, &OpenWay::prints);
  const Variables before = variables_;
  std::optional<Variables> after;
  Data result;
  Flow mayJump = maybe_;
  std::optional<Flow> allJump;
  turn(WayTurn::Open);
  for (const OpenWay& way : ways) {
    if (prints && &way == ways.data()) out_.openChoice(way.tag);
    if (prints && &way != ways.data() && (way.tag || way.prints)) out_.nextArm(way.tag);
    if (&way != ways.data()) variables_ = before;
    maybe_ = Flow::Onward;
    turn(WayTurn::Enter);
    const Data value = way.run();
    const Flow flow = std::exchange(flow_, Flow::Onward);
    turn(flow == Flow::Fail ? WayTurn::LeaveFailed : WayTurn::Leave);
    // A machine on which the code fails gets no configuration, so the other ways are all that count.
    if (flow == Flow::Fail) continue;
    mayJump = std::max({mayJump, maybe_, flow});
    allJump = !allJump || allJump == flow ? flow : Flow::Onward;
    result = after ? eitherOf(result, value) : value;
    if (!after) {
      after = std::move(variables_);
      continue;
    }
    for (auto& [name, held] : *after) {
      const Data* const other = valueAt(variables_, name);
      held = other != nullptr ? eitherOf(held, *other) : Data();
    }
    for (const auto& variable : variables_) after->try_emplace(variable.first);
  }
  turn(WayTurn::Close);
  if (prints) out_.close();
  variables_ = std::move(after).value_or(before);
  flow_ = allJump.value_or(Flow::Fail);
  maybe_ = flow_ == mayJump ? Flow::Onward : mayJump;
  jumpValue_ = result;
  return result;
}

void Interpreter::runDormant(const std::function<void()>& run, const Span& tag) {
  if (!step(variables_.size() / 8)) return;
  Variables before = variables_;
  const auto state = std::tuple(flow_, maybe_, isDormant_);
  isDormant_ = true;
  out_.openDormant(tag);
  turn(WayTurn::OpenDormant);
  run();
  turn(WayTurn::CloseDormant);
  out_.close();
  std::tie(flow_, maybe_, isDormant_) = state;
  variables_ = std::move(before);
}

Data Interpreter::unread(const RubySyntax& code) {
  for (const RubySyntax& part : code.parts) {
    const bool mayChange = !part.name.starts_with('@') || &part == code.parts.data();
    if (part.form == RubyForm::Variable && mayChange) assign(part, {});
  }
  if (const RubySyntax* const block = code.block()) callBlockBlindly(*block);
  return {};
}

void Interpreter::keepGroups(const Data& groups, std::string_view prefix) {
  if (isNil(groups)) return;
  for (std::size_t i = 0; i < 5; ++i) variables_[cat(prefix, i)] = callMethod(groups, "[]", {countOf(i)});
}

}  // namespace condor_policy::repository::erb
