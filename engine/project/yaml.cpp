#include "engine/project/yaml.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Casting.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <algorithm>
#include <optional>
#include <set>

#include "engine/source/text.h"

namespace condor_policy::project {
namespace {

namespace yaml = llvm::yaml;

class YamlReader {
 public:
  explicit YamlReader(const SourceFile& file)
      : file_(file), text_(withoutByteOrderMark(file.text())), skipped_(file.text().size() - text_.size()) {
    text_ += '\n';
  }

  Result<YamlNode> read() {
    llvm::SourceMgr manager;
    manager.setDiagHandler(keepParseError, this);
    yaml::Stream stream(text_, manager);
    YamlNode root;
    for (yaml::Document& document : stream) {
      YamlNode next = convert(document.getRoot(), 0);
      if (error_) return *error_;
      if (next.kind == YamlNode::Kind::Empty) continue;
      if (root.kind != YamlNode::Kind::Empty)
        return Diagnostic{"a second YAML document starts here", next.span};
      root = std::move(next);
    }
    if (error_) return *error_;
    return root;
  }

 private:
  static constexpr int kMaxDepth = 16;

  static void keepParseError(const llvm::SMDiagnostic& diagnostic, void* context) {
    auto& reader = *static_cast<YamlReader*>(context);
    std::string message = diagnostic.getMessage().str();
    if (!message.empty()) message.front() = toLower(message.front());
    if (message.ends_with('.')) message.pop_back();
    reader.fail("this is not valid YAML: " + message,
                reader.spanOf({diagnostic.getLoc(), diagnostic.getLoc()}));
  }

  void fail(std::string message, Span span) {
    if (!error_) error_ = Diagnostic{std::move(message), span};
  }

  Span spanOf(llvm::SMRange range) const {
    const auto offset = [this](llvm::SMLoc place) {
      const std::size_t inText = place.isValid() ? place.getPointer() - text_.data() : 0;
      return std::min(inText + skipped_, file_.text().size());
    };
    return {&file_, offset(range.Start), std::max(offset(range.Start), offset(range.End))};
  }

  YamlNode convert(yaml::Node* node, int depth) {
    if (node == nullptr || error_) return {};
    YamlNode result{.span = spanOf(node->getSourceRange())};
    if (depth > kMaxDepth) {
      fail(cat("this is nested past the limit of ", kMaxDepth, " levels"), result.span);
    } else if (const auto* scalar = llvm::dyn_cast<yaml::ScalarNode>(node)) {
      llvm::SmallString<64> storage;
      result.kind = YamlNode::Kind::Scalar;
      result.text = scalar->getValue(storage).str();
    } else if (const auto* block = llvm::dyn_cast<yaml::BlockScalarNode>(node)) {
      result.kind = YamlNode::Kind::Scalar;
      result.text = trim(std::string_view(block->getValue()));
    } else if (auto* list = llvm::dyn_cast<yaml::SequenceNode>(node)) {
      result.kind = YamlNode::Kind::List;
      for (yaml::Node& item : *list) result.children.push_back(convert(&item, depth + 1));
    } else if (auto* map = llvm::dyn_cast<yaml::MappingNode>(node)) {
      result.kind = YamlNode::Kind::Map;
      addMembers(*map, result, depth);
    } else if (llvm::isa<yaml::AliasNode>(node)) {
      fail("YAML aliases are not supported; if this is a pattern that starts with '*', put it in quotes",
           result.span);
    }
    // YAML takes a leading '!' for a tag and drops it, which would turn a condition into its opposite.
    if (const llvm::StringRef tag = node->getRawTag(); !tag.empty()) {
      fail("a value that starts with '!' must be in quotes",
           spanOf({llvm::SMLoc::getFromPointer(tag.begin()), llvm::SMLoc::getFromPointer(tag.end())}));
    }
    return result;
  }

  void addMembers(yaml::MappingNode& map, YamlNode& result, int depth) {
    std::set<std::string> keys;
    for (yaml::KeyValueNode& member : map) {
      const YamlNode key = convert(member.getKey(), depth + 1);
      if (key.kind != YamlNode::Kind::Scalar) fail("a key must be a plain name", key.span);
      if (!keys.insert(key.text).second) fail(cat("'", key.text, "' is given twice"), key.span);
      YamlNode value = convert(member.getValue(), depth + 1);
      value.key = key.text;
      value.keySpan = key.span;
      if (value.kind != YamlNode::Kind::Scalar) value.span = key.span;
      result.children.push_back(std::move(value));
    }
  }

  const SourceFile& file_;
  // The parser looks one byte past a token, so it gets a copy with a line end.
  std::string text_;
  std::size_t skipped_;
  std::optional<Diagnostic> error_;
};

}  // namespace

Result<YamlNode> parseYaml(const SourceFile& file) {
  // The parser skips by recursion what we decline to read, so this bounds its stack.
  constexpr std::size_t kMaxBrackets = 10'000;
  const std::string_view text = file.text();
  if (text.find('\0') != std::string_view::npos) {
    return Diagnostic{cat(file.name(), " is binary or UTF-16; save it as UTF-8")};
  }
  std::size_t open = 0;
  for (const char c : text) {
    if (c == '[' || c == '{') ++open;
    if ((c == ']' || c == '}') && open > 0) --open;
    if (open > kMaxBrackets)
      return Diagnostic{cat(file.name(), " has over ", kMaxBrackets, " open brackets")};
  }
  return YamlReader(file).read();
}

std::string yamlScalar(std::string_view text) {
  const auto isPlain = [](char c) { return isWordCharacter(c) || c == '.' || c == '/' || c == '-'; };
  if (!text.empty() && text.front() != '-' && std::all_of(text.begin(), text.end(), isPlain)) {
    return std::string(text);
  }
  return cat('"', yaml::escape(llvm::StringRef(text.data(), text.size()), /*EscapePrintable=*/false), '"');
}

}  // namespace condor_policy::project
