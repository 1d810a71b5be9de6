#include "engine/prove/queues.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/policy.h"
#include "engine/schedd/gates.h"
#include "engine/source/collections.h"

namespace condor_policy::prove {
namespace {

bool everyJobHas(const Counterexample& example, std::string_view attribute) {
  return std::ranges::all_of(example.actors, [attribute](const Actor& actor) {
    return !actor.role.ends_with("job") || !classad::evaluateAttribute(attribute, actor.ad).isUndefined();
  });
}

Span placeOf(const schedd::UnmodelledEdit& edit) {
  return edit.statement != nullptr ? edit.statement->span() : edit.transform->nameSpan();
}

// condor_submit asks for its own platform, unless the Requirements name one.
void addPlatformGates(const pool::Daemon& submit, std::vector<Gate>& gates) {
  constexpr std::array<std::array<std::string_view, 3>, 2> kTests = {
      {{"ARCH", "Arch", "MY.JobUniverse == 5"},
       {"OPSYS", "OpSys", "MY.JobUniverse == 5 && MY.WantDocker =!= true && MY.WantContainer =!= true"}}};
  for (const auto& [name, attribute, onlyIf] : kTests) {
    const pool::Knob& knob = submit.knob(name);
    const auto namesIt = [attribute = attribute](const Gate& gate) {
      return containsIgnoreCase(gate.knob->text(), attribute);
    };
    if (knob.isDefault() || !knob.isSet() || !knob.isKnown() || std::ranges::any_of(gates, namesIt)) continue;
    gates.push_back({classad::Expr::binary(classad::Op::Equal,
                                           classad::Expr::attribute(attribute, classad::Scope::Target),
                                           classad::Expr::literal(classad::Value::string(knob.text()))),
                     &submit, &knob, onlyIf, true});
  }
}

// Whether what a submit host adds to the job's Requirements can be true of the slot. `isOpen` says which of
// the slot's attributes the example leaves to choice.
bool mayAccept(const classad::Expr& added, const classad::Ad& job, const classad::Ad& slot,
               CondorVersion version, const std::function<bool(const std::string&)>& isOpen) {
  if (!added) return false;
  std::vector<std::string> open = allThat(classad::referencedNames(added), isOpen);
  solve::Question question{{.version = version}};
  const AdId my = question.add(solve::thisJob(job));
  question.require(solve::isTrue({added, my, question.add(solve::thisSlot(slot, std::move(open)))}));
  return solve::ask(question).found();
}

std::vector<Gate> gatesOf(const pool::Daemon& schedd) {
  std::vector<Gate> gates;
  const pool::Daemon& submit = schedd.host().viewAs("SUBMIT");
  const pool::Knob& vanilla = submit.knob("APPEND_REQ_VANILLA");
  if (vanilla.isSet()) gates.push_back({vanilla.expr(), &submit, &vanilla, "MY.JobUniverse == 5", true});
  if (const pool::Knob& all = submit.knob("APPEND_REQUIREMENTS"); all.isSet())
    gates.push_back({all.expr(), &submit, &all, vanilla.isSet() ? "MY.JobUniverse != 5" : "", true});
  addPlatformGates(submit, gates);
  if (const classad::Expr test = schedd::vanillaGate(schedd); test && !test.hasUnknown()) {
    const pool::Knob& knob = schedd.knob("START_VANILLA_UNIVERSE");
    gates.push_back({test, &schedd, &knob, "MY.JobUniverse != 11"});
    gates.push_back({schedd::vanillaGateWithNoSlot(schedd), &schedd, &knob, "MY.JobUniverse != 11", true,
                     ", which is false before there is a SLOT"});
  }
  const classad::Expr never = classad::Expr::literal(classad::Value::boolean(false));
  if (const pool::Knob& most = schedd.knob("MAX_JOBS_RUNNING"); !most.isDefault() && most.integer() == 0)
    gates.push_back({never, &schedd, &most});
  if (const pool::Knob& curb = schedd.knob("CURB_MATCHMAKING");
      curb.isSet() && curb.expr().literal().isTrue())
    gates.push_back({never, &schedd, &curb});
  return gates;
}

}  // namespace

solve::Condition passesGate(Scenario& scenario, const Gate& gate, AdId job, AdId slot) {
  solve::Condition isMet = scenario.isTrue(gate.test, job, slot);
  if (gate.onlyIf.empty()) return isMet;
  return solve::anyOf({solve::notTrue(scenario.term(gate.onlyIf, job)), std::move(isMet)});
}

Queues::Queues(const pool::Pool& pool, const std::vector<const pool::Daemon*>& schedds,
               const Property& property, NameSet inSlots) {
  schedd::QueueQuestion question{std::move(inSlots)};
  std::vector<SubmitGates> gates;
  for (const pool::Daemon* daemon : schedds) {
    Queue& queue = queues_.emplace_back(Queue{std::make_unique<const schedd::SubmitHost>(pool, *daemon), {}});
    queue.model = schedd::modelQueue(*queue.host, question);
    gates.push_back({daemon, gatesOf(*daemon)});
    for (const schedd::GivenValue& given : queue.model.given) {
      if (facts::isListedIn(kJobsOwnTimes, given.attribute))
        givenTimes_.try_emplace(given.attribute, given.knob);
    }
  }
  if (std::ranges::any_of(gates, [](const SubmitGates& host) { return !host.gates.empty(); }))
    gates_ = std::move(gates);
  if (!queues_.empty()) inEveryJob_ = queues_.front().model.inEveryJob;
  for (const Queue& queue : queues_) {
    for (const std::string_view name : queues_.front().model.inEveryJob.names()) {
      const classad::Expr own = queue.model.inEveryJob.find(name);
      // A condition on a job's own ad cannot be put to an expression over a slot.
      if (!own || !classad::sameExpression(own, queues_.front().model.inEveryJob.find(name)) ||
          property.job.reads(name) || property.by.reads(name))
        inEveryJob_ = inEveryJob_.without(name);
    }
  }
  if (givenTimes_.empty() || property.kind != PropertyKind::NeverEvicted) return;
  // A job is taken to waive nothing by itself, so that any such time that it has is the site's.
  for (const std::string_view time : splitAny(kJobsOwnTimes)) {
    const bool isWaivedByNice = time == "MaxJobRetirementTime" && property.job.reads("NiceUser");
    if (!property.job.reads(time) && !isWaivedByNice) leftToSite_.emplace(time);
  }
  question.leftToSite = leftToSite_;
  for (Queue& queue : queues_) queue.model = schedd::modelQueue(*queue.host, question);
}

const Queue* Queues::of(const pool::Daemon& schedd) const {
  return firstThat(queues_, [&schedd](const Queue& queue) { return &queue.host->schedd() == &schedd; });
}

std::vector<schedd::GivenValue> Queues::given() const {
  std::vector<schedd::GivenValue> all;
  for (const Queue& queue : queues_) addAll(all, queue.model.given);
  return all;
}

void Queues::describe(Surroundings& surroundings) const {
  for (const Queue& queue : queues_) {
    for (const schedd::GivenValue& given : queue.model.given) {
      if (!given.attribute.empty()) surroundings.givenNames.insert(given.attribute);
      if (!given.mayVary || inEveryJob_.has(given.attribute) ||
          facts::isListedIn("Requirements Rank", given.attribute))
        continue;
      std::vector<classad::Expr>& known = surroundings.givenExpressions[given.attribute];
      const auto isSame = [&given](const classad::Expr& other) {
        return classad::sameExpression(given.value, other);
      };
      if (std::ranges::none_of(known, isSame)) known.push_back(given.value);
    }
    const pool::Daemon& schedd = queue.host->schedd();
    if (const pool::Knob& domain = schedd.knob("ACCOUNTING_DOMAIN");
        domain.isSet() && domain.text() != schedd.knob("UID_DOMAIN").text())
      surroundings.accountingDomain = domain.text();
    const std::vector<std::string> noted = schedd.knob("SYSTEM_JOB_MACHINE_ATTRS").list();
    const NameSet own(noted.begin(), noted.end());
    if (&queue == &queues_.front()) surroundings.notedOfSlot = own;
    std::erase_if(surroundings.notedOfSlot, [&own](const std::string& name) { return !own.contains(name); });
  }
  surroundings.inEveryJob = inEveryJob_;
  // They are free, unless narrow() settles them.
  surroundings.givenTimes = leftToSite_;
  for (const auto& [time, knob] : givenTimes_) surroundings.givenTimes.insert(time);
}

bool Queues::narrow(Surroundings& surroundings) const {
  for (const Queue& queue : queues_)
    surroundings.queues.push_back({&queue.host->schedd(), queue.model.invariants});
  return !queues_.empty() &&
         std::ranges::none_of(queues_, [](const Queue& queue) { return queue.model.invariants.empty(); });
}

std::optional<Note> Queues::doubtAboutMatches(const Counterexample& example, const NameSet& read) const {
  const auto isOpen = [&](const std::string& name) {
    const facts::SlotLife life = facts::slotLifeOf(name, example.startd->version());
    const pool::Knob& stated = example.startd->knob(name);
    return (life == facts::SlotLife::Steady || life == facts::SlotLife::Probed) && !read.contains(name) &&
           (!stated.isSet() || stated.isDefault()) && !facts::isListedIn("*Cpus *Memory *Disk *GPUs", name);
  };
  std::optional<Note> doubt;
  for (const Actor& actor : example.actors) {
    if (!actor.role.ends_with("job")) continue;
    for (const Queue& queue : queues_) {
      const auto* edit =
          firstThat(queue.model.edits, [](const auto& one) { return one.mayChange("Requirements"); });
      const classad::Ad plain = actor.ad.with("Requirements", classad::Value::boolean(true));
      const classad::Expr added =
          edit == nullptr ? classad::Expr()
                          : queue.host->receive(plain, example.now).transformed.find("Requirements");
      const auto accepts = [&](const classad::Ad& slot) {
        return mayAccept(added, actor.ad, slot, queue.host->schedd().version(), isOpen);
      };
      if (edit == nullptr || std::ranges::all_of(example.slots, accepts)) {
        doubt.reset();
        break;
      }
      doubt = {placeOf(*edit),
               cat(edit->transform->name(), " may change the ", actor.role,
                   "'s Requirements, so that it refuses the slot of the example that was found")};
    }
    if (doubt) break;
  }
  return doubt;
}

bool Queues::mayKeepRank(const classad::Ad& job, std::int64_t now) const {
  const classad::Expr own = job.find("Rank");
  return queues_.empty() || std::ranges::any_of(queues_, [&](const Queue& queue) {
           const classad::Expr kept = queue.host->receive(job, now).transformed.find("Rank");
           return classad::sameExpression(kept, own) || (namesIn(kept).empty() && namesIn(own).empty());
         });
}

std::vector<Note> Queues::doubtsAbout(const NameSet& attributes, const Counterexample* example) const {
  std::vector<Note> doubts;
  for (const Queue& queue : queues_) {
    for (const schedd::UnmodelledEdit& edit : queue.model.edits) {
      const auto* changed = firstThat(attributes, [&edit](const auto& name) { return edit.mayChange(name); });
      if (changed == nullptr || inEveryJob_.has(*changed) ||
          (edit.isOverwritten && example != nullptr && everyJobHas(*example, *changed)))
        continue;
      doubts.push_back({placeOf(edit), cat(edit.transform->name(), " may change a job's ", *changed,
                                           edit.hasOpenCondition ? " under a condition" : " in a way",
                                           " that is not modelled")});
    }
  }
  return doubts;
}

}  // namespace condor_policy::prove
