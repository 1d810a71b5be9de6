#include "explain/diff/difference.h"

#include <doctest/doctest.h>

#include "explain/diff/report.h"

namespace condor_policy::diff {
namespace {

using enum prove::Sameness;

struct Compared {
  Compared(const std::string& was, const std::string& is, const std::string& role = "Execute")
      : before(load(role, was)), after(load(role, is)), difference(compare(before, after)) {}

  static pool::Pool load(const std::string& role, const std::string& text) {
    return pool::Pool::fromTexts({{"host", cat("use ROLE : ", role, "\n", text, "\n")}});
  }

  const ValueChange& changeOf(std::string_view knob) const {
    const auto found = std::find_if(difference.values.begin(), difference.values.end(),
                                    [knob](const ValueChange& change) { return change.knob == knob; });
    REQUIRE_MESSAGE(found != difference.values.end(), knob);
    return *found;
  }

  prove::Sameness verdictOn(std::string_view knob) const {
    REQUIRE(changeOf(knob).behaviour);
    return changeOf(knob).behaviour->verdict;
  }

  pool::Pool before;
  pool::Pool after;
  Difference difference;
};

TEST_CASE("comments, order and macros that give the same values are no change") {
  const Compared pools("RANK = 1\nSTART = Cpus > 1", "# Why.\nSTART = Cpus > $(RANK)\nRANK = 1");
  CHECK(pools.difference.values.empty());
}

TEST_CASE("a rewrite is the same only if it is so for jobs that lack an attribute") {
  CHECK(Compared("START = !(A > 1 || B > 2)", "START = B <= 2 && A <= 1").verdictOn("START") == Same);
  const Compared pools("START = Project =!= \"a\"", "START = Project != \"a\"");
  CHECK(pools.verdictOn("START") == Differs);
  CHECK(pools.changeOf("START").behaviour->before == "true");
}

TEST_CASE("UNDEFINED is not 0 to the negotiator, whose default NEGOTIATOR_PRE_JOB_RANK reads a slot's RANK") {
  CHECK(Compared("RANK = 0", "RANK = undefined").verdictOn("RANK") == Differs);
  const Compared pools("NEGOTIATOR_POST_JOB_RANK = ifThenElse(TARGET.A =?= 1, 0, 1)",
                       "NEGOTIATOR_POST_JOB_RANK = ifThenElse(TARGET.A =?= 1, undefined, 1)",
                       "CentralManager");
  CHECK(pools.verdictOn("NEGOTIATOR_POST_JOB_RANK") == Differs);
}

TEST_CASE("a proof covers attributes that a cron job may give a slot") {
  const std::string cron =
      "STARTD_CRON_JOBLIST = health\nSTARTD_CRON_health_EXECUTABLE = /bin/check\nSTARTD_CRON_health_PERIOD = "
      "60\n";
  CHECK(Compared(cron + "START = true", cron + "START = MY.Sick =!= true").verdictOn("START") == Unknown);
  CHECK(Compared("START = true", "START = MY.Sick =!= true").verdictOn("START") == Same);
}

TEST_CASE("a change reaches a policy through a macro or a slot attribute") {
  const Compared macro("N = 1\nSTART = RequestCpus > $(N)", "N = 2\nSTART = RequestCpus > $(N)");
  CHECK(macro.changeOf("START").through == "N");
  const std::string policy = "STARTD_ATTRS = Most\nSTART = RequestCpus <= Most\n";
  const Compared attribute(policy + "Most = 4", policy + "Most = 8");
  CHECK(attribute.changeOf("START").through == "Most");
  CHECK(attribute.verdictOn("START") == Differs);
}

TEST_CASE("two forms are compared where the daemon evaluates them, and by what it takes from them") {
  CHECK(Compared("PREEMPT = State == \"Claimed\" && LoadAvg > 1", "PREEMPT = LoadAvg > 1")
            .verdictOn("PREEMPT") == Same);
  const auto onSchedd = [](const std::string& knob, const std::string& before, const std::string& after) {
    return Compared(knob + '=' + before, knob + '=' + after, "Submit").verdictOn(knob);
  };
  CHECK(onSchedd("SYSTEM_PERIODIC_RELEASE", "JobStatus == 5 && NumJobStarts < 3", "NumJobStarts < 3") ==
        Same);
  CHECK(onSchedd("SYSTEM_PERIODIC_HOLD", "NumJobStarts / 10.0", "NumJobStarts / 10.0 != 0") == Differs);
}

TEST_CASE("DEFRAG_RANK has the slot as its TARGET") {
  const auto verdictOn = [](const std::string& after) {
    const std::string defrag = "DAEMON_LIST = MASTER DEFRAG\nDEFRAG_RANK = ";
    return Compared(defrag + "-TotalCpus", defrag + after).verdictOn("DEFRAG_RANK");
  };
  CHECK(verdictOn("-TARGET.TotalCpus") == Same);
  CHECK(verdictOn("-MY.TotalCpus") == Differs);
}

TEST_CASE("START may be read through Requirements, eval() and the startd's own shutdown") {
  for (const std::string reader :
       {"NEGOTIATOR_SLOT_CONSTRAINT = Requirements =!= false\n", "IS_OWNER = eval(\"START\") =?= false\n",
        "STARTD.DAEMON_SHUTDOWN = START =?= false\n"}) {
    CAPTURE(reader);
    CHECK(Compared(reader + "START = TARGET.A == 1", reader + "START = (TARGET.A == 1) =?= true", "Personal")
              .verdictOn("START") != Same);
  }
}

TEST_CASE("a claim's own attributes replace configured ones") {
  const std::string constant = "STARTD_ATTRS = TotalJobRunTime\nTotalJobRunTime = 0\n";
  CHECK(Compared(constant + "PREEMPT = TotalJobRunTime > 900", constant + "PREEMPT = false")
            .verdictOn("PREEMPT") == Differs);
}

TEST_CASE("a value that is copied under another name must stay the very same") {
  for (const std::string list : {"STARTD_SLOT_ATTRS = START\n", "STARTD_LATCH_EXPRS = START\n"}) {
    CHECK(Compared(list + "START = TARGET.A == 1", list + "START = (TARGET.A == 1) =?= true")
              .verdictOn("START") == Unknown);
    CHECK(Compared(list + "START = TARGET.A == 1", list + "START = 1 == TARGET.A").verdictOn("START") ==
          Same);
  }
}

TEST_CASE("an empty START for a slot type closes its slots") {
  const std::string slots = "use FEATURE : PartitionableSlot\n";
  CHECK(Compared(slots, slots + "SLOT_TYPE_1_START =").verdictOn("SLOT_TYPE_1_START") == Differs);
}

TEST_CASE("what is the same to the startd is not so to a daemon that reads more of it") {
  const auto verdict = [](const std::string& reader) {
    return Compared(reader + "\nSTART = TARGET.Lab == 1", reader + "\nSTART = (TARGET.Lab == 1) =?= true",
                    "Personal")
        .verdictOn("START");
  };
  CHECK(verdict("") == Same);
  CHECK(verdict("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET Requirements Cpus > 1") == Same);
  CHECK(verdict("DEFAULT_RANK = TARGET.Start =?= false") == Differs);
  CHECK(verdict("NegotiatorRequirements = START =!= false\nSTARTD_ATTRS = NegotiatorRequirements") ==
        Differs);
  CHECK(verdict("COLLECTOR_REQUIREMENTS = TARGET.Start =!= false") == Unknown);
  CHECK(verdict("JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET Rank TARGET.Start =?= false") == Unknown);
  CHECK(verdict("NEGOTIATOR_MATCH_EXPRS = Shut\nShut = MY.Start =?= false") == Differs);
  CHECK(verdict("PREEMPT = MY[\"Start\"] =?= false") == Unknown);
  CHECK(verdict("STRICT_CLASSAD_EVALUATION = true") == Unknown);
  CHECK(verdict("STARTD_JOB_HOOK_KEYWORD = SITE") == Unknown);
}

TEST_CASE("a bare name finds the running job's attribute, if the slot copies it") {
  const auto verdict = [](const std::string& worker) {
    return Compared(worker + "\nPREEMPTION_REQUIREMENTS = RequestCpus > 4",
                    worker + "\nPREEMPTION_REQUIREMENTS = TARGET.RequestCpus > 4", "Personal")
        .verdictOn("PREEMPTION_REQUIREMENTS");
  };
  CHECK(verdict("") == Same);
  CHECK(verdict("STARTD_JOB_ATTRS = RequestCpus") == Differs);
}

TEST_CASE("the slots of any machine are compared, and only those that can be") {
  const std::string slots =
      "use FEATURE : StaticSlots\nOpen = true\nSTARTD_ATTRS = Open\nSLOT300_Open = false\nSTART = ";
  CHECK(Compared(slots + "Open", slots + "true").verdictOn("START") == Differs);
  CHECK(Compared("START = PartitionableSlot =?= true", "START = SlotType == \"Partitionable\"")
            .verdictOn("START") == Same);
}

TEST_CASE("a value counts for what the daemon takes from it") {
  CHECK(Compared("CLAIM_WORKLIFE = -1", "CLAIM_WORKLIFE = -2").verdictOn("CLAIM_WORKLIFE") == Same);
  CHECK(Compared("HIBERNATE = \"RAM\"", "HIBERNATE = \"S3\"").verdictOn("HIBERNATE") == Same);
  CHECK(Compared("HIBERNATE = \"RAM\"", "HIBERNATE = \"S4\"").verdictOn("HIBERNATE") == Differs);
  CHECK(Compared("", "WithinResourceLimits = false").verdictOn("WithinResourceLimits") == Unknown);
  const std::string release = "SYSTEM_PERIODIC_RELEASE = NumHolds < 3";
  CHECK(Compared(release, release + " && HoldReasonCode =!= 1", "Submit")
            .verdictOn("SYSTEM_PERIODIC_RELEASE") == Same);
}

TEST_CASE("any expression of the execute host's may read what the startd keeps to itself") {
  const auto verdictWith = [](const std::string& reader) {
    return Compared(reader + "\nPREEMPT = TARGET.A == 1", reader + "\nPREEMPT = (TARGET.A == 1) =?= true")
        .verdictOn("PREEMPT");
  };
  CHECK(verdictWith("SINGULARITY_JOB = isUndefined(MY.PREEMPT)") == Unknown);
  CHECK(verdictWith("SINGULARITY_JOB = isUndefined(TARGET.Image)") == Same);
}

TEST_CASE("a claim gives a slot both RemoteOwner and RemoteUser") {
  CHECK(Compared("NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteOwner)",
                 "NEGOTIATOR_PRE_JOB_RANK = isUndefined(RemoteUser)", "CentralManager")
            .verdictOn("NEGOTIATOR_PRE_JOB_RANK") == Same);
}

TEST_CASE("a slot's copy of an expression is not the job's value") {
  const auto verdictWith = [](const std::string& verb) {
    const std::string site = cat("STARTD_JOB_ATTRS = Big\nJOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = ", verb,
                                 " Big MY.RequestCpus > 4\nPREEMPT = ");
    return Compared(site + "MY.Big", site + "TARGET.Big", "Personal").verdictOn("PREEMPT");
  };
  CHECK(verdictWith("SET") == Unknown);
  CHECK(verdictWith("EVALSET") == Same);
}

TEST_CASE("a transform pastes the text of a default request, and not its value") {
  const auto verdictWith = [](const std::string& value) {
    const std::string site = cat("JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = SET Twice ", value,
                                 " * 2\nJOB_DEFAULT_REQUESTMEMORY = ");
    return Compared(site + "1024 + 1024", site + "2048", "Submit").verdictOn("JOB_DEFAULT_REQUESTMEMORY");
  };
  CHECK(verdictWith("$(MY.RequestMemory)") == Unknown);
  CHECK(verdictWith("RequestMemory") == Same);
}

TEST_CASE("the shadow has its own view of the periodic policy") {
  const std::string site = "Limit = 100\nSYSTEM_PERIODIC_HOLD = MemoryUsage > $(Limit)\n";
  const Compared pools(site, site + "SHADOW.Limit = 50", "Submit");
  CHECK(pools.verdictOn("SYSTEM_PERIODIC_HOLD") == Differs);
  CHECK(pools.changeOf("SYSTEM_PERIODIC_HOLD").daemons == std::vector<std::string>{"SHADOW"});
  CHECK(pools.changeOf("SYSTEM_PERIODIC_HOLD").behaviour->example.find("JobStatus = 1") == std::string::npos);
}

TEST_CASE("the startd cuts a rounded request to a whole number") {
  const std::string knob = "MODIFY_REQUEST_EXPR_REQUESTMEMORY";
  CHECK(Compared(knob + " = RequestMemory * 1.5", knob + " = int(RequestMemory * 1.5)").verdictOn(knob) !=
        Differs);
  CHECK(Compared(knob + " = 1024.5", knob + " = 1024").verdictOn(knob) == Same);
  CHECK(Compared(knob + " = undefined", knob + " = 0").verdictOn(knob) == Differs);
}

TEST_CASE("JOB is the TARGET of a submit requirement") {
  const std::string site = "SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = ";
  CHECK(Compared(site + "JOB.RequestCpus < 4", site + "TARGET.RequestCpus < 4", "Submit")
            .verdictOn("SUBMIT_REQUIREMENT_R") == Same);
  CHECK(Compared(site + "JOB.RequestCpus < 4", site + "JOB.RequestCpus < 5", "Submit")
            .verdictOn("SUBMIT_REQUIREMENT_R") == Differs);
}

TEST_CASE("a submit requirement takes any number for true or false") {
  const auto verdictOn = [](const std::string& rewritten) {
    const std::string site = "SUBMIT_REQUIREMENT_NAMES = R\nSUBMIT_REQUIREMENT_R = ";
    return Compared(site + "Size <= 8", site + rewritten, "Submit").verdictOn("SUBMIT_REQUIREMENT_R");
  };
  CHECK(verdictOn("Size <= 8 ? 0.5 : 0") == Same);
  CHECK(verdictOn("(Size <= 8) =?= true") == Differs);
}

TEST_CASE("a prefix counts for the daemon that it names") {
  CHECK(Compared("START = true", "START = false\nSTARTD.START = true").difference.values.empty());
  const Compared pools("", "STARTD.UID_DOMAIN = example.org");
  CHECK(pools.changeOf("UID_DOMAIN").daemons == std::vector<std::string>{"STARTD"});
}

TEST_CASE("what is not known, or does not parse, is never the same") {
  CHECK(Compared("START = $ENV(A)", "START = $ENV(B)").verdictOn("START") == Unknown);
  CHECK(Compared("START = (", "START = ((").verdictOn("START") == Unknown);
}

TEST_CASE("an upgrade to 23.0 changes the default slots") {
  const std::vector<std::pair<std::string, std::string>> hosts = {{"node", "use ROLE : Execute\n"}};
  const pool::Pool before = pool::Pool::fromTexts(hosts, CondorVersion{10, 0, 9});
  const pool::Pool after = pool::Pool::fromTexts(hosts, CondorVersion{23, 0, 0});
  const Difference difference = compare(before, after);
  REQUIRE(difference.layouts.size() == 1);
  CHECK(difference.layouts.front().before == "32 static slots of 1 core and 4096 MiB");
  CHECK(difference.layouts.front().after == "1 partitionable slot of 32 cores and 131072 MiB");
}

TEST_CASE("a value cannot end the code block that holds it") {
  const std::string text = renderMarkdown(Compared("", "A = ``` @everyone").difference);
  CHECK(text.find("````diff\n@@ A on host @@\n- (not set)\n+ ``` @everyone\n````\n") != std::string::npos);
}

TEST_CASE("START_VANILLA_UNIVERSE is also evaluated with no slot") {
  const auto verdict = [](const std::string& before, const std::string& after) {
    const std::string knob = "START_VANILLA_UNIVERSE";
    return Compared(knob + '=' + before, knob + '=' + after, "Submit").verdictOn(knob);
  };
  CHECK(verdict("SLOT.Cpus >= 1", "(SLOT.Cpus ?: 0) >= 1") == Differs);
  CHECK(verdict("SLOT.Cpus >= 1", "1 <= SLOT.Cpus") == Same);
  CHECK(verdict("SLOT is undefined || SLOT.Cpus >= 4", "true") != Same);
}

TEST_CASE("a rewrite is not the same where the daemons go beyond the model") {
  const std::string text = "STARTD_ATTRS = Open\nOpen = \"True\"\nSTART = TARGET.Owner == \"kim\"";
  CHECK(Compared(text, text + " || Open").verdictOn("START") == Unknown);
  for (const std::string reader : {"self.Start", "TARGET.TARGET.Start"}) {
    const std::string preempt = "PREEMPT = " + reader + " =?= false\nSTART = ";
    CHECK(Compared(preempt + "false", preempt + "undefined").verdictOn("START") != Same);
  }
  const std::string gives = "JOB_TRANSFORM_NAMES = a\nJOB_TRANSFORM_a = SET PREEMPT_VANILLA true\n";
  CHECK(Compared(gives, gives + "PREEMPT_VANILLA = false", "Personal").verdictOn("PREEMPT_VANILLA") ==
        Unknown);
}

}  // namespace
}  // namespace condor_policy::diff
