#include <cstdlib>
#include <pugixml.hpp>
#include <utility>
#include <vector>

#include "engine/classad/ad_cursor.h"
#include "engine/classad/times.h"

// -xml: <c><a n="Name"><s>value</s></a>...</c>. The scanner only finds the attributes, so that a large or
// unfinished file needs no document tree; the XML library reads the values that are used.
namespace condor_policy::classad {
namespace {

void skipXmlSpace(AdCursor& in) {
  for (in.skipSpace(); in.accept("<!--"); in.skipSpace()) in.skipPast("-->");
}

// To the </a> that closes the attribute.
bool skipXmlValue(AdCursor& in) {
  for (std::size_t depth = 0; in.skipPast("<");) {
    if (in.accept("a ")) ++depth;
    if (!in.rest().starts_with("/a>") || depth-- > 0) continue;
    --in.at;
    return true;
  }
  return false;
}

bool scanXmlName(AdCursor& in) {
  const std::size_t lead = in.at;
  for (const std::string_view word : {"<a", "n", "="}) {
    if (!in.accept(word)) return false;
    in.skipSpace();
  }
  const std::size_t open = in.at;
  if ((in.peek() != '"' && in.peek() != '\'') || !in.skipQuoted()) return false;
  const std::string_view name = in.text.substr(open + 1, in.at - open - 2);
  if (!in.skipPast(">")) return false;
  in.index.takeName(name, in.since(lead));
  return true;
}

// After <c>.
void scanXmlAd(AdCursor& in) {
  for (skipXmlSpace(in); !in.accept("</c>"); skipXmlSpace(in)) {
    const std::size_t expected = in.index.takeExpectedName(in.rest());
    in.at += expected;
    if (expected == 0 && !scanXmlName(in)) {
      if (in.rest().find('>') == std::string_view::npos) in.at = in.text.size();
      return in.giveUp("<a n=\"Name\"> or </c>");
    }
    const std::size_t begin = in.at;
    if (!skipXmlValue(in)) return in.giveUp("</a>");
    in.index.addValue(trim(in.since(begin)));
    in.accept("</a>");
  }
  in.index.endAd(in.here());
}

std::size_t scanXml(std::string_view text, std::size_t begin, std::size_t stop, AdIndex& index) {
  AdCursor in = {text, begin, index};
  for (skipXmlSpace(in); in.at < stop; skipXmlSpace(in)) {
    const char* const start = in.here();
    if (in.accept("<c>")) {
      index.beginAd(start);
      scanXmlAd(in);
    } else if (in.accept("<?") || in.accept("<!") || in.accept("<classads") || in.accept("</classads")) {
      in.skipPast(">");
    } else {
      in.skipLine();
    }
  }
  return in.at;
}

std::size_t findXmlBoundary(std::string_view text, std::size_t from) {
  const std::size_t found = text.find("\n<c>", from);
  return found == std::string_view::npos ? found : found + 1;
}

pugi::xml_node firstElementOf(const pugi::xml_node& node) {
  return node.find_child([](const pugi::xml_node& child) { return child.type() == pugi::node_element; });
}

std::optional<Value> literalOfXml(const pugi::xml_node& node) {
  const std::string_view tag = node.name();
  const char* const content = node.child_value();
  if (tag == "s") return Value::string(content);
  if (tag == "b") return Value::boolean(node.attribute("v").as_bool());
  if (tag == "un") return Value::undefined();
  if (tag == "er") return Value::error();
  if (tag == "i") {
    if (const auto integer = parseInteger(trim(content))) return Value::integer(*integer);
  } else if (tag == "r") {
    char* end = nullptr;
    const double real = std::strtod(content, &end);
    if (end != content) return Value::real(real);
  } else if (tag == "at") {
    if (const auto time = parseAbsoluteTime(content)) return Value::absoluteTime(*time);
  } else if (tag == "rt") {
    if (const auto seconds = parseRelativeTime(content)) return Value::relativeTime(*seconds);
  }
  return std::nullopt;
}

Result<Expr, ParseError> exprOfXml(const pugi::xml_node& node, CondorVersion version, int depth) {
  const std::string_view tag = node.name();
  if (tag == "e") return parse(node.child_value(), {.version = version, .syntax = Syntax::New});
  if (tag != "l" && tag != "c") {
    if (const std::optional<Value> value = literalOfXml(node)) return Expr::literal(*value);
    return ParseError{cat('<', tag, '>', node.child_value(), "</", tag, "> is not a ClassAd value")};
  }
  if (depth == kMaxNesting) return ParseError{cat("it nests more than ", depth, " deep, which is the limit")};
  std::vector<Expr> children;
  for (const pugi::xml_node& child : node.children()) {
    if (child.type() != pugi::node_element) continue;
    const Result<Expr, ParseError> expr =
        exprOfXml(tag == "l" ? child : firstElementOf(child), version, depth + 1);
    if (!expr) return expr.error();
    children.push_back(tag == "l" ? *expr : Expr::member(child.attribute("n").value(), *expr));
  }
  return tag == "l" ? Expr::list(std::move(children)) : Expr::record(std::move(children));
}

Result<Expr, ParseError> decodeXml(std::string_view text, CondorVersion version) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single, pugi::encoding_utf8);
  if (!result) return ParseError{toLower(result.description())};
  return exprOfXml(document.document_element(), version, 0);
}

}  // namespace

FormatRules xmlRules() { return {scanXml, findXmlBoundary, decodeXml}; }

}  // namespace condor_policy::classad
