#include "register/op_def_registry.h"

namespace ops {
class Masked : public OpDef {
public:
    explicit Masked(const char *name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT});
        this->Input("mask").DataType({ge::DT_BOOL});
        this->Output("y").DataType({ge::DT_FLOAT});
        this->AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Masked);
}  // namespace ops
