// The commands that print text, and those that copy or edit files.
#include <algorithm>
#include <array>
#include <utility>

#include "engine/repository/common/reading.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/jinja/render.h"
#include "engine/repository/shell/interpreter.h"
#include "engine/repository/shell/options.h"
#include "engine/repository/shell/render.h"
#include "engine/repository/shell/sed.h"
#include "engine/source/collections.h"

namespace condor_policy::repository::shell {
namespace {

constexpr std::int64_t kMaxSequence = 1000;

TracedText echoed(const Arguments& arguments, const Span& span) {
  std::string flags;
  auto first = arguments.begin();
  for (; first != arguments.end() && hasItem(std::array{"-n", "-e", "-E", "-ne", "-en"}, first->str());
       ++first)
    flags += first->str();
  TracedText text = joinTexts({first, arguments.end()}, " ");
  if (hasText(flags, "e")) text = withEscapes(text);
  if (!hasText(flags, "n"))
    text.append(madeAt("\n", text.empty() ? span : text.spanOf({text.size(), text.size()})));
  return text;
}

TracedText sequenceOf(const Arguments& arguments, const Span& span) {
  const std::int64_t first = arguments.size() == 2 ? parseInteger(arguments[0].str()).value_or(-1) : 1;
  const std::int64_t last = arguments.empty() ? -1 : parseInteger(arguments.back().str()).value_or(-1);
  if (arguments.size() > 2 || first < 0 || last < 0 || last > kMaxSequence) return holeFor(span);
  std::string text;
  for (std::int64_t number = first; number <= last; ++number) text += cat(number, '\n');
  return madeAt(text, span);
}

}  // namespace

Chunk ShellSession::chunkOf(TracedText text, const Span& span) const {
  const Span place = text.span() ? text.span() : span;
  return {.source = place ? place.file->name() : "", .text = std::move(text), .span = span, .route = route_};
}

void ShellSession::print(const TracedText& text, const Span& span) { print({chunkOf(text, span)}); }

void ShellSession::print(const Chunks& chunks) {
  for (const Chunk& chunk : chunks) {
    if (output_ != nullptr && spend(1 + chunk.route.size()) && (!chunk.text || spend(*chunk.text)))
      output_->push_back(chunk);
  }
}

std::optional<std::string> ShellSession::inCheckout(std::string_view path) const {
  const Tree* const tree = files_.tree();
  if (tree == nullptr || !checkout_ || path.starts_with("/etc/") || path.starts_with("/usr/"))
    return std::nullopt;
  // We do not know where the checkout lies, so the longest end of the path that is in it counts.
  if (path == config::kHoleText) return *checkout_;
  for (std::size_t slash = 0; slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const std::string_view rest = path.substr(path.substr(slash).starts_with('/') ? slash + 1 : slash);
    if (rest.empty() || hasText(rest, config::kHoleText)) continue;
    for (std::string folder = *checkout_;; folder = parentPath(folder)) {
      std::string found = pathIn(folder, rest);
      if (tree->hasFile(found) || tree->hasFolder(found)) return found;
      if (folder == parentPath(folder)) break;
    }
  }
  return std::nullopt;
}

std::optional<Chunks> ShellSession::read(const std::string& path) const {
  if (std::optional<Chunks> chunks = files_.read(path, route_)) return chunks;
  const std::optional<std::string> source = path.empty() ? std::nullopt : inCheckout(path);
  if (!source || !files_.tree()->hasFile(*source)) return std::nullopt;
  return Chunks{{.source = *source}};
}

Chunks ShellSession::readOrHole(const std::string& path, const Span& span) {
  Chunks chunks =
      read(path).value_or(Chunks{chunkOf(joinTexts({holeFor(span), madeAt("\n", span)}, ""), span)});
  for (Chunk& chunk : chunks) {
    if (!chunk.span) chunk.span = span;
    if (chunk.text) spend(*chunk.text);
  }
  return chunks;
}

Chunks ShellSession::input(const Span& span) {
  std::optional<Chunks> chunks = std::exchange(input_, std::nullopt);
  return chunks ? *std::move(chunks) : readOrHole("", span);
}

bool ShellSession::runFileCommand(const ShellCall& command) {
  const std::string& name = command.name;
  const Span& span = command.span;
  const CommandOptions given(command.arguments, name == "mkdir" ? "m" : "");
  if (name == "echo") {
    print(echoed(command.arguments, span), span);
  } else if (name == "printf") {
    printFormatted(command);
  } else if (name == "seq") {
    print(sequenceOf(command.arguments, span), span);
  } else if (name == "basename" && command.arguments.size() == 1) {
    print(Data::text(fileName(command.arguments[0].str())).asText(), span);
  } else if (name == "cat" && given.options.empty()) {
    if (given.operands.empty()) print(input(span));
    for (const TracedText& file : given.operands) {
      Chunks chunks = file.str() == "-" ? input(span) : readOrHole(absolute(file.str()), span);
      if (&file != given.operands.data() && !chunks.empty()) chunks.front().replaces = false;
      print(chunks);
    }
  } else if (name == "tee") {
    const Chunks chunks = input(span);
    for (const TracedText& file : given.operands) {
      if (spend(chunks.size() + files_.textOf(chunks, route_).size() / 32))
        files_.write(absolute(file.str()), chunks, route_, given.has("a", "append"));
    }
    print(chunks);
  } else if (name == "mkdir") {
    for (const TracedText& folder : given.operands) files_.addFolder(absolute(folder.str()));
  } else if (name == "rm") {
    for (const TracedText& file : given.operands) {
      if (!file.hasHole()) files_.remove(absolute(file.str()), route_);
    }
  } else if (isWordOf(name, "cp mv install ln rsync")) {
    copy(command);
  } else if (name == "sed") {
    filter(command);
  } else if (isWordOf(name, "j2 jinja2") && !given.operands.empty() && !given.has("o")) {
    printJinja(readOrHole(absolute(given.operands.front().str()), span), span);
  } else if (name == "envsubst") {
    substitute(command);
  } else if (name == "curl" || name == "wget") {
    download(command);
  } else {
    return isWordOf(name, "chmod chown touch sleep");
  }
  return true;
}

void ShellSession::printFormatted(const ShellCall& command) {
  const Arguments& words = command.arguments;
  const bool assigns = words.size() > 2 && words[0].str() == "-v";
  std::size_t next = assigns ? 2 : !words.empty() && words[0].str() == "--" ? 1 : 0;
  if (next == words.size()) return;
  const TracedText format = withEscapes(words[next++]);
  TracedText text;
  for (std::size_t before = 0; before != next && (before == 0 || next < words.size()) && spend(format);) {
    before = next;
    std::size_t begin = 0;
    for (std::size_t at = 0; (at = format.str().find('%', begin)) != std::string::npos;) {
      text.append(format, {begin, at});
      begin = std::min(format.str().find_first_not_of("-+ #.0123456789", at + 1), format.size() - 1) + 1;
      const std::string_view verb = std::string_view(format.str()).substr(at, begin - at);
      const TracedText value = verb == "%%"          ? format.slice({at, at + 1})
                               : next < words.size() ? words[next++]
                                                     : TracedText();
      text.append(verb == "%b"                    ? withEscapes(value)
                  : isWordOf(verb, "%% %s %d %i") ? value
                                                  : holeFor(command.span));
    }
    text.append(format, {begin, format.size()});
  }
  assigns ? assign(words[1], Data::text(std::move(text))) : print(text, command.span);
}

void ShellSession::copy(const ShellCall& command) {
  const CommandOptions given(command.arguments, command.name == "install" ? "mogt"
                                                : command.name == "rsync" ? "e"
                                                                          : "t");
  Arguments sources = given.operands;
  if (command.name == "install" && given.has("d", "directory")) {
    for (const TracedText& folder : sources) files_.addFolder(absolute(folder.str()));
    return;
  }
  const Arguments folders = given.values("t", "target-directory");
  if (sources.size() + folders.size() < 2) return;
  const std::string target = folders.empty() ? sources.back().str() : folders.back().str() + '/';
  if (folders.empty()) sources.pop_back();
  const bool isFolder = !given.has("T") && (target.ends_with('/') || target == "." || sources.size() > 1 ||
                                            files_.isFolder(absolute(target)));
  for (const TracedText& source : sources) {
    const std::string from = absolute(source.str());
    const bool onlyContents =
        source.str().ends_with("/.") || (command.name == "rsync" && source.str().ends_with('/'));
    const std::string to = absolute(isFolder && !onlyContents ? joinPath(target, fileName(from)) : target);
    if (command.name == "ln" && route_.empty() && files_.read(from, route_)) {
      files_.link(to, from);
    } else if (from != to &&
               !(given.has("n", "no-clobber") && command.name != "ln" && files_.read(to, route_))) {
      copy(from, to, command);
      if (command.name == "mv") files_.remove(from, route_);
    }
  }
}

void ShellSession::copy(const std::string& from, const std::string& to, const ShellCall& command) {
  if (from == "/dev/stdin") return files_.write(to, input(command.span), route_, false);
  const std::vector<std::string> inside = files_.under(from);
  for (const std::string& file : inside) {
    if (spend(10 + to.size() / 8))
      files_.write(to + file.substr(from.size()), readOrHole(file, command.span), route_, false);
  }
  if (!inside.empty()) return;
  if (const std::optional<std::string> source =
          files_.read(from, route_) || from == config::kHoleText ? std::nullopt : inCheckout(from)) {
    if (spend(files_.tree()->under(*source).size())) files_.install(*source, to, command.span, route_);
    return;
  }
  files_.write(to, readOrHole(from, command.span), route_, false);
}

void ShellSession::filter(const ShellCall& command) {
  // The rest of `-i.bak` is no options.
  Arguments arguments = command.arguments;
  for (TracedText& word : arguments) {
    if (word.str().starts_with("-i")) word = word.slice({0, 2});
  }
  const CommandOptions given(arguments, "ef");
  Arguments scripts = given.values("e", "expression");
  Arguments paths = given.operands;
  if (scripts.empty() && !paths.empty()) {
    scripts.push_back(paths.front());
    paths.erase(paths.begin());
  }
  std::optional<SedScript> script =
      parseSed(joinTexts(scripts, "\n"), given.has("E", "regexp-extended") || given.has("r"));
  if (given.has("n") || given.has("f") || given.has("z")) script.reset();
  const auto edit = [&](const Chunks& chunks, const BranchPath& route) -> std::optional<Chunks> {
    if (!script || !spend(files_.textOf(chunks, route_).size() / 32 * script->size())) return std::nullopt;
    return applySed(*script, chunks, route, files_);
  };
  if (!given.has("i", "in-place")) {
    if (paths.empty()) print(edit(input(command.span), {}).value_or(readOrHole("", command.span)));
    for (const TracedText& path : paths)
      print(edit(readOrHole(absolute(path.str()), command.span), {}).value_or(readOrHole("", command.span)));
    return;
  }
  for (const TracedText& operand : isDormant(route_) ? Arguments() : paths) {
    const std::string path = absolute(operand.str());
    const std::optional<Chunks> chunks = files_.read(path, {}) ? files_.read(path, {}) : read(path);
    if (const std::optional<Chunks> result = chunks ? edit(*chunks, route_) : std::nullopt) {
      files_.replace(path, *result);
    } else if (isUsualConfigPath(path)) {
      unseen_.push_back({command.span, cat("sed changes ", path,
                                           chunks ? " in a way that is not followed"
                                                  : ", which is not in the repository")});
    }
  }
}

void ShellSession::substitute(const ShellCall& command) {
  const Arguments formats = CommandOptions(command.arguments).operands;
  const auto lookUp = [&](std::string_view name) -> std::optional<Data> {
    const bool isNamed =
        formats.empty() || hasMatch(formats.front().str(), cat("\\$\\{?", name, "\\b")).value_or(true);
    if (!isNamed) return std::nullopt;
    const auto found = variables_.find(name);
    // One that is not exported here may have been by the caller.
    return found == variables_.end() || found->second.exported || given_.find(name) != nullptr ? valueOf(name)
                                                                                               : Data();
  };
  Chunks chunks = input(command.span);
  for (Chunk& chunk : chunks) {
    chunk.text = withVariables(files_.textOf(chunk), "", lookUp);
    spend(*chunk.text);
  }
  print(chunks);
}

// Its variables may come from files and options too, so all stay unknown.
void ShellSession::printJinja(const Chunks& source, const Span& span) {
  Output out;
  if (const TracedText text = files_.textOf(source, route_); spend(10'000) && spend(text))
    jinja::render(text, given_, out);
  if (out.failure() || source.empty()) return print(readOrHole("", span));
  BranchPath route = route_;
  for (const Output::Event& event : out.events()) {
    follow(event, route, route_.size());
    if (event.kind == OutputEventKind::Text)
      print({{.source = source.front().source, .text = event.text, .span = span, .route = route}});
  }
}

void ShellSession::download(const ShellCall& command) {
  const bool isCurl = command.name == "curl";
  const Arguments files = CommandOptions(command.arguments, isCurl ? "o" : "O").values(isCurl ? "o" : "O");
  if (files.empty() || files.back().str() == "-") return print(readOrHole("", command.span));
  files_.write(absolute(files.back().str()), readOrHole("", command.span), route_, false);
}

}  // namespace condor_policy::repository::shell
