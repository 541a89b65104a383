/* Written for these tests. The old name was REG_OP(Scramble).
 * 中文说明：算子原型。 */
#ifndef SHUFFLE_PROTO_H_
#define SHUFFLE_PROTO_H_

#include "graph/operator_reg.h"

#define HALVES DT_FLOAT16, \
               DT_BF16
#define INDEX_TYPES {DT_INT32, DT_INT64}
#define SCALE(name) .OPTIONAL_INPUT(name##_scale, TensorType({DT_FLOAT}))

namespace ge {
constexpr int64_t kRounds = 2 * 8;

// REG_OP(Retired).INPUT(x, "T").OP_END_FACTORY_REG(Retired)
REG_OP(Shuffle)
    .INPUT(x, TensorType({HALVES}))  // 输入 (a bracket in a comment
    /* .INPUT(gone, TensorType({DT_BOOL})) */
    .OUTPUT(x, ge::TensorType({ge::DT_FLOAT16, DT_BF16}))
    .DYNAMIC_INPUT(in, TensorType(INDEX_TYPES))
    SCALE(x)
    .DYNAMIC_OUTPUT(lambda, TensorType::NumberType())
    .REQUIRED_ATTR(group, String)
    .ATTR(rounds, Int, kRounds)
    .ATTR(note, String, "a // b, /* c */ )")
    .OP_END_FACTORY_REG(Shuffle);

#if 0
REG_OP(Unfinished)
#endif

REG_OP(Loop) \
    .DYNAMIC_INPUT(state, "Ts") \
    .INPUT(a, "T1").INPUT(b, "T2").OUTPUT(y, "T3")
    .GRAPH(body)
    .DYNAMIC_GRAPH(branches)
    .DATATYPE(Ts, ListTensorType(TensorType::ALL()))
    .DATATYPE(T1, TensorType({DT_INT8, DT_INT32}))
    .DATATYPE(T2, TensorType(DT_FLOAT))
    .DATATYPE(T3, Promote({"T1", "T2"}))
    .OP_END_FACTORY_REG(Loop)

REG_OP(Nothing).OP_END_FACTORY_REG(Nothing)
}  // namespace ge
#endif  // SHUFFLE_PROTO_H_
