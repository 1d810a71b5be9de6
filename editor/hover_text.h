#pragma once

#include <string>
#include <string_view>

namespace condor_policy::editor {

// Markdown, or the same as plain text. Whatever it is given stays text, and secrets are hidden.
class HoverText {
 public:
  explicit HoverText(bool isMarkdown) : isMarkdown_(isMarkdown) {}

  void heading(std::string_view name, std::string_view remark);
  void paragraph(std::string_view text);
  void item(std::string_view text);
  // A very long one is cut short.
  void code(std::string_view lines);

  const std::string& str() const { return text_; }
  bool isMarkdown() const { return isMarkdown_; }

 private:
  std::string escaped(std::string_view text) const;
  void addBlock(std::string_view block, bool isItem = false);

  bool isMarkdown_;
  bool isInList_ = false;
  std::string text_;
};

}  // namespace condor_policy::editor
