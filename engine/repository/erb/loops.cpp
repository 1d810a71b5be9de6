// Blocks, and the loops that call them.
#include "engine/repository/erb/interpreter.h"

namespace condor_policy::repository::erb {
namespace {

// What `select` and its kin give, from the block's result for each item.
Data filtered(const Data& self, std::string_view name, const Items& items, const Items& results) {
  const bool rejects = isWordOf(name, "reject delete_if");
  Items kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Truth truth = truthOf(results[i]);
    if (!truth) return {};
    if (*truth != rejects) kept.push_back(name == "filter_map" ? results[i] : items[i]);
  }
  if (name == "any?" || name == "none?") return Data::boolean(kept.empty() == (name == "none?"));
  if (name == "all?") return Data::boolean(kept.size() == items.size());
  if (name == "count") return countOf(kept.size());
  if (name == "find" || name == "detect") return kept.empty() ? Data::null() : kept.front();
  const bool keepsHash =
      self.is(Is::Map) && !isSpecial(self) && isWordOf(name, "select filter reject delete_if");
  return callMethod(Data::list(std::move(kept)), keepsHash ? "to_h" : "to_a");
}

}  // namespace

void Interpreter::setVariable(const std::string& name, Data value, bool shadows) {
  const auto [place, isNew] = variables_.try_emplace(name);
  if (blocks_ > 0 && (isNew || shadows))
    undo_.emplace_back(name, isNew ? std::nullopt : std::optional(place->second));
  place->second = std::move(value);
}

void Interpreter::bindParameters(const RubySyntax& parameters, Items arguments, bool shadows) {
  const bool blind = arguments.size() == 1 && arguments[0].is(Is::Unknown);
  if (parameters.parts.size() > 1 && arguments.size() == 1 && arguments[0].is(Is::List))
    arguments = Items(arguments[0].items());
  for (std::size_t i = 0; i < parameters.parts.size(); ++i) {
    const RubySyntax& parameter = parameters.parts[i];
    Data value = blind ? Data() : Data::null();
    if (parameter.form == RubyForm::Splat && !blind) {
      value = callMethod(Data::list(arguments), "drop", {countOf(i)});
    } else if (i < arguments.size()) {
      value = arguments[i];
    } else if (parameter.form == RubyForm::Parameter && parameter.parts.size() > 1) {
      value = evaluate(parameter.parts[1]);
    }
    if (parameter.form == RubyForm::List) {
      bindParameters(parameter, {value}, shadows);
    } else {
      setVariable(parameter.name, std::move(value), shadows);
    }
  }
}

Data Interpreter::callBlock(const RubySyntax& block, Items arguments) {
  const std::size_t mark = undo_.size();
  const int scopes = block.name == "for" ? 0 : 1;
  blocks_ += scopes;
  bindParameters(block.parts[0], std::move(arguments), scopes > 0);
  Data value = evaluate(block.parts[1]);
  blocks_ -= scopes;
  for (; scopes > 0 && undo_.size() > mark; undo_.pop_back()) {
    auto& [name, earlier] = undo_.back();
    if (earlier) {
      variables_[name] = std::move(*earlier);
    } else {
      variables_.erase(name);
    }
  }
  if (flow_ == Flow::Next) value = jumpValue_;
  if (flow_ == Flow::Next) flow_ = Flow::Onward;
  if (maybe_ != Flow::Onward) value = {};
  if (maybe_ == Flow::Next) maybe_ = Flow::Onward;
  return value;
}

void Interpreter::runBlindly(const std::function<Data()>& run, const RubySyntax& code) {
  const auto once = [&] {
    run();
    if (flow_ == Flow::Break || flow_ == Flow::Next) flow_ = Flow::Onward;
    if (maybe_ == Flow::Break || maybe_ == Flow::Next) maybe_ = Flow::Onward;
    return Data();
  };
  // A silent turn first finds the variables that differ from one turn to the next, such as a counter.
  Variables changed;
  Output kept = std::exchange(out_, {});
  runDormant(
      [&] {
        once();
        changed = variables_;
      },
      code.span);
  out_ = std::move(kept);
  for (auto& [name, value] : variables_) {
    if (const Data* const other = valueAt(changed, name)) value = eitherOf(value, *other);
  }
  perhaps({once, code.span, code.prints});
}

void Interpreter::callBlockBlindly(const RubySyntax& block) {
  runBlindly([&] { return callBlock(block, {Data()}); }, block);
}

Data Interpreter::whileLoop(const RubySyntax& code) {
  while (step() && flow_ == Flow::Onward) {
    const Truth again = maybe_ == Flow::Onward ? test(evaluate(code.parts[0])) : std::nullopt;
    if (!again) runBlindly([&] { return evaluate(code.parts[1]); }, code);
    if (again != true) break;
    evaluate(code.parts[1]);
    if (flow_ == Flow::Next) flow_ = Flow::Onward;
    if (maybe_ == Flow::Next) maybe_ = Flow::Onward;
  }
  if (flow_ == Flow::Break) flow_ = Flow::Onward;
  if (maybe_ == Flow::Break) maybe_ = Flow::Onward;
  return Data::null();
}

std::optional<Items> Interpreter::visit(const Items& items, const RubySyntax& block,
                                        const BlockArguments& argumentsFor, Data* carried) {
  Items results;
  Flow mayHaveLeft = Flow::Onward;
  for (std::size_t i = 0; i < items.size() && flow_ == Flow::Onward && step(); ++i) {
    const auto run = [&] { return callBlock(block, argumentsFor(items[i], i)); };
    results.push_back(mayHaveLeft == Flow::Onward ? run() : perhaps({run, block.span, block.prints}));
    if (carried != nullptr) *carried = results.back();
    mayHaveLeft = std::max(mayHaveLeft, std::exchange(maybe_, Flow::Onward));
  }
  const bool whole = flow_ == Flow::Onward && mayHaveLeft == Flow::Onward && results.size() == items.size();
  if (flow_ == Flow::Break) flow_ = Flow::Onward;
  if (mayHaveLeft == Flow::Return) maybe_ = mayHaveLeft;
  return whole ? std::optional(std::move(results)) : std::nullopt;
}

Data Interpreter::iterate(const Data& self, std::string_view name, const Items& arguments,
                          const RubySyntax& block, const BlockArguments& argumentsFor) {
  const bool maps = isWordOf(name, "map collect flat_map sort_by min_by max_by sum to_h");
  const bool filters =
      isWordOf(name, "select filter find_all reject delete_if filter_map any? all? none? count find detect");
  const bool folds = name == "inject" || name == "reduce";
  std::optional<Items> items = itemsOf(self);
  // With nothing to go through, the body is like an arm that is not taken.
  if ((items ? items->empty() : isNil(self)) && wantsDormant(block))
    runDormant([&] { callBlock(block, {Data()}); }, block.span);
  if (isNil(self)) return {};
  if (!items || !(maps || filters || folds || name == "each")) {
    callBlockBlindly(block);
    return {};
  }
  for (Data& item : *items) item = derivedFrom(item, self);
  if (folds) {
    if (!arguments.empty()) items->insert(items->begin(), arguments[0]);
    if (items->empty()) return Data::null();
    Data carried = items->front();
    items->erase(items->begin());
    const auto withCarried = [&carried](const Data& item, std::size_t) { return Items{carried, item}; };
    return visit(*items, block, withCarried, &carried) ? carried : Data();
  }
  const std::optional<Items> results = visit(*items, block, argumentsFor, nullptr);
  if (!results) return {};
  if (filters) return filtered(self, name, *items, *results);
  if (name == "each") return self;
  if (name == "sort_by") return sortedBy(*items, *results);
  if (name.ends_with("_by"))
    return callMethod(sortedBy(*items, *results), name == "min_by" ? "first" : "last");
  if (name != "flat_map") return callMethod(bounded(Data::list(*results)), name);
  Items flat;
  for (const Data& result : *results) {
    if (result.is(Is::Unknown) || flat.size() > kMaxValueItems) return {};
    addAll(flat, oneOrMany(result));
  }
  return Data::list(std::move(flat));
}

}  // namespace condor_policy::repository::erb
