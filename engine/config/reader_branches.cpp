#include "engine/config/condition.h"
#include "engine/config/config_limits.h"
#include "engine/config/expander.h"
#include "engine/config/reader.h"

namespace condor_policy::config {

void Reader::readControl(Statement& statement, Frame& frame) {
  using Kind = StatementKind;
  BranchStack& branches = frame.branches;
  if (statement.kind == Kind::If) {
    if (branches.depth() >= kMaxIfDepth) {
      stopAtLimit(cat(kMaxIfDepth, " nested 'if' lines, which is HTCondor's own"), statement.span);
    }
    branches.open(armOf(statement, statement.taken != Taken::No));
    return;
  }

  const auto refuseAs = [&](std::string_view fault) {
    const std::string_view hint = frame.sawElseIf ? "; 'else if' is a plain 'else', so write 'elif'" : "";
    refuse(statement, {.kind = SyntaxErrorKind::UnmatchedBranch,
                       .message = cat("this '", toLower(statement.nameSpan.text()), "' ", fault, hint),
                       .span = statement.span});
  };
  if (branches.depth() == 0 || branches.isSiteTemplateBlock()) {
    frame.tangled |= branches.depth() > 0;
    if (!frame.tangled) refuseAs("has no 'if'");
    return;
  }
  statement.branch = branches.current()->parent;
  statement.taken = takenIn(statement.branch);
  if (statement.kind == Kind::Endif) {
    branches.close();
  } else if (branches.sawElse()) {
    refuseAs("comes after the 'else' of its 'if'");
  } else if (statement.kind == Kind::Else) {
    frame.sawElseIf |= startsWithIgnoreCase(statement.value.str(), "if ");
    branches.nextArm({.span = statement.span, .opener = &statement});
  } else {
    branches.nextArm(armOf(statement, branches.isUndecided()));
  }
}

Branch Reader::armOf(const Statement& statement, bool mustTest) {
  const std::string& written = statement.value.str();
  Branch arm{.span = statement.span,
             .opener = &statement,
             .taken = Taken::No,
             .testsVersion = startsWithIgnoreCase(conditionProper(written), "version")};
  if (!mustTest) return arm;
  const TracedText expanded = expand(statement.value, statement);
  const auto verdict = test(expanded, hasText(written, "$"), statement.branch);
  // Going on as if it were unknown keeps one mistake from causing more findings.
  arm.taken = verdict ? *verdict : Taken::Unknown;
  if (!verdict) {
    const bool differs = expanded.str() != written && !expanded.hasHole();
    report(
        {.kind = SyntaxErrorKind::BadCondition,
         .message = cat("this is not a condition",
                        differs ? cat(" (it expands to '", expanded.str(), "')") : "", ": ", verdict.error()),
         .span = statement.valueSpan,
         .statement = &statement});
  }
  return arm;
}

Result<Taken, std::string> Reader::test(const TracedText& expanded, bool hadMacros,
                                        const Branch* viewpoint) const {
  const auto isDefined = [&](std::string_view name) {
    const MacroDefinition definition = record_.table.find(name, viewpoint);
    if (definition.hole() != Hole::None) return Taken::Unknown;
    // A value that is nothing but holes may turn out empty, though a detected one will not.
    const RawValue* raw = definition.raw;
    if (raw != nullptr && raw->size > 0 && raw->size == raw->text.holes().size() * kHoleText.size() &&
        definition.setting.provider != Provider::Detected) {
      return Taken::Unknown;
    }
    return definition.empty() ? Taken::No : Taken::Yes;
  };
  return testCondition(expanded, hadMacros, {dialect_.version, isDefined});
}

void Reader::readControlTag(const ControlTag& tag, Frame& frame) {
  if (frame.block && (tag.kind == ControlTagKind::Open || frame.block->hiddenDepth > 0)) {
    OpenBlock& block = *frame.block;
    if (tag.kind == ControlTagKind::Open && block.hiddenDepth++ == 0) {
      block.addLine(holeAt({.span = tag.span, .provider = Provider::File}, Hole::SiteTemplate));
    }
    if (tag.kind == ControlTagKind::Close) --block.hiddenDepth;
    return;
  }
  BranchStack& branches = frame.branches;
  const Branch arm{.span = tag.span, .taken = tag.taken};
  if (tag.kind == ControlTagKind::Open) {
    if (branches.depth() >= kMaxIfDepth) stopAtLimit(cat(kMaxIfDepth, " nested blocks"), tag.span);
    branches.open(arm);
    return;
  }
  for (; branches.depth() > 0 && !branches.isSiteTemplateBlock(); branches.close()) frame.tangled = true;
  if (branches.depth() == 0) return;
  if (tag.kind == ControlTagKind::Next) {
    branches.nextArm(arm);
  } else {
    branches.close();
  }
}

}  // namespace condor_policy::config
