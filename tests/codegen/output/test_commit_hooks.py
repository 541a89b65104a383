"""A licence check and a formatter pass over the generated files."""

import pytest

from support import clang_format

BODY = f"""recipes.add_kfc_server(context, tasks)
    # {"A comment that a formatter will fill again. " * 3}
    raise ge.GenTaskError("{"A message that a formatter will split. " * 4}")"""
ALL = "--emit", "all", "--header", "licence.txt"


@pytest.fixture
def ring(project):
    project.operator("a folder with a long name/ring.py", "Ring", BODY, 'ge.Attr("group", str)')
    project.write("licence.txt", "/**\n * Example Licence, version 1.\n */\n")
    return lambda *options: project.generate("a folder with a long name/ring.py", *ALL, *options)


@pytest.mark.parametrize(
    ("text", "in_cpp"),
    [
        ("/**\n * Example Licence.\n *\n * See it.\n */\n", None),
        ("// Example Licence.\n//\n// See it.\n", None),
        ("/*\n\xa0* Example Licence.\n\xa0*\n\xa0* See it.\n\xa0*/\n", None),
        ("\ufeffExample Licence.\r\n\r\nSee it.", "// Example Licence.\n//\n// See it.\n"),
        ("# Example Licence.\n#\n# See it.\n", "// Example Licence.\n//\n// See it.\n"),
    ],
)
def test_each_file_starts_with_the_licence_as_a_comment(project, ring, text, in_cpp):
    project.write("licence.txt", text)
    assert ring()[0] == 0
    for name, data in project.files().items():
        in_cmake = "# Example Licence.\n#\n# See it.\n"
        assert data.decode().startswith(in_cmake if name.endswith(".cmake") else in_cpp or text)
    assert '--header "${CMAKE_CURRENT_LIST_DIR}/../licence.txt"' in project.read(
        "out/gentask.cmake"
    )


def test_a_licence_cannot_become_code(project, ring):
    project.write("licence.txt", "/* Ours */ int x;\nends in \\")
    ring()
    assert project.read("out/ring_def.cpp").startswith("// /* Ours */ int x;\n// ends in \\.\n")


@pytest.mark.parametrize("style", ["WebKit", "GNU", "{BasedOnStyle: Google, ColumnLimit: 50}"])
def test_formatted_files_are_up_to_date_until_they_are_edited(project, ring, style):
    ring()
    written = project.files()
    clang_format(style, *project.folder.glob("out/*.cpp"), *project.folder.glob("out/*.h"))
    formatted = project.files()
    assert all(written[name] != formatted[name] for name in written if name.endswith(".cpp"))
    assert (ring("--check")[0], ring()[0], project.files()) == (0, 0, formatted)
    for before, after in (("will split", "will  split"), ("comment", "remark"), ("IMPL_OP", "X")):
        text = formatted["ring_gen_task.cpp"].decode()
        project.write("out/ring_gen_task.cpp", text.replace(before, after))
        assert "ring_gen_task.cpp was edited by hand" in ring("--check")[1]
