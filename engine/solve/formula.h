#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

// Formulas of linear arithmetic with uninterpreted functions. They fold as they are built, by constants and
// by the range of each number, which settles most questions without Z3.
namespace condor_policy::solve {

// Holds every 64-bit integer and every double exactly.
using Exact = long double;

enum class FormulaSort : std::uint8_t { Bool, Int, Real };
enum class Operation : std::uint8_t { Constant, Apply, Not, And, Ite, Equal, AtMost, Add, Scale };

struct Bounds {
  Exact least;
  Exact most;

  bool within(Exact limit) const { return least >= -limit && most <= limit; }
};
Bounds unbounded();
Bounds boundsOfProduct(Bounds a, Bounds b);

class Graph;

// A node of a Graph. Equal formulas are the same node.
class Formula {
 public:
  Formula() = default;
  Formula(Graph& graph, std::uint32_t id) : graph_(&graph), id_(id) {}

  Graph& graph() const { return *graph_; }
  std::uint32_t id() const { return id_; }
  FormulaSort sort() const;
  Bounds bounds() const;
  // It has no fraction, whatever its sort.
  bool isWhole() const;
  bool isConstant() const;
  bool isTrue() const { return isConstant() && bounds().least != 0; }
  bool isFalse() const { return isConstant() && bounds().least == 0; }
  bool isSameNode(Formula other) const { return id_ == other.id_; }

 private:
  Graph* graph_ = nullptr;
  std::uint32_t id_ = 0;
};

class Graph {
 public:
  struct Node {
    Operation operation;
    FormulaSort sort;
    // Each is older than this node.
    std::vector<std::uint32_t> operands = {};
    // Of a Constant, or the factor of a Scale.
    Exact value = 0;
    // Of an Apply.
    std::string name = {};
    Bounds bounds = {0, 1};
    bool whole = true;
  };

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Formula truth(bool value);
  Formula integer(Exact value);
  Formula real(Exact value);
  // An unknown function of the arguments, whose result lies within `bounds`.
  Formula apply(std::string name, const std::vector<Formula>& arguments, FormulaSort sort,
                Bounds bounds = unbounded());
  // A name that no function has yet.
  std::string freshName() { return "v" + std::to_string(names_++); }
  Formula variable(FormulaSort sort, Bounds bounds = unbounded()) {
    return apply(freshName(), {}, sort, bounds);
  }

  // Something that is true in every case, such as the meaning of a function.
  void assume(Formula fact);
  const std::vector<Formula>& facts() const { return facts_; }

  std::size_t size() const { return nodes_.size(); }
  const Node& operator[](std::uint32_t id) const { return nodes_[id]; }
  // With no folding.
  Formula intern(Node node);

 private:
  std::deque<Node> nodes_;
  std::unordered_map<std::string, std::uint32_t> ids_;
  std::vector<Formula> facts_;
  std::size_t names_ = 0;
};

Formula operator!(Formula a);
Formula operator&&(Formula a, Formula b);
Formula operator||(Formula a, Formula b);
Formula implies(Formula a, Formula b);
Formula ite(Formula condition, Formula a, Formula b);

// An Int and a Real may be mixed, which gives a Real.
Formula equal(Formula a, Formula b);
Formula equal(Formula a, Exact b);
Formula operator<=(Formula a, Formula b);
Formula operator<=(Formula a, Exact b);
Formula operator>=(Formula a, Exact b);
inline Formula operator<(Formula a, Formula b) { return !(b <= a); }
inline Formula operator<(Formula a, Exact b) { return !(a >= b); }
inline Formula operator>(Formula a, Exact b) { return !(a <= b); }
Formula between(Formula a, Bounds bounds);
Formula operator+(Formula a, Formula b);
Formula operator*(Formula a, Exact factor);
inline Formula operator-(Formula a) { return a * -1; }
inline Formula operator-(Formula a, Formula b) { return a + -b; }
Formula magnitude(Formula a);

// A formula's value in one solution. A truth is 0 or 1.
using Model = std::function<Exact(Formula)>;

}  // namespace condor_policy::solve
