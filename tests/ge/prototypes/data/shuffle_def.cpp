// Written for these tests.
#include "register/op_def_registry.h"

namespace ops {
static const std::vector<ge::DataType> kHalves = {ge::DT_FLOAT16, ge::DT_BF16};
constexpr int64_t kRounds = 1 << 4;

static void AddScale(OpDef &op, const char *name)
{
    op.Input(name).ParamType(OPTIONAL).DataTypeList({ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
}

class Shuffle : public OpDef {
public:
    explicit Shuffle(const char *name) : OpDef(name)
    {
        const std::vector<ge::Format> formats(kHalves.size(), ge::FORMAT_ND);
        this->Input("x").DataType(kHalves).Format(formats).AutoContiguous();
        auto indices = [this](const char *port) {
            this->Input(port).ParamType(DYNAMIC).DataType({ge::DT_INT32, ge::DT_INT64});
        };
        indices("in");
        AddScale(*this, "x_scale");
        Output("x").Follow("x");
        auto &last = this->Output("lambda");
        last.ParamType(DYNAMIC).Format({ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ});

        this->Attr("group").AttrType(REQUIRED).String("unused");
        this->Attr("rounds").AttrType(OPTIONAL).Int(static_cast<int64_t>(kRounds));
        this->Attr("note").AttrType(OPTIONAL).String("a // b, " "/* c */ )");

        OpAICoreConfig config;
        config.Input("x").DataType({ge::DT_INT8, ge::DT_INT8});  // for these SoCs alone
        for (const char *soc : {"ascend910b", "kirinx90"}) {
            this->AICore().AddConfig(soc, config);
        }
        this->MC2().HcclGroup({"group"});
    }
};

OP_ADD(Shuffle);
}  // namespace ops
