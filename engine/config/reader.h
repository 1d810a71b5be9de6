// Carries out a host's files statement by statement. Its parts are in reader.cpp (statements),
// reader_branches.cpp (`if`), reader_templates.cpp (`use`), reader_files.cpp (`include`, files and
// folders) and reader_text.cpp (one file's text).
#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/config/branch_stack.h"
#include "engine/config/dialect.h"
#include "engine/config/file_locator.h"
#include "engine/config/line_reader.h"
#include "engine/config/load.h"
#include "engine/config/record.h"
#include "engine/config/statement_parser.h"
#include "engine/facts/defaults.h"

namespace condor_policy::config {

// A file or folder that the configuration names.
struct FileRequest {
  TracedText name;
  // The `include`, or the assignment to LOCAL_CONFIG_FILE or LOCAL_CONFIG_DIR.
  const Statement* via = nullptr;
  bool required = true;
  // How many files deep it will be. The root is at 0.
  int depth = 1;

  bool isInclude() const { return via != nullptr && via->kind == StatementKind::Include; }
};

class Reader {
 public:
  // For `expandedDefaults`, see findExpandedDefaults.
  Reader(const LoadOptions& options, Sources& sources, Record& record, NameSet expandedDefaults);

  // A file or folder that the user named. It is passed over if it has been read.
  std::optional<Diagnostic> readGiven(const std::string& path, int depth);
  // The installed files up to this stage that have not been read yet.
  void readInstalled(InstallStage last);
  // What the host has from elsewhere before its own files, or after them.
  void readElsewhere(bool last);
  void readFile(const FileRequest& request);
  void readFolder(const FileRequest& request);
  // The templates that AUTO_USE_<category>_<template> knobs ask for.
  void applyAutomaticTemplates();
  void applyOverride(const TracedText& name, const TracedText& value, const Span& span);

  // A knob's value as things stand. A failure to expand it is an error.
  Expansion knob(std::string_view name);
  bool stopped() const { return stopped_; }
  bool readADump() const { return readADump_; }

 private:
  // An `@=` block whose end has not come yet.
  struct OpenBlock {
    Statement* statement;
    std::string tag;
    TracedText body;
    // How many of a site template's blocks are open inside it. Their lines are one hole.
    int hiddenDepth = 0;

    void addLine(const TracedText& line);
  };

  // A file or a `use` template that is being read.
  struct Frame {
    BranchStack branches;
    int depth = 0;
    ReadFile::Format format = ReadFile::Format::Plain;
    // For a template: what each of its statements starts as.
    std::optional<Statement> templateOrigin;
    std::optional<OpenBlock> block;
    const Statement* previous = nullptr;
    bool oldComments = false;
    bool strict = false;
    bool sawElseIf = false;
    // `if` lines and a site template's blocks overlap, so we cannot tell whether the former are balanced.
    bool tangled = false;
  };

  // reader.cpp
  void readLines(const RenderedText& text, Frame& frame);
  void readLine(LogicalLine line, Frame& frame);
  void readComments(const LogicalLine& line, Frame& frame);
  bool isRepeatedDefault(const ParsedLine& parsed);
  Statement& add(Statement statement, const LogicalLine& line, Frame& frame);
  void carryOut(Statement& statement, const ParsedLine& parsed, const LogicalLine& line, Frame& frame);
  void readAssignment(Statement& statement, const ParsedLine& parsed, const LogicalLine& line, Frame& frame);
  bool continueBlock(const LogicalLine& line, Frame& frame);
  void closeBlock(Frame& frame);
  void finishFrame(Frame& frame);
  TracedText expand(const TracedText& text, const Statement& statement);
  void reportFailures(const Expansion& expansion, const Statement* statement);
  void report(SyntaxError error);
  void refuse(Statement& statement, SyntaxError error);
  void stopAtLimit(const std::string& limit, const Span& span);
  void addUnread(UnreadFile file);

  // reader_branches.cpp
  void readControl(Statement& statement, Frame& frame);
  Branch armOf(const Statement& statement, bool mustTest);
  Result<Taken, std::string> test(const TracedText& expanded, bool hadMacros, const Branch* viewpoint) const;
  void readControlTag(const ControlTag& tag, Frame& frame);

  // reader_templates.cpp
  void readUse(Statement& statement, const Frame& frame);
  void applyTemplate(const facts::Template& known, const TemplateUse& use, const Statement* by,
                     const Branch* branch, int depth);

  // reader_files.cpp
  void readInclude(Statement& statement, const Frame& frame);
  std::optional<std::string> locate(const FileRequest& request, PathKind wanted);
  Result<std::vector<std::string>> filesIn(const std::string& folder);
  std::vector<std::string> withoutExcluded(std::vector<std::string> paths);
  std::optional<Diagnostic> readGivenFile(const std::string& path, int depth);
  void readLocated(const std::string& path, const FileRequest& request);
  bool mayEnter(const std::string& path, const std::string& identity, const FileRequest& request);
  bool readInstalledAt(const FileRequest& request, PathKind wanted);
  void leaveUnfound(const FileRequest& request);
  bool wouldBeAmongGiven(const FileRequest& request);
  void leaveUnread(const FileRequest& request, UnreadReason reason, std::string_view why);

  // reader_text.cpp
  void readSource(const SourceFile& file, const FileRequest& request,
                  const InstalledFile* installed = nullptr);
  bool isReadable(const SourceFile& file, const FileRequest& request);
  RenderedText prepare(const SourceFile& file, Frame& frame);

  const LoadOptions& options_;
  Sources& sources_;
  Record& record_;
  Dialect dialect_;
  FileLocator locator_;
  NameSet expandedDefaults_;
  // Where HTCondor would say that it is.
  std::string currentFile_;
  int currentLine_ = 0;
  // These hold FileLocator's identities.
  std::vector<std::string> openFiles_;
  std::set<std::string> read_;
  std::set<std::string> readAsGiven_;
  std::size_t bytesRead_ = 0;
  bool readADump_ = false;
  bool stopped_ = false;
};

}  // namespace condor_policy::config
