// Works out what code gives, as far as its values are known. Nothing is ever run. This is the part that Ruby
// and Puppet's language share: order, conditions, loops and limits.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "engine/repository/common/output.h"
#include "engine/repository/erb/syntax.h"
#include "engine/repository/erb/values.h"

namespace condor_policy::repository::erb {

// The limits of interpreters that call each other.
struct Effort {
  std::size_t stepsLeft = kMaxRenderSteps;
  int depth = 0;
};

class Interpreter {
 public:
  using Variables = std::map<std::string, Data, std::less<>>;

  Interpreter(Output& out, Effort& effort) : out_(out), effort_(effort) {}
  Interpreter(const Interpreter&) = delete;
  virtual ~Interpreter() = default;

  Data evaluate(const RubySyntax& code);
  // As the body of a function, which `return` ends.
  Data evaluateBody(const RubySyntax& code);
  Variables& variables() { return variables_; }

 protected:
  // Why the statements that follow are not run. Fail is Ruby's `raise` and Puppet's `fail`.
  enum class Flow : std::uint8_t { Onward, Next, Break, Return, Fail };
  // One of the ways that an open condition may go.
  struct OpenWay {
    std::function<Data()> run;
    Span tag;
    bool prints = false;
  };
  // What a tool keeps apart for each way.
  enum class WayTurn : std::uint8_t { Open, Enter, Leave, LeaveFailed, Close, OpenDormant, CloseDormant };

  // What the language does in its own way.
  virtual Data variable(const RubySyntax& code) = 0;
  virtual void assign(const RubySyntax& target, const Data& value) = 0;
  // A Call, Method, Operator, Defined, Definition or Resource.
  virtual Data apply(const RubySyntax& code) = 0;
  virtual Truth matches(const Data& label, const Data& subject) = 0;
  virtual TracedText show(const Data& value, const Span& place) const { return printed(value, place); }
  virtual Truth test(const Data& value) const { return truthOf(value); }
  virtual void turn(WayTurn /*turn*/) {}
  // Whether an arm that is not taken should still be looked at.
  virtual bool wantsDormant(const RubySyntax& body) {
    return body.prints && dormantSeen_.insert(&body).second;
  }

  bool step(std::size_t count = 1);
  // The value, or Unknown if it is too large. Its size counts as steps.
  Data bounded(Data value);
  // The parts from `from` on, without a block.
  Items argumentsOf(const RubySyntax& code, std::size_t from = 0);
  // Runs each way from the same variables. What they leave different is Unknown.
  Data choose(const std::vector<OpenWay>& ways);
  // A way that may or may not be taken.
  Data perhaps(const OpenWay& way) {
    return choose({way, {[] { return Data(); }}});
  }
  void runDormant(const std::function<void()>& run, const Span& tag);
  // Sets a variable. If it is new or `shadows`, the end of the block that is running undoes that.
  void setVariable(const std::string& name, Data value, bool shadows);
  Data callBlock(const RubySyntax& block, Items arguments);
  // For a block that may be called any number of times, with anything.
  void callBlockBlindly(const RubySyntax& block);
  // Ruby's methods that take a block. `argumentsFor` gives the block's, from an item and its index.
  using BlockArguments = std::function<Items(const Data&, std::size_t)>;
  Data iterate(const Data& self, std::string_view name, const Items& arguments, const RubySyntax& block,
               const BlockArguments& argumentsFor);
  // Sets $1 and the like from what firstMatch() gave.
  void keepGroups(const Data& groups, std::string_view prefix);

  Output& out_;
  Effort& effort_;
  Variables variables_;
  Flow flow_ = Flow::Onward;
  bool isDormant_ = false;
  // The values are a reusable module's defaults, so an empty one is there for its caller to fill.
  bool hasOnlyDefaults_ = false;

 private:
  Data dispatch(const RubySyntax& code);
  Data sequence(const RubySyntax& code, std::size_t from);
  Data string(const RubySyntax& code);
  Data hash(const RubySyntax& code);
  Data logic(const RubySyntax& code);
  Data branch(const RubySyntax& code);
  Truth armIsTaken(const RubySyntax& arm, const Data* subject);
  Data whileLoop(const RubySyntax& code);
  void runBlindly(const std::function<Data()>& run, const RubySyntax& code);
  void bindParameters(const RubySyntax& parameters, Items arguments, bool shadows);
  Data unread(const RubySyntax& code);
  void print(const RubySyntax& code);
  // The block's result for each item, or nothing if the loop was or may have been left early.
  std::optional<Items> visit(const Items& items, const RubySyntax& block, const BlockArguments& argumentsFor,
                             Data* carried);

  // A jump that only some ways of an open condition made.
  Flow maybe_ = Flow::Onward;
  Data jumpValue_;
  std::vector<std::pair<std::string, std::optional<Data>>> undo_;
  int blocks_ = 0;
  std::set<const RubySyntax*> dormantSeen_;
};

}  // namespace condor_policy::repository::erb
