// Stand-in for GE's list attributes: views of bytes in which a count precedes the items.
#pragma once

#include <cstddef>
#include <cstdint>

#include "external/ge_common/api_error_codes.h"
#include "graph/error_codes.h"
#include "securec.h"

namespace gert {
class ContinuousVector {
 public:
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }
  const void *GetData() const { return &size_ + 1; }

 private:
  uint64_t size_;
};

template <typename T>
class TypedContinuousVector : private ContinuousVector {
 public:
  using ContinuousVector::GetCapacity;
  using ContinuousVector::GetSize;
  const T *GetData() const { return static_cast<const T *>(ContinuousVector::GetData()); }
};

// The count is followed by the offset of each row.
class ContinuousVectorVector {
 public:
  size_t GetSize() const { return size_; }
  const ContinuousVector *Get(size_t index) const;

 private:
  uint64_t size_;
};
}  // namespace gert
