"""The cmocka programs. Those named *_api take the back end as their argument."""

import pytest
from harness import BUILD, run

PROGRAMS = sorted(path.name for path in BUILD.glob("test_*"))
assert PROGRAMS, f"the C tests are not built in {BUILD}"


@pytest.mark.parametrize("program", [name for name in PROGRAMS if not name.endswith("_api")])
def test_unit(program, tmp_path):
    assert "PASSED" in run(program=program, env={"WARPSIFT_CACHE_DIR": tmp_path}).ok().err


@pytest.mark.parametrize("program", [name for name in PROGRAMS if name.endswith("_api")])
def test_api(target, program):
    assert "PASSED" in run(target.backend, program=program, env=target.env).ok().err
