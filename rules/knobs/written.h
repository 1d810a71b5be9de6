// What the administrator wrote on a host, as against what templates and defaults supply.
#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

// The master's reading of the files, and each other daemon's if an `if` or an `include` could set it apart.
std::vector<const config::Config*> readingsOf(const pool::Host& host);

// In a file or by --set. Null stands for a built-in default.
bool isByAdministrator(const config::Statement* statement);

// `A += x`, `A == x`, `export A=x`: HTCondor takes it for an assignment, but not for the one that was meant.
bool isMisread(const config::Statement& statement);

// HTCondor does not start, because of this statement.
bool isRefused(const config::Statement* statement, const config::Config& config);

// The names that a statement other than their own assignment expands or tests.
NameSet namesThatOthersExpand(const config::Config& config);

// The runs of letters, digits and underscores.
std::vector<std::string_view> wordsIn(std::string_view text);

// In single quotes, on one line, and cut short if it is long.
std::string quoteValue(std::string_view text);

// A statement of the administrator's that some daemon of the host acts on, or may.
struct WrittenStatement {
  const config::Statement* statement;
  const config::Config* config;
  // The statement before it is cut short, so this line may be the rest of that one's value.
  bool followsUnfinished = false;

  // The statement on the line right after it, or null.
  const config::Statement* next() const;
};

// Each once.
struct WrittenStatements {
  explicit WrittenStatements(const pool::Host& host);

  std::vector<WrittenStatement> all;
};

}  // namespace condor_policy::rules
