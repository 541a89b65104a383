// ---- Dicts and sets ----

// The hash of each type that can be a key.
struct Hash {
  static size_t Mix(size_t seed, size_t next) { return (seed ^ next) * 1099511628211ULL + (seed >> 29); }

  static size_t Of(NoneType) { return 0; }
  static size_t Of(bool value) { return value; }
  static size_t Of(Int number) { return Mix(0, static_cast<size_t>(number.Get())); }
  static size_t Of(const Float &number) { return std::hash<double>()(number.Value()); }
  static size_t Of(const Str &text) { return std::hash<std::string>()(text.Bytes()); }
  template <typename Enum, typename = typename std::enable_if<std::is_enum<Enum>::value>::type>
  static size_t Of(Enum member) {
    return static_cast<size_t>(member);
  }
  template <typename T>
  static size_t Of(const Optional<T> &value) {
    return value.HasValue() ? Of(*value) : 0;
  }
  template <typename T>
  static size_t Of(const List<T> &items) {
    size_t hash = 0;
    for (const T item : items) {
      hash = Mix(hash, Of(item));
    }
    return hash;
  }
  template <typename Record, typename... Types>
  static size_t Of(const Compared<Record, Types...> &record) {
    return Of(record.AsTuple());
  }
  template <typename... Items>
  static size_t Of(const std::tuple<Items...> &items) {
    return OfFirst(items, std::integral_constant<size_t, sizeof...(Items)>());
  }

 private:
  template <typename Tuple>
  static size_t OfFirst(const Tuple &, std::integral_constant<size_t, 0>) {
    return 0;
  }
  template <typename Tuple, size_t count>
  static size_t OfFirst(const Tuple &items, std::integral_constant<size_t, count>) {
    return Mix(OfFirst(items, std::integral_constant<size_t, count - 1>()), Of(std::get<count - 1>(items)));
  }
};

// A Python dict, which keeps its keys in the order of insertion. A copy of a Dict refers to the same entries.
template <typename Key, typename T>
class Dict {
 public:
  Dict() : table_(std::make_shared<Table>()) {}
  Dict(std::initializer_list<std::pair<Key, T>> entries) : Dict() {
    for (const std::pair<Key, T> &entry : entries) {
      Put(entry.first, entry.second);
    }
  }

  Int Len() const { return table_->size; }
  // A `Probe` is a Key, or an Optional one.
  template <typename Probe>
  bool Contains(const Probe &key) const {
    return Find(key) != nullptr;
  }
  template <typename Probe>
  T At(const Probe &key) const {
    return Need(key).value;
  }
  template <typename Probe, typename Result>
  Result Get(const Probe &key, const Result &fallback) const {
    const Entry *entry = Find(key);
    return entry != nullptr ? Result(entry->value) : fallback;
  }
  Dict Copy() const {
    Dict copy;
    *copy.table_ = *table_;
    return copy;
  }

  void Put(const Key &key, const T &value) const {
    if (Entry *entry = Find(key)) {
      entry->value = value;
      return;
    }
    if (table_->entries.size() >= table_->buckets.size()) {
      Rebuild();
    }
    Link(Entry{key, value, 0, true});
    ++table_->size;
    ++table_->version;
  }
  template <typename Probe>
  T Pop(const Probe &key) const {
    Entry &entry = Need(key);
    entry.is_live = false;
    --table_->size;
    ++table_->version;
    return entry.value;
  }
  void Clear() const {
    const size_t version = table_->version + table_->size;
    *table_ = Table();
    table_->version = version;
  }

  Lazy<Key> Keys() const {
    return Each<Key>([](const Entry &entry) { return entry.key; });
  }
  Lazy<T> Values() const {
    return Each<T>([](const Entry &entry) { return entry.value; });
  }
  Lazy<std::tuple<Key, T>> Entries() const {
    return Each<std::tuple<Key, T>>([](const Entry &entry) { return std::make_tuple(entry.key, entry.value); });
  }

  friend bool Truthy(const Dict &dict) { return dict.Len() != 0; }
  friend bool operator==(const Dict &a, const Dict &b) { return a.Len() == b.Len() && a.IsPartOf(b); }
  friend bool operator!=(const Dict &a, const Dict &b) { return !(a == b); }

 private:
  struct Entry {
    Key key;
    T value;
    size_t earlier;  // the previous entry of the same bucket, counted from 1; 0 if there is none
    bool is_live;  // false once it is removed; Rebuild then drops it
  };
  struct Table {
    std::vector<Entry> entries;
    std::vector<size_t> buckets;  // the last entry of each, counted from 1
    size_t size = 0;
    size_t version = 0;  // changes whenever a key is added or removed
  };

  size_t &Bucket(const Key &key) const { return table_->buckets[Hash::Of(key) % table_->buckets.size()]; }
  Entry *Find(const Key &key) const {
    for (size_t *link = table_->size == 0 ? nullptr : &Bucket(key); link != nullptr && *link != 0;) {
      Entry &entry = table_->entries[*link - 1];
      if (!entry.is_live) {
        *link = entry.earlier;
      } else if (entry.key == key) {
        return &entry;
      } else {
        link = &entry.earlier;
      }
    }
    return nullptr;
  }
  // A template, because Key may be NoneType, of which there is no Optional.
  template <typename Inner>
  Entry *Find(const Optional<Inner> &key) const {
    return key.HasValue() ? Find(*key) : nullptr;
  }
  template <typename Probe>
  Entry &Need(const Probe &key) const {
    Entry *entry = Find(key);
    if (entry == nullptr) {
      Throw(kKeyError, "the key is not there");
    }
    return *entry;
  }
  void Link(Entry entry) const {
    size_t &bucket = Bucket(entry.key);
    entry.earlier = bucket;
    table_->entries.push_back(std::move(entry));
    bucket = table_->entries.size();
  }
  void Rebuild() const {
    std::vector<Entry> entries;
    entries.swap(table_->entries);
    table_->buckets.assign(2 * table_->size + 7, 0);
    for (Entry &entry : entries) {
      if (entry.is_live) {
        Link(std::move(entry));
      }
    }
  }
  bool IsPartOf(const Dict &other) const {
    for (const Entry &entry : table_->entries) {
      if (entry.is_live && !(other.Contains(entry.key) && other.At(entry.key) == entry.value)) {
        return false;
      }
    }
    return true;
  }
  template <typename Item, typename Pick>
  Lazy<Item> Each(Pick pick) const {
    const std::shared_ptr<Table> table = table_;
    const size_t size = table->size;
    const size_t version = table->version;
    size_t next = 0;
    return Lazy<Item>([=](Item &item) mutable -> bool {
      if (table->version != version) {
        Throw(table->size != size ? kRuntimeError : kBeyondCpp, "the keys changed during a loop over them");
      }
      while (next < table->entries.size()) {
        if (table->entries[next++].is_live) {
          item = pick(table->entries[next - 1]);
          return true;
        }
      }
      return false;
    });
  }

  std::shared_ptr<Table> table_;
};

// A Python set.
template <typename T>
class Set : public Dict<T, bool> {
 public:
  Set() = default;
  Set(std::initializer_list<T> items) {
    for (const T &item : items) {
      Add(item);
    }
  }
  void Add(const T &item) const { this->Put(item, true); }
};
