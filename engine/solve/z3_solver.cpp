#include "engine/solve/z3_solver.h"

#include <z3.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <string_view>

#include "engine/source/collections.h"

namespace condor_policy::solve {
namespace {

// Every binary fraction has an exact decimal form.
std::string decimalText(Exact number) {
  int exponent = 0;
  std::frexp(number, &exponent);
  const int digits = number == std::floor(number) ? 0 : 64 - exponent;
  std::string text(std::snprintf(nullptr, 0, "%.*Lf", digits, number), ' ');
  std::snprintf(text.data(), text.size() + 1, "%.*Lf", digits, number);
  if (digits > 0) text.erase(text.find_last_not_of('0') + 1);
  return text;
}

Exact parseFraction(const char* text) {
  char* end = nullptr;
  const Exact numerator = std::strtold(text, &end);
  return *end == '/' ? numerator / std::strtold(end + 1, nullptr) : numerator;
}

Z3_context newContext() {
  Z3_config config = Z3_mk_config();
  Z3_context context = Z3_mk_context(config);
  Z3_del_config(config);
  // The default handler would end the program.
  Z3_set_error_handler(context, nullptr);
  return context;
}

}  // namespace

class Z3Solver::Session {
 public:
  Session(const Graph& graph, unsigned limit)
      : graph_(graph), limit_(limit), context_(newContext()), solver_(Z3_mk_simple_solver(context_)) {
    Z3_solver_inc_ref(context_, solver_);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    if (model_ != nullptr) Z3_model_dec_ref(context_, model_);
    Z3_solver_dec_ref(context_, solver_);
    Z3_del_context(context_);
  }

  Satisfiable check(const std::vector<Formula>& assumptions) {
    const unsigned spent = workDone();
    if (spent >= limit_) return Satisfiable::GaveUp;
    setLimit(limit_ - spent);
    for (; asserted_ < graph_.facts().size(); ++asserted_) {
      Z3_solver_assert(context_, solver_, termOf(graph_.facts()[asserted_].id()));
    }
    assumed_ = mapEach(assumptions, [this](Formula assumption) { return switchFor(assumption); });
    const Z3_lbool result = Z3_solver_check_assumptions(context_, solver_, assumed_.size(), assumed_.data());
    if (result == Z3_L_UNDEF || Z3_get_error_code(context_) != Z3_OK) return Satisfiable::GaveUp;
    if (result == Z3_L_FALSE) return Satisfiable::No;
    Z3_model model = Z3_solver_get_model(context_, solver_);
    if (model == nullptr) return Satisfiable::GaveUp;
    Z3_model_inc_ref(context_, model);
    if (model_ != nullptr) Z3_model_dec_ref(context_, model_);
    model_ = model;
    return Satisfiable::Yes;
  }

  std::vector<std::size_t> conflict() const {
    std::vector<std::size_t> places;
    Z3_ast_vector core = Z3_solver_get_unsat_core(context_, solver_);
    Z3_ast_vector_inc_ref(context_, core);
    for (unsigned index = 0; index < Z3_ast_vector_size(context_, core); ++index) {
      const auto found = std::ranges::find(assumed_, Z3_ast_vector_get(context_, core, index));
      if (found != assumed_.end()) places.push_back(found - assumed_.begin());
    }
    Z3_ast_vector_dec_ref(context_, core);
    return places;
  }

  Exact valueOf(Formula formula) {
    if (formula.isConstant()) return formula.bounds().least;
    Z3_ast value = nullptr;
    if (!Z3_model_eval(context_, model_, termOf(formula.id()), true, &value)) return 0;
    if (formula.sort() == FormulaSort::Bool) return Z3_get_bool_value(context_, value) == Z3_L_TRUE ? 1 : 0;
    return Z3_is_numeral_ast(context_, value) ? parseFraction(Z3_get_numeral_string(context_, value)) : 0;
  }

 private:
  unsigned workDone() const {
    unsigned work = 0;
    Z3_stats stats = Z3_solver_get_statistics(context_, solver_);
    Z3_stats_inc_ref(context_, stats);
    for (unsigned index = 0; index < Z3_stats_size(context_, stats); ++index) {
      if (std::string_view(Z3_stats_get_key(context_, stats, index)) == "rlimit count") {
        work = Z3_stats_get_uint_value(context_, stats, index);
      }
    }
    Z3_stats_dec_ref(context_, stats);
    return work;
  }

  void setLimit(unsigned work) {
    Z3_params params = Z3_mk_params(context_);
    Z3_params_inc_ref(context_, params);
    Z3_params_set_uint(context_, params, Z3_mk_string_symbol(context_, "rlimit"), work);
    // Z3 would otherwise take over SIGINT, for the whole process.
    Z3_params_set_bool(context_, params, Z3_mk_string_symbol(context_, "ctrl_c"), false);
    Z3_solver_set_params(context_, solver_, params);
    Z3_params_dec_ref(context_, params);
  }

  // Z3 names an assumption in a conflict only if it is a plain variable.
  Z3_ast switchFor(Formula assumption) {
    Z3_ast& known = switches_[assumption.id()];
    if (known == nullptr) {
      known = Z3_mk_fresh_const(context_, "assume", sortOf(FormulaSort::Bool));
      Z3_solver_assert(context_, solver_, Z3_mk_implies(context_, known, termOf(assumption.id())));
    }
    return known;
  }

  Z3_sort sortOf(FormulaSort sort) const {
    if (sort == FormulaSort::Bool) return Z3_mk_bool_sort(context_);
    return sort == FormulaSort::Int ? Z3_mk_int_sort(context_) : Z3_mk_real_sort(context_);
  }

  Z3_ast numeral(Exact number, FormulaSort sort) const {
    return Z3_mk_numeral(context_, decimalText(number).c_str(), sortOf(sort));
  }

  // Translates what the node uses and nothing else, with no recursion.
  Z3_ast termOf(std::uint32_t root) {
    terms_.resize(graph_.size());
    std::vector<std::uint32_t> waiting{root};
    while (!waiting.empty()) {
      const std::uint32_t id = waiting.back();
      for (const std::uint32_t operand : graph_[id].operands) {
        if (terms_[operand] == nullptr) waiting.push_back(operand);
      }
      if (waiting.back() != id) continue;
      waiting.pop_back();
      if (terms_[id] == nullptr) terms_[id] = translate(graph_[id]);
    }
    return terms_[root];
  }

  Z3_ast translate(const Graph::Node& node) {
    const auto isReal = [this](std::uint32_t operand) { return graph_[operand].sort == FormulaSort::Real; };
    const bool anyReal = node.sort == FormulaSort::Real || std::ranges::any_of(node.operands, isReal);
    std::vector<Z3_ast> terms;
    for (const std::uint32_t operand : node.operands) {
      const bool widen =
          anyReal && node.operation != Operation::Apply && graph_[operand].sort == FormulaSort::Int;
      terms.push_back(widen ? Z3_mk_int2real(context_, terms_[operand]) : terms_[operand]);
    }
    switch (node.operation) {
      case Operation::Constant:
        if (node.sort != FormulaSort::Bool) return numeral(node.value, node.sort);
        return node.value != 0 ? Z3_mk_true(context_) : Z3_mk_false(context_);
      case Operation::Apply: return application(node, terms);
      case Operation::Not: return Z3_mk_not(context_, terms[0]);
      case Operation::And: return Z3_mk_and(context_, 2, terms.data());
      case Operation::Ite: return Z3_mk_ite(context_, terms[0], terms[1], terms[2]);
      case Operation::Equal: return Z3_mk_eq(context_, terms[0], terms[1]);
      case Operation::AtMost: return Z3_mk_le(context_, terms[0], terms[1]);
      case Operation::Add: return Z3_mk_add(context_, 2, terms.data());
      case Operation::Scale: break;
    }
    const std::array<Z3_ast, 2> factors = {numeral(node.value, node.sort), terms[0]};
    return Z3_mk_mul(context_, 2, factors.data());
  }

  Z3_ast application(const Graph::Node& node, const std::vector<Z3_ast>& arguments) {
    const std::vector<Z3_sort> sorts =
        mapEach(node.operands, [this](std::uint32_t operand) { return sortOf(graph_[operand].sort); });
    Z3_func_decl function = Z3_mk_func_decl(context_, Z3_mk_string_symbol(context_, node.name.c_str()),
                                            sorts.size(), sorts.data(), sortOf(node.sort));
    Z3_ast term = Z3_mk_app(context_, function, arguments.size(), arguments.data());
    if (node.sort != FormulaSort::Bool && std::isfinite(node.bounds.least)) {
      const Exact least = node.sort == FormulaSort::Int ? std::ceil(node.bounds.least) : node.bounds.least;
      Z3_solver_assert(context_, solver_, Z3_mk_le(context_, numeral(least, node.sort), term));
    }
    if (node.sort != FormulaSort::Bool && std::isfinite(node.bounds.most)) {
      const Exact most = node.sort == FormulaSort::Int ? std::floor(node.bounds.most) : node.bounds.most;
      Z3_solver_assert(context_, solver_, Z3_mk_le(context_, term, numeral(most, node.sort)));
    }
    return term;
  }

  const Graph& graph_;
  unsigned limit_;
  Z3_context context_;
  Z3_solver solver_;
  Z3_model model_ = nullptr;
  std::vector<Z3_ast> terms_;
  std::map<std::uint32_t, Z3_ast> switches_;
  std::vector<Z3_ast> assumed_;
  std::size_t asserted_ = 0;
};

Z3Solver::Z3Solver(const Graph& graph, unsigned limit) : session_(std::make_unique<Session>(graph, limit)) {}
Z3Solver::~Z3Solver() = default;

Satisfiable Z3Solver::check(const std::vector<Formula>& assumptions) { return session_->check(assumptions); }
std::vector<std::size_t> Z3Solver::conflict() const { return session_->conflict(); }
Exact Z3Solver::valueOf(Formula formula) { return session_->valueOf(formula); }

}  // namespace condor_policy::solve
