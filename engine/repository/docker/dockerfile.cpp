#include "engine/repository/docker/dockerfile.h"

#include <algorithm>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::docker {
namespace {

bool isSkippedLine(const TracedText& line) {
  return trim(line.str()).empty() || trim(line.str()).starts_with('#');
}

// Takes the first word off `text`.
TracedText takeWord(TracedText& text) {
  const std::size_t end = std::min(text.str().find_first_of(" \t"), text.size());
  TracedText word = text.slice({0, end});
  text = sliceFrom(text, end).trimmed();
  return word;
}

void readDocuments(Instruction& instruction, const std::vector<TracedText>& lines, std::size_t& next) {
  const std::string_view text = instruction.rest.str();
  char quote = '\0';
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == quote || (quote == '\0' && (text[at] == '"' || text[at] == '\'')))
      quote = quote == '\0' ? text[at] : '\0';
    if (quote != '\0' || !text.substr(at).starts_with("<<")) continue;
    at += 2;
    const bool stripsTabs = text.substr(at).starts_with('-');
    const std::size_t begin = std::min(text.find_first_not_of(' ', at + (stripsTabs ? 1 : 0)), text.size());
    HereFile document;
    document.name = text.substr(begin, text.find_first_of(" \t<>|&;", begin) - begin);
    at = std::max(at, begin + document.name.size() - 1);
    document.quoted = std::erase_if(document.name, [](char c) { return c == '"' || c == '\''; }) > 0;
    if (document.name.empty() || isDigit(document.name.front())) continue;
    while (next < lines.size()) {
      const TracedText& line = lines[next++];
      document.written.append(line);
      if (trim(line.str()) == document.name) break;
      document.body.append(sliceFrom(line, stripsTabs ? line.str().find_first_not_of('\t') : 0));
    }
    instruction.documents.push_back(std::move(document));
  }
}

}  // namespace

std::optional<std::vector<TracedText>> Instruction::asJsonList() const {
  if (!rest.str().starts_with('[')) return std::nullopt;
  const Result<std::vector<Data>> parsed = parseYaml(rest, {.typed = false});
  if (!parsed || parsed->size() != 1 || !parsed->front().is(DataKind::List)) return std::nullopt;
  return mapEach(parsed->front().items(), &Data::asText);
}

std::vector<Instruction> parseDockerfile(const TracedText& text) {
  const std::vector<TracedText> lines = linesOf(withPlainLineEnds(text));
  std::vector<Instruction> instructions;
  for (std::size_t next = 0; next < lines.size();) {
    TracedText whole;
    for (bool goesOn = true; goesOn && next < lines.size(); ++next) {
      if (isSkippedLine(lines[next])) continue;
      const std::string_view line = trimRight(lines[next].str());
      goesOn = line.ends_with('\\');
      whole.append(lines[next], {0, line.size() - (goesOn ? 1 : 0)});
    }
    Instruction instruction;
    instruction.rest = whole.trimmed();
    instruction.span = instruction.rest.span();
    instruction.keyword = toUpper(takeWord(instruction.rest).str());
    while (instruction.rest.str().starts_with("--") && instruction.flags.size() < 100)
      instruction.flags.push_back(takeWord(instruction.rest));
    if (instruction.keyword == "RUN" || instruction.keyword == "COPY" || instruction.keyword == "ADD")
      readDocuments(instruction, lines, next);
    instructions.push_back(std::move(instruction));
  }
  return instructions;
}

}  // namespace condor_policy::repository::docker
