// For tools/compare-erb. Reads a YAML map of variables and then templates from standard input, each ended by
// a NUL, and writes what each template prints likewise.
#include <iostream>
#include <string>

#include "engine/repository/common/yaml.h"
#include "engine/repository/erb/render.h"

int main() {  // NOLINT(bugprone-exception-escape)
  using namespace condor_policy::repository;
  std::string text;
  std::getline(std::cin, text, '\0');
  const auto documents = parseYaml(Data::text(text).asText());
  if (!documents || documents->empty()) return 2;
  while (std::getline(std::cin, text, '\0')) {
    Output out;
    erb::render(Data::text(text).asText(), documents->front(), out);
    const auto& failure = out.failure();
    std::cout << (failure ? "failed: " + failure->message : out.asText().str()) << '\0';
  }
}
