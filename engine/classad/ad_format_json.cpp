#include <utility>
#include <vector>

#include "engine/classad/ad_cursor.h"
#include "engine/source/json.h"

// -json and -jsonl: an object for each ad, in any number of arrays or none. The scanner only finds where each
// value ends, since a general parser would take many times as long; the JSON library reads those that are
// used.
namespace condor_policy::classad {
namespace {

bool skipJsonBrackets(AdCursor& in) {
  for (int depth = 0; !in.atEnd();) {
    const char c = in.peek();
    if (c == '"') {
      in.skipQuoted();
      continue;
    }
    if (c == '[' || c == '{') ++depth;
    if (depth > kMaxNesting) {
      in.index.refuse(in.rest().substr(0, 1),
                      cat("the value nests more than ", kMaxNesting, " deep, which is the limit"));
      return false;
    }
    ++in.at;
    if ((c == ']' || c == '}') && --depth == 0) return true;
  }
  return false;
}

bool skipJsonValue(AdCursor& in) {
  const char first = in.peek();
  if (first == '"') return in.skipQuoted();
  if (first == '[' || first == '{') return skipJsonBrackets(in);
  const std::size_t begin = in.at;
  for (char c = first; c > ' ' && c != ',' && c != '}'; c = in.peek()) ++in.at;
  return in.at > begin && !in.atEnd();
}

bool scanJsonName(AdCursor& in) {
  const std::size_t lead = in.at;
  in.skipSpace();
  const std::size_t open = in.at;
  if (in.peek() != '"' || !in.skipQuoted()) return false;
  const std::string_view name = in.text.substr(open + 1, in.at - open - 2);
  in.skipSpace();
  if (!in.accept(":")) return false;
  in.skipSpace();
  in.index.takeName(name, in.since(lead));
  return true;
}

void scanJsonAd(AdCursor& in) {
  in.index.beginAd(in.here());
  ++in.at;
  for (bool more = !trimLeft(in.rest()).starts_with('}'); more;) {
    const std::size_t expected = in.index.takeExpectedName(in.rest());
    in.at += expected;
    if (expected == 0 && !scanJsonName(in)) return in.giveUp("a name in double quotes and a ':'");
    in.skipSpace();
    const std::size_t begin = in.at;
    if (!skipJsonValue(in)) return in.giveUp("a value");
    in.index.addValue(in.since(begin));
    in.skipSpace();
    more = in.peek() == ',';
    if (more) ++in.at;
  }
  in.skipSpace();
  if (!in.accept("}")) return in.giveUp("',' or '}'");
  in.index.endAd(in.here());
}

std::size_t scanJson(std::string_view text, std::size_t begin, std::size_t stop, AdIndex& index) {
  AdCursor in = {text, begin, index};
  while (in.at < stop) {
    const char c = in.peek();
    if (c == '{') {
      scanJsonAd(in);
    } else if (isSpace(c) || c == '[' || c == ']' || c == ',') {
      ++in.at;
    } else {
      in.skipLine();
    }
  }
  return in.at;
}

std::size_t findJsonBoundary(std::string_view text, std::size_t from) {
  // HTCondor starts an ad in the first column, and jq in the third.
  for (std::size_t at = text.find('\n', from); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    if (text.substr(at).starts_with("\n{") || text.substr(at).starts_with("\n  {")) return at;
  }
  return std::string_view::npos;
}

Result<Expr, ParseError> exprOfJson(const Json& json, CondorVersion version) {
  constexpr std::string_view kOpen = "/Expr(";
  constexpr std::string_view kClose = ")/";
  if (const std::string_view text = json.string(); text.starts_with(kOpen) && text.ends_with(kClose)) {
    return parse(text.substr(kOpen.size(), text.size() - kOpen.size() - kClose.size()),
                 {.version = version, .syntax = Syntax::New});
  }
  std::vector<Expr> children;
  for (const Json& item : json.items()) {
    const Result<Expr, ParseError> expr = exprOfJson(item, version);
    if (!expr) return expr.error();
    children.push_back(*expr);
  }
  for (const auto& [name, value] : json.members()) {
    const Result<Expr, ParseError> expr = exprOfJson(value, version);
    if (!expr) return expr.error();
    children.push_back(Expr::member(name, *expr));
  }
  switch (json.kind()) {
    case JsonKind::Boolean: return Expr::literal(Value::boolean(json.boolean()));
    case JsonKind::Integer: return Expr::literal(Value::integer(json.integer()));
    case JsonKind::Real: return Expr::literal(Value::real(json.number()));
    case JsonKind::String: return Expr::literal(Value::string(json.string()));
    case JsonKind::Array: return Expr::list(std::move(children));
    case JsonKind::Object: return Expr::record(std::move(children));
    default: return Expr::literal(Value::undefined());
  }
}

Result<Expr, ParseError> decodeJson(std::string_view text, CondorVersion version) {
  const Result<Json> json = Json::parse(text);
  if (!json) return ParseError{json.error().message};
  return exprOfJson(*json, version);
}

}  // namespace

FormatRules jsonRules() { return {scanJson, findJsonBoundary, decodeJson}; }

}  // namespace condor_policy::classad
