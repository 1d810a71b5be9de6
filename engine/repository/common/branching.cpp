// Fits a template's open conditions to a config file, whose branches can hold only whole statements.
// A choice between whole statements becomes a branch. One that lies within a statement becomes a hole, and
// one that ends a statement takes the statement's start into each arm. Dormant arms go to the end.
#include <algorithm>
#include <utility>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

using config::ControlTag;
using config::RenderedText;

bool isBlank(std::string_view text) { return trim(text).empty(); }

// Config text that is being put together, and where in it the unfinished statement starts.
class ConfigDraft {
 public:
  ConfigDraft() = default;
  // One that goes on from where `outer` stands.
  static ConfigDraft within(const ConfigDraft& outer) {
    ConfigDraft inner;
    inner.blockEnd_ = outer.blockEnd_;
    inner.append(outer.result_.text.slice({outer.statement_, outer.size()}));
    inner.inherited_ = inner.size();
    return inner;
  }

  void append(const TracedText& text) {
    const std::size_t from = size();
    result_.text.append(text);
    const std::string_view all = result_.text.str();
    for (std::size_t end = from; (end = all.find('\n', end)) != std::string_view::npos; line_ = ++end) {
      const std::string_view line = trim(all.substr(line_, end - line_));
      if (line.ends_with('\\') && !(line_ == statement_ && line.starts_with('#'))) continue;
      noteBlock(trim(all.substr(statement_, end - statement_)));
      statement_ = end + 1;
    }
  }
  void append(std::string_view text, const Span& tag) { append(madeAt(text, tag)); }
  void appendArm(ControlTag tag, const ConfigDraft& arm) {
    tag.offset = size();
    result_.tags.push_back(tag);
    for (ControlTag inner : arm.result_.tags) {
      inner.offset += tag.offset;
      result_.tags.push_back(inner);
    }
    append(arm.result_.text);
    if (!result_.text.str().ends_with('\n') || statement_ != size()) append("\n", tag.span);
  }
  void closeArms(const Span& tag) { result_.tags.push_back({config::ControlTagKind::Close, size(), tag}); }
  void dropUnfinished() {
    if (statement_ < size()) result_.text = result_.text.slice({0, statement_});
    line_ = statement_;
  }

  std::size_t size() const { return result_.text.size(); }
  std::string_view unfinished() const { return std::string_view(result_.text.str()).substr(statement_); }
  // Without the start of the statement that it took over.
  std::string_view own() const {
    return std::string_view(result_.text.str()).substr(std::min(inherited_, size()));
  }
  bool isBetweenStatements() const { return isBlank(unfinished()); }
  bool hasEndedAStatement() const { return statement_ > 0; }
  bool isInBlock() const { return !blockEnd_.empty(); }
  RenderedText finish() && { return std::move(result_); }

 private:
  void noteBlock(std::string_view statement) {
    if (isInBlock()) {
      if (statement == blockEnd_) blockEnd_.clear();
      return;
    }
    const std::size_t at = statement.find('=');
    if (at != std::string_view::npos && at > 0 && statement[at - 1] == '@' && !statement.starts_with('#'))
      blockEnd_ = cat("@", trim(statement.substr(at + 1)));
  }

  RenderedText result_;
  std::size_t statement_ = 0;
  std::size_t line_ = 0;
  std::size_t inherited_ = 0;
  // Inside an `@=` block, the line that ends it.
  std::string blockEnd_;
};

bool hasBalancedBrackets(std::string_view text) {
  const auto count = [text](char c) { return std::ranges::count(text, c); };
  return count('(') == count(')') && count('[') == count(']') && count('{') == count('}') &&
         count('"') % 2 == 0;
}

class Brancher {
 public:
  explicit Brancher(const std::vector<Output::Event>& events) : events_(events) {}

  RenderedText run() {
    ConfigDraft draft;
    for (; next_ < events_.size(); ++next_) readArm(draft, 0);
    // Whether the rendered file ends in a newline is the tool's affair.
    draft.append(draft.isBetweenStatements() ? "\n" : "\n\n", lastPlace());
    for (const auto& [tag, arm] : draft.isInBlock() ? std::vector<Arm>() : dormant_) {
      draft.appendArm({.span = tag, .taken = config::Taken::No}, arm);
      draft.closeArms(tag);
    }
    return std::move(draft).finish();
  }

 private:
  struct Arm {
    Span tag;
    ConfigDraft draft;
  };

  Span lastPlace() const {
    const auto last = std::find_if(events_.rbegin(), events_.rend(),
                                   [](const Output::Event& event) { return !event.text.empty(); });
    if (last == events_.rend()) return {};
    const Span span = last->text.spanOf({last->text.size() - 1, last->text.size()});
    return {span.file, span.end, span.end};
  }

  // Stops at the event that ends the arm.
  void readArm(ConfigDraft& draft, int depth) {
    // The rest of a statement that some arms of a choice have ended, and others not, fits none of them.
    bool skipsStatement = false;
    for (; next_ < events_.size(); ++next_) {
      const Output::Event& event = events_[next_];
      if (event.kind == OutputEventKind::Arm || event.kind == OutputEventKind::Close) return;
      if (event.kind == OutputEventKind::Text) {
        const std::size_t from = skipsStatement ? endOfStatement(event.text.str()) : 0;
        skipsStatement = from == std::string_view::npos;
        if (!skipsStatement) draft.append(event.text.slice({from, event.text.size()}));
      } else if (depth >= kMaxNesting) {
        skipNested();
        if (event.kind == OutputEventKind::Choice) draft.append(holeFor(event.tag));
      } else if (event.kind == OutputEventKind::Dormant) {
        readDormant(draft, depth);
      } else {
        const std::vector<Arm> arms = readArms(draft, depth);
        if (!skipsStatement) skipsStatement = placeChoice(arms, draft);
      }
    }
  }

  static std::size_t endOfStatement(std::string_view text) {
    for (std::size_t end = 0; (end = text.find('\n', end)) != std::string_view::npos; ++end) {
      if (!trimRight(text.substr(0, end)).ends_with('\\')) return end + 1;
    }
    return std::string_view::npos;
  }

  void skipNested() {
    for (int open = 0; next_ < events_.size(); ++next_) {
      const OutputEventKind kind = events_[next_].kind;
      open += kind == OutputEventKind::Choice || kind == OutputEventKind::Dormant ? 1 : 0;
      if (kind == OutputEventKind::Close && --open == 0) return;
    }
  }

  std::vector<Arm> readArms(const ConfigDraft& outer, int depth) {
    std::vector<Arm> arms;
    do {
      Arm& arm = arms.emplace_back(Arm{events_[next_++].tag, ConfigDraft::within(outer)});
      copied_ += arm.draft.size();
      if (copied_ > kMaxRenderedBytes) arm.draft = {};
      readArm(arm.draft, depth + 1);
    } while (next_ < events_.size() && events_[next_].kind == OutputEventKind::Arm);
    return arms;
  }

  void readDormant(const ConfigDraft& outer, int depth) {
    for (Arm& arm : readArms(outer, depth)) {
      const bool isWhole = outer.isBetweenStatements() && !outer.isInBlock() && !arm.draft.isInBlock();
      if (isWhole && !isBlank(arm.draft.own())) dormant_.push_back(std::move(arm));
    }
  }

  bool lineEndsAfterChoice() const {
    for (std::size_t at = next_ + 1; at < events_.size(); ++at) {
      // What follows the choice around this one is judged there.
      if (events_[at].kind == OutputEventKind::Arm || events_[at].kind == OutputEventKind::Close) return true;
      if (events_[at].kind != OutputEventKind::Text) return false;
      const std::string& text = events_[at].text.str();
      const std::size_t first = text.find_first_not_of(" \t\r");
      if (first != std::string::npos) return text[first] == '\n';
    }
    return true;
  }

  // Returns whether the rest of the statement has to be passed over.
  bool placeChoice(const std::vector<Arm>& arms, ConfigDraft& draft) const {
    const auto all = [&arms](const auto& test) {
      return std::ranges::all_of(
          arms, [&test](const Arm& arm) { return isBlank(arm.draft.own()) || test(arm.draft); });
    };
    if (all([](const ConfigDraft&) { return false; })) return false;
    const bool lineEnds = lineEndsAfterChoice();
    const auto isFinished = [lineEnds](const ConfigDraft& arm) {
      return arm.isBetweenStatements() || (lineEnds && !trimRight(arm.unfinished()).ends_with('\\'));
    };
    const bool staysInStatement = all([](const ConfigDraft& arm) { return !arm.hasEndedAStatement(); });
    if (staysInStatement && !(draft.isBetweenStatements() && (all(isFinished) || all(startsAStatement)))) {
      placeAsHole(arms, draft, all);
      return false;
    }

    const bool isOpenEnded = !all(isFinished);
    const bool takesStart = !draft.isBetweenStatements();
    draft.dropUnfinished();
    config::ControlTagKind kind = config::ControlTagKind::Open;
    for (Arm arm : arms) {
      if (takesStart && isBlank(arm.draft.own())) continue;
      if (!isFinished(arm.draft)) arm.draft.append(openEnd(arm.tag));
      draft.appendArm({.kind = std::exchange(kind, config::ControlTagKind::Next), .span = arm.tag},
                      arm.draft);
    }
    draft.closeArms(arms.front().tag);
    return isOpenEnded;
  }

  static bool startsAStatement(const ConfigDraft& arm) {
    const std::string_view text = trimLeft(arm.own());
    const std::size_t name =
        std::ranges::find_if_not(text, [](char c) { return isWordCharacter(c) || c == '.'; }) - text.begin();
    return name > 0 && trimLeft(text.substr(name)).starts_with('=');
  }

  // It may hold any number of brackets, unlike a variable's value.
  static TracedText openEnd(const Span& tag) {
    return {config::kHoleText,
            {.span = tag, .provider = config::Provider::File, .hole = config::Hole::Conditional}};
  }

  template <typename All>
  static void placeAsHole(const std::vector<Arm>& arms, ConfigDraft& draft, const All& all) {
    const Span& tag = arms.front().tag;
    const auto parts = [](char c) { return isSpace(c) || c == ','; };
    // The items of a list beside it stay whole.
    if (all([&](const ConfigDraft& arm) { return parts(arm.own().front()); })) draft.append(" ", tag);
    draft.append(all([](const ConfigDraft& arm) { return hasBalancedBrackets(arm.own()); }) ? holeFor(tag)
                                                                                            : openEnd(tag));
    if (all([](const ConfigDraft& arm) { return trimRight(arm.own()).ends_with('\\'); })) {
      const bool breaksLine =
          all([](const ConfigDraft& arm) { return arm.own().rfind('\n') + 1 > arm.own().rfind('\\'); });
      draft.append(breaksLine ? " \\\n" : " \\", tag);
    } else if (all([&](const ConfigDraft& arm) { return parts(arm.own().back()); })) {
      draft.append(" ", tag);
    }
  }

  const std::vector<Output::Event>& events_;
  std::size_t next_ = 0;
  std::size_t copied_ = 0;
  std::vector<Arm> dormant_;
};

}  // namespace

RenderedText Output::asConfig() const { return Brancher(events_).run(); }

}  // namespace condor_policy::repository
