// Stand-in for GE's tensor shape.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <limits>
#include <vector>

namespace gert {
struct Shape {
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<int64_t> &dims);

  size_t GetDimNum() const { return rank_; }
  bool IsScalar() const { return rank_ == 0; }
  // As in GE, the limit is the capacity, not the rank.
  int64_t GetDim(size_t index) const {
    return index < kMaxDimNum ? dims_[index] : +kInvalidDimValue;
  }
  int64_t GetShapeSize() const;  // kInvalidDimValue if the product overflows
  const int64_t &operator[](size_t index) const { return dims_[index]; }
  int64_t &operator[](size_t index) { return dims_[index]; }
  bool operator==(const Shape &other) const;
  bool operator!=(const Shape &other) const { return !(*this == other); }

  void SetScalar() { rank_ = 0; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  void SetDim(size_t index, int64_t dim);
  Shape &AppendDim(int64_t dim);

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};
}  // namespace gert
