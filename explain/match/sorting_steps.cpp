// The sort key that puts one matching slot before another, split into its terms.
#include <algorithm>
#include <map>
#include <utility>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "explain/match/citations.h"
#include "explain/match/steps.h"

namespace condor_policy::explanation {
namespace {

using negotiator::Key;
using negotiator::SlotVerdict;
using Rows = std::vector<const SlotVerdict*>;

constexpr std::size_t kLeadingRows = 4;
constexpr std::size_t kMostColumns = 6;
constexpr std::size_t kWidestHeading = 20;

bool isKnobKey(Key key) { return key != negotiator::kJobRank && key != negotiator::kKind; }

Json cellOf(const classad::Value& value, bool negated = false) {
  if (const std::optional<double> number = value.toNumber()) return (negated ? -*number : *number) + 0.0;
  return value.isUnknown() ? "unknown" : classad::unparse(value);
}

std::string stateOf(const SlotVerdict& verdict, Key key) {
  if (verdict.kind == negotiator::MatchKind::Idle) return "idle";
  if (key != negotiator::kKind) return "busy";
  return verdict.kind == negotiator::MatchKind::RankPreemption ? "rank preemption" : "priority preemption";
}

// One column of the table.
struct KeyPart {
  std::string heading;
  classad::Expr expr;
  bool negated = false;
};

std::string headingOf(const classad::SumTerm& term) {
  // The usual bonus for a slot that nobody has.
  const std::vector<std::string> names = classad::referencedNames(term.expr);
  if (names.size() == 1 && matchesAnyWildcard(names.front(), {"RemoteOwner", "RemoteUser"})) {
    const classad::Ad claimed = classad::AdBuilder().setString(names.front(), "someone").build();
    if (classad::evaluate(term.expr).isTrue() && classad::evaluate(term.expr, claimed).isFalse()) {
      return "unclaimed";
    }
  }
  const classad::Expr bare =
      classad::rewrite(classad::stripParentheses(term.expr), [](const classad::Expr& node) {
        const bool isMine = node.kind() == classad::Kind::Attribute && node.scope() == classad::Scope::My;
        return isMine ? classad::Expr::attribute(node.name()) : classad::Expr();
      });
  std::string text = classad::unparse(bare);
  const bool isProduct = bare.precedence() >= classad::precedence(classad::Op::Multiply);
  if (!term.negated && !isProduct) return text;
  const bool hasString = text.find('"') != std::string::npos;
  return cat(term.negated ? "-" : "", !isProduct  ? cat("(", text, ")")
                                      : hasString ? text
                                                  : join(splitAny(text, " "), ""));
}

// One key, for the slots that are shown.
class KeyView {
 public:
  KeyView(Scene& scene, Key key, Rows rows)
      : scene_(scene),
        key_(key),
        named_(negotiator::slotTests(scene.policy()).keys[key]),
        rows_(std::move(rows)) {}

  // "NEGOTIATOR_PRE_JOB_RANK (built in)"
  std::string title() const {
    if (key_ == negotiator::kKind)
      return "the kind of match (idle, then rank preemption, then priority preemption)";
    if (!isKnobKey(key_)) return std::string(named_.name);
    return cat(named_.name, " (", scene_.negotiatorKnob(named_.name).origin(), ")");
  }

  void fill(ReasoningStep& step) const {
    Table& table = step.table.emplace(Table{{"slot", "state"}});
    for (const SlotVerdict* row : rows_)
      table.rows.push_back({scene_.slotName(row->name), stateOf(*row, key_)});
    if (key_ == negotiator::kKind) return;
    const auto addColumn = [&](std::string heading, const auto& cellFor) {
      table.columns.push_back(std::move(heading));
      for (std::size_t at = 0; at < rows_.size(); ++at) table.rows[at].push_back(cellFor(*rows_[at]));
    };
    if (scene_.policy().comparesPriorities() && anyMerges()) {
      // The key was not worked out on the ads in the verdicts.
      addColumn("value", [this](const SlotVerdict& row) { return row.keys.values[key_]; });
      step.remarks.emplace_back(
          "Before HTCondor 8.7.9 a partitionable slot is ranked as it stands, as if nobody had to go.");
      return;
    }
    for (const KeyPart& part : partsOf(step))
      addColumn(part.heading,
                [&](const SlotVerdict& row) { return cellOf(valueOf(part.expr, row), part.negated); });
    const std::string heading = isSum() ? "total" : isShort() ? classad::unparse(expression()) : "value";
    addColumn(heading, [this](const SlotVerdict& row) { return cellOf(keyOf(row)); });
    addRemarks(step);
  }

 private:
  bool anyMerges() const {
    return std::ranges::any_of(
        rows_, [](const SlotVerdict* row) { return !row->victims.empty() && !row->children.empty(); });
  }

  classad::Expr expression() const { return isKnobKey(key_) ? named_.expr : rows_.front()->job.find("Rank"); }
  bool isShort() const { return expression() && classad::unparse(expression()).size() <= kWidestHeading; }
  bool isSum() const {
    const std::size_t terms = expression() ? classad::sumTerms(expression()).size() : 0;
    return terms > 1 && terms <= kMostColumns;
  }
  classad::Value keyOf(const SlotVerdict& row) const {
    return Pair::of(row).evaluate(named_.expr, scene_.context());
  }
  classad::Value valueOf(const classad::Expr& part, const SlotVerdict& row) const {
    return isKnobKey(key_) ? classad::evaluate(part, row.slot, &row.job, scene_.context())
                           : classad::evaluate(part, row.job, &row.slot, scene_.context());
  }

  // The terms of a sum; for anything else, the attributes on which the slots differ.
  std::vector<KeyPart> partsOf(ReasoningStep& step) const {
    std::vector<KeyPart> parts;
    const classad::Expr whole = expression();
    if (!whole) return parts;
    if (isSum()) {
      for (const classad::SumTerm& term : classad::sumTerms(whole)) {
        KeyPart part{headingOf(term), term.expr, term.negated};
        if (part.heading.size() > kWidestHeading) {
          part.heading = cat("term ", parts.size() + 1);
          step.remarks.push_back(cat(withCapital(part.heading), " is ", term.negated ? "minus " : "",
                                     classad::unparse(classad::stripParentheses(term.expr))));
        }
        parts.push_back(std::move(part));
      }
      return parts;
    }
    if (isShort()) return parts;
    step.remarks.push_back(cat("The value is ", classad::unparse(whole)));
    for (const classad::Expr& reference : classad::references(whole)) {
      const classad::Value first = valueOf(reference, *rows_.front());
      const auto differs = [&](const SlotVerdict* row) { return valueOf(reference, *row) != first; };
      const bool isNew =
          !hasItem(parts, reference.key(), [](const KeyPart& part) { return part.expr.key(); });
      if ((first.isUnknown() || std::ranges::any_of(rows_, differs)) && isNew && parts.size() < kMostColumns)
        parts.push_back({std::string(reference.name()), reference});
    }
    return parts;
  }

  void addRemarks(ReasoningStep& step) const {
    const auto hasNoNumber = [this](const SlotVerdict* row) {
      return !row->keys.unknown[key_] && !keyOf(*row).isNumber();
    };
    if (std::ranges::any_of(rows_, hasNoNumber)) {
      step.remarks.emplace_back(isKnobKey(key_) ? "A value that is not a number sorts last."
                                                : "A value that is not a number counts as 0.");
    }

    if (isKnobKey(key_) && anyMerges() &&
        matchesAnyWildcard("RemoteOwner", classad::referencedNames(named_.expr))) {
      step.remarks.emplace_back(
          "A partitionable slot has no RemoteOwner even when it must evict, so it scores as unclaimed.");
    }
  }

  Scene& scene_;
  Key key_;
  negotiator::NamedKey named_;
  Rows rows_;
};

// The slots that are level with the winner on every key before this one, best first.
Rows levelUpTo(const negotiator::Choice& choice, Key key) {
  Rows level;
  for (const std::size_t index : choice.ranking) {
    const std::optional<Key> decided =
        negotiator::decidingKey(choice.winner()->keys, choice.verdicts[index].keys);
    if (level.empty() || !decided || *decided >= key) level.push_back(&choice.verdicts[index]);
  }
  return level;
}

// Keys are compared as 32-bit floats, which can make slots level that their numbers would part.
void noteRounding(const Scene& scene, const SlotVerdict& other, std::size_t before, ReasoningStep& step) {
  if (scene.policy().comparesPriorities() && scene.policy().pslotPreemption) return;
  const negotiator::SlotTests tests = negotiator::slotTests(scene.policy());
  for (std::size_t key = 0; key < before; ++key) {
    const negotiator::NamedKey& named = tests.keys[key];
    if (!named.singlePrecision ||
        (key == negotiator::kPreemptionRank && other.kind == negotiator::MatchKind::Idle))
      continue;
    const auto won = Pair::of(*scene.choice().winner()).evaluate(named.expr, scene.context()).toNumber();
    const auto lost = Pair::of(other).evaluate(named.expr, scene.context()).toNumber();
    if (!won || !lost || rounded(*won) == rounded(*lost)) continue;
    step.remarks.push_back(cat(named.name, " is ", rounded(*won), " for ",
                               scene.slotName(scene.choice().winner()->name), " and ", rounded(*lost),
                               " for ", scene.slotName(other.name),
                               ", which are equal once rounded to 32-bit floats."));
  }
}

ReasoningStep keyStep(Scene& scene, Key key, const Rows& rivals) {
  const Rows level = levelUpTo(scene.choice(), key);
  Rows shown;
  for (const SlotVerdict* verdict : level) {
    if (shown.size() < kLeadingRows || hasItem(rivals, verdict)) shown.push_back(verdict);
  }
  const auto valueIn = [key](const SlotVerdict* row) { return row->keys.values[key]; };
  const auto atTop = std::ranges::count(level, valueIn(level.front()), valueIn);
  const KeyView view(scene, key, shown);
  const std::size_t matching = scene.choice().ranking.size();
  ReasoningStep step{
      Topic::Sorting,
      cat(level.size() == matching ? cat("Of ", matching, " matching slots")
                                   : cat("Of the ", level.size(), " that are level on the earlier keys"),
          " this one ", atTop > 1 ? cat("and ", counted(atTop - 1, "other"), " sort") : "sorts",
          " first, on ", view.title(), ":")};
  if (level.front()->keys.unknown[key] || rivals.front()->keys.unknown[key]) {
    step.text = cat("The order of ", level.size(), " matching slots depends on ", view.title(),
                    ", which cannot be worked out:");
  }
  view.fill(step);
  step.table->rowsLeftOut = level.size() - shown.size();
  noteRounding(scene, *rivals.front(), key, step);
  return step;
}

ReasoningStep tieStep(const Scene& scene, const Rows& tied) {
  ReasoningStep step{Topic::Tie, cat("It ties with ", scene.slotNames(mapEach(tied, &SlotVerdict::name)),
                                     " on all five sort keys, so a real negotiator may pick ",
                                     tied.size() == 1 ? "either." : "any of them.")};
  noteRounding(scene, *tied.front(), negotiator::kKeyCount, step);
  return step;
}

}  // namespace

const SlotVerdict* idleAlternative(const negotiator::Choice& choice) {
  const SlotVerdict* best = nullptr;
  for (const std::size_t index : choice.ranking) {
    const SlotVerdict& verdict = choice.verdicts[index];
    if (verdict.kind != negotiator::MatchKind::Idle) continue;
    if (negotiator::integerIn(verdict.slot, "NumDynamicSlots").value_or(0) == 0) return &verdict;
    if (best == nullptr) best = &verdict;
  }
  return best;
}

void addSortingSteps(Scene& scene) {
  const negotiator::Choice& choice = scene.choice();
  const SlotVerdict& winner = *choice.winner();
  if (const SlotVerdict* doubtful = firstThat(choice.verdicts, &SlotVerdict::cannotTell)) {
    addSlotSteps(scene, *doubtful);
    scene.answer.steps.back().remarks.emplace_back("That slot is left out of the ranking.");
  } else if (choice.ranking.size() == 1 && choice.verdicts.size() > 1 &&
             !negotiator::isParallel(scene.job())) {
    scene.add({Topic::Sorting,
               cat("It is the only one of the ", choice.verdicts.size(), " slots that the job can have.")});
  }

  // The slots that a reader will ask about: the runner-up, and on an eviction, the best of the milder kinds.
  std::map<Key, Rows> rivals;
  const auto addRival = [&](const auto& test) {
    for (const std::size_t index : choice.ranking) {
      const SlotVerdict& other = choice.verdicts[index];
      const std::optional<Key> key = negotiator::decidingKey(winner.keys, other.keys);
      if (&other == &winner || !key || !test(other)) continue;
      rivals[*key].push_back(&other);
      return;
    }
  };
  addRival([](const SlotVerdict&) { return true; });
  if (winner.kind != negotiator::MatchKind::Idle) {
    const SlotVerdict* idle = idleAlternative(choice);
    addRival([](const SlotVerdict& other) { return other.kind == negotiator::MatchKind::Idle; });
    addRival([idle](const SlotVerdict& other) { return &other == idle; });
  }
  for (const auto& [key, rows] : rivals) scene.add(keyStep(scene, key, rows));

  const Rows tied = mapEach(choice.tiedWith, [&](std::size_t index) { return &choice.verdicts[index]; });
  if (!tied.empty()) scene.add(tieStep(scene, tied));
  if (choice.victimsTie) {
    scene.add({Topic::Tie,
               "Other dynamic slots have the same RANK, so a real negotiator may evict those instead."});
  }
}

ReasoningStep outrankedStep(Scene& scene, const SlotVerdict& loser) {
  const SlotVerdict& winner = *scene.choice().winner();
  const std::optional<Key> key = negotiator::decidingKey(winner.keys, loser.keys);
  if (!key) return tieStep(scene, {&winner});
  const KeyView view(scene, *key, {&winner, &loser});
  ReasoningStep step{Topic::Sorting,
                     cat(scene.slotName(winner.name), " sorts before it, on ", view.title(), ":")};
  view.fill(step);
  noteRounding(scene, loser, *key, step);
  return step;
}

}  // namespace condor_policy::explanation
