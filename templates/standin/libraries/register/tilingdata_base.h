// Stand-in for the macros that define tiling data. The classes compile, and save nothing.
#pragma once

#include "register/op_impl_registry.h"

namespace optiling {
struct TilingDef {
  void SaveToBuffer(void *, size_t) {}
  size_t GetDataSize() const { return 0; }
  void SetDataPtr(void *) {}
};
}  // namespace optiling

#define BEGIN_TILING_DATA_DEF(name) struct name : optiling::TilingDef {
#define TILING_DATA_FIELD_DEF(type, name)          \
  type name##_ = {};                               \
  void set_##name(type value) { name##_ = value; } \
  type get_##name() const { return name##_; }
#define TILING_DATA_FIELD_DEF_ARR(type, count, name) \
  type name##_[count] = {};                          \
  void set_##name(const type *) {}                   \
  type *get_##name() { return name##_; }
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;
#define END_TILING_DATA_DEF };
#define REGISTER_TILING_DATA_CLASS(op_type, name)
