#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/expr.h"
#include "engine/source/condor_version.h"

// What can be asked of the solver: are there ads, and a time, for which these conditions all hold?
// solve.h has the common questions ready made.
namespace condor_policy::solve {

enum class AdKind : std::uint8_t { Slot, Job };

// What the solver may make of the attributes that an ad's fixed part lacks.
enum class Lacking : std::uint8_t {
  // They are absent, as for a plain job.
  Absent,
  // Those that HTCondor puts in this kind of ad are free within their type and range, and may be absent
  // unless every such ad has them. Custom ones are absent.
  Standard,
  // Custom ones are free too: absent, or a fixed value of any type. A name that is standard only in the other
  // kind of ad is not custom.
  Anything,
};

// An index into Question::subjects.
using AdId = std::size_t;

// A number that an ad always has: of the attribute's standard type, or else an integer.
struct Limit {
  std::string name;
  double least = 0;
  double most = 0;
};

// One ad of a question.
struct Subject {
  // What to call it in a sentence, with no article: "job", "running job".
  std::string name;
  AdKind kind = AdKind::Job;
  // Its expressions are followed.
  classad::Ad fixed = {};
  Lacking lacking = Lacking::Absent;
  // These are free whatever `lacking` says, and even if `fixed` has them: a standard name within its type and
  // range, any other as a custom attribute. To narrow one, add a condition.
  std::vector<std::string> free = {};
  // These are absent whatever the rest says.
  std::vector<std::string> absent = {};
  // These are free too, within their limits.
  std::vector<Limit> limits = {};
  // An earlier subject that is the same job or machine. What both leave open has one value in both, apart
  // from what this one names in `free` or `limits` and, `atAnotherTime`, what changes as time passes.
  std::optional<AdId> sameAs = {};
  bool atAnotherTime = false;
};

// Any job at all that agrees with `fixed`.
Subject anyJob(classad::Ad fixed = {});
// Any slot that has the attributes of `fixed`, and standard ones besides.
Subject anySlot(classad::Ad fixed = {});
// Just this ad, but for the attributes named.
Subject thisJob(classad::Ad ad, std::vector<std::string> free = {});
Subject thisSlot(classad::Ad ad, std::vector<std::string> free = {});

// An expression, and the ads that are its MY and TARGET. An empty Expr is UNDEFINED.
struct Term {
  classad::Expr expr;
  AdId my = 0;
  std::optional<AdId> target = {};
};

// A term's value as a rank: a real number.
struct Quantity {
  Term term;
  // What a value that is not a number counts as.
  double otherwise = 0;
  // Rounded to a float, as the negotiator's sort keys are.
  bool singlePrecision = false;
};

enum class Outcome : std::uint8_t {
  True,  // as a daemon takes it: true, or a number other than 0
  False,
  NotTrue,  // false, 0, UNDEFINED, ERROR, a string: whatever does not make a daemon act
  Undefined,
  Error,
  Number,  // a boolean, an integer or a real: whatever is either True or False
  BooleanTrue,
};

enum class ConditionForm : std::uint8_t { Is, Above, AtLeast, Same, Not, All, Any };

// Something that holds or does not; there is no third value. Build one with the functions below.
struct Condition {
  ConditionForm form = ConditionForm::All;
  Outcome outcome = Outcome::True;
  std::vector<Quantity> operands = {};
  std::vector<Condition> parts = {};
};

Condition is(Outcome outcome, Term term);
Condition isTrue(Term term);
Condition notTrue(Term term);
// As > and >= compare reals: neither holds of a NaN.
Condition above(Quantity higher, Quantity lower);
Condition atLeast(Quantity higher, Quantity lower);
Condition tied(const Quantity& a, const Quantity& b);
// The same type and value, letter case included.
Condition sameValue(Term a, Term b);
Condition negated(Condition condition);
Condition allOf(std::vector<Condition> conditions);
Condition anyOf(std::vector<Condition> conditions);

struct Options {
  CondorVersion version = {};
  // The time, for time() and CurrentTime; without it the solver chooses. Give it when a fixed ad has dates.
  std::optional<std::int64_t> now = {};
  // The site's own machine resources, which make names such as RequestLicenses standard.
  std::vector<std::string> resources = {};
  // As in classad::Context.
  std::vector<std::string> userMaps = {};
  // For random(). With it, only an answer that is found means anything.
  std::optional<std::uint64_t> seed = {};
  // A proof may pass over the cases in which a number beyond 2^31 makes arithmetic overflow. If it does, its
  // assumptions say so.
  bool ignoreOverflow = false;
  // Limits count work, not time, so that an answer is the same on every machine.
  // How many evaluations the search may make.
  std::size_t searchLimit = 2'000;
  // Z3's rlimit for one question; 0 leaves Z3 out.
  unsigned proofLimit = 3'000'000;
};

enum class DerivationForm : std::uint8_t { Value, Number, ValueIfDefined };

// An attribute that takes the value of a term, most often one about other ads.
struct Derivation {
  AdId ad;
  std::string name;
  Quantity source;
  DerivationForm form;
};

//   Question question;
//   const AdId slot = question.add(anySlot(slotAd));
//   const AdId running = question.add(anyJob(), "running job");
//   const AdId waiting = question.add(anyJob(), "waiting job");
//   question.derive(slot, "RemoteUser", {user, running});
//   question.require(isTrue({start, slot, waiting}));
//   question.require(above({{rank, slot, waiting}}, {{rank, slot, running}}));
//   const Answer answer = ask(question);
struct Question {
  Options options = {};
  std::vector<Subject> subjects = {};
  std::vector<Derivation> derivations = {};
  std::vector<Condition> conditions = {};

  // A name, if given, replaces the subject's.
  AdId add(Subject subject, std::string name = {});
  void require(Condition condition);
  // Gives an ad an attribute, in place of any that it has: RemoteUser from the running job's User, or
  // CurrentRank from RANK for that job. A derivation may use those made before it.
  void derive(AdId ad, std::string name, Term term);
  void deriveNumber(AdId ad, std::string name, Quantity quantity);
  // If the term is UNDEFINED the ad lacks the attribute, so a bare name goes on to the other ad.
  void deriveIfDefined(AdId ad, std::string name, Term term);
};

}  // namespace condor_policy::solve
