// The contexts of an operator's other functions, such as shape inference and tiling. A callback's
// file may hold those functions too, so they must compile. Nothing here calls them.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "exe_graph/runtime/exe_res_generation_context.h"

#define GENTASK_NOT_MODELLED                                         \
  {                                                                  \
    std::fprintf(stderr, "gentask does not model %s\n", __func__);   \
    std::abort();                                                    \
  }

namespace fe {
class PlatFormInfos;
}

namespace gert {
class KernelContext;
class InferFormatContext;
class OpExecuteContext;
enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

struct Tensor {
  int64_t GetShapeSize() const GENTASK_NOT_MODELLED
  size_t GetSize() const GENTASK_NOT_MODELLED
  const void *GetAddr() const GENTASK_NOT_MODELLED
  ge::DataType GetDataType() const GENTASK_NOT_MODELLED
  ge::Format GetOriginFormat() const GENTASK_NOT_MODELLED
  ge::Format GetStorageFormat() const GENTASK_NOT_MODELLED
  const StorageShape &GetShape() const GENTASK_NOT_MODELLED
  const Shape &GetOriginShape() const GENTASK_NOT_MODELLED
  const Shape &GetStorageShape() const GENTASK_NOT_MODELLED
  template <typename T>
  const T *GetData() const GENTASK_NOT_MODELLED
};

template <typename T>
struct Range {
  T *GetMin() const GENTASK_NOT_MODELLED
  T *GetMax() const GENTASK_NOT_MODELLED
  void SetMin(T *) GENTASK_NOT_MODELLED
  void SetMax(T *) GENTASK_NOT_MODELLED
};

struct TilingData {
  void *GetData() const GENTASK_NOT_MODELLED
  size_t GetCapacity() const GENTASK_NOT_MODELLED
  size_t GetDataSize() const GENTASK_NOT_MODELLED
  void SetDataSize(size_t) GENTASK_NOT_MODELLED
  template <typename T>
  ge::graphStatus Append(const T &) GENTASK_NOT_MODELLED
};

// GE has four getters for each property of an input.
#define GENTASK_INPUT_GETTERS(type, fact)                              \
  type GetInput##fact(size_t) const GENTASK_NOT_MODELLED               \
  type GetRequiredInput##fact(size_t) const GENTASK_NOT_MODELLED       \
  type GetOptionalInput##fact(size_t) const GENTASK_NOT_MODELLED       \
  type GetDynamicInput##fact(size_t, size_t) const GENTASK_NOT_MODELLED

class InferShapeContext : public ExtendedKernelContext {
 public:
  GENTASK_INPUT_GETTERS(const Shape *, Shape)
  GENTASK_INPUT_GETTERS(const Tensor *, Tensor)
  Shape *GetOutputShape(size_t) GENTASK_NOT_MODELLED
};

class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  GENTASK_INPUT_GETTERS(const Range<Shape> *, ShapeRange)
  GENTASK_INPUT_GETTERS(const Range<Tensor> *, TensorRange)
  Range<Shape> *GetOutputShapeRange(size_t) GENTASK_NOT_MODELLED
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  GENTASK_INPUT_GETTERS(ge::DataType, DataType)
  ge::DataType GetOutputDataType(size_t) const GENTASK_NOT_MODELLED
  ge::graphStatus SetOutputDataType(size_t, ge::DataType) GENTASK_NOT_MODELLED
};

class TilingContext : public ExtendedKernelContext {
 public:
  GENTASK_INPUT_GETTERS(const StorageShape *, Shape)
  GENTASK_INPUT_GETTERS(const Tensor *, Tensor)
  const StorageShape *GetOutputShape(size_t) const GENTASK_NOT_MODELLED
  fe::PlatFormInfos *GetPlatformInfo() const GENTASK_NOT_MODELLED
  const void *GetCompileInfo() const GENTASK_NOT_MODELLED
  template <typename T>
  const T *GetCompileInfo() const GENTASK_NOT_MODELLED
  template <typename T>
  T *GetTilingData() GENTASK_NOT_MODELLED
  TilingData *GetRawTilingData() GENTASK_NOT_MODELLED
  size_t *GetWorkspaceSizes(size_t) GENTASK_NOT_MODELLED
  size_t GetWorkspaceNum() const GENTASK_NOT_MODELLED
  int32_t GetDeterministic() const GENTASK_NOT_MODELLED
  uint64_t GetTilingKey() const GENTASK_NOT_MODELLED
  uint32_t GetBlockDim() const GENTASK_NOT_MODELLED
  ge::graphStatus SetTilingKey(uint64_t) GENTASK_NOT_MODELLED
  ge::graphStatus SetBlockDim(uint32_t) GENTASK_NOT_MODELLED
  ge::graphStatus SetSimdNumBlocks(uint32_t) GENTASK_NOT_MODELLED
  ge::graphStatus SetAicpuBlockDim(uint32_t) GENTASK_NOT_MODELLED
  ge::graphStatus SetAicpuNumBlocks(uint32_t) GENTASK_NOT_MODELLED
  ge::graphStatus SetScheduleMode(uint32_t) GENTASK_NOT_MODELLED
  ge::graphStatus SetLocalMemorySize(uint32_t) GENTASK_NOT_MODELLED
  ge::graphStatus SetNeedAtomic(bool) GENTASK_NOT_MODELLED
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  const ge::char_t *GetCompiledJson() const GENTASK_NOT_MODELLED
  fe::PlatFormInfos *GetPlatformInfo() const GENTASK_NOT_MODELLED
  template <typename T>
  T *GetCompiledInfo() GENTASK_NOT_MODELLED
};

class OpCheckContext : public ExtendedKernelContext {
 public:
  bool IsConstInput(const ge::AscendString &) const GENTASK_NOT_MODELLED
  const StorageShape *GetInputShape(int64_t) const GENTASK_NOT_MODELLED
  const StorageShape *GetOutputShape(int64_t) const GENTASK_NOT_MODELLED
};
}  // namespace gert
