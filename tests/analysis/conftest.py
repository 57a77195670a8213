from tests.runtime.conftest import accumulator, branching, build, infer, s  # noqa: F401
