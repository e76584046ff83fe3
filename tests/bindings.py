import pytest

from ifisl_fast import _core


def import_internals():
    """The bindings of single stages, which wheels leave out."""
    if not hasattr(_core, "internals"):
        pytest.skip("install with IFISL_INTERNALS=ON in the environment", allow_module_level=True)
    return _core.internals


def parameters(method="ifisl", **changes):
    """The library's defaults, with changes."""
    values = _core.Parameters(method)
    for name, value in changes.items():
        values.set(name, value)
    return values
