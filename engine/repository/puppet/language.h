// Puppet's expressions. What needs a repository, such as classes, resources and Hiera, is Scope's.
#pragma once

#include "engine/repository/erb/interpreter.h"
#include "engine/repository/puppet/functions.h"
#include "engine/repository/puppet/parser.h"

namespace condor_policy::repository::puppet {

class Language : public erb::Interpreter {
 public:
  using Interpreter::Interpreter;

  // Gives each parameter its member of `arguments`, or else its default.
  void bind(const RubySyntax& parameters, const Data& arguments);

 protected:
  // The name is as written, without its `$`.
  virtual Data lookUp(const std::string& name) = 0;
  // A function that is not among the pure ones.
  virtual Data callTool(const std::string& /*name*/, const Items& /*arguments*/, const Span& /*span*/) {
    return {};
  }
  // A Resource.
  virtual void declare(const RubySyntax& /*code*/) {}
  // A fact that the kind of node settles, by a dotted name such as "facts.os.family".
  virtual Data fact(const std::string& /*name*/) { return {}; }

  Data callNamed(const std::string& name, const Items& arguments, const Span& span);
  Data variable(const RubySyntax& code) override { return lookUp(code.name); }
  void assign(const RubySyntax& target, const Data& value) override;

 private:
  Data apply(const RubySyntax& code) override;
  Truth matches(const Data& label, const Data& subject) override;
  TracedText show(const Data& value, const Span& place) const override { return interpolated(value, place); }
  Data callWithLambda(const RubySyntax& code, const Items& arguments);
};

}  // namespace condor_policy::repository::puppet
