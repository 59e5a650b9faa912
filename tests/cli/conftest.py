import pytest

import refimpl as ri
from refimpl.cli.main import main

from ..support import mixed


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ri.write_table(mixed(), "data.csv")

    def run(*arguments, status=0):
        code = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert code == status, err
        return out, err

    return run
