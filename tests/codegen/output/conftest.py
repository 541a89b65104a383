import pytest
from typer.testing import CliRunner

from gentask import ge
from gentask.cli.app import app_for

OPERATOR = """\
from gentask import ge
from gentask.ge import recipes

op = ge.Operator("{type}", [ge.Input("x")], [ge.Output("y")], [{attrs}])


@op.generate_task
def generate(context, tasks):
    {body}
"""


class Project:
    """The working folder, with `generate` run in this process."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def operator(self, name, type, body="tasks[-1].set_block_dim(1)", attrs=""):
        self.write(name, OPERATOR.format(type=type, body=body, attrs=attrs))

    def files(self, below="out"):
        paths = (path for path in (self.folder / below).rglob("*") if path.is_file())
        return {
            path.relative_to(self.folder / below).as_posix(): path.read_bytes() for path in paths
        }

    def generate(self, source, *options, folder="out"):
        """The exit status, and all that was printed."""
        done = CliRunner().invoke(app_for([]), ["generate", source, "-o", folder, *options])
        if isinstance(done.exception, ge.Error):
            return 2, str(done.exception)
        assert not isinstance(done.exception, Exception), done.exc_info
        return done.exit_code, done.output


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)
