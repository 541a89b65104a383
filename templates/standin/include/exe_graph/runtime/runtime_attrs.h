// Stand-in for GE's IR attributes by position. As in GE, no getter checks the type.
#pragma once

#include "exe_graph/runtime/continuous_vector.h"

namespace gert {
class RuntimeAttrs {
 public:
  RuntimeAttrs(const RuntimeAttrs &) = delete;
  RuntimeAttrs &operator=(const RuntimeAttrs &) = delete;

  size_t GetAttrNum() const;

  template <typename T>
  const T *GetAttrPointer(size_t index) const {
    return static_cast<const T *>(BytesAt(index));
  }
  const int64_t *GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float *GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool *GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char *GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t> *GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float> *GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector *GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }
  const ContinuousVectorVector *GetListListFloat(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

 protected:
  RuntimeAttrs() = default;

 private:
  const void *BytesAt(size_t index) const;
};
}  // namespace gert
