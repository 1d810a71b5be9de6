// Ruby's variables and calls. A tool derives from this to supply its own.
#pragma once

#include "engine/repository/erb/interpreter.h"

namespace condor_policy::repository::erb {

class Ruby : public Interpreter {
 public:
  using Interpreter::Interpreter;

  // The body of a block or `def`, with only its parameters as variables.
  Data callFunction(const RubySyntax& block, Items arguments);
  // Makes a `def` callable.
  void define(const RubySyntax& definition);

 protected:
  // A variable of the tool that renders the template: `@name`, a bare name, or `scope['name']`.
  virtual Data outerVariable(const std::string& name) = 0;
  // A function of that tool: `scope.call_function(name, arguments)`.
  virtual Data outerFunction(const std::string& /*name*/, const Items& /*arguments*/) { return {}; }
  // Whether a hash has all the members that it has on the machine.
  virtual bool hashesAreWhole() const { return true; }
  // A call without a receiver.
  virtual Data call(const RubySyntax& code);
  // A method of a Special::Object.
  virtual Data objectMethod(const Items& object, const std::string& name, const Items& arguments);

  Data variable(const RubySyntax& code) override;
  void assign(const RubySyntax& target, const Data& value) override;

 private:
  Data apply(const RubySyntax& code) override;
  Truth matches(const Data& label, const Data& subject) override;

  Data method(const RubySyntax& code);
  Data blockMethod(const Data& self, const RubySyntax& code, const Items& arguments);
  Data changingMethod(const Data& self, const std::string& name, const Items& arguments);
  Truth hasOuterVariable(const std::string& name);
  Data isDefined(const RubySyntax& code);
  // Data is immutable, so a change to an object replaces it in every variable that holds it.
  void change(const Data& object, const Data& replacement);

  std::map<std::string, const RubySyntax*, std::less<>> functions_;
};

}  // namespace condor_policy::repository::erb
