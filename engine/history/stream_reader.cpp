#include "engine/history/stream_reader.h"

#include <algorithm>

#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

bool isControlByte(char c) { return static_cast<unsigned char>(c) < ' ' && !isSpace(c); }
bool isStrayByte(char c) { return isControlByte(c) || static_cast<unsigned char>(c) >= 0x7f; }

// Drops the spaces, and the "(pid:12) (D_ALWAYS) " that debug flags add.
std::string_view withoutHeaders(std::string_view text) {
  while (true) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    if (text.size() < 2 || text[0] != '(' || !isLetter(text[1])) return text;
    const std::size_t close = text.find(')');
    if (close == std::string_view::npos) return text;
    text.remove_prefix(close + 1);
  }
}

}  // namespace

StreamReader::StreamReader(RecordKeeper& keeper)
    : keeper_(keeper), events_(keeper), ads_(keeper), startd_(keeper), schedd_(keeper), negotiator_(keeper) {}

void StreamReader::hold(std::string_view part) {
  overlong_ = overlong_ || partial_.size() + part.size() > kMaxRecordBytes;
  if (!overlong_) partial_.append(part);
}

void StreamReader::read(std::string_view block) {
  for (std::size_t end = block.find('\n'); end != std::string_view::npos; end = block.find('\n')) {
    if (partial_.empty() && !overlong_) {
      readLine(block.substr(0, end));
    } else {
      hold(block.substr(0, end));
      readLine(partial_);
      partial_.clear();
    }
    block.remove_prefix(end + 1);
  }
  hold(block);
}

void StreamReader::readLine(std::string_view line) {
  while (!line.empty() && isSpace(line.back())) line.remove_suffix(1);
  keeper_.advance(line);
  if (overlong_) {
    overlong_ = false;
    return keeper_.skip(keeper_.lineNumber(),
                        cat("skipped a line of more than the limit of ", kMaxRecordBytes, " bytes"));
  }
  if (line.empty() || !isStrayByte(line[0])) {
    if (dispatch(line) || std::ranges::none_of(line, isControlByte)) return;
  }
  // A crash or a full disk leaves such bytes before the next good line. Accents may follow in that line.
  const std::string_view whole = withoutByteOrderMark(line);
  const auto control = std::find_if(whole.rbegin(), whole.rend(), isControlByte);
  std::string_view rest = whole.substr(whole.rend() - control);
  while (!rest.empty() && isStrayByte(rest[0])) rest.remove_prefix(1);
  if (rest.size() != whole.size()) keeper_.skip(keeper_.lineNumber(), "skipped stray bytes");
  keeper_.reread(rest);
  dispatch(rest);
}

bool StreamReader::dispatch(std::string_view line) {
  if (ads_.inAd() && ads_.read(line)) return true;
  if (line.empty()) return true;
  if (EventReader::isHeader(line)) {
    events_.readHeader(line);
    return true;
  }
  if (events_.inEvent()) {
    const bool foreign = line == "{" || line == "<c>" || (isDigit(line[0]) && parseStamp(line));
    if (!foreign) {
      events_.readBody(line);
      return true;
    }
    events_.breakOff();
  }
  if (const std::size_t length = line[0] == '\t' ? 0 : keeper_.stamps().measure(line); length != 0) {
    if (!sawStamps_ && !keeper_.file().first) keeper_.file().first = keeper_.stamps().time();
    sawStamps_ = true;
    readMessage(withoutHeaders(line.substr(length)));
    return true;
  }
  return startd_.readContinuation(line) || ads_.start(line);
}

void StreamReader::readMessage(std::string_view message) {
  if (message.empty() || schedd_.readShadowLine(message) || startd_.readSlotLine(message)) return;
  if (message[0] == '*' || opensWith(message, "DaemonCore: ")) return readBanner(message);
  if (!negotiator_.read(message) && !schedd_.readScheddLine(message)) startd_.read(message);
}

void StreamReader::readBanner(std::string_view message) {
  if (opensWith(message, "** ") && message.ends_with(" STARTING UP")) {
    startdBanner_.reset();
    if (hasText(message, "(CONDOR_STARTD)")) {
      startdBanner_ = keeper_.keep();
      keeper_.recognise(LogKind::Startd);
    } else {
      startd_.finish();
      if (hasText(message, "(CONDOR_SCHEDD)")) keeper_.recognise(LogKind::Schedd);
      if (hasText(message, "(CONDOR_DEFRAG)")) keeper_.recognise(LogKind::Defrag);
    }
  } else if (startdBanner_ && consume(message, "DaemonCore: command socket at ")) {
    startd_.restart(*startdBanner_, addressIn(message));
    startdBanner_.reset();
  }
}

void StreamReader::finishFile() {
  if (!partial_.empty() || overlong_) readLine(partial_);
  partial_.clear();
  events_.finishFile();
  ads_.finishFile();
  if (sawStamps_) keeper_.file().last = keeper_.stamps().time();
  keeper_.finishFile();
  sawStamps_ = false;
}

void StreamReader::finish() {
  startd_.finish();
  schedd_.finish();
  negotiator_.finish();
}

}  // namespace condor_policy::history
