// Stand-in for GE's IR attributes by position. As in GE, no getter checks the type.
#pragma once

#include <type_traits>

#include "exe_graph/runtime/continuous_vector.h"

namespace gentask_standin {
// The type as which a callback reads an attribute. It mirrors CType in ge/api/lookups.py.
struct CType {
  const char *scalar;
  size_t size;
  size_t depth;
};

template <typename T>
CType TypeOf(const T *) {
  using Sized = typename std::conditional<std::is_scalar<T>::value, T, char>::type;
  if (std::is_same<T, bool>::value) return {"BOOL", 1, 0};
  if (std::is_same<T, char>::value) return {"CHAR", 1, 0};
  if (std::is_floating_point<T>::value) return {"FLOAT", sizeof(Sized), 0};
  if (std::is_integral<T>::value || std::is_enum<T>::value) return {"INTEGER", sizeof(Sized), 0};
  return {"OTHER", 0, 0};
}

template <typename T>
CType TypeOf(const gert::TypedContinuousVector<T> *) {
  const CType item = TypeOf(static_cast<const T *>(nullptr));
  return {item.scalar, item.size, item.depth + 1};
}

inline CType TypeOf(const gert::ContinuousVector *) { return {"OTHER", 0, 1}; }
inline CType TypeOf(const gert::ContinuousVectorVector *) { return {"OTHER", 0, 2}; }
}  // namespace gentask_standin

namespace gert {
class RuntimeAttrs {
 public:
  RuntimeAttrs(const RuntimeAttrs &) = delete;
  RuntimeAttrs &operator=(const RuntimeAttrs &) = delete;

  size_t GetAttrNum() const;

  template <typename T>
  const T *GetAttrPointer(size_t index) const {
    const T *const typed = nullptr;
    return static_cast<const T *>(BytesAt(index, gentask_standin::TypeOf(typed)));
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
  const void *BytesAt(size_t index, gentask_standin::CType type) const;
};
}  // namespace gert
