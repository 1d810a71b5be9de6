// Runs a parsed template. expressions.cpp and statements.cpp each hold their half.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/repository/jinja/filters.h"
#include "engine/repository/jinja/syntax.h"

namespace condor_policy::repository::jinja {

class JinjaInterpreter {
 public:
  JinjaInterpreter(JinjaContext& context, const JinjaSettings& settings, Output& out)
      : context_(context), settings_(settings), root_(out), out_(&out) {}

  void runTemplate(const JinjaBody& body);
  Data evaluate(const JinjaExpression& expression);
  // Unlike its value, the truth of `unknown and false` is settled.
  Truth decide(const JinjaExpression& condition);

 private:
  struct JinjaMacro {
    const JinjaStatement* definition = nullptr;
    // The frame in which it was defined.
    std::size_t frame = 0;
    // For one that was imported, what its template defines beside it.
    std::optional<std::size_t> module = {};
  };
  struct JinjaFrame {
    // The frame in which to look next. The first is its own parent.
    std::size_t parent = 0;
    std::map<std::string, Data> values = {};
    std::map<std::string, JinjaMacro> macros = {};
  };
  using Frames = std::vector<JinjaFrame>;
  // Unsure: a `break` or `continue` under an open condition.
  enum class LoopExit : std::uint8_t { None, Break, Continue, Unsure };

  bool step(std::size_t work = 1);
  Data evaluateForm(const JinjaExpression& expression);
  Data evaluateCollection(const JinjaExpression& expression);
  Data evaluateMember(const JinjaExpression& expression);
  Data evaluateBinary(const JinjaExpression& expression);
  Data evaluateComparison(const JinjaExpression& expression);
  Data evaluateConditional(const JinjaExpression& expression);
  Data evaluateFilter(const JinjaExpression& expression);
  Data evaluateCall(const JinjaExpression& expression);
  // For what may or may not be evaluated: whatever it changes becomes Unknown.
  Data evaluatePerhaps(const JinjaExpression& expression);
  FilterCall argumentsOf(const JinjaExpression& call, Data subject);
  Data mutate(const JinjaExpression& owner, const std::string& method, const FilterCall& call);

  JinjaFrame* frameWith(const std::string& name);
  Data lookUp(const std::string& name);
  const JinjaMacro* macroCalledBy(const JinjaExpression& call);
  void pushFrame() { frames_.push_back({frames_.size() - 1}); }
  void assign(const JinjaExpression& target, const Data& value);
  // Changes a value where it lives, as append() does.
  void update(const JinjaExpression& place, const Data& value);
  Frames snapshot();
  // Keeps what the current frames and `other` agree on.
  void mergeWith(const Frames& other);

  void run(const JinjaBody& body);
  void run(const JinjaStatement& statement);
  void runScoped(const JinjaBody& body);
  void runPrint(const JinjaStatement& statement);
  void runIf(const JinjaStatement& statement);
  void runFor(const JinjaStatement& statement);
  void runPass(const JinjaStatement& loop, const Data& item, const Data& state);
  void runOpenLoop(const JinjaStatement& loop, const Data::Items& items);
  void runCapture(const JinjaStatement& statement);
  void runMacro(JinjaMacro macro, const JinjaExpression& call, const JinjaStatement* caller = nullptr);
  void runInclude(const JinjaStatement& statement);
  void runImport(const JinjaStatement& statement);
  const JinjaBody* load(const JinjaStatement& statement);

  template <typename Action>
  TracedText captured(const Action& action) {
    Output inner;
    Output* const outer = std::exchange(out_, &inner);
    action();
    out_ = outer;
    if (inner.failure()) root_.fail(inner.failure()->message, inner.failure()->span);
    return inner.asText();
  }

  template <typename Action>
  void runDormant(const Span& tag, const Action& action) {
    // Text that is not printed must not use up the limits, nor recur without end.
    if (out_ != &root_ || macroDepth_ > 0 || !dormantSeen_.emplace(tag.file, tag.begin).second) return;
    Frames before = snapshot();
    const LoopExit exit = exit_;
    out_->openDormant(tag);
    action();
    out_->close();
    frames_ = std::move(before);
    exit_ = exit;
  }

  JinjaContext& context_;
  const JinjaSettings& settings_;
  Output& root_;
  Output* out_;
  Frames frames_{1};
  Span tag_;
  LoopExit exit_ = LoopExit::None;
  int macroDepth_ = 0;
  // How many open conditions are around the current tag.
  int openDepth_ = 0;
  std::set<std::pair<const SourceFile*, std::size_t>> dormantSeen_;
  // The macros and templates that are being run.
  std::vector<const void*> active_;
  std::map<std::string, JinjaBody> loaded_;
  std::deque<JinjaFrame> modules_;
  // Those of the templates that extend the one being run.
  std::map<std::string, const JinjaStatement*> blocks_;
};

}  // namespace condor_policy::repository::jinja
