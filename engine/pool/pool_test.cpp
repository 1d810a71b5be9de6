#include "engine/pool/pool.h"

#include <doctest/doctest.h>

namespace condor_policy::pool {

TEST_CASE("each daemon has its own view of a host's files") {
  const Pool pool = Pool::fromTexts({{"cm",
                                      "DAEMON_LIST = MASTER, NEGOTIATOR, SECOND\n"
                                      "SECOND = $(NEGOTIATOR)\n"
                                      "NEGOTIATOR_INTERVAL = 1\n"
                                      "NEGOTIATOR.NEGOTIATOR_INTERVAL = 2\n"
                                      "SECOND.NEGOTIATOR_INTERVAL = 3 * 20\n"}});
  const std::vector<const Daemon*> negotiators = pool.daemons(DaemonKind::Negotiator);
  REQUIRE(negotiators.size() == 2);
  CHECK(pool.hosts().front()->knob("negotiator_interval").integer() == 1);
  CHECK(negotiators[0]->knob("NEGOTIATOR_INTERVAL").integer() == 2);
  CHECK(negotiators[1]->knob("NEGOTIATOR_INTERVAL").integer() == 60);
  CHECK(negotiators[1]->knob("NEGOTIATOR_INTERVAL").origin() == "cm.conf:5");
}

TEST_CASE("a policy expression has HTCondor's spelling, however it is first asked for") {
  const Pool pool = Pool::fromTexts({{"host", "use ROLE : Execute\nRank = 1\n"}});
  CHECK(pool.hosts().front()->knob("rank").name() == "RANK");
  CHECK(pool.hosts().front()->knob("MySwitch").name() == "MySwitch");
}

TEST_CASE("a knob is known only from a host that runs its reader") {
  const Pool pool = Pool::fromTexts({{"ap", "use ROLE : Submit\nPREEMPTION_REQUIREMENTS = True\n"}});
  const Daemon& negotiator = pool.daemonOrDefaults(DaemonKind::Negotiator);
  CHECK(negotiator.host().isStandIn());
  CHECK(negotiator.knob("PREEMPTION_REQUIREMENTS").boolean() == false);
}

TEST_CASE("a slot belongs to the host of its short name, else to the only execute host") {
  const Pool two = Pool::fromTexts({{"big", "use ROLE : Execute\n"}, {"small", "use ROLE : Execute\n"}});
  CHECK(two.hostOfMachine("slot1_2@small.example.org") == two.findHost("small"));
  CHECK(two.hostOfMachine("slot1@other.example.org") == nullptr);
  const Pool one = Pool::fromTexts({{"cm", "use ROLE : CentralManager\n"}, {"ep", "use ROLE : Execute\n"}});
  CHECK(one.hostOfMachine("slot1@other.example.org") == one.findHost("ep"));
}

TEST_CASE("an override changes a copy, on the host that it names") {
  const Pool pool = Pool::fromTexts({{"a", "START = x\n"}, {"b", "START = x\n"}});
  const Result<Pool> changed = pool.with({*Override::parse("a:START=$(START) && y")});
  REQUIRE(changed);
  CHECK(changed->findHost("a")->knob("START").text() == "x && y");
  CHECK(changed->findHost("b")->knob("START").text() == "x");
  CHECK(pool.findHost("a")->knob("START").text() == "x");
  CHECK(pool.with({{"c", "START", "y"}}).error().message ==
        "--set names the host 'c', but the hosts are a and b");
}

TEST_CASE("overrides can be taken off again, whether they came first or later") {
  const Pool pool = Pool::fromTexts({{"a", "START = x\n"}});
  const Pool later = *pool.with({{"", "START", "y"}})->with({{"a", "START", "z"}});
  const Pool first = *Pool::load(later.layout(), pool.sources());
  for (const Pool& changed : {pool, later, first})
    CHECK(changed.withoutOverrides()->findHost("a")->knob("START").text() == "x");
}

TEST_CASE("hosts that report to different collectors are different pools") {
  const Pool pool = Pool::fromTexts({{"cm1", "use ROLE : CentralManager\nCONDOR_HOST = one\n"},
                                     {"cm2", "use ROLE : CentralManager\nCONDOR_HOST = two\n"},
                                     {"ep", "use ROLE : Execute\nCONDOR_HOST = two\n"}});
  const std::vector<const Daemon*> negotiators =
      pool.daemonsWith(*pool.findHost("ep"), DaemonKind::Negotiator);
  REQUIRE(negotiators.size() == 1);
  CHECK(negotiators.front()->host().name() == "cm2");
}

}  // namespace condor_policy::pool
