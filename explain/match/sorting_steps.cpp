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
    if (key_ != negotiator::kKind && scene_.policy().comparesPriorities() && anyMerges()) {
      fillAsRecorded(step);
      return;
    }
    Table table{{"slot", "state"}};
    const std::vector<KeyPart> parts = key_ == negotiator::kKind ? std::vector<KeyPart>() : partsOf(step);
    for (const KeyPart& part : parts) table.columns.push_back(part.heading);
    if (key_ != negotiator::kKind)
      table.columns.push_back(isSum() ? "total" : isShort() ? classad::unparse(expression()) : "value");
    for (const SlotVerdict* row : rows_) {
      std::vector<Json>& cells = table.rows.emplace_back();
      cells = {scene_.slotName(row->name), stateOf(*row, key_)};
      for (const KeyPart& part : parts) cells.push_back(cellOf(valueOf(part.expr, *row), part.negated));
      if (key_ != negotiator::kKind)
        cells.push_back(cellOf(Pair::of(*row).evaluate(named_.expr, scene_.context())));
    }
    step.table = std::move(table);
    addRemarks(step);
  }

 private:
  bool anyMerges() const {
    return std::any_of(rows_.begin(), rows_.end(), [](const SlotVerdict* row) {
      return !row->victims.empty() && !row->children.empty();
    });
  }

  // For a key that was not worked out on the ads in the verdicts.
  void fillAsRecorded(ReasoningStep& step) const {
    step.table = Table{{"slot", "state", "value"}};
    for (const SlotVerdict* row : rows_) {
      step.table->rows.push_back({scene_.slotName(row->name), stateOf(*row, key_), row->keys.values[key_]});
    }
    step.remarks.emplace_back(
        "Before HTCondor 8.7.9 a partitionable slot is ranked as it stands, as if nobody had to go.");
  }

  classad::Expr expression() const { return isKnobKey(key_) ? named_.expr : rows_.front()->job.find("Rank"); }
  bool isShort() const { return expression() && classad::unparse(expression()).size() <= kWidestHeading; }
  bool isSum() const {
    const std::size_t terms = expression() ? classad::sumTerms(expression()).size() : 0;
    return terms > 1 && terms <= kMostColumns;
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
          step.remarks.push_back(cat(capitalised(part.heading), " is ", term.negated ? "minus " : "",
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
      const bool differs =
          first.isUnknown() || std::any_of(rows_.begin(), rows_.end(), [&](const SlotVerdict* row) {
            return valueOf(reference, *row) != first;
          });
      const bool isNew = std::none_of(parts.begin(), parts.end(), [&](const KeyPart& part) {
        return part.expr.key() == reference.key();
      });
      if (differs && isNew && parts.size() < kMostColumns)
        parts.push_back({std::string(reference.name()), reference});
    }
    return parts;
  }

  void addRemarks(ReasoningStep& step) const {
    const auto anyRow = [this](const auto& test) { return std::any_of(rows_.begin(), rows_.end(), test); };
    const auto hasNoNumber = [this](const SlotVerdict* row) {
      return !row->keys.unknown[key_] && !Pair::of(*row).evaluate(named_.expr, scene_.context()).isNumber();
    };
    if (key_ != negotiator::kKind && anyRow(hasNoNumber)) {
      step.remarks.emplace_back(isKnobKey(key_) ? "A value that is not a number sorts last."
                                                : "A value that is not a number counts as 0.");
    }

    if (isKnobKey(key_) && anyMerges()) {
      const std::vector<std::string> names = classad::referencedNames(named_.expr);
      if (matchesAnyWildcard("RemoteOwner", names)) {
        step.remarks.emplace_back(
            "A partitionable slot has no RemoteOwner even when it must evict, so it scores "
            "as unclaimed.");
      }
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
    const bool isRival = std::find(rivals.begin(), rivals.end(), verdict) != rivals.end();
    if (shown.size() < kLeadingRows || isRival) shown.push_back(verdict);
  }
  const auto atTop =
      static_cast<std::size_t>(std::count_if(level.begin(), level.end(), [&](const SlotVerdict* row) {
        return row->keys.values[key] == level.front()->keys.values[key];
      }));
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
  std::vector<std::string> names;
  for (const SlotVerdict* verdict : tied) names.push_back(scene.slotName(verdict->name));
  ReasoningStep step{Topic::Tie, cat("It ties with ", listInWords(names, "and", 3),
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

void addSortingSteps(Scene& scene, Steps& steps) {
  const negotiator::Choice& choice = scene.choice();
  const SlotVerdict& winner = *choice.winner();
  const auto doubtful = std::find_if(choice.verdicts.begin(), choice.verdicts.end(),
                                     [](const SlotVerdict& verdict) { return verdict.cannotTell; });
  if (doubtful != choice.verdicts.end()) {
    addSlotSteps(scene, *doubtful, scene.slotName(doubtful->name), steps);
    steps.back().remarks.emplace_back("That slot is left out of the ranking.");
  } else if (choice.ranking.size() == 1 && !negotiator::isParallel(scene.job())) {
    const std::size_t others = choice.verdicts.size() - 1;
    if (others > 0)
      steps.push_back(
          {Topic::Sorting, cat("It is the only one of the ", others + 1, " slots that the job can have.")});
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
  for (const auto& [key, rows] : rivals) steps.push_back(keyStep(scene, key, rows));

  Rows tied;
  for (const std::size_t index : choice.tiedWith) tied.push_back(&choice.verdicts[index]);
  if (!tied.empty()) steps.push_back(tieStep(scene, tied));
  if (choice.victimsTie) {
    steps.push_back(
        {Topic::Tie,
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
