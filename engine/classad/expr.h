#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/name.h"
#include "engine/classad/operators.h"
#include "engine/classad/value.h"

namespace condor_policy::classad {

struct Function;
class PatternCache;

// The bytes [begin, end) of the text that was parsed. It is empty on a node that was built in code.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view of(std::string_view text) const { return text.substr(begin, end - begin); }
  friend bool operator==(const Range&, const Range&) = default;
};

enum class Kind : std::uint8_t {
  Literal,      // literal(); -5 is one literal
  Unknown,      // a hole, or a token that a hole touches
  Attribute,    // name() and scope(): Memory, MY.Memory, TARGET.Memory; no children
  Select,       // child(0).name(), for any other left side
  Unary,        // op() child(0)
  Binary,       // child(0) op() child(1)
  Conditional,  // child(0) ? child(1) : child(2)
  Parentheses,  // (child(0))
  Call,         // name()(children())
  List,         // {children()}
  Record,       // [children()], each a Member, in the order in which HTCondor prints them
  Member,       // name() = child(0)
};

// How an Attribute is qualified. A bare name is looked up in MY and then in TARGET.
enum class Scope : std::uint8_t {
  Bare,
  My,      // MY.x
  Target,  // TARGET.x or other.x
  Root,    // .x
};

// An immutable expression tree. A copy shares it, and any child is an Expr that may outlive its parent.
// The default Expr is empty and false, and only that may be asked of it. A chain such as a || b || c leans
// left and may be very long: use walk.h, or loop down child(0), instead of recursing. All other nesting is
// within kMaxNesting.
class Expr {
 public:
  Expr() = default;

  // A list or an ad becomes a List or Record node, and Unknown an Unknown node.
  static Expr literal(Value value, Range range = {});
  static Expr unknown(Range range = {});
  // `qualifier` is the scope as it was spelt, if not MY or TARGET.
  static Expr attribute(std::string_view name, Scope scope = Scope::Bare, Range range = {},
                        std::string_view qualifier = {});
  static Expr select(Expr base, std::string_view name, Range range = {});
  // No Parentheses nodes are needed: unparse() writes those that precedence calls for.
  static Expr unary(Op op, Expr operand, Range range = {});
  static Expr binary(Op op, Expr left, Expr right, Range range = {});
  static Expr conditional(Expr condition, Expr ifTrue, Expr ifFalse, Range range = {});
  static Expr parentheses(Expr inner, Range range = {});
  static Expr call(std::string_view name, std::vector<Expr> arguments, Range range = {});
  static Expr list(std::vector<Expr> items, Range range = {});
  // Of two members of one name, the later value stands.
  static Expr record(std::vector<Expr> members, Range range = {});
  static Expr member(std::string_view name, Expr value, Range range = {});

  explicit operator bool() const { return node_ != nullptr; }
  Kind kind() const { return node_->kind; }
  // Op::None, unless the kind is Unary or Binary.
  Op op() const { return node_->op; }
  std::span<const Expr> children() const { return node_->children; }
  const Expr& child(std::size_t index) const { return node_->children[index]; }
  const Value& literal() const { return node_->literal; }
  // Of an Attribute, Select, Call or Member, as it was written; otherwise empty.
  std::string_view name() const { return node_->name; }
  Name key() const { return {node_->name, node_->hash}; }
  Scope scope() const { return node_->scope; }
  // "MY", "target", "other": what stood before an Attribute's dot.
  std::string_view qualifier() const { return node_->qualifier; }
  // Of a Call; null if no release of HTCondor has the function.
  const Function* function() const { return node_->function; }
  Range range() const { return node_->range; }
  // Whether an Unknown node is anywhere in the tree.
  bool hasUnknown() const { return node_->hasUnknown; }
  // How tightly this node binds, on the scale of operators.h.
  int precedence() const;

  // Names are compared ignoring case.
  bool isAttribute(Name name) const { return kind() == Kind::Attribute && key() == name; }
  bool isCall(Name name) const { return kind() == Kind::Call && key() == name; }
  // The value of a Record's member, or null.
  const Expr* findMember(Name name) const;
  // The same node with other children, as many as before.
  Expr withChildren(std::vector<Expr> children) const;

  // Equal for copies of one node, so it can key a cache while one of them lives.
  const void* identity() const { return node_.get(); }
  // For the evaluator: the patterns that this Call has compiled.
  const PatternCache& patterns() const { return *node_->patterns; }

 private:
  struct ExprNode {
    Kind kind = Kind::Literal;
    Op op = Op::None;
    Scope scope = Scope::Bare;
    bool hasUnknown = false;
    std::uint32_t hash = 0;
    std::vector<Expr> children;
    Value literal;
    std::string name;
    std::string qualifier;
    const Function* function = nullptr;
    std::shared_ptr<const PatternCache> patterns;
    Range range;

    ~ExprNode();
  };

  explicit Expr(Kind kind, Range range, std::vector<Expr> children = {}, std::string_view name = {});

  std::shared_ptr<ExprNode> node_;
};

}  // namespace condor_policy::classad
