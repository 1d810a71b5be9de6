#include "engine/history/ad_reader.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "engine/classad/ad_file.h"
#include "engine/history/event_reader.h"
#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::history {
namespace {

// "Name = value"
bool isAttributeLine(std::string_view line) {
  if (line.empty() || isDigit(line[0])) return false;
  std::size_t end = 0;
  while (end < line.size() && isWordCharacter(line[end])) ++end;
  return end != 0 && line.substr(end).starts_with(" = ");
}

std::string_view fromFirstDigit(std::string_view text) {
  return text.substr(std::min(text.find_first_of("-0123456789"), text.size()));
}

}  // namespace

bool AdReader::start(std::string_view line) {
  const std::string_view text = trim(line);
  const bool wholeList = opensWith(text, "[{") || opensWith(text, "[ {");
  if (text.starts_with('{') || wholeList) {
    form_ = AdSyntax::Json;
  } else if (opensWith(text, "<c>")) {
    form_ = AdSyntax::Xml;
  } else if (isAttributeLine(line)) {
    form_ = AdSyntax::Long;
  } else {
    return false;
  }
  indent_ = line.size() - trimLeft(line).size();
  firstLine_ = keeper_.lineNumber();
  text_.clear();
  memberIndent_ = 0;
  cluster_ = proc_ = std::nullopt;
  isEvent_ = false;
  // Ads that share a line cannot be told apart without parsing them.
  several_ =
      form_ != AdSyntax::Long && (text.ends_with('}') || text.ends_with(']') || text.ends_with("</c>"));
  append(line);
  if (several_) close();
  return true;
}

bool AdReader::read(std::string_view line) {
  if (form_ == AdSyntax::Long) {
    if (!isAttributeLine(line)) {
      close();
      return false;
    }
    append(line);
    return true;
  }
  const std::string_view text = trimLeft(line);
  if (line.size() - text.size() <= indent_) {
    const std::string_view end = form_ == AdSyntax::Json ? "}" : "</c>";
    if (text.starts_with(end)) {
      append(end);
      close();
      // condor_adstash starts a document on the line that ends the one before.
      if (text == "}{" || text == "}, {") start("{");
      return true;
    }
    if (text.starts_with(form_ == AdSyntax::Json ? "{" : "<c>") || EventReader::isHeader(line)) {
      finishFile();
      return false;
    }
  }
  append(line);
  return true;
}

void AdReader::append(std::string_view line) {
  const bool unwanted = cluster_ && proc_ && !several_ && !keeper_.wantsAdOf({*cluster_, *proc_});
  if (!unwanted && text_.size() <= kMaxRecordBytes) text_.append(line).push_back('\n');
  noteIdentity(line);
}

void AdReader::noteIdentity(std::string_view line) {
  const std::size_t indent = line.size() - trimLeft(line).size();
  if (memberIndent_ == 0 && indent > indent_) memberIndent_ = indent;
  if (form_ != AdSyntax::Long) {
    line = trimLeft(line);
    if (!consume(line, "\"")) consume(line, "<a n=\"");
  }
  const auto isName = [&line](std::string_view name) {
    return line.starts_with(name) && line.size() > name.size() && !isWordCharacter(line[name.size()]);
  };
  if (isName("ClusterId") || isName("Cluster")) {
    several_ = several_ || cluster_.has_value() || (form_ == AdSyntax::Json && indent > memberIndent_);
    cluster_ = leadingNumber(fromFirstDigit(line));
  } else if (isName("ProcId") || isName("Proc")) {
    proc_ = leadingNumber(fromFirstDigit(line));
  } else if (isName("EventTime")) {
    isEvent_ = true;
    lastTime_ = fromFirstDigit(line).substr(0, kMaxKeptBytes);
    if (keeper_.file().first) return;
    if (const std::optional<Stamp> stamp = parseStamp(lastTime_)) keeper_.file().first = stamp->time;
  }
}

void AdReader::close() {
  form_ = AdSyntax::None;
  if (!several_) {
    if (!cluster_ || !proc_ || *cluster_ < 0 || *proc_ < 0) return;
    keeper_.recognise(isEvent_ ? LogKind::Events : LogKind::Ads);
    if (!keeper_.wantsAdOf({*cluster_, *proc_})) return;
  } else if (!hasText(text_, "Cluster")) {
    return;
  }
  if (text_.size() > kMaxRecordBytes) {
    return keeper_.skip(firstLine_,
                        cat("skipped an ad of more than the limit of ", kMaxRecordBytes, " bytes"));
  }
  parse();
}

void AdReader::parse() {
  const auto source =
      std::make_shared<const SourceFile>(keeper_.file().path, Contents::of(text_), Origin::File);
  const Result<classad::AdFile> parsed = classad::readAds(*source);
  if (!parsed || parsed->ads.empty()) return keeper_.skip(firstLine_, "skipped an ad that cannot be read");
  for (const classad::Ad& ad : parsed->ads) take({ad, source, keeper_.fileIndex(), firstLine_}, 0);
}

void AdReader::take(const JobAd& record, int depth) {
  constexpr int kDeepestHit = 3;  // hits.hits[]._source
  const bool isEvent = record.ad.has("EventTypeNumber");
  const std::optional<std::int64_t> cluster = record.integer(isEvent ? "Cluster" : "ClusterId");
  const std::optional<std::int64_t> proc = record.integer(isEvent ? "Proc" : "ProcId");
  if (!cluster || !proc) {
    for (const char* name : {"hits", "_source"}) {
      const classad::Expr inner = record.ad.find(name);
      if (!inner || depth == kDeepestHit) continue;
      for (const classad::Expr& item :
           inner.kind() == classad::Kind::List ? inner.children() : std::span(&inner, 1)) {
        if (item.kind() == classad::Kind::Record)
          take({classad::Ad::fromRecord(item), record.text, record.file, record.firstLine}, depth + 1);
      }
    }
    return;
  }
  const JobKey job{static_cast<int>(*cluster), static_cast<int>(*proc)};
  keeper_.recognise(isEvent ? LogKind::Events : LogKind::Ads);
  if (*cluster < 0 || *proc < 0 || !(isEvent ? keeper_.wants(job) : keeper_.wantsAdOf(job))) return;
  if (!isEvent) {
    keeper_.add(job, record);
  } else if (std::optional<JobEvent> event = eventFromAd(record)) {
    keeper_.add(job, std::move(*event));
  }
}

void AdReader::finishFile() {
  if (form_ == AdSyntax::Long) close();
  if (inAd()) keeper_.skip(firstLine_, "skipped an event or ad that is cut short");
  form_ = AdSyntax::None;
  if (const std::optional<Stamp> stamp = parseStamp(lastTime_)) keeper_.file().last = stamp->time;
  lastTime_.clear();
}

}  // namespace condor_policy::history
