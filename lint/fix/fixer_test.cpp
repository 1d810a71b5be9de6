#include "lint/fix/fixer.h"

#include <doctest/doctest.h>

#include <array>
#include <random>

#include "rules/all_rules.h"

namespace condor_policy::lint {
namespace {

// Stand-ins for real rules: each objects to one value, and replaces it with another.
void objectTo(RuleContext& context, const pool::Host& host, std::string_view value, const char* better,
              Safety safety) {
  for (const config::Statement& statement : host.config().statements()) {
    if (statement.valueSpan.text() != value) continue;
    context.add({.message = cat("it is ", value),
                 .primary = statement.valueSpan,
                 .fix = Fix::replace(statement.valueSpan, better, safety, "improve it")});
  }
}

const Rule kWorst{
    .name = "worst", .group = &kSyntax, .checkHost = [](RuleContext& context, const pool::Host& host) {
      objectTo(context, host, "worst", "bad", Safety::Safe);
    }};
const Rule kBad{
    .name = "bad", .group = &kKnobs, .checkHost = [](RuleContext& context, const pool::Host& host) {
      objectTo(context, host, "bad", "good", Safety::ChangesBehaviour);
    }};
const Rule kClumsy{
    .name = "clumsy", .group = &kKnobs, .checkHost = [](RuleContext& context, const pool::Host& host) {
      objectTo(context, host, "odd", "1\nbroken line", Safety::Safe);
    }};
const Rules kStandIns = {&kWorst, &kBad, &kClumsy};

using Texts = std::vector<std::pair<std::string, std::string>>;

// Each host reads common.conf and then its own file, which is named for it.
struct Site {
  explicit Site(const Texts& texts, const config::Machine& machine = {}) : files(texts), sources(files) {
    for (const auto& [name, text] : texts) {
      if (name != "common.conf")
        layout.hosts.push_back({.name = name, .paths = {"common.conf", name}, .hardware = machine});
    }
  }

  pool::Pool load() { return *pool::Pool::load(layout, sources); }

  MemoryFileSystem files;
  Sources sources;
  pool::Layout layout;
};

Texts afterFixes(Texts texts, const Rules& rules, Safety upTo) {
  Site site(texts);
  const Reload reload = [&site](Sources& sources) { return pool::Pool::load(site.layout, sources); };
  const Result<Fixed> fixed = applyFixes(site.load(), {rules}, reload, {upTo});
  REQUIRE(fixed);
  for (const FixedFile& file : fixed->files) {
    for (auto& [name, text] : texts) {
      if (name == file.name) text = file.after;
    }
  }
  return texts;
}

std::string afterStandIns(const std::string& text, Safety upTo) {
  return afterFixes({{"common.conf", text}, {"host", ""}}, kStandIns, upTo).front().second;
}

// Lines that HTCondor accepts, with slips that have fixes.
constexpr std::array<std::string_view, 22> kLines = {
    "PREEEMPT = False",
    "PREEEMPT_VANILLA = False",
    "PREEMPT = MemoryUsage > Memory",
    "PREEMPT = False",
    "NUM_CPUSS = 32",
    "NUM_CPUS = 32",
    "NUM_CPUS = $(DETECTED_CPUS)",
    "MEMORRY = 131072",
    "UPDATE_INTERVALL = 300",
    "UPDATE_INTERVAL = 60",
    "STARTD.UPDATE_INTERVAL = 120",
    "CLAIM_WORKLIFEE = 1200",
    "CLAIM_WORKLIFE = 20 * 60",
    "Small = $(DETECTED_CPUS) < 8\nif $INT(Small)\n  CLAIM_WORKLIFE = 0\nendif",
    "HOSTALLOW_WRITE = *",
    "ALOW_WRITE = *",
    "ALLOW_WRITE = *.example.org",
    "TRUST_DOMAIN = pool.example.org:9618",
    "CONDOR_HOST = cm.example.org",
    "STARTD_ATTRS = $(STARTD_ATTRS) TRUST_DOMAIN CONDOR_HOST",
    "# condor-policy: ignore macro-cycle -- stale\nRANK = 0",
    "SLOT_WEIGHT = Cpus {# a comment of the template #}",
};

Texts randomSite(std::mt19937& random) {
  Texts texts = {{"common.conf", "DAEMON_LIST = MASTER, STARTD\n"}, {"a.conf", ""}, {"b.conf", ""}};
  for (int i = 0; i < 9; ++i) texts[random() % 3].second += cat(kLines.at(random() % kLines.size()), "\n");
  return texts;
}

// What the startds make of these knobs on a machine of that size.
std::vector<std::string> valuesOn(const Texts& texts, int cores, std::string_view knobs) {
  Site site(texts, {.cores = cores, .memoryMiB = cores * 1000});
  const pool::Pool pool = site.load();
  std::vector<std::string> values;
  for (const pool::Daemon* startd : pool.daemons(pool::DaemonKind::Startd)) {
    CHECK(startd->config().errors().empty());
    for (const std::string_view name : splitAny(knobs)) {
      const bool fallsBack = name == "PREEMPT_VANILLA" && !startd->knob(name).isSet();
      const pool::Knob& knob = startd->knob(fallsBack ? "PREEMPT" : name);
      values.push_back(cat(name, " = ", knob.number() ? formatNumber(*knob.number()) : toLower(knob.text())));
    }
  }
  return values;
}

std::size_t countTemplateComments(const Texts& texts) {
  std::size_t count = 0;
  for (const auto& [name, text] : texts) {
    for (const std::string_view line : split(text, '\n')) count += line == kLines.back() ? 1 : 0;
  }
  return count;
}

}  // namespace

TEST_CASE("fixes go on until none is left, and keep every other byte") {
  CHECK(afterStandIns("X =\tworst \r\n# \xE9\r\nY = bad", Safety::Safe) == "X =\tbad \r\n# \xE9\r\nY = bad");
  CHECK(afterStandIns("X =\tworst \r\n# \xE9\r\nY = bad", Safety::ChangesBehaviour) ==
        "X =\tgood \r\n# \xE9\r\nY = good");
}

TEST_CASE("a fix that would break the file is left out, and the others are made") {
  CHECK(afterStandIns("W = worst\nX = odd\nY = worst\n", Safety::Safe) == "W = bad\nX = odd\nY = bad\n");
}

TEST_CASE("a rule's word that its fix is safe is not enough") {
  CHECK(afterStandIns("X = worst\nSTARTD_NAME = $(X)\n", Safety::Safe) == "X = worst\nSTARTD_NAME = $(X)\n");
  CHECK(afterStandIns("X = worst\nSTARTD_ATTRS = X\n", Safety::Safe) == "X = worst\nSTARTD_ATTRS = X\n");
}

TEST_CASE("on random sites, safe fixes change nothing on any machine, and no fix does harm") {
  constexpr std::string_view kGuarded = "ALLOW_WRITE TRUST_DOMAIN CONDOR_HOST";
  constexpr std::string_view kOthers =
      "PREEMPT PREEMPT_VANILLA NUM_CPUS MEMORY UPDATE_INTERVAL CLAIM_WORKLIFE RANK";
  Rules rules = rules::allRules();
  std::erase_if(rules, [](const Rule* rule) { return rule->group->isAboutBehaviour; });
  std::mt19937 random(11);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  int safelyFixed = 0;
  for (int round = 0; round < 25; ++round) {
    const Texts site = randomSite(random);
    INFO(site[0].second, "--\n", site[1].second, "--\n", site[2].second);
    const Texts safe = afterFixes(site, rules, Safety::Safe);
    const Texts all = afterFixes(site, rules, Safety::ChangesBehaviour);
    safelyFixed += safe != site ? 1 : 0;
    for (const int cores : {2, 32}) CHECK(valuesOn(safe, cores, kOthers) == valuesOn(site, cores, kOthers));
    for (const Texts* fixed : {&safe, &all}) {
      CHECK(valuesOn(*fixed, 2, kGuarded) == valuesOn(site, 2, kGuarded));
      CHECK(countTemplateComments(*fixed) == countTemplateComments(site));
    }
  }
  CHECK(safelyFixed >= 5);
}

}  // namespace condor_policy::lint
