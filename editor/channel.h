// JSON-RPC messages, each behind a Content-Length header.
#pragma once

#include <cstddef>
#include <cstdio>
#include <mutex>
#include <optional>
#include <string_view>

#include "engine/source/json.h"

namespace condor_policy::editor {

inline constexpr std::size_t kMaxMessageBytes = std::size_t{64} << 20U;

enum class RpcError {
  Parse = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  Internal = -32603,
  NotInitialized = -32002,
  Cancelled = -32800,
};

// One thread receives, and any may send.
class Channel {
 public:
  Channel(std::FILE* input, std::FILE* output) : input_(input), output_(output) {}

  // Nothing at the end of the input. After an error it goes on from the next Content-Length.
  std::optional<Result<Json>> receive();

  void answer(const Json& id, Json result);
  void refuse(const Json& id, RpcError code, std::string_view message);
  void notify(std::string_view method, Json params);
  void request(std::string_view id, std::string_view method, Json params);
  // To the editor's log.
  void log(Severity severity, std::string_view message);

 private:
  std::optional<std::string> headerLine();
  void send(std::vector<Json::Member> members);

  std::FILE* input_;
  std::FILE* output_;
  std::mutex sending_;
};

// As the protocol numbers both diagnostics and log messages.
int severityNumber(Severity severity);

}  // namespace condor_policy::editor
