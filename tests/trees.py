"""Small repositories of CANN operators."""

import re

PORTS = 'this->Input("x").DataType({ge::DT_FLOAT});\nthis->Output("y").DataType({ge::DT_FLOAT});\n'
ON_A2 = 'this->AICore().AddConfig("ascend910b");\n'
GROUP = 'this->Attr("group").String();\nthis->MC2().HcclGroup("group");\n'
CLAUSES = ".INPUT(x, TensorType({DT_FLOAT}))\n.OUTPUT(y, TensorType({DT_FLOAT}))\n"


def op_def(name, body=PORTS + ON_A2):
    head = (
        f"class {name} : public OpDef {{\npublic:\nexplicit {name}(const char *n) : OpDef(n) {{\n"
    )
    return f"{head}{body}}}\n}};\nOP_ADD({name});\n"


def reg_op(name, clauses=CLAUSES):
    return f"REG_OP({name})\n{clauses}.OP_END_FACTORY_REG({name})\n"


def kernel(name, ports="x y"):
    listed = ", ".join(f"GM_ADDR {each}" for each in [*ports.split(), "workspace", "tiling"])
    return f'extern "C" __global__ __aicore__ void {name}({listed}) {{}}\n'


def operator(name, family="math", body=PORTS + ON_A2, clauses=CLAUSES, ports="x y"):
    """The files of one operator, in the layout of ops-math."""
    stem = re.sub("(?<=.)([A-Z])", r"_\1", name).lower()
    files = {
        f"op_host/{stem}_def.cpp": op_def(name, body),
        f"op_graph/{stem}_proto.h": clauses and reg_op(name, clauses),
        f"op_kernel/{stem}.cpp": ports and kernel(stem, ports),
    }
    return {f"{family}/{stem}/{path}": text for path, text in files.items() if text}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder
