#pragma once

#include <string>
#include <vector>

#include "engine/classad/trace.h"
#include "engine/source/json.h"

namespace condor_policy::explanation {

// What `eval` was given, and what came of it.
struct Evaluation {
  Span text;
  CondorVersion version;
  classad::Ad my = {};
  classad::Ad target = {};
  classad::Trace trace = {};
  std::vector<Diagnostic> warnings = {};
};

std::string renderEvaluation(const Evaluation& evaluation, bool withTrace, Palette palette);
Json evaluationJson(const Evaluation& evaluation, bool withTrace);
Json syntaxErrorJson(const Diagnostic& error, CondorVersion version);

}  // namespace condor_policy::explanation
