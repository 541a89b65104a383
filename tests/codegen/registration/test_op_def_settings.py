"""An OpDef's settings, through import and generation."""

import subprocess

import pytest

from gentask import ge, templates
from gentask.codegen.registration import op_def_source, python_module
from gentask.ge.prototypes import read_files
from gentask.ge.releases import targeting

SOURCE = """\
static OpAICoreConfig Usual(const char *file)
{
    OpAICoreConfig config("any");
    config.DynamicFormatFlag(false).ExtendCfgInfo("opFile.value", file);
    return config;
}
class Ring : public OpDef {
public:
    explicit Ring(const char *name) : OpDef(name)
    {
        this->Input("x").DataType({ge::DT_FLOAT, ge::DT_BF16}).Format({ge::FORMAT_ND})
            .AutoContiguous().ValueDepend(OPTIONAL, DependScope::TILING);
        this->Output("y").Follow("x").InitValue(0);
        this->Attr("group").String();
        OpAICoreConfig config;
        config.DynamicCompileStaticFlag(true).ExtendCfgInfo("jitCompile.flag", "static_false");
        this->AICore().AddConfig("ascend910b", config).AddConfig("kirinx90", config);
        OpAICoreConfig copy(config);
        config.Input("x").ParamType(OPTIONAL).DataType({ge::DT_INT8}).IgnoreContiguous();
        this->AICore().AddConfig("ascend310p", config);
        this->AICore().AddConfig("ascend910_93", copy);
        auto usual = Usual("ring_apt");
        this->AICore().AddConfig("ascend950", usual).AddConfig("ascend350");
        this->MC2().HcclGroup("group");
        this->MC2().HcclServerType(HcclServerType::CCU, "ascend950");
        this->AICore().SetTiling(optiling::Tiling);
    }
};
OP_ADD(Ring);
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "def.cpp").write_text(text)
        return read_files([tmp_path / "def.cpp"]).prototypes[0]

    return read


def config_of(op, soc):
    (config,) = (config for config in op.configs if config.covers(soc))
    return config


def test_each_soc_gets_the_config_as_it_was_when_it_was_added(read):
    prototype = read(SOURCE)
    op = prototype.operator
    assert config_of(op, "Ascend910B").socs == ("ascend910b", "kirinx90", "ascend910_93")
    assert config_of(op, "Ascend910B").flags["DynamicFormatFlag"] is None
    assert config_of(op, "Ascend310P").inputs == (ge.Input("x", "optional", dtypes="int8"),)
    assert config_of(op, "Ascend950") == ge.SocConfig(
        "ascend950",
        flags={"DynamicFormatFlag": False},
        settings={"opFile.value": "ring_apt"},
        server="CCU",
    )
    assert prototype.warnings == ()
    assert [loss.partition("will lack ")[2] for loss in prototype.losses] == ["this SetTiling"]


def test_import_and_generation_keep_them(read):
    names = {}
    exec(python_module([read(SOURCE).operator]), names)
    source = op_def_source(names["ring"])
    for part in (
        ".ValueDepend(OPTIONAL, DependScope::TILING)",
        '.ParamType(REQUIRED)\n            .Follow("x")\n            .InitValue(0);',
        ".DataType({ge::DT_INT8})\n            .IgnoreContiguous();",
        '.ExtendCfgInfo("opFile.value", "ring_apt")',
        'HcclServerType(HcclServerType::CCU, "ascend950");',
    ):
        assert part in source
    assert "UnknownShapeFormat" not in source
    assert source.count('"multi_kernel"') == source.count("OpAICoreConfig") == 4
    assert sorted(op_def_source(read(source).operator).split()) == sorted(source.split())
    include = templates.FOLDER / "standin" / "include"
    command = ["c++", "-std=c++11", "-fsyntax-only", "-isystem", include, "-xc++", "-"]
    subprocess.run(command, input=source.encode(), check=True)


def test_code_that_is_not_followed_is_a_loss_and_no_error(read):
    prototype = read(
        SOURCE.replace("OpAICoreConfig copy", "if (A()) config.B();\nOpAICoreConfig copy")
    )
    assert any("def.cpp:18" in loss for loss in prototype.losses)


def test_fewer_socs_keep_their_settings(read):
    op = read(SOURCE).operator.replace(socs=["Ascend910B"], other_socs=[])
    assert [config.socs for config in op.configs] == [("ascend910b",)]


def test_the_release_spells_the_socs():
    op = ge.Operator("A", socs=["Ascend950", "Ascend350"])
    with targeting("8.5.0"):
        source = op_def_source(op)
    assert source.count("AddConfig") == 1 and 'AddConfig("ascend910_95");' in source


@pytest.mark.parametrize(
    ("define", "message"),
    [
        (lambda: ge.SocConfig("a", flags={"DynamicFormat": True}), "'DynamicFormatFlag'"),
        (lambda: ge.SocConfig("a", server="aicpu"), "'AICPU'"),
        (lambda: ge.Input("x", settings={"Contiguous": []}), "'AutoContiguous'"),
        (lambda: ge.Input("x", settings={"ValueDepend": ["x); //"]}), "REQUIRED, OPTIONAL"),
        (lambda: ge.Operator("A", socs=[], configs=[ge.SocConfig("Ascend950")]), "neither socs"),
    ],
)
def test_a_wrong_setting_is_refused(define, message):
    with pytest.raises(ge.InputError, match=message):
        define()
