#include "engine/source/secret_names.h"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/source/text.h"

namespace condor_policy {
namespace {

// What follows these is a name of the site's choosing, or the setting is a switch or a count.
constexpr std::string_view kHarmlessStarts =
    "job_transform_ job_router_ submit_requirement_ submit_warning_ submit_template_ system_periodic_ "
    "machine_resource_ group_quota_ has_ is_ use_ uses_ want_ wants_ need_ needs_ require_ requires_ "
    "request_ allow_ deny_ enable_ num_ max_ min_ sec_token_ sec_enable_ dagman_produce_ "
    "delegate_ encrypt_";

// After a secret's word, these make the setting one about the secret.
constexpr std::string_view kAboutASecret =
    "age algorithm args audience authentication cache cmd command count database delay dir directory "
    "domain duration endpoint entry executable expiration expires expr file filename files folder hook "
    "host hosts id ids interval issuer issuers joblist json keys length lifetime limit limits list "
    "location log method methods minimum mode monitor name names opts owner path period policy port "
    "prefix producer provider reason ref refresh renewal scope scopes server size source storer subject "
    "time timeout type types uri url user username users version";

constexpr std::string_view kKindsOfKey =
    "access account api app auth client encryption licence license master private secret shared signing";

// In lower case and without digits: "site", "db" and "password" for siteDBPassword2.
std::vector<std::string> wordsOfName(std::string_view name) {
  const auto isCapital = [&name](std::size_t i) { return i < name.size() && toLower(name[i]) != name[i]; };
  const auto isSmall = [&name](std::size_t i) { return i < name.size() && toUpper(name[i]) != name[i]; };
  std::vector<std::string> words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (!isLetter(name[i])) continue;
    if (i == 0 || !isLetter(name[i - 1]) || (isCapital(i) && (isSmall(i - 1) || isSmall(i + 1))))
      words.emplace_back();
    words.back() += toLower(name[i]);
  }
  return words;
}

Secrecy secrecyOfWord(std::string_view word, std::string_view previous) {
  const auto isNear = [word](std::string_view right, std::size_t slips) {
    return word.ends_with(right) ||
           (word.front() == right.front() && editDistance(word, right, slips) <= slips);
  };
  if (previous == "is" || previous == "add") return Secrecy::None;
  if (isNear("password", 2) || isNear("passphrase", 2) || word.ends_with("passwd") || word == "passcode")
    return Secrecy::Password;
  if (isNear("secret", 1) || (isNear("token", 1) && word != "taken" && word != "tokens"))
    return Secrecy::Token;
  if (word.ends_with("key")) {
    const std::string_view kind = word == "key" ? previous : word.substr(0, word.size() - 3);
    return isWordOf(kind, kKindsOfKey) ? Secrecy::Token : Secrecy::IfRandom;
  }
  if (word == "pass" && isWordOf(previous, "first second third last next single multi")) return Secrecy::None;
  if (word.ends_with("pw") || isWordOf(word, "pass pwd credential credentials creds"))
    return Secrecy::IfOneWord;
  return isWordOf(word, "tokens auth sig signature") ? Secrecy::IfRandom : Secrecy::None;
}

// Base 64 has slashes too, so a leading one is not enough.
bool looksLikePath(std::string_view value) {
  static const std::vector<std::string> kPaths = {
      "/etc/*",   "/var/*",  "/usr/*", "/opt/*", "/run/*", "/srv/*", "/tmp/*", "/home/*", "/root/*",
      "/mnt/*",   "~/*",     "./*",    "../*",   "$(*)/*", "${*}/*", "/*/*.*", "c:\\*",   "*.conf",
      "*.config", "*.local", "*.cfg",  "*.map",  "*.json", "*.yaml", "*.sh",   "*.pem",   "*.crt"};
  return value.find_first_of(" \t") == std::string_view::npos && matchesAnyWildcard(value, kPaths);
}

bool looksRandom(std::string_view value) {
  constexpr std::size_t kShortest = 16;
  constexpr std::size_t kShortestOfMixedCase = 8;
  const bool isOfMixedCase = toLower(value) != value && toUpper(value) != value;
  return value.size() >= (isOfMixedCase ? kShortestOfMixedCase : kShortest) &&
         std::ranges::any_of(value, isDigit);
}

// But not a host and its port, or a URL.
bool isUserAndPassword(std::string_view value) {
  const std::vector<std::string_view> parts = split(value, ':');
  return parts.size() == 2 && !parts[1].empty() && !parts[1].starts_with('/') && !parseInteger(parts[1]);
}

}  // namespace

Secrecy secrecyOfName(std::string_view name) {
  constexpr std::size_t kLongestName = 200;
  if (name.size() > kLongestName) return Secrecy::None;
  const std::vector<std::string> words = wordsOfName(name);
  Secrecy secrecy = Secrecy::None;
  bool hasPassword = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Secrecy own = secrecyOfWord(words[i], i > 0 ? words[i - 1] : "");
    // A word that follows, as in TOKEN_PROD, makes it less sure.
    const Secrecy earlier =
        secrecy >= Secrecy::Token ? (hasPassword ? Secrecy::Token : Secrecy::IfOneWord) : secrecy;
    secrecy = isWordOf(words[i], kAboutASecret) ? Secrecy::None
              : words[i] == "auth"              ? own
                                                : std::max(own, earlier);
    hasPassword = hasPassword || own == Secrecy::Password;
  }
  if (secrecy == Secrecy::None || secrecy == Secrecy::Password) return secrecy;
  const std::string plain = join(wordsOfName(withoutPrefix(name)), "_");
  for (const std::string_view start : splitAny(kHarmlessStarts)) {
    if (plain.starts_with(start)) return Secrecy::IfRandom;
  }
  return secrecy;
}

bool mayHoldSecret(std::string_view variable) {
  const std::vector<std::string> words = wordsOfName(variable);
  return !words.empty() && !isWordOf(words.back(), kAboutASecret) &&
         !isWordOf(toLower(variable), "content data default item key lookup result stdout val value");
}

bool isSecretValue(Secrecy secrecy, std::string_view value) {
  constexpr std::size_t kLongestCount = 5;
  if (value.empty() || looksLikePath(value) ||
      isWordOf(toLower(value), "true false yes no on off none null undefined required optional auto ~"))
    return false;
  const bool isOneWord = value.find_first_of(" \t\n,") == std::string_view::npos;
  const bool isCount = value.size() <= kLongestCount && parseReal(value).has_value();
  switch (secrecy) {
    case Secrecy::None: return false;
    case Secrecy::IfRandom:
      return isOneWord && value.find('(') == std::string_view::npos &&
             (isUserAndPassword(value) || looksRandom(value));
    case Secrecy::IfOneWord:
      return isOneWord && !isCount && !matchesAnyWildcard(value, {"TARGET.*", "MY.*", "(*"});
    case Secrecy::Token: return !isCount;
    case Secrecy::Password: break;
  }
  return true;
}

}  // namespace condor_policy
