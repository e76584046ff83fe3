"""`ifisl-fast serve` under load on loopback: its throughput beside `render`'s, and its memory over time."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import urlsplit

import psutil

from ifisl_fast import Crop, Cutout, Detector, Map, render
from ifisl_fast.runtime import default_threads

from .tables import print_table
from .workloads import PHOTO

# The preset, the task, and a turn's share of --requests.
CASES = {
    "/crop?size=200x200": ("fast", Crop(size=(200, 200)), 1),
    "/map": ("fast", Map(), 1),
    "/cutout": ("studio", Cutout(), 0.1),
}
CHECKPOINTS = 10

type Request = tuple[str, bytes, int]  # the path, the body and the status that it should get
type Load = Callable[[Sequence[Request]], None]


@contextmanager
def service(clients: int) -> Iterator[tuple[Load, psutil.Process]]:
    """The clients run on the service's cores, so their own work counts against it."""

    def client(requests: Iterator[Request]) -> None:
        with closing(HTTPConnection(address)) as connection:
            for path, body, status in requests:
                connection.request("POST", path, body)
                response = connection.getresponse()
                content = response.read()
                if response.status != status:
                    raise RuntimeError(f"{path} gave {response.status}: {content[:200]!r}")

    def load(requests: Sequence[Request]) -> None:
        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(client, [iter(requests)] * clients))

    command = [sys.executable, "-m", "ifisl_fast", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = urlsplit(process.stdout.readline().strip()).netloc
            yield load, psutil.Process(process.pid)
        finally:
            process.terminate()


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def on_threads(work: Callable[[bytes], object], photos: Sequence[bytes]) -> None:
    with ThreadPoolExecutor(default_threads()) as pool:
        list(pool.map(work, photos))


def throughput(load: Load, photo: bytes, requests: int, turns: int) -> Iterator[list[str]]:
    for path, (preset, task, share) in CASES.items():
        count, work = max(1, round(share * requests)), partial(render, Detector(preset, threads=1), task=task)
        rivals = partial(on_threads, work, [photo] * count), partial(load, [(path, photo, 200)] * count)
        _, *times = ([seconds(rival) for rival in rivals] for _ in range(1 + turns))  # the first warms up
        rates = (f"{count / median(column):.1f}" for column in zip(*times, strict=True))
        yield [path, *rates, f"{median(direct / served for direct, served in times):.0%}"]


def memory(load: Load, process: psutil.Process, photo: bytes, requests: int) -> Iterator[list[str]]:
    """Every route, with many sizes. One request in ten is refused."""
    mix = [(f"/crop?size={100 + 7 * step}x200", photo, 200) for step in range(23)]
    mix += [("/map", photo, 200), ("/locate", photo, 200)] * 10
    mix += [("/cutout", photo, 200), ("/api/remove", photo, 200)] + [("/crop", photo[:2000], 400)] * 5
    step = requests // CHECKPOINTS
    for done in range(step, requests + 1, step):
        load([mix[7 * index % len(mix)] for index in range(done - step, done)])
        yield [f"{done:,}", f"{process.memory_info().rss / 1e6:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photo", type=Path, default=PHOTO)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=400, help="in each turn")
    parser.add_argument("--turns", type=int, default=3, help="0 leaves throughput out")
    parser.add_argument("--memory-requests", type=int, default=10_000, help="0 leaves memory out")
    options = parser.parse_args()

    photo = options.photo.read_bytes()
    with service(options.clients) as (load, process):
        if options.turns:
            title = f"Images a second, with {options.clients} clients and {default_threads()} threads"
            rows = throughput(load, photo, options.requests, options.turns)
            print_table(title, ["", "render", "service", "share"], rows)
        if options.memory_requests >= CHECKPOINTS:
            rows = memory(load, process, photo, options.memory_requests)
            print_table("The service's memory", ["requests", "MB"], rows)


if __name__ == "__main__":
    main()
