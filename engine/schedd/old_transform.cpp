#include "engine/schedd/old_transform.h"

#include <array>
#include <deque>
#include <map>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/classad/lexer.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Scope;
using config::TracedText;

// Helpers within helpers, and the nodes that putting them in may add to one value.
constexpr int kMaxHelperDepth = 20;
constexpr std::size_t kMaxHelperNodes = 100'000;

struct OldMember {
  Expr value;
  const TracedText* text = nullptr;
  classad::Range range;
};

class OldFormWriter {
 public:
  explicit OldFormWriter(CondorVersion version) : version_(version) {}

  // Those added earlier stand. False if it cannot be read, and then the transform says why.
  bool addMembers(const TracedText& text, Transform& transform) {
    const std::vector<TracedText> parts = splitOldForms(text, version_);
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      const TracedText& ad = parts_.emplace_back(*part);
      const auto parsed = classad::parse(
          ad.str(), {.version = version_, .holes = ad.holes(), .syntax = classad::Syntax::New});
      if (parsed && parsed->kind() == Kind::Record) {
        for (const Expr& member : parsed->children())
          members_.try_emplace(std::string(member.name()), OldMember{member.child(0), &ad, member.range()});
        continue;
      }
      if (parsed ? ad.hasHole() : parsed.error().holeMayBeCause) {
        transform.statements.push_back({.verb = Verb::Unreadable,
                                        .line = ad,
                                        .problem = {"a part of it is not in the files", ad.span()}});
        transform.conditions.push_back({ad, Expr::unknown()});
      } else if (parsed) {
        transform.loadError = {"it is not a ClassAd in square brackets", ad.span()};
      } else {
        transform.loadError = {"it does not parse: " + parsed.error().message,
                               ad.spanOf(parsed.error().range)};
      }
      return false;
    }
    return true;
  }

  void write(Transform& transform) {
    for (const auto& [name, member] : members_) {
      if (equalsIgnoreCase(name, "Requirements")) {
        addLine("REQUIREMENTS ", member, withoutTarget(withHelpers(member.value, true), Scope::Bare));
      } else if (equalsIgnoreCase(name, "Name")) {
        if (transform.name.empty()) transform.name = member.value.literal().toString().value_or("");
      } else if (equalsIgnoreCase(name, "TargetUniverse")) {
        addLine("UNIVERSE ", member, member.value);
      } else if (!matchesAnyWildcard(name, {"copy_*", "delete_*", "set_*", "eval_set_*"})) {
        addHelper(name, member);
      }
    }
    for (const auto& [prefix, keyword] : kCommands) {
      for (const auto& [name, member] : members_) {
        if (startsWithIgnoreCase(name, prefix)) addCommand(keyword, name.substr(prefix.size()), member);
      }
    }
    readStatements(body_, version_, transform);
  }

 private:
  // In the order in which they run. Those of one kind run in order of name.
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kCommands = {
      {{"copy_", "COPY"}, {"delete_", "DELETE"}, {"set_", "SET"}, {"eval_set_", "EVALSET"}}};

  static Expr withoutTarget(const Expr& expr, Scope scope) {
    return classad::rewrite(expr, [scope](const Expr& node) {
      const bool isTarget = node.kind() == Kind::Attribute && node.scope() == Scope::Target;
      return isTarget ? Expr::attribute(node.name(), scope) : Expr();
    });
  }

  // The ad's own attributes take the place of their names.
  Expr withHelpers(const Expr& expr, bool inRequirements = false, int depth = 0) {
    if (depth == 0) nodes_ = 0;
    return classad::rewrite(expr, [&](const Expr& node) {
      if (++nodes_ > kMaxHelperNodes && depth > 0) return Expr::unknown();
      if (node.kind() != Kind::Attribute || node.scope() == Scope::Target) return Expr();
      const auto helper = members_.find(node.name());
      if (helper == members_.end()) return Expr();
      // Within the ad's own Requirements, that name is the job's.
      if (equalsIgnoreCase(node.name(), "Requirements")) {
        return inRequirements ? Expr()
                              : Expr::parentheses(withHelpers(helper->second.value, true, depth + 1));
      }
      return depth < kMaxHelperDepth ? withHelpers(helper->second.value, inRequirements, depth + 1)
                                     : Expr::unknown();
    });
  }

  void addHelper(const std::string& name, const OldMember& member) {
    const std::optional<std::string> text = member.value.literal().toString();
    if (!text || equalsIgnoreCase(name, "GridResource")) return addLine(name + " = ", member, member.value);
    if (text->find_first_of("\r\n") == std::string::npos) addLine(cat(name, " = ", *text), member, {});
  }

  void addCommand(std::string_view keyword, const std::string& attribute, const OldMember& member) {
    const std::string head = cat(keyword, ' ', attribute, ' ');
    if (keyword == "DELETE") return addLine(head, member, {});
    if (keyword == "SET") return addLine(head, member, member.value);
    const Expr value = withHelpers(member.value);
    if (keyword == "COPY") {
      if (const auto name = classad::evaluate(value).toString()) addLine(head + *name, member, {});
      return;
    }
    // Only a value that uses the ad's own attributes is rewritten, and only then is TARGET the job.
    const bool usesHelpers = !value.hasUnknown() && !classad::sameExpression(value, member.value);
    addLine(head, member, usesHelpers ? withoutTarget(value, Scope::My) : value);
  }

  void addLine(const std::string& head, const OldMember& member, const Expr& value) {
    config::Segment place = *member.text->segmentAt(member.range.begin);
    place.span = member.text->spanOf(member.range);
    place.verbatim = false;
    place.hole = config::Hole::None;
    body_.append(head, place);
    if (value && value.hasUnknown()) {
      place.hole = config::Hole::SiteTemplate;
      body_.append(config::kHoleText, place);
      place.hole = config::Hole::None;
    } else if (value) {
      body_.append(classad::unparse(value, classad::Style::Old), place);
    }
    body_.append("\n", place);
  }

  CondorVersion version_;
  std::deque<TracedText> parts_;
  std::map<std::string, OldMember, LessIgnoreCase> members_;
  TracedText body_;
  std::size_t nodes_ = 0;
};

}  // namespace

std::vector<TracedText> splitOldForms(const TracedText& text, CondorVersion version) {
  const classad::ParseOptions options{
      .version = version, .holes = text.holes(), .syntax = classad::Syntax::New};
  classad::Lexer lexer(text.str(), options);
  std::vector<TracedText> parts;
  std::optional<std::size_t> begin;
  int depth = 0;
  for (classad::Token token = lexer.next(); token.kind != classad::TokenKind::End; token = lexer.next()) {
    if (!begin) begin = token.range.begin;
    if (token.kind == classad::TokenKind::Malformed || (depth == 0 && !token.is('['))) break;
    depth += token.is('[') ? 1 : token.is(']') ? -1 : 0;
    if (depth > 0) continue;
    parts.push_back(text.slice({*begin, token.range.end}));
    begin.reset();
  }
  if (begin) parts.push_back(text.slice({*begin, text.size()}));
  return parts;
}

void readOldForm(const TracedText& text, const TracedText& defaults, CondorVersion version,
                 Transform& transform) {
  transform.isOldForm = true;
  OldFormWriter writer(version);
  const std::vector<TracedText> ads = splitOldForms(text, version);
  // What follows the first ad is not read.
  if (ads.size() > 1) transform.unreadTail = ads[1].span();
  if (ads.empty() || !writer.addMembers(ads.front(), transform)) return;
  if (writer.addMembers(defaults, transform) || !transform.loadError) writer.write(transform);
}

}  // namespace condor_policy::schedd
