#include "engine/classad/ad.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "engine/classad/stored_ad.h"
#include "engine/classad/unparse.h"
#include "engine/source/collections.h"

namespace condor_policy::classad {

// Changes to an ad, over those made before.
class AdLayer {
 public:
  using Change = AdBuilder::Change;

  AdLayer(std::vector<Change> changes, std::shared_ptr<const AdLayer> below)
      : below_(std::move(below)),
        depth_(below_ ? below_->depth_ + 1 : 1),
        changes_(std::move(changes)),
        index_(changes_.size()) {
    std::size_t kept = 0;
    for (Change& change : changes_) {
      const Name name(change.name, change.hash);
      if (const std::uint32_t earlier = positionOf(name); earlier != NameIndex::kAbsent) {
        changes_[earlier].expr = std::move(change.expr);
        continue;
      }
      index_.set(name, kept, [this](std::size_t at) { return nameAt(at); });
      if (&change != &changes_[kept]) changes_[kept] = std::move(change);
      ++kept;
      mayHave_.set(name.hash() >> kSieveShift);
    }
    changes_.erase(changes_.begin() + static_cast<std::ptrdiff_t>(kept), changes_.end());
    removesAny_ = (below_ && below_->removesAny_) ||
                  std::ranges::any_of(changes_, [](const Change& change) { return !change.expr; });
  }

  // Most ads get a few changes and are then dropped, so layers are merged only once there are many. A large
  // one is the base of many ads, and is merged only with as much again: that keeps the layers few however
  // many changes are made one at a time.
  static std::shared_ptr<const AdLayer> stack(std::vector<Change> changes,
                                              const std::shared_ptr<const AdLayer>& top) {
    constexpr std::size_t kManyLayers = 7;
    constexpr std::size_t kLarge = 80;
    if (!top || top->depth_ < kManyLayers) return std::make_shared<const AdLayer>(std::move(changes), top);
    std::size_t size = changes.size();
    const std::shared_ptr<const AdLayer>* below = &top;
    while (*below && (*below)->changes_.size() <= std::max(kLarge, size)) {
      size += (*below)->changes_.size();
      below = &(*below)->below_;
    }
    std::vector<Change> merged;
    merged.reserve(size);
    top->appendDownTo(below->get(), merged);
    std::ranges::move(changes, std::back_inserter(merged));
    return std::make_shared<const AdLayer>(std::move(merged), *below);
  }

  const Expr* find(Name name) const {
    for (const AdLayer* layer = this; layer != nullptr; layer = layer->below_.get()) {
      if (!layer->mayHave_[name.hash() >> kSieveShift]) continue;
      const std::uint32_t at = layer->positionOf(name);
      if (at != NameIndex::kAbsent) return &layer->changes_[at].expr;
    }
    return nullptr;
  }

  bool removesAny() const { return removesAny_; }

  // Oldest first. A name comes once for each layer that has it.
  void collectNames(std::vector<Name>& names) const {
    if (below_) below_->collectNames(names);
    for (std::size_t at = 0; at < changes_.size(); ++at) names.push_back(nameAt(at));
  }

  // Oldest first, without those of `end`.
  void appendDownTo(const AdLayer* end, std::vector<Change>& changes) const {
    if (this == end) return;
    if (below_) below_->appendDownTo(end, changes);
    addAll(changes, changes_);
  }

 private:
  Name nameAt(std::size_t at) const { return {changes_[at].name, changes_[at].hash}; }
  std::uint32_t positionOf(Name name) const {
    return index_.find(name, [this](std::size_t at) { return nameAt(at); });
  }

  // By the first byte of a name's hash. Most names are not in most layers, and this tells so without a
  // further miss of the processor's cache.
  static constexpr unsigned kSieveShift = 24;
  std::bitset<256> mayHave_;
  std::shared_ptr<const AdLayer> below_;
  std::uint32_t depth_;
  bool removesAny_ = false;
  std::vector<Change> changes_;
  NameIndex index_;
};

namespace {

std::uint32_t storedPosition(const StoredAd* stored, Name name) {
  return stored != nullptr ? stored->shape().find(name) : NameIndex::kAbsent;
}

// A simulation writes the same few states, names and times over and over, and a node costs far more to make
// than to share. `hash` picks the one place where an equal one may be kept.
template <typename IsSame, typename Make>
Expr recentLiteral(std::size_t hash, const IsSame& isSame, const Make& make) {
  thread_local std::array<Expr, 1021> recent;
  Expr& kept = recent[hash % recent.size()];
  if (!kept || !isSame(kept.literal())) kept = Expr::literal(make());
  return kept;
}

Expr literalOf(Value value) {
  if (value.type() != Type::Integer && value.type() != Type::Boolean) return Expr::literal(std::move(value));
  const std::size_t hash =
      static_cast<std::size_t>(value.asInteger()) + (value.type() == Type::Boolean ? 500 : 0);
  const auto isSame = [&value](const Value& kept) {
    return kept.type() == value.type() && kept.asInteger() == value.asInteger();
  };
  return recentLiteral(hash, isSame, [&value] { return value; });
}

// A plain value or a list of them, such as a partitionable slot's account of its children.
bool isPlainData(const ValueStore& store, std::string_view text) {
  const auto isPlain = [&store](std::string_view item) {
    Value value;
    return store.readPlain(item, value);
  };
  const std::string_view brackets = store.format() == AdFormat::Json ? "[]" : "{}";
  if (!text.starts_with(brackets.front()) || !text.ends_with(brackets.back())) return isPlain(text);
  const std::vector<std::string_view> items = splitAny(text.substr(1, text.size() - 2), ",");
  return std::ranges::all_of(items, [&](std::string_view item) { return isPlain(trim(item)); });
}

}  // namespace

Ad::Ad(std::shared_ptr<const StoredAd> stored) : stored_(std::move(stored)) {}

Ad Ad::fromRecord(const Expr& record) {
  AdBuilder builder;
  for (const Expr& member : record.children()) builder.set(member.key(), member.child(0));
  return builder.build();
}

const Expr* Ad::overlaid(Name name) const { return overlay_ ? overlay_->find(name) : nullptr; }

bool Ad::has(Name name) const {
  if (const Expr* expr = overlaid(name)) return static_cast<bool>(*expr);
  return storedPosition(stored(), name) != NameIndex::kAbsent;
}

bool Ad::plainlyHasNamesOf(const Ad& other) const {
  return overlay_ == other.overlay_ && stored_ && other.stored_ &&
         &stored_->shape() == &other.stored_->shape();
}

Expr Ad::find(Name name) const {
  if (const Expr* expr = overlaid(name)) return *expr;
  const std::uint32_t at = storedPosition(stored(), name);
  return at == NameIndex::kAbsent ? Expr() : stored_->parsedAt(at).expr;
}

[[gnu::flatten]] bool Ad::lookUp(Name name, Definition& definition) const {
  if (const Expr* expr = overlaid(name)) {
    definition.expr = *expr ? expr : nullptr;
    return definition.expr != nullptr;
  }
  const std::uint32_t at = storedPosition(stored(), name);
  if (at == NameIndex::kAbsent) return false;

  definition.expr = nullptr;
  if (stored_->readPlainAt(at, definition.plain)) return true;
  const ParsedValue& parsed = stored_->parsedAt(at);
  if (parsed.plain) {
    definition.plain = parsed.plain->borrowed();
  } else {
    definition.expr = &parsed.expr;
  }
  return true;
}

std::vector<std::string_view> Ad::names() const {
  std::vector<std::string_view> result;
  if (stored_) {
    result.reserve(stored_->shape().names().size());
    stored_->forEachPosition([&](std::size_t at) {
      const Name name = stored_->nameAt(at).name;
      if (const Expr* expr = overlaid(name); expr == nullptr || *expr) result.push_back(name.text());
    });
  }
  if (!overlay_) return result;
  std::vector<Name> changed;
  overlay_->collectNames(changed);
  std::unordered_set<const Expr*> seen;
  for (const Name& name : changed) {
    const Expr* expr = overlaid(name);
    if (*expr && storedPosition(stored(), name) == NameIndex::kAbsent && seen.insert(expr).second) {
      result.push_back(name.text());
    }
  }
  return result;
}

void Ad::forEachExpression(const std::function<void(std::string_view, const Expr&)>& visit) const {
  const auto consider = [&](Name name) {
    Definition definition;
    if (lookUp(name, definition) && definition.expr != nullptr && definition.expr->kind() != Kind::Literal) {
      visit(name.text(), *definition.expr);
    }
  };
  if (overlay_) {
    for (const std::string_view name : names()) consider(name);
  } else if (stored_) {
    stored_->forEachPosition([&](std::size_t at) {
      if (!isPlainData(stored_->store(), stored_->contentAt(at))) consider(stored_->nameAt(at).name);
    });
  }
}

std::optional<std::string_view> Ad::text(Name name) const {
  const std::uint32_t at = storedPosition(stored(), name);
  if (at == NameIndex::kAbsent || overlaid(name) != nullptr) return std::nullopt;
  return stored_->textAt(at);
}

Span Ad::span() const { return stored_ ? stored_->store().file().spanOf(stored_->text()) : Span(); }

Span Ad::spanOf(Name name) const {
  const std::optional<std::string_view> value = text(name);
  return value ? stored_->store().file().spanOf(*value) : Span();
}

Span Ad::spanOf(Name name, const Expr& node) const {
  const Span whole = spanOf(name);
  const Range range = node.range();
  if (!whole || !stored_->store().keepsRanges() || range == Range() || range.end > whole.text().size()) {
    return whole;
  }
  return {whole.file, whole.begin + range.begin, whole.begin + range.end};
}

Ad Ad::with(Name name, Expr expr) const {
  std::vector<AdBuilder::Change> changes;
  changes.push_back({std::string(name.text()), name.hash(), std::move(expr)});
  Ad changed = *this;
  changed.overlay_ = AdLayer::stack(std::move(changes), overlay_);
  return changed;
}

Ad Ad::with(Name name, Value value) const { return with(name, literalOf(std::move(value))); }
Ad Ad::without(Name name) const { return with(name, Expr()); }

AdBuilder::AdBuilder(Ad base) : base_(std::move(base)) {}

AdBuilder& AdBuilder::set(Name name, Expr expr) {
  constexpr std::size_t kUsualChanges = 16;
  if (changes_.empty()) changes_.reserve(kUsualChanges);
  changes_.push_back({std::string(name.text()), name.hash(), std::move(expr)});
  return *this;
}

AdBuilder& AdBuilder::set(Name name, Value value) { return set(name, literalOf(std::move(value))); }

AdBuilder& AdBuilder::setBoolean(Name name, bool value) { return set(name, Value::boolean(value)); }
AdBuilder& AdBuilder::setInteger(Name name, std::int64_t value) { return set(name, Value::integer(value)); }
AdBuilder& AdBuilder::setReal(Name name, double value) { return set(name, Value::real(value)); }
AdBuilder& AdBuilder::remove(Name name) { return set(name, Expr()); }

AdBuilder& AdBuilder::setString(Name name, std::string_view value) {
  const auto isSame = [value](const Value& kept) {
    return kept.type() == Type::String && kept.asString() == value;
  };
  return set(name, recentLiteral(std::hash<std::string_view>()(value), isSame,
                                 [value] { return Value::string(std::string(value)); }));
}

AdBuilder& AdBuilder::setAll(const Ad& other) {
  if (other.stored_ || !other.overlay_ || other.overlay_->removesAny()) {
    for (const Name name : other.names()) set(name, other.find(name));
  } else if (changes_.empty() && !base_.overlay_) {
    // One overlay can lie on any number of ads from a file.
    base_.overlay_ = other.overlay_;
  } else {
    other.overlay_->appendDownTo(nullptr, changes_);
  }
  return *this;
}

Ad AdBuilder::build() const {
  Ad ad = base_;
  if (!changes_.empty()) ad.overlay_ = AdLayer::stack(changes_, base_.overlay_);
  return ad;
}

std::string toLongForm(const Ad& ad) {
  std::vector<std::string_view> names = ad.names();
  std::ranges::sort(names, LessIgnoreCase());
  std::string text;
  for (const std::string_view name : names)
    text += cat(name, " = ", unparse(ad.find(name), Style::Old), '\n');
  return text;
}

Expr toRecord(const Ad& ad) {
  return Expr::record(
      mapEach(ad.names(), [&ad](std::string_view name) { return Expr::member(name, ad.find(name)); }));
}

}  // namespace condor_policy::classad
