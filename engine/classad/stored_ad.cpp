#include "engine/classad/stored_ad.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "engine/classad/ad_formats.h"
#include "engine/source/collections.h"

namespace condor_policy::classad {
namespace {

template <typename Number>
bool readWhole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

bool readPlainNumber(std::string_view text, Value& value) {
  const std::string_view digits = text.substr(text.front() == '-' ? 1 : 0);
  if (digits.empty() || !isDigit(digits.front()) || !isDigit(digits.back())) return false;
  if (digits.size() > 1 && digits[0] == '0' && digits[1] != '.') return false;
  if (std::int64_t integer = 0; readWhole(text, integer)) {
    value = Value::integer(integer);
    return true;
  }
  const std::size_t point = text.find('.');
  double real = 0;
  if (point == std::string_view::npos || !isDigit(text[point + 1]) || !readWhole(text, real)) return false;
  value = Value::real(real);
  return true;
}

bool readPlainString(std::string_view text, Value& value) {
  if (text.size() < 2 || text.back() != '"') return false;
  const std::string_view content = text.substr(1, text.size() - 2);
  static constexpr auto kNeedsParser = [] {
    std::array<bool, 256> table = {};
    table['"'] = table['\\'] = table['\0'] = true;
    return table;
  }();
  bool needsParser = false;
  for (const char c : content) needsParser |= kNeedsParser[static_cast<unsigned char>(c)];
  if (needsParser) return false;
  value = Value::borrowedString(content);
  return true;
}

}  // namespace

Shape::Shape(std::vector<const StoredName*> names, NameGrid& grid)
    : grid_(&grid), column_(grid.addColumn()), names_(std::move(names)) {
  for (std::size_t at = 0; at < names_.size(); ++at) {
    if (grid.set(names_[at]->name, names_[at]->row, column_, at) != NameIndex::kAbsent) ++repeats_;
  }
}

bool ValueStore::readPlain(std::string_view text, Value& value) const {
  if (text.empty() || format_ == AdFormat::Xml) return false;
  if (text.front() == '"') {
    return !(format_ == AdFormat::Json && text.starts_with("\"/Expr(")) && readPlainString(text, value);
  }
  if (text != "true" && text != "false") return readPlainNumber(text, value);
  value = Value::boolean(text == "true");
  return true;
}

const ParsedValue& ValueStore::parsed(std::string_view text) const {
  Shard& shard = shards_[std::hash<std::string_view>()(text) % shards_.size()];
  const std::lock_guard lock(shard.mutex);
  const auto [entry, isNew] = shard.values.try_emplace(text);
  ParsedValue& value = entry->second;
  if (!isNew) return value;
  value.text = text;
  if (Value plain; readPlain(text, plain)) {
    value.plain = plain;
    value.expr = Expr::literal(plain, {0, text.size()});
  } else if (const Result<Expr, ParseError> expr = rulesOf(format_).decode(text, version_)) {
    value.expr = *expr;
  } else {
    value.error = expr.error();
    value.expr = Expr::unknown({0, text.size()});
  }
  return value;
}

void ValueStore::noteError(const StoredName& name, std::string_view text, const ParseError& error) const {
  const Span span = keepsRanges() ? error.toDiagnostic(file_.spanOf(text)).span : file_.spanOf(text);
  const std::lock_guard lock(errorsMutex_);
  Diagnostic& earliest = errors_[text];
  if (earliest.span && earliest.span.begin <= span.begin) return;
  earliest = {cat("the value of ", name.name.text(), " does not parse: ", error.message),
              span,
              {},
              Severity::Warning};
}

std::vector<Diagnostic> ValueStore::errors() const {
  const std::lock_guard lock(errorsMutex_);
  std::vector<Diagnostic> all = mapEach(errors_, [](const auto& entry) { return entry.second; });
  std::ranges::sort(all, {}, [](const Diagnostic& error) { return error.span.begin; });
  return all;
}

const ParsedValue& StoredAd::parseAt(std::size_t at, std::atomic<const ParsedValue*>& memo) const {
  const ParsedValue& value = store_->parsed(contentAt(at));
  if (value.error) {
    store_->noteError(nameAt(at), textAt(at), *value.error);
  } else {
    memo.store(&value, std::memory_order_release);
  }
  return value;
}

}  // namespace condor_policy::classad
