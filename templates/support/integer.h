// ---- Integers ----

__extension__ typedef __int128 Wide;

// Any value of int64_t or uint64_t. A result outside both fails.
class Int {
 public:
  constexpr Int() : value_(0) {}
  template <typename T,
            typename = typename std::enable_if<std::is_integral<T>::value && !std::is_same<T, bool>::value>::type>
  constexpr Int(T value) : value_(value) {}
  constexpr explicit Int(bool value) : value_(value ? 1 : 0) {}

  static Int Checked(Wide value, int line) {
    if (value < INT64_MIN || value > UINT64_MAX) {
      Throw(line, kBeyondCpp, "an integer does not fit 64 bits");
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

// An Int with the line that it is used on, since an operator cannot take GENTASK_LINE itself.
struct Operand {
  Operand(Int number, GENTASK_LINE) : value(number.Get()), at(line) {}
  template <typename T, typename = typename std::enable_if<std::is_integral<T>::value>::type>
  Operand(T number, GENTASK_LINE) : value(number), at(line) {}
  Wide value;
  int at;
};

inline Int operator-(Operand a) { return Int::Checked(-a.value, a.at); }
inline Int operator~(Operand a) { return Int::Checked(~a.value, a.at); }
inline Int operator+(Operand a, Operand b) { return Int::Checked(a.value + b.value, a.at); }
inline Int operator-(Operand a, Operand b) { return Int::Checked(a.value - b.value, a.at); }
inline Int operator&(Operand a, Operand b) { return Int::Checked(a.value & b.value, a.at); }
inline Int operator|(Operand a, Operand b) { return Int::Checked(a.value | b.value, a.at); }
inline Int operator^(Operand a, Operand b) { return Int::Checked(a.value ^ b.value, a.at); }

inline void operator+=(Int &a, Operand b) { a = Int::Checked(a.Get() + b.value, b.at); }
inline void operator-=(Int &a, Operand b) { a = Int::Checked(a.Get() - b.value, b.at); }

inline Int Multiply(Wide a, Wide b, int line) {
  uint64_t size = 0;
  if (__builtin_mul_overflow(static_cast<uint64_t>(a < 0 ? -a : a), static_cast<uint64_t>(b < 0 ? -b : b), &size)) {
    Throw(line, kBeyondCpp, "an integer does not fit 64 bits");
  }
  return Int::Checked((a < 0) != (b < 0) ? -Wide(size) : Wide(size), line);
}

inline Int operator*(Operand a, Operand b) { return Multiply(a.value, b.value, a.at); }

inline int ShiftCount(Operand count) {
  if (count.value < 0) {
    Throw(count.at, kValueError, "negative shift count");
  }
  return count.value < 64 ? static_cast<int>(count.value) : 64;
}

inline Int operator>>(Operand a, Operand count) { return Int::Checked(a.value >> ShiftCount(count), a.at); }

inline Int operator<<(Operand a, Operand count) {
  const int bits = ShiftCount(count);
  const Int half = Multiply(a.value, Wide(1) << (bits / 2), a.at);  // in two steps, as 2^64 is no Int
  return Multiply(half.Get(), Wide(1) << (bits - bits / 2), a.at);
}

// The remainder takes the sign of the divisor.
inline Int FloorMod(Int a, Int b, GENTASK_LINE) {
  if (b == 0) {
    Throw(line, kZeroDivisionError, "division by zero");
  }
  const Wide rest = a.Get() % b.Get();
  return Int::Checked(rest != 0 && (rest < 0) != (b < 0) ? rest + b.Get() : rest, line);
}

inline Int FloorDiv(Int a, Int b, GENTASK_LINE) {
  const Wide rest = FloorMod(a, b, line).Get();
  return Int::Checked((a.Get() - rest) / b.Get(), line);
}

inline Int Power(Int base, Int exponent, GENTASK_LINE) {
  if (exponent < 0) {
    Throw(line, base == 0 ? kZeroDivisionError : kBeyondCpp, "an int has a negative exponent; write the base as a float");
  }
  Int result = 1;
  // Past 64 steps, any base but 0, 1 and -1 has failed.
  for (uint64_t steps = exponent > 66 ? 66 + exponent.Magnitude() % 2 : exponent.Magnitude(); steps > 0; --steps) {
    result = Multiply(result.Get(), base.Get(), line);
  }
  return result;
}

inline Int Abs(Int value) { return value.Magnitude(); }
inline Int BitLength(Int value) { return value == 0 ? 0 : 64 - __builtin_clzll(value.Magnitude()); }

// The value for a field or parameter of `bits` bits, which C++ alone would cut to fit.
inline Wide Within(Int value, Wide lowest, int bits, const char *what, int line) {
  if (value.Get() < lowest || value.Get() >= lowest + (Wide(1) << bits)) {
    Throw(line, std::string(what) + " is " + value.Decimal() + ", which does not fit " + std::to_string(bits) +
                    (lowest < 0 ? " signed bits" : " unsigned bits"));
  }
  return value.Get();
}

inline uint64_t Unsigned(Int value, int bits, const char *what, GENTASK_LINE) {
  return static_cast<uint64_t>(Within(value, 0, bits, what, line));
}

inline int64_t Signed(Int value, int bits, const char *what, GENTASK_LINE) {
  return static_cast<int64_t>(Within(value, -(Wide(1) << (bits - 1)), bits, what, line));
}

// `field_bits` masks the padding, whose value C++ leaves open.
template <typename Record>
Int Pack(const Record &record, uint64_t field_bits = UINT64_MAX) {
  static_assert(sizeof(Record) == sizeof(uint64_t), "bit fields fill one word");
  uint64_t word = 0;
  std::memcpy(&word, &record, sizeof(word));
  return word & field_bits;
}

template <typename Record>
Record Unpack(Int word, GENTASK_LINE) {
  const uint64_t bits = Unsigned(word, 64, "the word", line);
  Record record;
  std::memcpy(static_cast<void *>(&record), &bits, sizeof(bits));
  return record;
}
