#include "engine/negotiator/references.h"

#include <string_view>
#include <vector>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"

namespace condor_policy::negotiator {
namespace {

void appendText(char tag, std::string_view text, std::string& bytes) {
  bytes += tag;
  appendBytes(static_cast<std::uint32_t>(text.size()), bytes);
  bytes += text;
}

bool appendLiteral(const classad::Value& value, std::string& bytes) {
  switch (value.type()) {
    case classad::Type::String: appendText('s', value.asString(), bytes); return true;
    case classad::Type::Boolean: bytes += value.asBoolean() ? 'T' : 'F'; return true;
    case classad::Type::Integer: appendBytes(value.asInteger(), bytes += 'i'); return true;
    case classad::Type::Real: appendBytes(value.asReal(), bytes += 'r'); return true;
    default: return false;
  }
}

}  // namespace

NameSet withOwnReferences(const classad::Ad& ad, NameSet names) {
  std::vector<std::string> pending(names.begin(), names.end());
  while (!pending.empty()) {
    const classad::Expr expr = ad.find(pending.back());
    pending.pop_back();
    if (!expr) continue;
    for (const classad::Expr& reference : classad::references(expr)) {
      if (reference.scope() != classad::Scope::Target && names.emplace(reference.name()).second) {
        pending.emplace_back(reference.name());
      }
    }
  }
  return names;
}

bool refersToItself(const classad::Ad& ad, const std::string& name) {
  const classad::Expr definition = ad.find(name);
  return definition && withOwnReferences(ad.with("_Itself", definition), {"_Itself"}).contains(name);
}

void Fingerprints::append(const classad::Ad& ad, classad::Name name, std::string& bytes) {
  classad::Ad::Definition definition;
  if (!ad.lookUp(name, definition)) {
    bytes += '-';
  } else if (definition.expr == nullptr) {
    if (!appendLiteral(definition.plain, bytes)) appendText('v', classad::unparse(definition.plain), bytes);
  } else if (definition.expr->kind() != classad::Kind::Literal ||
             !appendLiteral(definition.expr->literal(), bytes)) {
    appendBytes(numberOf(*definition.expr), bytes += 'e');
  }
}

std::uint32_t Fingerprints::numberOf(const classad::Expr& expr) {
  if (const auto known = byIdentity_.find(expr.identity()); known != byIdentity_.end())
    return known->second.second;
  const auto next = static_cast<std::uint32_t>(byText_.size());
  const std::uint32_t number =
      byText_.try_emplace(classad::unparse(expr, classad::Style::New), next).first->second;
  byIdentity_.try_emplace(expr.identity(), expr, number);
  return number;
}

}  // namespace condor_policy::negotiator
