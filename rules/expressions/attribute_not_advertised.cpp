#include "lint/statement_index.h"
#include "rules/expressions/site_attributes.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

using facts::Carrier;

std::string_view listFor(Carrier ad) {
  return ad == Carrier::Slot ? "STARTD_ATTRS" : ad == Carrier::Job ? "SUBMIT_ATTRS" : "SCHEDD_ATTRS";
}

// The startd keeps its own policy in the slot's ad.
bool isPolicyOfStartd(lint::RuleContext& context, const ExpressionKnob& where, std::string_view name) {
  const auto& knobs = context.shared<ExpressionKnobs>(where.daemon->host());
  return std::ranges::any_of(knobs, [&](const ExpressionKnob& other) {
    return other.daemon->kind() == pool::DaemonKind::Startd && other.mustParse &&
           equalsIgnoreCase(other.knob->name(), name);
  });
}

bool isInSomeAd(lint::RuleContext& context, const ExpressionKnob& where, const classad::Expr& reference) {
  const auto& site = context.shared<SiteAttributes>();
  const auto& lists = context.shared<AttributeLists>(where.daemon->host());
  const std::string_view name = reference.name();
  if (site.standard(name, where.daemon->version()) || !lists.areKnown()) return true;
  if (where.daemon->kind() != pool::DaemonKind::Startd) return site.isGiven(name);
  // Another machine's list is of no use to this one.
  return lists.find(name, Carrier::Slot) != nullptr || context.pool().isSiteAttribute(name) ||
         (reference.scope() == classad::Scope::Bare && site.isGiven(name, Carrier::Job)) ||
         isPolicyOfStartd(context, where, name) || site.mayBeCopiedToSlot(name, *where.daemon);
}

// The negotiator's expressions are about slots, so their names may be macros of an execute host.
const pool::Daemon* holderOfMacro(const pool::Pool& pool, const ExpressionKnob& where,
                                  std::string_view name) {
  if (isMacro(name, *where.daemon)) return where.daemon;
  if (where.daemon->kind() != pool::DaemonKind::Negotiator &&
      where.daemon->kind() != pool::DaemonKind::Defrag)
    return nullptr;
  for (const pool::Daemon* startd : pool.daemonsWith(where.daemon->host(), pool::DaemonKind::Startd)) {
    if (isMacro(name, *startd)) return startd;
  }
  return nullptr;
}

void checkMacroNames(lint::RuleContext& context, const ExpressionKnob& where) {
  std::set<std::string_view, LessIgnoreCase> seen;
  for (const classad::Expr& reference : ownReferences(where.knob->expr())) {
    const std::string_view name = reference.name();
    if (reference.scope() == classad::Scope::Target || !seen.insert(name).second) continue;
    const pool::Daemon* const holder = holderOfMacro(context.pool(), where, name);
    // `Project =?= $(Project)` sets a job's attribute against a macro of the same name, on purpose.
    if (holder == nullptr || isInSomeAd(context, where, reference) || lint::usesMacro(*where.knob, name))
      continue;

    const bool isOwn = holder == where.daemon;
    const pool::Knob& macro = holder->knob(name);
    const std::string_view list = listFor(where.my.value_or(Carrier::Slot));
    const std::string publish = cat(list, " = $(", list, ") ", name);
    lint::Finding finding = {
        .message = cat(name, " is UNDEFINED in ", where.knob->name(), ": it is a configuration macro",
                       isOwn ? "" : " of an execute host", ", and expressions see only ads"),
        .fix = lint::Fix::advice(
            isOwn ? cat("write $(", name, ')', where.my ? ", or advertise it with " + publish : "")
                  : "on the execute hosts, add " + publish),
        .restsOn = {&holder->knob(list)},
        .isAboutMissing = true};
    if (macro.nameSpan())
      finding.related.push_back({macro.nameSpan(), cat("it is set here, but ", list, " lacks it")});
    where.report(context, reference, std::move(finding));
  }
}

bool isUnsetByMistake(lint::RuleContext& context, const ListedAttribute& listed) {
  const pool::Daemon& daemon = *listed.daemon;
  if (!listed.span || !listed.values.empty() || context.pool().isSiteAttribute(listed.name)) return false;
  // The daemon publishes its own attributes anyway.
  if (listed.ad && context.shared<SiteAttributes>().isStandardOn(*listed.ad, listed.name, daemon.version()))
    return false;
  // A template's hole that stands for whole lines may be the very place where it is set.
  const config::UnreadFile* const unread = daemon.config().lookup(listed.name).unread;
  if (unread != nullptr && unread->reason == config::UnreadReason::SiteTemplate) return false;
  for (const config::Statement& statement : daemon.config().statements()) {
    if (statement.kind != config::StatementKind::Assignment) continue;
    // It is left empty on purpose, or set only on some hosts, or set at run time.
    const std::string_view name = withoutPrefix(statement.name);
    if (equalsIgnoreCase(withoutSlotPrefix(name), listed.name)) return false;
    if (containsIgnoreCase(name, "SETTABLE_ATTRS") && daemon.knob(name).lists(listed.name)) return false;
  }
  // Its value is commented out, to be turned on when it is wanted.
  return std::ranges::none_of(daemon.config().comments(), [&listed](const config::Comment& comment) {
    const std::vector<std::string_view> words = splitAny(textBefore(comment.text, "="), "# \t");
    return hasText(comment.text, "=") && words.size() == 1 && equalsIgnoreCase(words.front(), listed.name);
  });
}

void checkUnsetEntries(lint::RuleContext& context, const pool::Host& host) {
  // One finding for each statement that adds to a list.
  const lint::StatementIndex statements(host);
  std::vector<std::vector<const ListedAttribute*>> lines;
  for (const ListedAttribute& listed : context.shared<AttributeLists>(host).entries()) {
    if (!isUnsetByMistake(context, listed)) continue;
    if (lines.empty() || statements.holding(lines.back().front()->span) != statements.holding(listed.span))
      lines.emplace_back();
    lines.back().push_back(&listed);
  }
  for (const std::vector<const ListedAttribute*>& line : lines) {
    const ListedAttribute& first = *line.front();
    lint::Finding finding = {.primary = first.span, .restsOn = {first.list}, .isAboutMissing = true};
    std::vector<std::string> names;
    for (const ListedAttribute* listed : line) {
      addOnce(names, listed->name);
      finding.restsOn.push_back(&listed->daemon->knob(listed->name));
    }
    const bool isOne = names.size() == 1;
    finding.message =
        cat(listInWords(names, "and", 4), isOne ? " is" : " are", " not advertised: ", first.list->name(),
            " lists ", isOne ? "it" : "them", ", but no line gives ", isOne ? "it" : "them", " a value");
    const std::optional<std::string> meant = closestName(first.name, assignedKnobs(*first.daemon));
    finding.fix = meant && isOne ? lint::Fix::advice(cat("if ", *meant, " is meant, spell the two alike"))
                                 : lint::Fix::advice(isOne ? "set it, or take it off the list"
                                                           : "set them, or take them off the list");
    context.add(std::move(finding));
  }
}

void checkAdvertising(lint::RuleContext& context, const pool::Host& host) {
  lint::forEach<ExpressionKnobs, checkMacroNames>(context, host);
  checkUnsetEntries(context, host);
}

}  // namespace

extern const lint::Rule kAttributeNotAdvertised{
    .name = "attribute-not-advertised",
    .group = &lint::kExpressions,
    .summary = "A macro that an expression takes for an attribute, or a listed attribute that has no value.",
    .why = R"(Expressions see ads, not configuration. A macro gets into an ad only if a list such as
STARTD_ATTRS or SUBMIT_ATTRS names it; otherwise its bare name is UNDEFINED. A name in such a list that
nothing sets is skipped without a word.)",
    .exceptions = R"(`$(Name)`, `TARGET.Name`, and what the startd publishes unasked, such as START and
DedicatedScheduler. A listed name may be left empty, or be set at run time through SETTABLE_ATTRS.)",
    .bad = R"(use ROLE : Execute
NodeOwner = "optics"
START = TARGET.Project =?= NodeOwner
)",
    .good = R"(use ROLE : Execute
NodeOwner = "optics"
STARTD_ATTRS = $(STARTD_ATTRS) NodeOwner
START = TARGET.Project =?= NodeOwner
)",
    .upstream = "condor_startd.V6/Resource.cpp, `publish_static`",
    .supersedes = "macro-not-expanded",
    .checkHost = checkAdvertising,
};

}  // namespace condor_policy::rules
