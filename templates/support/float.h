// ---- Floats ----

constexpr double kInf = __builtin_inf();

// The value of a Python variable of type float. It is a double, or an int that was assigned to the variable.
//
// An operation gives the same bits on every machine, or fails. So NaN fails, since its sign depends on the processor.
// The last bit of a power or a logarithm depends on the C library. Such a value is kept as the range from Low() to
// High(), and an operation fails if its result would differ between these two ends.
class Float {
 public:
  Float() : Float(Int()) {}
  explicit Float(Int whole) : is_int_(true), whole_(whole), low_(static_cast<double>(whole.Get())), high_(low_) {}
  template <typename T, typename = typename std::enable_if<std::is_floating_point<T>::value>::type>
  explicit Float(T value) : Float(value, value) {}
  Float(double low, double high) : low_(low), high_(high) {
    if (__builtin_isnan(low) || __builtin_isnan(high)) {
      Throw(kBeyondCpp, "a float is NaN");
    }
  }

  bool IsInt() const { return is_int_; }
  Int Whole() const {
    if (!is_int_) {
      Throw(kTypeError, "a float is used as an int");
    }
    return whole_;
  }
  Float Real() const { return Float(low_, high_); }
  Float LowEnd() const { return is_int_ ? *this : Float(low_); }
  double Low() const { return low_; }
  double High() const { return high_; }
  double Value() const { return Certain(low_, high_); }
  // Takes the results that were computed from the two ends, and fails unless they are equal.
  template <typename T>
  T Certain(T from_low, T from_high) const {
    if (from_low != from_high) {
      Throw(kBeyondCpp, "the result depends on the last bit of a power or a logarithm");
    }
    return from_low;
  }
  // `volatile` makes each step round by itself. Without it, g++ would fuse a * b + c on aarch64.
  template <typename Operation>
  Float Combine(const Float &other, Operation operation) const {
    const volatile double ends[] = {operation(low_, other.low_), operation(low_, other.high_),
                                    operation(high_, other.low_), operation(high_, other.high_)};
    double low = ends[0], high = low;
    for (const double end : ends) {
      low = end < low || __builtin_isnan(end) ? end : low;
      high = end > high ? end : high;
    }
    return Float(low, high);
  }

  friend bool Truthy(const Float &a) { return a != Float(); }
  friend bool operator==(const Float &a, const Float &b) { return a.Compare(b) == 0; }
  friend bool operator!=(const Float &a, const Float &b) { return a.Compare(b) != 0; }
  friend bool operator<(const Float &a, const Float &b) { return a.Compare(b) < 0; }
  friend bool operator<=(const Float &a, const Float &b) { return a.Compare(b) <= 0; }
  friend bool operator>(const Float &a, const Float &b) { return a.Compare(b) > 0; }
  friend bool operator>=(const Float &a, const Float &b) { return a.Compare(b) >= 0; }

 private:
  int Compare(const Float &other) const {
    return (low_ == high_ ? other : *this).Certain(Order(low_, other, other.high_), Order(high_, other, other.low_));
  }
  // As in Python, an int is compared exactly, and not as the double that it rounds to.
  int Order(double mine, const Float &other, double theirs) const {
    if (mine != theirs || !(is_int_ || other.is_int_)) {
      return (mine > theirs) - (mine < theirs);
    }
    const Wide a = is_int_ ? whole_.Get() : Wide(mine), b = other.is_int_ ? other.whole_.Get() : Wide(theirs);
    return (a > b) - (a < b);
  }

  bool is_int_ = false;
  Int whole_;
  double low_;
  double high_;
};

inline Float operator-(const Float &a) { return a.IsInt() ? Float(-a.Whole()) : Float(-a.High(), -a.Low()); }
inline Float operator+(const Float &a, const Float &b) {
  return a.IsInt() && b.IsInt() ? Float(a.Whole() + b.Whole()) : a.Combine(b, std::plus<double>());
}
inline Float operator-(const Float &a, const Float &b) {
  return a.IsInt() && b.IsInt() ? Float(a.Whole() - b.Whole()) : a.Combine(b, std::minus<double>());
}
inline Float operator*(const Float &a, const Float &b) {
  return a.IsInt() && b.IsInt() ? Float(a.Whole() * b.Whole()) : a.Combine(b, std::multiplies<double>());
}

inline void CheckDivisor(const Float &divisor) {
  if (!Truthy(divisor)) {
    Throw(kZeroDivisionError, "division by zero");
  }
}

// Two ints are divided exactly, and rounded once.
inline Float operator/(const Float &a, const Float &b) {
  CheckDivisor(b);
  if (!a.IsInt() || !b.IsInt() || !Truthy(a)) {
    return a.Combine(b, std::divides<double>());
  }
  const int shift = 63 + __builtin_clzll(a.Whole().Magnitude());
  const Wide dividend = Wide(a.Whole().Magnitude()) << shift, divisor = b.Whole().Magnitude();
  const double size = __builtin_ldexp(static_cast<double>(dividend / divisor | (dividend % divisor != 0)), -shift);
  return Float((a.Low() < 0) != (b.Low() < 0) ? -size : size);
}

inline Float FloorMod(const Float &a, const Float &b) {
  CheckDivisor(b);
  if (a.IsInt() && b.IsInt()) {
    return Float(FloorMod(a.Whole(), b.Whole()));
  }
  const double divisor = b.Value(), rest = __builtin_fmod(a.Value(), divisor);
  return Float(rest == 0 ? __builtin_copysign(0.0, divisor) : (rest < 0) != (divisor < 0) ? rest + divisor : rest);
}

inline Float FloorDiv(const Float &a, const Float &b) {
  CheckDivisor(b);
  if (a.IsInt() && b.IsInt()) {
    return Float(FloorDiv(a.Whole(), b.Whole()));
  }
  const double divisor = b.Value(), rest = __builtin_fmod(a.Value(), divisor);
  const double nearly = (a.Value() - rest) / divisor - (rest != 0 && (rest < 0) != (divisor < 0) ? 1 : 0);
  const double below = __builtin_floor(nearly);
  return Float(nearly == 0 ? __builtin_copysign(0.0, a.Value() / divisor) : nearly - below > 0.5 ? below + 1 : below);
}

// The range of doubles that a C library may return for this precise result. Its error is up to 0.56 of the last bit.
inline Float Estimate(long double precise) {
  const long double slack = 1.0L / (1ULL << 56);
  const double a = static_cast<double>(precise * (1 - slack)), b = static_cast<double>(precise * (1 + slack));
  return a < b ? Float(a, b) : Float(b, a);
}

inline Float Power(const Float &base, const Float &exponent) {
  if (base.IsInt() && exponent.IsInt() && exponent.Low() >= 0) {
    return Float(Power(base.Whole(), exponent.Whole()));
  }
  const double x = base.Value(), y = exponent.Value();
  const Float result = Estimate(__builtin_powl(x, y));  // NaN where Python gives a complex number
  if (__builtin_isfinite(x) && __builtin_isfinite(y) && __builtin_isinf(result.Low())) {
    CheckDivisor(base);
    Throw(kOverflowError, "a power is too large for a float");
  }
  return result;
}

// The callers of Exp, Log, Log2 and Sqrt check the domain.
inline Float Exp(const Float &x) { return Estimate(__builtin_expl(x.Value())); }
inline Float Log(const Float &x) { return Estimate(__builtin_logl(x.Value())); }
inline Float Log2(const Float &x) { return Estimate(__builtin_log2l(x.Value())); }
inline Float Sqrt(const Float &x) { return Float(__builtin_sqrt(x.Low()), __builtin_sqrt(x.High())); }

inline Float Abs(const Float &x) {
  return x.IsInt() ? Float(Abs(x.Whole())) : x == Float() ? Float(0.0) : x < Float() ? -x : x;
}

inline Float Min(const Float &a, const Float &b) { return b < a ? b : a; }
inline Float Max(const Float &a, const Float &b) { return b > a ? b : a; }

inline Int Rounded(const Float &x, double low, double high) {
  if (x.IsInt()) {
    return x.Whole();
  }
  if (__builtin_isinf(x.Certain(low, high))) {
    Throw(kOverflowError, "infinity is no integer");
  }
  return Int::Checked(Wide(std::max(-1e20, std::min(low, 1e20))));
}

inline Int Floor(const Float &x) { return Rounded(x, __builtin_floor(x.Low()), __builtin_floor(x.High())); }
inline Int Ceil(const Float &x) { return Rounded(x, __builtin_ceil(x.Low()), __builtin_ceil(x.High())); }
inline Int Trunc(const Float &x) { return Rounded(x, __builtin_trunc(x.Low()), __builtin_trunc(x.High())); }
// A half goes to the even neighbour.
inline Int Round(const Float &x) { return Rounded(x, __builtin_rint(x.Low()), __builtin_rint(x.High())); }

template <typename Word, typename Real>
Int BitsAs(const Float &x) {
  const Real real = x.Certain(static_cast<Real>(x.Low()), static_cast<Real>(x.High()));
  Word word;
  std::memcpy(&word, &real, sizeof(word));
  return word;
}

inline Int SingleBits(const Float &x) { return BitsAs<uint32_t, float>(x); }
inline Int DoubleBits(const Float &x) { return BitsAs<uint64_t, double>(x); }

// printf's %f or %e, with `.` as the decimal point in every locale.
inline std::string Printed(double value, bool scientific, int precision) {
  std::string all(static_cast<size_t>(precision) + 340, '\0'), text;
  std::snprintf(&all[0], all.size(), scientific ? "%.*e" : "%.*f", precision, value);
  for (const char *at = all.c_str(); *at != '\0'; ++at) {
    const bool is_point = std::strchr("0123456789+-einf", *at) == nullptr;
    text += !is_point ? std::string(1, *at) : text.back() == '.' ? "" : ".";
  }
  return text;
}

inline Str Printed(const Float &x, bool scientific, Int precision) {
  if (precision > 1100) {
    Throw(kBeyondCpp, "a float has no such precision");
  }
  const int digits = static_cast<int>(precision.Get());
  return Str(x.Certain(Printed(x.Low(), scientific, digits), Printed(x.High(), scientific, digits)));
}

// The double nearest to `digits` times ten to the `exponent`.
inline Float FromDecimal(const Str &digits, Int exponent) {
  return Float(std::strtod(Concat(digits, "e", exponent).CStr(), nullptr));
}
