#include "editor/channel.h"

#include <llvm/Support/ConvertUTF.h>

#include <utility>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::editor {
namespace {

// A buffer may hold half a surrogate pair or a stray byte. To drop its message would leave us with an older
// text than the editor's, so each becomes U+FFFD.
std::string withValidCharacters(std::string body) {
  constexpr std::size_t kEscapeSize = 6;
  const auto hasHalfAt = [&body](std::size_t at, std::string_view secondDigits) {
    return at + kEscapeSize <= body.size() && body.compare(at, 2, "\\u") == 0 &&
           toLower(body[at + 2]) == 'd' && hasItem(secondDigits, toLower(body[at + 3]));
  };
  for (std::size_t at = body.find('\\'); at != std::string::npos; at = body.find('\\', at + 2)) {
    if (hasHalfAt(at, "89ab") && hasHalfAt(at + kEscapeSize, "cdef")) {
      at += kEscapeSize;
    } else if (hasHalfAt(at, "89abcdef")) {
      body.replace(at, kEscapeSize, "\\ufffd");
    }
  }
  std::string valid;
  const auto* next = reinterpret_cast<const llvm::UTF8*>(body.data());
  const llvm::UTF8* const end = next + body.size();
  while (true) {
    const llvm::UTF8* const begin = next;
    const bool isWhole = llvm::isLegalUTF8String(&next, end) != 0;
    valid.append(begin, next);
    if (isWhole) return valid;
    valid += "\uFFFD";
    ++next;
  }
}

}  // namespace

// Only the end of an overlong line is kept: after a wrong length, that is where the next header is.
std::optional<std::string> Channel::headerLine() {
  constexpr std::size_t kKept = 256;
  std::string line;
  for (int c = std::fgetc(input_); c != '\n'; c = std::fgetc(input_)) {
    if (c == EOF) return std::nullopt;
    if (line.size() == 2 * kKept) line.erase(0, kKept);
    line += static_cast<char>(c);
  }
  return toLower(trim(line));
}

std::optional<Result<Json>> Channel::receive() {
  constexpr std::string_view kHeader = "content-length:";
  std::optional<std::string> stated;
  while (true) {
    const std::optional<std::string> line = headerLine();
    if (!line) return std::nullopt;
    if (line->empty() && stated) break;
    if (const std::size_t at = line->rfind(kHeader); at != std::string::npos)
      stated = trim(std::string_view(*line).substr(at + kHeader.size()));
  }
  const std::optional<std::int64_t> length = parseInteger(*stated);
  if (!length || *length < 0)
    return Diagnostic{cat("Content-Length is '", *stated, "', not a number of bytes")};
  if (static_cast<std::size_t>(*length) > kMaxMessageBytes)
    return Diagnostic{cat("the message is larger than the limit of ", kMaxMessageBytes >> 20U, " MiB")};
  std::string body(*length, '\0');
  if (std::fread(body.data(), 1, body.size(), input_) != body.size()) return std::nullopt;
  return Json::parse(withValidCharacters(std::move(body)));
}

void Channel::answer(const Json& id, Json result) { send({{"id", id}, {"result", std::move(result)}}); }

void Channel::refuse(const Json& id, RpcError code, std::string_view message) {
  send({{"id", id}, {"error", Json::object({{"code", static_cast<int>(code)}, {"message", message}})}});
}

void Channel::notify(std::string_view method, Json params) {
  send({{"method", method}, {"params", std::move(params)}});
}

void Channel::request(std::string_view id, std::string_view method, Json params) {
  send({{"id", id}, {"method", method}, {"params", std::move(params)}});
}

void Channel::log(Severity severity, std::string_view message) {
  notify("window/logMessage", Json::object({{"type", severityNumber(severity)}, {"message", message}}));
}

void Channel::send(std::vector<Json::Member> members) {
  members.insert(members.begin(), {"jsonrpc", "2.0"});
  const std::string body = Json::object(std::move(members)).dump();
  const std::string message = cat("Content-Length: ", body.size(), "\r\n\r\n", body);
  const std::lock_guard lock(sending_);
  std::fwrite(message.data(), 1, message.size(), output_);
  std::fflush(output_);
}

int severityNumber(Severity severity) {
  return severity == Severity::Error ? 1 : severity == Severity::Warning ? 2 : 3;
}

}  // namespace condor_policy::editor
