#include "engine/schedd/queue_statement.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/classad/parser.h"

namespace condor_policy::schedd {
namespace {

using QueueItems = std::vector<std::string>;

// Takes the word off the front of the text, if it is there.
bool takeQueueWord(std::string_view& text, std::string_view word) {
  if (!startsWithIgnoreCase(text, word)) return false;
  const std::string_view rest = text.substr(word.size());
  if (!rest.empty() && !isSpace(rest.front()) && rest.front() != '(' && rest.front() != '[') return false;
  text = trimLeft(rest);
  return true;
}

// [start:end:step], as in Python.
struct Slice {
  std::array<std::optional<std::int64_t>, 3> parts;

  static std::optional<Slice> parse(std::string_view text) {
    const std::vector<std::string_view> words = split(text, ':');
    Slice slice;
    if (words.size() > slice.parts.size()) return std::nullopt;
    for (std::size_t at = 0; at < words.size(); ++at) {
      slice.parts[at] = parseInteger(trim(words[at]));
      if (!slice.parts[at] && !trim(words[at]).empty()) return std::nullopt;
    }
    if (slice.parts[2].value_or(1) < 1) return std::nullopt;
    return slice;
  }

  bool selects(std::int64_t index, std::int64_t size) const {
    const auto bound = [size](std::int64_t at) { return at < 0 ? std::max<std::int64_t>(0, at + size) : at; };
    const std::int64_t start = bound(parts[0].value_or(0));
    return index >= start && index < bound(parts[1].value_or(size)) &&
           (index - start) % parts[2].value_or(1) == 0;
  }
};

// The last variable gets the rest of the line.
QueueItems splitRow(std::string_view row, std::size_t columns) {
  QueueItems values;
  while (values.size() + 1 < columns) {
    const std::size_t end = std::min(row.find_first_of(", \t"), row.size());
    values.emplace_back(row.substr(0, end));
    row = trimLeft(row.substr(std::min(end + 1, row.size())));
  }
  values.emplace_back(row);
  return values;
}

class QueueReader {
 public:
  QueueReader(Span span, const std::function<std::optional<std::string>()>& nextLine, Sources& sources)
      : span_(span), nextLine_(nextLine), sources_(sources), folder_(parentPath(span.file->name())) {}

  Result<QueueStatement> read(std::string_view arguments) && {
    std::string_view head = arguments;
    std::string_view list;
    for (std::size_t at = 0; at < arguments.size() && keyword_.empty(); ++at) {
      if (at > 0 && !isSpace(arguments[at - 1])) continue;
      list = arguments.substr(at);
      for (const char* word : {"in", "from", "matching"}) {
        if (keyword_.empty() && takeQueueWord(list, word)) keyword_ = word;
      }
      if (!keyword_.empty()) head = takeVariables(trim(arguments.substr(0, at)));
    }
    if (auto error = readCount(head)) return *std::move(error);
    if (keyword_.empty()) {
      queue_.rows.emplace_back();
    } else if (auto error = readRows(list)) {
      return *std::move(error);
    }
    return std::move(queue_);
  }

 private:
  // Returns what stands before the names, which is the count.
  std::string_view takeVariables(std::string_view head) {
    const std::vector<std::string_view> words = splitAny(head);
    const auto isName = [](std::string_view word) {
      return !isDigit(word.front()) &&
             std::ranges::all_of(word, [](char c) { return isWordCharacter(c) || c == '.'; });
    };
    const auto first = std::find_if_not(words.rbegin(), words.rend(), isName).base();
    queue_.variables.assign(first, words.end());
    if (first != words.end())
      return trim(head.substr(0, static_cast<std::size_t>(first->data() - head.data())));
    queue_.variables = {"Item"};
    return head;
  }

  std::optional<Diagnostic> readCount(std::string_view text) {
    if (text.empty()) return std::nullopt;
    if (hasText(text, config::kHoleText))
      return Diagnostic{"the number of jobs cannot be known from the files", span_};
    const auto parsed = classad::parse(text);
    std::optional<std::int64_t> count = parseInteger(text);
    if (!count && parsed) count = classad::evaluate(*parsed).toInteger();
    if (!count || *count < 0) return Diagnostic{cat("'", text, "' is not a number of jobs"), span_};
    queue_.count = *count;
    return std::nullopt;
  }

  std::optional<Diagnostic> readRows(std::string_view list) {
    std::optional<PathKind> kind;
    if (keyword_ == "from" && takeQueueWord(list, "table"))
      return Diagnostic{"queue from table is not supported", span_};
    if (keyword_ == "matching" && !takeQueueWord(list, "any")) {
      if (takeQueueWord(list, "files")) kind = PathKind::File;
      if (takeQueueWord(list, "dirs")) kind = PathKind::Folder;
    }
    Slice slice;
    if (const std::size_t end = list.find(']'); list.starts_with('[') && end != std::string_view::npos) {
      const std::optional<Slice> given = Slice::parse(list.substr(1, end - 1));
      if (!given)
        return Diagnostic{cat("'", list.substr(0, end + 1), "' is not a slice, as [0:10:2] is"), span_};
      slice = *given;
      list = trimLeft(list.substr(end + 1));
    }
    if (list.empty()) return Diagnostic{cat("no items follow '", keyword_, "'"), span_};
    Result<QueueItems> items = listedItems(list);
    if (!items) return items.error();
    if (keyword_ == "matching") items = matchingPaths(*items, kind);
    if (queue_.note) {
      queue_.rows.push_back({0, QueueItems(queue_.variables.size(), std::string(config::kHoleText))});
      return std::nullopt;
    }
    for (std::size_t index = 0; index < items->size(); ++index) {
      if (slice.selects(static_cast<std::int64_t>(index), static_cast<std::int64_t>(items->size()))) {
        queue_.rows.push_back({index, splitRow((*items)[index], queue_.variables.size())});
      }
    }
    return std::nullopt;
  }

  void addItems(std::string_view text, QueueItems& items) const {
    for (const std::string_view item : splitAny(text, keyword_ == "from" ? "\r\n" : ", \t\r\n")) {
      if (!trim(item).empty()) items.emplace_back(trim(item));
    }
  }

  Result<QueueItems> listedItems(std::string_view list) {
    QueueItems items;
    if (!list.starts_with('(') && keyword_ == "from") {
      // In a file, blank lines and comments are items too.
      for (const std::string_view line : split(itemFile(list), '\n')) items.emplace_back(trim(line));
      if (!items.empty() && items.back().empty()) items.pop_back();
    } else if (!list.starts_with('(')) {
      addItems(list, items);
    } else if (list.ends_with(')')) {
      addItems(list.substr(1, list.size() - 2), items);
    } else {
      for (std::optional<std::string> line(list.substr(1)); !line || !line->starts_with(')');
           line = nextLine_()) {
        if (!line) return Diagnostic{"the list of items has no line that closes it with ')'", span_};
        if (!line->starts_with('#')) addItems(*line, items);
      }
    }
    return items;
  }

  std::string_view itemFile(std::string_view name) {
    if (name.ends_with('|') || name == "-") {
      assumeOneItem("the items come from a command, which is never run");
      return {};
    }
    const std::string path = joinPath(folder_, name);
    if (sources_.fileSystem().kind(path) == PathKind::File) {
      if (const Result<const SourceFile*> file = sources_.open(path))
        return withoutByteOrderMark((*file)->text());
    }
    assumeOneItem(cat(path, " cannot be read"));
    return {};
  }

  // A wildcard may stand only in the last part of a path.
  QueueItems matchingPaths(const QueueItems& patterns, std::optional<PathKind> kind) {
    const FileSystem& files = sources_.fileSystem();
    QueueItems paths;
    for (const std::string& pattern : patterns) {
      const std::string inner = parentPath(pattern);
      const std::string wildcard(fileName(pattern));
      const Result<QueueItems> names = files.list(joinPath(folder_, inner));
      for (const std::string& name : names ? *names : QueueItems()) {
        const std::string path = joinPath(inner, name);
        if (fnmatch(wildcard.c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
        if (!kind || files.kind(joinPath(folder_, path)) == *kind) paths.push_back(path);
      }
    }
    if (paths.empty()) assumeOneItem(cat("nothing beside the submit file matches ", join(patterns, " ")));
    return paths;
  }

  void assumeOneItem(const std::string& why) {
    queue_.note = {why + "; one item of unknown value is assumed", span_, {}, Severity::Note};
  }

  Span span_;
  const std::function<std::optional<std::string>()>& nextLine_;
  Sources& sources_;
  std::string folder_;
  std::string_view keyword_;
  QueueStatement queue_;
};

}  // namespace

std::optional<std::string_view> queueArguments(std::string_view line) {
  line = trim(line);
  if (!takeQueueWord(line, "queue") || line.starts_with('=')) return std::nullopt;
  return line;
}

Result<QueueStatement> readQueueStatement(const SubmitValue& arguments,
                                          const std::function<std::optional<std::string>()>& nextLine,
                                          Sources& sources) {
  return QueueReader(arguments.span, nextLine, sources).read(arguments.text);
}

}  // namespace condor_policy::schedd
