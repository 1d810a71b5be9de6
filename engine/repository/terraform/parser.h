// parser.cpp reads blocks and expressions, and template_parser.cpp the templates within them.
#pragma once

#include <optional>

#include "engine/repository/terraform/syntax.h"
#include "engine/source/result.h"

namespace condor_policy::repository::terraform {

class HclParser {
 public:
  explicit HclParser(const TracedText& source) : source_(source), text_(source.str()) {}

  Result<HclBlock> readFile();
  Result<HclNode> readTemplateFile();

 private:
  // A literal up to the end of its line, or a tag.
  struct TemplatePart {
    HclNode node;
    // Of a %{} tag.
    std::string word = {};
  };
  using TemplateParts = std::vector<TemplatePart>;

  void fail(std::string message);
  // Passes over white space and comments, and newlines too where they end nothing.
  void skip();
  bool sees(std::string_view sign);
  bool accept(std::string_view sign);
  void expect(std::string_view sign);
  std::string word();
  bool acceptWord(std::string_view wanted);

  void readBody(HclBlock& block);
  HclNode expression();
  // One within brackets.
  HclNode enclosed();
  HclNode binary(std::size_t level);
  HclNode operand();
  HclNode primary();
  HclNode collection(bool isObject);
  void readLoopHead(HclNode& loop);
  HclNode heredoc();

  // `end` is a quote, a heredoc's word, or empty for a whole file.
  HclNode readTemplate(std::string_view end, bool dedents = false);
  bool atTemplateEnd(std::string_view end);
  TracedText literalPart(bool isQuoted);
  TemplatePart tagPart(bool& stripsAfter);
  HclNode nest(TemplateParts& parts, std::size_t& next);

  const TracedText& source_;
  std::string_view text_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool skipsNewlines_ = false;
  std::optional<Diagnostic> error_;
};

}  // namespace condor_policy::repository::terraform
