// Stand-in for GE's string. Copies share one buffer, which dies with the last of them.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "graph/types.h"

namespace ge {
class AscendString {
 public:
  AscendString() = default;
  ~AscendString() = default;  // declared, as in GE, so that a move is a copy
  AscendString(const char_t *name);
  AscendString(const char_t *name, size_t length);

  const char_t *GetString() const;
  size_t GetLength() const;
  size_t Find(const AscendString &part) const;
  size_t Hash() const;

  // A string made from nothing or from null sorts first, and differs from "".
  bool operator<(const AscendString &other) const;
  bool operator>(const AscendString &other) const { return other < *this; }
  bool operator<=(const AscendString &other) const { return !(other < *this); }
  bool operator>=(const AscendString &other) const { return !(*this < other); }
  bool operator==(const AscendString &other) const { return *this <= other && other <= *this; }
  bool operator!=(const AscendString &other) const { return !(*this == other); }
  bool operator==(const char_t *other) const;
  bool operator!=(const char_t *other) const { return !(*this == other); }

 private:
  std::shared_ptr<std::string> text_;
};
}  // namespace ge

namespace std {
template <>
struct hash<ge::AscendString> {
  size_t operator()(const ge::AscendString &text) const { return text.Hash(); }
};
}  // namespace std
