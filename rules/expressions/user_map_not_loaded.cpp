#include "engine/classad/walk.h"
#include "rules/expressions/code_expressions.h"

namespace condor_policy::rules {
namespace {

std::optional<lint::Finding> findUnloadedMap(const ExpressionKnob& where, const std::string& map) {
  const pool::Daemon& daemon = *where.daemon;
  const pool::Knob& list = daemon.knob(daemon.subsystem() + "_CLASSAD_USER_MAP_NAMES");
  const pool::Knob& file = daemon.knob("CLASSAD_USER_MAPFILE_" + map);
  const pool::Knob& data = daemon.knob("CLASSAD_USER_MAPDATA_" + map);
  const bool isDefined = file.isSet() || data.isSet();
  if (!list.isKnown() || (list.lists(map) && isDefined)) return std::nullopt;
  const std::optional<std::string> meant = list.lists(map) ? std::nullopt : closestName(map, list.list());
  // A fragment may leave the whole map to another file.
  if (!daemon.host().statesItsDaemons() && !meant) return std::nullopt;
  return lint::Finding{
      .message = cat("userMap() finds nothing in ", where.knob->name(), ": ",
                     list.lists(map) ? cat("neither ", file.name(), " nor ", data.name(), " is set")
                                     : cat(list.name(), " does not list ", map)),
      .fix = lint::Fix::advice(meant && !isDefined ? "write " + *meant
                               : list.lists(map)   ? cat("set ", file.name(), " to the map's file")
                                                 : cat("add ", list.name(), " = $(", list.name(), ") ", map)),
      .restsOn = {&list, &file, &data},
      .isAboutMissing = true};
}

void checkUserMaps(lint::RuleContext& context, const ExpressionKnob& where) {
  // The others may be evaluated by another daemon, with maps of its own.
  constexpr std::array kChecked = {Purpose::TransformTest, Purpose::TransformValue,
                                   Purpose::SubmitRequirement, Purpose::Start};
  if (!hasItem(kChecked, where.purpose)) return;
  classad::forEachNode(where.knob->expr(), [&](const classad::Expr& node) {
    if (!node.isCall("userMap") || node.children().empty()) return;
    const std::optional<std::string> name = node.child(0).literal().toString();
    if (!name) return;
    if (std::optional<lint::Finding> finding = findUnloadedMap(where, name->substr(0, name->find('.'))))
      where.report(context, node.child(0), *std::move(finding));
  });
}

}  // namespace

extern const lint::Rule kUserMapNotLoaded{
    .name = "user-map-not-loaded",
    .group = &lint::kExpressions,
    .summary = R"(A call of `userMap()` names a map that its daemon does not load.)",
    .why = R"(A daemon loads only the maps in its own `<SUBSYS>_CLASSAD_USER_MAP_NAMES`, each from
`CLASSAD_USER_MAPFILE_<name>` or `CLASSAD_USER_MAPDATA_<name>`. For any other map `userMap()` gives UNDEFINED, or
its default, and nothing is logged.)",
    .exceptions = R"(Only transforms, routes, submit requirements and START are checked.)",
    .bad = R"(use ROLE : Submit
CLASSAD_USER_MAPFILE_Groups = /etc/condor/groups.map
JOB_TRANSFORM_NAMES = Group
JOB_TRANSFORM_Group = EVALSET AcctGroup userMap("Groups", Owner)
)",
    .good = R"(use ROLE : Submit
use FEATURE : ScheddUserMapFile(Groups, /etc/condor/groups.map)
JOB_TRANSFORM_NAMES = Group
JOB_TRANSFORM_Group = EVALSET AcctGroup userMap("Groups", Owner)
)",
    .upstream = "condor_utils/classad_usermap.cpp, `reconfig_user_maps`",
    .supersedes = "ordinary-job-refused",
    .checkHost = lint::forEach<CodeExpressions, checkUserMaps>,
};

}  // namespace condor_policy::rules
