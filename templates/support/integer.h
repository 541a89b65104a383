// ---- Integers ----

__extension__ typedef __int128 Wide;

// A Python int. It holds any value of int64_t or uint64_t. A result outside both ranges fails; it never wraps.
class Int {
 public:
  constexpr Int() : value_(0) {}
  template <typename T,
            typename = typename std::enable_if<std::is_integral<T>::value && !std::is_same<T, bool>::value>::type>
  constexpr Int(T value) : value_(value) {}
  constexpr explicit Int(bool value) : value_(value ? 1 : 0) {}

  static Int Checked(Wide value) {
    if (value < INT64_MIN || value > UINT64_MAX) {
      Throw(kBeyondCpp, "an integer does not fit 64 bits");
    }
    Int result;
    result.value_ = value;
    return result;
  }

  constexpr Wide Get() const { return value_; }
  uint64_t Magnitude() const { return static_cast<uint64_t>(value_ < 0 ? -value_ : value_); }
  std::string Decimal() const { return (value_ < 0 ? "-" : "") + std::to_string(Magnitude()); }

  friend bool Truthy(Int a) { return a.value_ != 0; }
  friend bool operator==(Int a, Int b) { return a.value_ == b.value_; }
  friend bool operator!=(Int a, Int b) { return a.value_ != b.value_; }
  friend bool operator<(Int a, Int b) { return a.value_ < b.value_; }
  friend bool operator<=(Int a, Int b) { return a.value_ <= b.value_; }
  friend bool operator>(Int a, Int b) { return a.value_ > b.value_; }
  friend bool operator>=(Int a, Int b) { return a.value_ >= b.value_; }

 private:
  Wide value_;
};

inline Int operator-(Int a) { return Int::Checked(-a.Get()); }
inline Int operator~(Int a) { return Int::Checked(~a.Get()); }
inline Int operator+(Int a, Int b) { return Int::Checked(a.Get() + b.Get()); }
inline Int operator-(Int a, Int b) { return Int::Checked(a.Get() - b.Get()); }
inline Int operator&(Int a, Int b) { return Int::Checked(a.Get() & b.Get()); }
inline Int operator|(Int a, Int b) { return Int::Checked(a.Get() | b.Get()); }
inline Int operator^(Int a, Int b) { return Int::Checked(a.Get() ^ b.Get()); }

inline void operator+=(Int &a, Int b) { a = Int::Checked(a.Get() + b.Get()); }
inline void operator-=(Int &a, Int b) { a = Int::Checked(a.Get() - b.Get()); }

inline Int Multiply(Wide a, Wide b) {
  uint64_t size = 0;
  if (__builtin_mul_overflow(static_cast<uint64_t>(a < 0 ? -a : a), static_cast<uint64_t>(b < 0 ? -b : b), &size)) {
    Throw(kBeyondCpp, "an integer does not fit 64 bits");
  }
  return Int::Checked((a < 0) != (b < 0) ? -Wide(size) : Wide(size));
}

inline Int operator*(Int a, Int b) { return Multiply(a.Get(), b.Get()); }

inline int ShiftCount(Int count) {
  if (count.Get() < 0) {
    Throw(kValueError, "negative shift count");
  }
  return count.Get() < 64 ? static_cast<int>(count.Get()) : 64;
}

inline Int operator>>(Int a, Int count) { return Int::Checked(a.Get() >> ShiftCount(count)); }

inline Int operator<<(Int a, Int count) {
  const int bits = ShiftCount(count);
  const Int half = Multiply(a.Get(), Wide(1) << (bits / 2));  // two steps, since 2^64 does not fit an Int
  return Multiply(half.Get(), Wide(1) << (bits - bits / 2));
}

// The remainder takes the sign of the divisor.
inline Int FloorMod(Int a, Int b) {
  if (b == 0) {
    Throw(kZeroDivisionError, "division by zero");
  }
  const Wide rest = a.Get() % b.Get();
  return Int::Checked(rest != 0 && (rest < 0) != (b < 0) ? rest + b.Get() : rest);
}

inline Int FloorDiv(Int a, Int b) {
  const Wide rest = FloorMod(a, b).Get();
  return Int::Checked((a.Get() - rest) / b.Get());
}

inline Int Power(Int base, Int exponent) {
  if (exponent < 0) {
    Throw(base == 0 ? kZeroDivisionError : kBeyondCpp, "an int has a negative exponent; write the base as a float");
  }
  Int result = 1;
  // Any base but 0, 1 and -1 overflows within 64 steps. For those three, only the parity of a larger exponent matters.
  for (uint64_t steps = exponent > 66 ? 66 + exponent.Magnitude() % 2 : exponent.Magnitude(); steps > 0; --steps) {
    result = Multiply(result.Get(), base.Get());
  }
  return result;
}

inline Int Abs(Int value) { return value.Magnitude(); }
inline Int BitLength(Int value) { return value == 0 ? 0 : 64 - __builtin_clzll(value.Magnitude()); }

// Fails unless `value` fits a field or parameter of `bits` bits. A plain C++ conversion would truncate it.
inline Wide Within(Int value, Wide lowest, int bits, const char *what) {
  if (value.Get() < lowest || value.Get() >= lowest + (Wide(1) << bits)) {
    Throw(std::string(what) + " is " + value.Decimal() + ", which does not fit " + std::to_string(bits) +
          (lowest < 0 ? " signed bits" : " unsigned bits"));
  }
  return value.Get();
}

inline uint64_t Unsigned(Int value, int bits, const char *what) {
  return static_cast<uint64_t>(Within(value, 0, bits, what));
}

inline int64_t Signed(Int value, int bits, const char *what) {
  return static_cast<int64_t>(Within(value, -(Wide(1) << (bits - 1)), bits, what));
}

// A checked value for a signed bit field. Assigning its `value` gives no conversion warning.
template <int bits>
struct SignedBits {
  SignedBits(Int number, const char *what) {
    const int64_t word = Signed(number, bits, what);
    std::memcpy(static_cast<void *>(this), &word, sizeof(word));
  }
  int64_t value : bits;
};

// The word that holds these bit fields. `field_bits` masks out the padding, whose value is unspecified in C++.
template <typename Record>
Int Pack(const Record &record, uint64_t field_bits = UINT64_MAX) {
  static_assert(sizeof(Record) == sizeof(uint64_t), "bit fields fill one word");
  uint64_t word = 0;
  std::memcpy(&word, &record, sizeof(word));
  return word & field_bits;
}

template <typename Record>
Record Unpack(Int word) {
  const uint64_t bits = Unsigned(word, 64, "the word");
  Record record;
  std::memcpy(static_cast<void *>(&record), &bits, sizeof(bits));
  return record;
}
