"""Options and fixtures of the timing run. `python -m benchmarks.speed` runs it and prints the tables."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

from .workloads import Timer


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--u2netp", type=Path, help="rembg's u2netp.onnx")
    parser.addoption("--cpp", type=Path, help="the folder of the built C++ benchmarks")
    parser.addoption("--dataset", type=Path, help="a folder with images/ and masks/, to time evaluate")


@pytest.fixture
def option(request: pytest.FixtureRequest) -> Callable[[str], Path]:
    return lambda name: request.config.getoption(name) or pytest.skip(f"needs --{name}")


@pytest.fixture
def timer(benchmark: BenchmarkFixture) -> Timer:
    def measure(
        table: str, row: str, column: str, function: Callable[[], Any], seconds: float = 0.4, **facts: Any
    ) -> None:
        function()
        start = perf_counter()
        function()
        rounds = max(3, int(seconds / (perf_counter() - start)))
        benchmark.pedantic(function, rounds=rounds, warmup_rounds=rounds // 10)
        benchmark.extra_info.update(table=table, row=row, column=column, **facts)

    return measure
