#include "engine/source/secret_search.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/source/text.h"

namespace condor_policy {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool isInSettingName(char c) { return isWordCharacter(c) || c == '.' || c == '-'; }

// DB_PASSWORD or ApiToken, unlike a word of prose.
bool isCompoundName(std::string_view name) {
  return std::any_of(name.begin() + 1, name.end(), [](char c) { return c == '_' || toLower(c) != c; });
}

std::string_view afterBlanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string_view leadingName(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, isInSettingName) - text.begin());
}

// The length of the macro or template tag that the text starts with, or 0.
std::size_t lengthOfReference(std::string_view text) {
  constexpr std::size_t kLongest = 300;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kBrackets = {
      {{"$(", ")"}, {"$ENV(", ")"}, {"${", "}"}, {"%{", "}"}, {"{{", "}}"}, {"<%", "%>"}}};
  for (const auto& [open, close] : kBrackets) {
    const std::size_t end = text.starts_with(open) ? text.substr(0, kLongest).find(close) : kNowhere;
    if (end != kNowhere) return end + close.size();
  }
  return 0;
}

// Up to one of `ends` outside a reference.
std::string_view valueUpTo(std::string_view text, std::string_view ends) {
  std::size_t at = 0;
  while (at < text.size() && ends.find(text[at]) == kNowhere)
    at += std::max<std::size_t>(lengthOfReference(text.substr(at)), 1);
  return text.substr(0, at);
}

// Up to the end of the line, and on through continuations.
std::string_view restOfStatement(std::string_view text) {
  std::size_t end = text.find('\n');
  while (end != kNowhere && trimRight(text.substr(0, end)).ends_with('\\')) {
    const std::size_t next = text.find('\n', end + 1);
    if (trim(text.substr(end, next - end)).empty()) break;
    end = next;
  }
  return trimRight(text.substr(0, end));
}

// What a string at the start of the text holds. Its quotes may be escaped, as inside another string.
std::optional<std::string_view> insideQuotes(std::string_view text) {
  const std::size_t length = text.starts_with('\\') ? 2 : 1;
  const std::string_view quote = text.substr(0, length);
  if (!quote.ends_with('"') && !quote.ends_with('\'')) return std::nullopt;
  text.remove_prefix(length);
  std::size_t at = 0;
  while (at < text.size() && text[at] != '\n' && !text.substr(at).starts_with(quote))
    at += std::max<std::size_t>(lengthOfReference(text.substr(at)), text[at] == '\\' ? 2 : 1);
  return text.substr(0, at);
}

class SecretFinder {
 public:
  SecretFinder(std::string_view text, const SecretSearch& search) : text_(text), search_(search) {}

  std::vector<std::string_view> run() {
    std::vector<std::string_view> found;
    for (std::size_t at = 0; at < text_.size();) {
      const std::string_view word = leadingName(text_.substr(at));
      std::string_view secret = word.empty() ? word : byItsForm(word);
      if (!word.empty() && secret.empty()) secret = byItsName(word);
      if (!secret.empty()) found.push_back(secret);
      at = std::max(at + 1, endOf(secret.empty() ? word : secret));
    }
    return found;
  }

 private:
  std::size_t startOf(std::string_view part) const {
    return static_cast<std::size_t>(part.data() - text_.data());
  }
  std::size_t endOf(std::string_view part) const { return startOf(part) + part.size(); }
  std::string_view after(std::string_view part) const { return text_.substr(endOf(part)); }

  // What precedes the word on its line, or on a long line the end of that.
  std::string_view leadOf(std::string_view word) const {
    constexpr std::size_t kLongest = 200;
    const std::size_t length = std::min(startOf(word), kLongest);
    const std::string_view lead = text_.substr(startOf(word) - length, length);
    return withoutByteOrderMark(lead.substr(lead.rfind('\n') + 1));
  }

  bool startsStatement(std::string_view name) const {
    return std::ranges::all_of(splitAny(leadOf(name), " \t#-+$\"'"), [](std::string_view word) {
      return word.ends_with("::") ||
             matchesAnyWildcard(word, {"export", "env", "arg", "set", "default", "echo"});
    });
  }

  std::string_view byItsForm(std::string_view word) const {
    constexpr std::size_t kShortestToken = 20;
    constexpr std::array<std::string_view, 9> kStarts = {"eyJ",    "ghp_",  "gho_", "ghs_", "github_pat_",
                                                         "glpat-", "xoxb-", "AKIA", "hvs."};
    const std::string_view rest = after(word);
    const auto startsIt = [word](std::string_view start) { return word.starts_with(start); };
    if (word.size() >= kShortestToken && std::ranges::any_of(kStarts, startsIt)) return word;
    constexpr std::size_t kHuggingFaceToken = 37;
    if (word.size() == kHuggingFaceToken && word.rfind('_') == 2 && word.starts_with("hf")) return word;
    // In a URL, as XRootD, dCache and Pelican take a token.
    if (word == "authz" && rest.starts_with('=') && hasText(leadOf(word), "?"))
      return valueUpTo(rest.substr(1), " \t\r\n\"'&,;)\\");
    if (word == "Bearer" && rest.starts_with("%20")) return valueUpTo(rest.substr(3), " \t\r\n\"'&,;)\\");
    if (rest.starts_with("://")) {
      const std::string_view authority = valueUpTo(rest.substr(3), " \t\r\n\"'/");
      const std::size_t colon = authority.find(':');
      const std::size_t host = authority.rfind('@');
      if (host != kNowhere && colon < host) return authority.substr(colon + 1, host - colon - 1);
      if (host != kNowhere && isSecretValue(Secrecy::IfRandom, authority.substr(0, host)))
        return authority.substr(0, host);
    }
    if (word == "hooks.slack.com" && rest.starts_with('/')) return valueUpTo(rest.substr(1), " \t\r\n\"'");
    if (word == "PRIVATE" && rest.starts_with(" KEY-----") && hasText(leadOf(word), "BEGIN"))
      return trim(textBefore(rest, "-----END").substr(std::string_view(" KEY-----").size()));
    if (word.size() > 2 && word.starts_with("-p") && hasText(leadOf(word), "mysql"))
      return argumentAt(text_.substr(startOf(word) + 2));
    const bool isScheme =
        word == "Bearer" || ((equalsIgnoreCase(word, "basic") || equalsIgnoreCase(word, "token")) &&
                             containsIgnoreCase(leadOf(word), "authorization:"));
    if (!rest.starts_with(' ') || (!isScheme && word != "-u" && word != "--user")) return {};
    const std::string_view next = argumentAt(afterBlanks(rest));
    return isScheme ? next : textAfter(next, ":");
  }

  static std::string_view argumentAt(std::string_view text) {
    return insideQuotes(text).value_or(valueUpTo(text, " \t\r\n\"'"));
  }

  std::string_view byItsName(std::string_view name) const {
    std::string_view rest = after(name);
    const bool isQuoted =
        (rest.starts_with('"') || rest.starts_with('\'')) && leadOf(name).ends_with(rest[0]);
    if (isQuoted) rest.remove_prefix(1);
    const std::string_view sign = afterBlanks(rest);
    // Most words can be no setting's name, and looking at a name takes far longer.
    const bool hasSign = sign.substr(0, 1).find_first_of("=:@+!") != kNowhere;
    if (!hasSign && !name.starts_with('-') && !(search_.isFile && isCompoundName(name))) return {};
    const Secrecy secrecy = search_.secrecyOf(name);
    if (secrecy == Secrecy::None) return {};
    std::string_view value = valueOf(name, rest, isQuoted);
    // As in `echo "PASSWORD = x" >> file`, the setting may itself stand in a string.
    if (!isQuoted && std::ranges::count(leadOf(name), '"') == 1 && std::ranges::count(value, '"') == 1)
      value = textBefore(value, "\"");
    return isSecretValue(secrecy, trimRight(textBefore(value, " #"))) ? value : std::string_view();
  }

  std::string_view valueOf(std::string_view name, std::string_view rest, bool isQuoted) const {
    const std::string_view sign = afterBlanks(rest);
    for (const std::string_view test : {"==", "!=", "=?=", "=!="}) {
      if (sign.starts_with(test)) return insideQuotes(afterBlanks(sign.substr(test.size()))).value_or("");
    }
    if (sign.starts_with("@=")) {
      const std::string_view tag = textBefore(sign.substr(2), "\n");
      return trim(textBefore(after(tag), cat('@', trim(tag))));
    }
    const bool isFirst = startsStatement(name) && !name.starts_with('-');
    for (const std::string_view assign : {"=>", "=", "+="}) {
      if (!sign.starts_with(assign)) continue;
      const std::string_view value = sign.substr(assign.size());
      // A line of config inside a string runs to an escaped line end, or to the string's.
      if (!isFirst && value.starts_with(' ') && !insideQuotes(afterBlanks(value)) &&
          std::ranges::count(leadOf(name), '"') % 2 == 1) {
        return trim(textBefore(valueUpTo(value, "\"\n"), "\\n"));
      }
      return isFirst || sign.size() < rest.size() ? valueAt(afterBlanks(value), isFirst)
                                                  : valueAt(value, false);
    }
    const bool isHeader = hasText(name, "-") && rest.starts_with(": ");
    if (sign.starts_with(": ") && (isQuoted || isHeader || (isFirst && search_.isFile))) {
      const std::string_view value = afterBlanks(sign.substr(1));
      return value.starts_with('|') || value.starts_with('>') ? blockUnder(name) : valueAt(value, isFirst);
    }
    // In prose, as in "# old password: x", only the value can tell.
    if (sign.starts_with(": ")) {
      const std::string_view word = argumentAt(afterBlanks(sign.substr(1)));
      return search_.isFile && isSecretValue(Secrecy::IfRandom, word) ? word : "";
    }
    if (name.starts_with('-') && sign.size() < rest.size())
      return sign.starts_with('-') ? "" : argumentAt(sign);
    return search_.isFile ? valueWithoutSign(name, rest, isFirst) : "";
  }

  // `DB_PASSWORD x` in a Dockerfile, a transform or a faulty config; `name: DB_PASSWORD` and then `value: x`.
  std::string_view valueWithoutSign(std::string_view name, std::string_view rest, bool isFirst) const {
    constexpr std::string_view kValue = "value:";
    const std::string_view lead = leadOf(name);
    if (hasText(lead, "name:") && trimLeft(rest).starts_with(kValue))
      return valueAt(afterBlanks(trimLeft(rest).substr(kValue.size())), true);
    const bool continues = trimRight(text_.substr(0, startOf(name))).ends_with('\\');
    // A no-break space may stand for the blank.
    const bool isApart = rest.starts_with(' ') || rest.starts_with('\t') || rest.starts_with('\xC2');
    if (!isFirst || !isCompoundName(name) || !isApart || continues || lead.find_first_of("#-") != kNowhere)
      return {};
    const std::size_t sign = textBefore(rest, "\n").substr(0, 4).find('=');
    return valueAt(afterBlanks(rest.substr(sign + 1)), true);
  }

  static std::string_view valueAt(std::string_view text, bool isWholeStatement) {
    const std::optional<std::string_view> quoted = insideQuotes(text);
    if (!isWholeStatement) return quoted.value_or(valueUpTo(text, " \t\r\n\"'&;,"));
    const std::string_view whole = restOfStatement(text);
    if (!quoted) return whole;
    const std::string_view beyond = trim(whole.substr(std::min(quoted->size() + 2, whole.size())));
    return beyond.empty() || beyond == "," || beyond.starts_with('#') ? *quoted : whole;
  }

  // The lines of a YAML block: those indented further than its key.
  std::string_view blockUnder(std::string_view name) const {
    const std::size_t depth = leadOf(name).size();
    const std::string_view body = after(textBefore(after(name), "\n"));
    std::size_t end = 0;
    while (end < body.size()) {
      const std::string_view line = textBefore(body.substr(end + 1), "\n");
      if (!trim(line).empty() && line.find_first_not_of(' ') <= depth) break;
      end += line.size() + 1;
    }
    return trim(body.substr(0, end));
  }

  std::string_view text_;
  const SecretSearch& search_;
};

// `$(X:default)`, `{{ vault.x | default('y') }}`
void addReference(std::string_view reference, SecretParts& parts) {
  const std::string_view code = reference.substr(reference.find_first_of("({%", 1) + 1);
  const std::string_view name =
      leadingName(code.substr(std::min(code.find_first_not_of(" -=@$"), code.size())));
  // In a shell, `$(cat file)` is a command.
  const bool isCommand = reference.starts_with("$(") && reference.find(' ') < reference.find(':');
  if (!isCommand) parts.variables.push_back(name.substr(name.rfind('.') + 1));
  if (reference.starts_with('$')) {
    const std::size_t colon = code.find(':');
    if (colon != kNowhere) parts.literals.push_back(code.substr(colon + 1, code.size() - colon - 2));
  } else if (const std::size_t quote = code.find_first_of("\"'", code.find("default")); quote != kNowhere) {
    parts.literals.push_back(insideQuotes(code.substr(quote)).value_or(""));
  }
}

}  // namespace

std::vector<std::string_view> findSecrets(std::string_view text, const SecretSearch& search) {
  return SecretFinder(text, search).run();
}

SecretParts partsOfSecret(std::string_view value) {
  SecretParts parts;
  // A shell's variable, or else a password that starts with a dollar.
  if (value.starts_with('$') && leadingName(value.substr(1)).size() + 1 == value.size())
    parts.variables.push_back(value.substr(1));
  std::size_t start = 0;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const std::size_t length = lengthOfReference(value.substr(at));
    if (length == 0) continue;
    parts.literals.push_back(value.substr(start, at - start));
    addReference(value.substr(at, length), parts);
    start = at + length;
    at = start - 1;
  }
  parts.literals.push_back(value.substr(start));
  std::erase_if(parts.variables, [](std::string_view name) { return !mayHoldSecret(name); });
  std::erase_if(parts.literals, [](std::string_view literal) { return trim(literal).empty(); });
  return parts;
}

}  // namespace condor_policy
