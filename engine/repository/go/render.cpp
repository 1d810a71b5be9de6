#include "engine/repository/go/render.h"

#include <deque>
#include <set>
#include <utility>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/go/functions.h"
#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::go {
namespace {

// A loop could otherwise nest a value in itself without end.
constexpr std::size_t kMaxValueNodes = 100'000;

// In Helm's patterns, * stays within a folder and ** does not.
std::string patternForGlob(std::string_view glob) {
  std::string pattern = "^";
  for (std::size_t at = 0, open = 0; at < glob.size(); ++at) {
    const char c = glob[at];
    open += c == '{' ? 1 : 0;
    if (glob.substr(at).starts_with("**")) {
      pattern += ".*";
      ++at;
    } else {
      pattern += c == '*'               ? "[^/]*"
                 : c == '?'             ? "[^/]"
                 : c == '{'             ? "("
                 : c == '}'             ? ")"
                 : c == ',' && open > 0 ? "|"
                 : c == '.' || c == '+' ? cat('\\', c)
                                        : cat(c);
    }
  }
  return pattern + '$';
}

class GoRenderer {
 public:
  GoRenderer(const TemplateSet& set, Output& out) : set_(set), main_(out), out_(&out) {}

  void runTemplate(const GoNodes& nodes, const Data& dot) {
    Scope outer = std::exchange(scope_, {{"$", dot}, {".", dot}});
    run(nodes);
    scope_ = std::move(outer);
    flow_ = GoTag::Text;
  }

 private:
  // Innermost last.
  using Scope = Data::Members;

  bool spend(std::size_t steps) {
    while (main_.step() && steps > 1) --steps;
    return !main_.failure();
  }

  Data* find(std::string_view name) {
    const auto found =
        std::find_if(scope_.rbegin(), scope_.rend(), [name](const auto& each) { return each.first == name; });
    return found != scope_.rend() ? &found->second : nullptr;
  }

  void run(const GoNodes& nodes) {
    const std::size_t size = scope_.size();
    if (++depth_ > kMaxNesting && !nodes.empty())
      main_.fail(cat("this is nested past the limit of ", kMaxNesting, " levels"), nodes.front().tag);
    for (auto node = nodes.begin(); node != nodes.end() && flow_ == GoTag::Text &&
                                    spend(1 + node->text.size() / 64 + scope_.size() / 64);
         ++node)
      run(*node);
    --depth_;
    scope_.resize(size);
  }

  void run(const GoNode& node) {
    if (node.kind == GoTag::Text) return out_->write(node.text);
    if (node.kind == GoTag::Define) return;
    if (node.kind == GoTag::Break || node.kind == GoTag::Continue) {
      flow_ = node.kind;
      return;
    }
    const Data value = evaluate(node.value);
    if (node.kind == GoTag::Template) {
      const auto found = set_.templates.find(node.text.str());
      return found != set_.templates.end() ? runTemplate(*found->second, value) : out_->hole(node.tag);
    }
    if (node.kind == GoTag::Action) {
      if (node.variables.empty()) return print(value, node.tag);
      return bind(node, 0, value);
    }
    const std::size_t size = scope_.size();
    node.kind == GoTag::Range ? runRange(node, value) : runChoice(node, value);
    scope_.resize(size);
  }

  void print(const Data& value, const Span& tag) {
    const TracedText text = printedForm(value);
    // One line that `include` or `indent` gives is text of its own, with its own place.
    const bool isOwnLine =
        !value.variable() && hasText(text.str(), " = ") && !hasText(trim(text.str()), "\n");
    if (!spend(text.size() / 64 + text.segments().size() / 4)) return;
    if (!isOwnLine) return out_->print(text, tag, value.variable());
    for (const config::Segment& segment : text.segments())
      segment.span ? out_->write(text.slice(segment.range)) : out_->print(text.slice(segment.range), tag);
  }

  void bind(const GoNode& node, std::size_t which, const Data& value) {
    if (which >= node.variables.size()) return;
    Bulk bulk;
    const bool fits = bulk.add(value, [](const Bulk& sum) { return sum.values <= kMaxValueNodes; });
    const Data kept = fits ? value : Data();
    spend(bulk.values / 64);
    if (Data* const earlier = node.declares ? nullptr : find(node.variables[which])) {
      *earlier = kept;
    } else {
      scope_.emplace_back(node.variables[which], kept);
    }
  }

  void runWith(const GoNodes& nodes, const std::optional<Data>& dot) {
    if (dot) scope_.emplace_back(".", *dot);
    run(nodes);
    if (dot) scope_.pop_back();
  }

  void runDormant(const GoNodes& nodes, const Span& tag, const std::optional<Data>& dot = std::nullopt) {
    // A template that includes itself ends only because some arm is not taken.
    if (nodes.empty() || !dormant_.insert(&nodes).second) return;
    const Scope before = scope_;
    const GoTag flow = std::exchange(flow_, GoTag::Text);
    out_->openDormant(tag);
    ++dormantDepth_;
    runWith(nodes, dot);
    --dormantDepth_;
    out_->close();
    scope_ = before;
    flow_ = flow;
  }

  void runChoice(const GoNode& node, const Data& value) {
    bind(node, 0, value);
    const bool isWith = node.kind == GoTag::With;
    const Truth truth = truthOf(value);
    const std::optional<Data> dot = !isWith ? std::nullopt : std::optional(truth == false ? Data() : value);
    if (!truth) return runOpen(node, dot);
    *truth ? runWith(node.body, dot) : runDormant(node.body, node.tag, dot);
    *truth ? runDormant(node.otherwise, node.elseTag) : run(node.otherwise);
  }

  void runOpen(const GoNode& node, const std::optional<Data>& dot) {
    if (!open_.insert(&node).second) return out_->hole(node.tag);
    const Scope before = scope_;
    out_->openChoice(node.tag);
    runWith(node.body, dot);
    const Scope first = std::exchange(scope_, before);
    bool leaves = std::exchange(flow_, GoTag::Text) != GoTag::Text;
    if (!node.otherwise.empty()) out_->nextArm(node.elseTag);
    run(node.otherwise);
    leaves = std::exchange(flow_, GoTag::Text) != GoTag::Text || leaves;
    out_->close();
    mayLeaveLoop_ = mayLeaveLoop_ || leaves;
    for (std::size_t at = 0; at < scope_.size(); ++at) {
      const Data& one = first[at].second;
      const Data& other = scope_[at].second;
      const bool isUntouched = one.kind() == other.kind() && &one.members() == &other.members() &&
                               &one.items() == &other.items() && one.str() == other.str() &&
                               one.asReal() == other.asReal() && one.asBoolean() == other.asBoolean();
      if (!isUntouched) scope_[at].second = Data();
    }
    open_.erase(&node);
  }

  void runRange(const GoNode& node, const Data& value) {
    std::vector<std::pair<Data, Data>> rounds;
    const Data list = value.is(DataKind::Integer) ? applyFunction("until", {value}) : value;
    for (const Data& item : list.items())
      rounds.emplace_back(countOf(rounds.size()), derivedFrom(item, value));
    for (const auto& [key, member] : sortedMembers(list)) rounds.emplace_back(Data::text(key), member);
    const auto bindRound = [&](const Data& key, const Data& item) {
      bind(node, 0, node.variables.size() == 1 ? item : key);
      bind(node, 1, item);
    };
    if (rounds.empty()) {
      bindRound({}, {});
      if (truthOf(list) != false) return runOpen(node, Data());
      runDormant(node.body, node.tag, Data());
      return run(node.otherwise);
    }
    const bool outer = std::exchange(mayLeaveLoop_, false);
    const std::size_t size = scope_.size();
    for (const auto& [key, item] : rounds) {
      bindRound(key, item);
      mayLeaveLoop_ ? runOpen(node, item) : runWith(node.body, item);
      scope_.resize(size);
      if (std::exchange(flow_, GoTag::Text) == GoTag::Break || !spend(1)) break;
    }
    mayLeaveLoop_ = outer;
  }

  Data evaluate(const GoTerm& term, const Data::Items& arguments = {}) {
    if (!spend(1)) return {};
    Data value = term.constant;
    if (term.kind == GoForm::Variable) value = find(term.name) != nullptr ? *find(term.name) : Data();
    if (term.kind == GoForm::Function) value = call(term.name, arguments);
    if (term.kind == GoForm::Command) return evaluateCommand(term, arguments);
    if (term.kind == GoForm::Pipeline) {
      if (++depth_ > 2 * kMaxNesting)
        main_.fail(cat("this is nested past the limit of ", kMaxNesting, " levels"), {});
      for (const GoTerm& command : term.parts)
        value = evaluate(command, &command == term.parts.data() ? Data::Items() : Data::Items{value});
      --depth_;
    }
    for (const std::string& field : term.fields)
      value = member(value, field, &field == &term.fields.back() ? arguments : Data::Items());
    return value;
  }

  Data evaluateCommand(const GoTerm& command, const Data::Items& piped) {
    Data::Items arguments;
    for (std::size_t at = 1; at < command.parts.size(); ++at)
      arguments.push_back(evaluate(command.parts[at]));
    addAll(arguments, piped);
    const std::string& name = command.parts.front().name;
    Data value = evaluate(command.parts.front(), arguments);
    const bool changesFirst =
        name == "set" || name == "unset" || name.ends_with("erge") || name.ends_with("ergeOverwrite");
    if (!changesFirst || command.parts.size() < 2 || command.parts[1].kind != GoForm::Variable) return value;
    const GoTerm& target = command.parts[1];
    if (target.fields.empty() && target.name.size() > 1) {
      bind({.variables = {target.name}}, 0, value);
    } else if (dormantDepth_ == 0 && arguments.size() > 1) {
      // Others share that map, and our values are copies.
      changedKeys_.insert(arguments[1].str());
      for (const auto& [key, unused] : arguments[1].members()) changedKeys_.insert(key);
    }
    return value;
  }

  Data member(const Data& owner, const std::string& field, const Data::Items& arguments) {
    if (changedKeys_.contains(field)) return {};
    spend(owner.members().size() / 64);
    if (const Data* const found = owner.find(field)) return *found;
    if (set_.readFile && owner.is(DataKind::Map) && isWordOf(field, "Get Lines Glob AsConfig"))
      return fileMethod(owner, field, arguments.empty() ? Data() : arguments.front());
    return set_.hasOpenMaps || !arguments.empty() ? Data() : owner[field];
  }

  Data fileMethod(const Data& files, std::string_view method, const Data& argument) {
    const auto contents = [this](const Data& path) {
      const TracedText text = set_.readFile(path.str());
      return spend(text.size() / 64) ? Data::text(text) : Data();
    };
    if (method == "Get" || method == "Lines") {
      const Data* const path = files.find(argument.str());
      const Data text = path != nullptr ? contents(*path) : Data();
      return method == "Get" ? text : applyFunction("splitList", {Data::text("\n"), text});
    }
    Data::Members chosen;
    for (const auto& [name, path] : files.members()) {
      if (method == "AsConfig") chosen.emplace_back(fileName(name), contents(path));
      if (method == "Glob" && spend(1) && hasMatch(name, patternForGlob(argument.str())) == true)
        chosen.emplace_back(name, path);
    }
    if (method == "Glob") return argument.isKnown() ? Data::map(std::move(chosen)) : Data();
    std::vector<TracedText> lines;
    for (auto& [name, text] : chosen) lines.push_back(asYaml(Data::map({{name, text}})));
    return Data::text(joinTexts(lines, "\n"));
  }

  Data call(const std::string& name, const Data::Items& arguments) {
    if (name == "include" && arguments.size() == 2) {
      const auto* const found = valueAt(set_.templates, arguments[0].str());
      return found != nullptr ? rendered(**found, arguments[1]) : Data();
    }
    if (name == "tpl" && arguments.size() == 2) {
      if (!hasText(arguments[0].str(), "{{") || !spend(arguments[0].str().size() / 16)) return arguments[0];
      const Result<GoNodes> nodes = parseTemplate(arguments[0].asText());
      // They are told apart by their addresses.
      return nodes ? rendered(parsed_.emplace_back(*nodes), arguments[1]) : Data();
    }
    if (name == "contains" && arguments.size() == 2 && &arguments[1].asText() == &set_.releaseName.asText())
      return Data::boolean(false);
    // A value that only the caller could set is taken to be unset.
    if (name == "default" && set_.hasOpenMaps && arguments.size() == 2 && arguments[1].is(DataKind::Unknown))
      return arguments[0];
    const Data value = applyFunction(name, arguments);
    const std::size_t size = value.str().size() / 64 + value.asText().segments().size() / 4 +
                             value.items().size() / 4 + value.members().size();
    return spend(size) ? value : Data();
  }

  Data rendered(const GoNodes& nodes, const Data& dot) {
    Output inner;
    Output* const outer = std::exchange(out_, &inner);
    runTemplate(nodes, dot);
    out_ = outer;
    return inner.failure() ? Data() : Data::text(set_.asText(inner));
  }

  const TemplateSet& set_;
  Output& main_;
  Output* out_;
  Scope scope_;
  // Break, Continue, or Text for neither.
  GoTag flow_ = GoTag::Text;
  bool mayLeaveLoop_ = false;
  int depth_ = 0;
  int dormantDepth_ = 0;
  std::set<const GoNodes*> dormant_;
  std::set<const GoNode*> open_;
  std::set<std::string> changedKeys_;
  std::deque<GoNodes> parsed_;
};

}  // namespace

std::optional<Diagnostic> TemplateSet::add(const std::string& name, const TracedText& source) {
  Result<GoNodes> parsed = parseTemplate(source);
  if (!parsed) return parsed.error();
  const auto nodes = std::make_shared<const GoNodes>(*std::move(parsed));
  templates[name] = nodes;
  for (const GoNode& node : *nodes) {
    if (node.kind == GoTag::Define) templates[node.text.str()] = {nodes, &node.body};
  }
  return std::nullopt;
}

void render(const TemplateSet& set, const std::string& name, const Data& dot, Output& out) {
  if (const auto found = set.templates.find(name); found != set.templates.end())
    GoRenderer(set, out).runTemplate(*found->second, dot);
}

void render(const TracedText& source, const Data& variables, Output& out) {
  TemplateSet set{.hasOpenMaps = true};
  if (const std::optional<Diagnostic> error = set.add("", source))
    return out.fail(error->message, error->span);
  render(set, "", variables.find("Values") != nullptr ? variables : variables.with("Values", variables), out);
}

}  // namespace condor_policy::repository::go
