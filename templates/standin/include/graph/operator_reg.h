// Stand-in for REG_OP. It checks the types of a chain's defaults and symbols, and registers nothing.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {
const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

class Tensor {};
class NamedAttrs {};

struct TensorType {
  explicit TensorType(DataType) {}
  TensorType(std::initializer_list<DataType>) {}
#define STANDIN_TYPE_SET(name) \
  static TensorType name() { return TensorType(DT_UNDEFINED); }
  STANDIN_TYPE_SET(ALL) STANDIN_TYPE_SET(BasicType) STANDIN_TYPE_SET(NumberType)
  STANDIN_TYPE_SET(OrdinaryType) STANDIN_TYPE_SET(RealNumberType) STANDIN_TYPE_SET(QuantifiedType)
  STANDIN_TYPE_SET(ComplexDataType) STANDIN_TYPE_SET(IntegerDataType) STANDIN_TYPE_SET(FLOAT)
  STANDIN_TYPE_SET(SignedDataType) STANDIN_TYPE_SET(UnsignedDataType)
  STANDIN_TYPE_SET(FloatingDataType) STANDIN_TYPE_SET(IndexNumberType)
  STANDIN_TYPE_SET(UnaryDataType)
#undef STANDIN_TYPE_SET
};

struct ListTensorType {
  explicit ListTensorType(const TensorType &) {}
};

struct Promote {
  Promote(std::initializer_list<const char *>) {}
};

struct OpReg {
  using OpInt = int64_t;
  using OpFloat = float;
  using OpBool = bool;
  using OpString = std::string;
  using OpAscendString = AscendString;
  using OpType = DataType;
  using OpTensor = Tensor;
  using OpNamedAttrs = NamedAttrs;
  using OpBytes = std::vector<uint8_t>;
  using OpListInt = std::vector<OpInt>;
  using OpListFloat = std::vector<OpFloat>;
  using OpListBool = std::vector<OpBool>;
  using OpListString = std::vector<OpString>;
  using OpListAscendString = std::vector<OpAscendString>;
  using OpListType = std::vector<OpType>;
  using OpListTensor = std::vector<OpTensor>;
  using OpListNamedAttrs = std::vector<OpNamedAttrs>;
  using OpListListInt = std::vector<OpListInt>;

  template <typename Value>
  OpReg With(const Value &) const { return *this; }
};
}  // namespace ge

#define REG_OP(type) \
  namespace op {     \
  struct type {      \
    type() {         \
      ::ge::OpReg()
#define OP_END_FACTORY_REG(type) \
  With<type>(*this);             \
  }                              \
  };                             \
  }
// As in GE, a port's types are only turned into text.
#define INPUT(name, types) With(#name #types)
#define OPTIONAL_INPUT(name, types) With(#name #types)
#define DYNAMIC_INPUT(name, types) With(#name #types)
#define OUTPUT(name, types) With(#name #types)
#define DYNAMIC_OUTPUT(name, types) With(#name #types)
#define GRAPH(name) With(#name)
#define DYNAMIC_GRAPH(name) With(#name)
#define DATATYPE(name, types) With(types)
#define REQUIRED_ATTR(name, kind) With(::ge::OpReg::Op##kind())
#define ATTR(name, kind, ...) With(::ge::OpReg::Op##kind(__VA_ARGS__))
