"""The promises of docs/services.md. Most need a process of their own."""

import os
import platform
import shutil
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ifisl_fast
from ifisl_fast import Detector, models

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import os, sys, time, numpy as np
photo = np.load(sys.argv[1])
def megabytes(field="VmRSS"):
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith(field)) / 1e3
def threads():
    return len(os.listdir("/proc/self/task"))
"""


@pytest.fixture
def run(photo, tmp_path, detector):
    """Runs a script, which must end well and silently."""
    np.save(tmp_path / "photo.npy", photo)

    def run(script, *arguments, prefix=(), **environment):
        (tmp_path / "script.py").write_text(PRELUDE + textwrap.dedent(script))
        command = [*prefix, sys.executable, tmp_path / "script.py", tmp_path / "photo.npy", *arguments]
        env = {name: str(value) for name, value in (os.environ | environment).items() if value is not None}
        done = subprocess.run(
            command, env=env, capture_output=True, text=True, timeout=900 if prefix else 200
        )
        assert done.returncode == 0, done.stderr
        assert prefix or done.stdout + done.stderr == ""

    return run


def test_eight_threads_get_one_threads_bytes(detector, photo):
    images = [np.roll(photo, 17 * k, axis=1)[k:] for k in range(16)]
    expected = [detector.detect(image) for image in images] * 4
    for function in (detector.detect, ifisl_fast.detect):
        with ThreadPoolExecutor(8) as pool:
            for ours, theirs in zip(pool.map(function, images * 4), expected, strict=True):
                np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("options", [{}, {"preset": "quality"}, {"backbone": "vgg16"}], ids=str)
def test_the_thread_count_does_not_matter(photo, options):
    one, three = (Detector(**options, threads=threads).detect(photo) for threads in (1, 3))
    assert np.abs(one - three).mean() < 1 / 255


@pytest.mark.parametrize(
    ("groups", "files", "cpus"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "200000 100000"}, 2),
        ("0::/a", {"a/cpu.max": "max 100000"}, np.inf),
        (
            "3:cpuset:/x\n2:cpu,cpuacct:/docker/1",
            {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"},
            0.5,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, np.inf),
    ],
)
def test_cgroup_quotas(tmp_path, internals, groups, files, cpus):
    for name, text in {
        "proc/self/cgroup": groups,
        **{f"sys/fs/cgroup/{k}": v for k, v in files.items()},
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert internals.cgroup_quota(str(tmp_path)) == cpus


def test_import_is_inert_and_affinity_sets_the_threads(run):
    run("""
        before = threads()
        import ifisl_fast
        assert threads() == before and "onnxruntime" not in sys.modules
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        assert ifisl_fast.Detector().threads == 1
        ifisl_fast.detect(photo)
        assert threads() == before
        assert not {"onnx", "huggingface_hub", "pyvips", "matplotlib", "torch"} & set(sys.modules)
    """)


def test_an_idle_detector_uses_no_cpu(run):
    run("""
        import ifisl_fast
        detector = ifisl_fast.Detector(threads=2)
        time.sleep(0.5)
        detector.detect(photo)
        start = time.process_time()
        time.sleep(0.5)
        assert time.process_time() - start < 0.01
    """)


def test_a_model_path_leaves_home_empty_and_opens_no_socket(run, tmp_path):
    (home := tmp_path / "home").mkdir()
    unset = dict.fromkeys(["ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "IFISL_FAST_CACHE", "CI"])
    script = """
        sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(3))
        import ifisl_fast
        ifisl_fast.detect(photo, model=sys.argv[2])
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        assert not any("socket" in os.path.realpath(f"/proc/self/fd/{fd}") for fd in range(3, 64))
    """
    run(script, models.cached_model("fast"), HOME=home, **unset)
    assert not list(home.iterdir())


def test_fork_while_other_threads_detect(run):
    run("""
        import threading, warnings, ifisl_fast
        warnings.simplefilter("ignore", DeprecationWarning)
        detector = ifisl_fast.Detector(threads=2)
        expected, stop = detector.detect(photo), threading.Event()
        def keep_busy():
            while not stop.is_set():
                detector.detect(photo)
        busy = [threading.Thread(target=keep_busy) for _ in range(3)]
        for thread in busy:
            thread.start()
        try:
            for attempt in range(6):
                if (child := os.fork()) == 0:
                    if attempt % 2:
                        assert (detector.detect(photo) == expected).all()
                        assert len(list(detector.detect_many([photo] * 3))) == 3
                    del detector
                    sys.exit(0)  # with the interpreter's whole clean-up
                assert os.waitpid(child, 0)[1] == 0
        finally:
            stop.set()
    """)


@pytest.mark.parametrize("start", ["fork", "forkserver", "spawn"])
def test_process_pools(run, start):
    script = """
        import multiprocessing, ifisl_fast
        if __name__ == "__main__":
            detector = ifisl_fast.Detector(threads=2)
            expected = detector.detect(photo)
            with multiprocessing.get_context(sys.argv[2]).Pool(2) as pool:
                assert (np.stack(pool.map(detector.detect, [photo] * 4)) == expected).all()
    """
    run(script, start)


@pytest.mark.parametrize(
    "call",
    [
        "detector.detect(photo)",
        "detector.analyze(sys.argv[2]).cutout()",
        "stream.analyze(photo).stages",
        "list(detector.detect_many([photo] * 3))",
        "detector._jobs.model.session(0, next(counts))",
    ],
)
def test_exit_while_daemon_threads_detect(run, photo_path, call):
    script = f"""
        import itertools, threading, ifisl_fast
        detector = ifisl_fast.Detector(threads=2)
        stream, counts, started = detector.stream(0.5), itertools.count(3), threading.Event()
        def serve():
            while True:
                {call}
                started.set()
        for _ in range(3):
            threading.Thread(target=serve, daemon=True).start()
        started.wait()
    """
    run(script, photo_path)


def test_a_hosts_exit_handler_may_wait_for_a_daemon_threads_detections(run):
    run("""
        import atexit, queue, threading
        work = queue.Queue()
        atexit.register(lambda: (work.put(photo), work.join(), detector.detect(photo)))
        import ifisl_fast
        detector = ifisl_fast.Detector(threads=2)
        def serve():
            while True:
                assert len(list(detector.detect_many([work.get()] * 2))) == 2
                work.task_done()
        threading.Thread(target=serve, daemon=True).start()
    """)


def test_the_burst_limit_follows_affinity(run):
    run("""
        from concurrent.futures import ThreadPoolExecutor
        import ifisl_fast
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        detector, running, most = ifisl_fast.Detector(), [], []
        def counted(*request, run=detector._jobs.model.run):
            running.append(request)
            time.sleep(0.005)
            most.append(len(running))
            running.pop()
            return run(*request)
        detector._jobs.model.run = counted
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(detector.locate, [photo] * 16))
        assert max(most) == 1
    """)


def test_ctrl_c_stops_an_endless_batch(run):
    run("""
        import itertools, signal, threading, ifisl_fast
        maps = ifisl_fast.Detector(threads=2).detect_many(itertools.repeat(photo))
        next(maps)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            for _ in maps:
                pass
        except KeyboardInterrupt:
            maps.close()
        assert not any(thread.name.startswith("ifisl_fast") for thread in threading.enumerate())
    """)


def test_memory_under_a_burst_and_after_a_huge_image(run):
    run("""
        from concurrent.futures import ThreadPoolExecutor
        import ifisl_fast
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        large = photo.repeat(4, 0).repeat(4, 1)
        for image in (photo, large, photo):
            ifisl_fast.detect(image)
        assert megabytes("VmHWM") < 200
        before = megabytes()
        ifisl_fast.detect(large.repeat(5, 0).repeat(5, 1))
        assert megabytes() < before + 10
        with ThreadPoolExecutor(32) as pool:
            list(pool.map(lambda image: ifisl_fast.detect(image).max(), [photo] * 200))
        assert megabytes() < before + 60
    """)


@pytest.mark.slow
def test_memory_is_steady_over_5000_images(run):
    run("""
        import ifisl_fast
        source, random = photo.repeat(3, 0).repeat(3, 1), np.random.default_rng(0)
        for count in range(1, 5001):
            ifisl_fast.detect(source[: random.integers(16, 900), : random.integers(16, 1350)])
            if count == 500:
                before = megabytes()
        assert megabytes() < before + 10
        assert megabytes("VmHWM") < 200
    """)


@pytest.mark.slow
def test_a_200_megapixel_array(run):
    run("""
        import ifisl_fast
        image = photo.repeat(39, 0).repeat(38, 1)
        saliency = ifisl_fast.detect(image)
        assert saliency.size > 200e6
        assert megabytes("VmHWM") < 1.2 * (image.nbytes + saliency.nbytes) / 1e6
        assert np.abs(saliency[19::39, 19::38] - ifisl_fast.detect(photo)).mean() < 0.03
    """)


@pytest.mark.slow
@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user"
)
@pytest.mark.usefixtures("internals")
@pytest.mark.parametrize(("cpu", "kernels"), [("Haswell", "avx2"), ("Nehalem", "baseline")])
@pytest.mark.parametrize("name", ["fast", "quality", "vgg16"])
def test_cpus_without_vnni_or_avx(run, photo, tmp_path, cpu, kernels, name):
    model = models.cached_model(name)
    np.save(tmp_path / "native.npy", Detector(model=model).detect(photo))
    script = """
        import ifisl_fast
        assert ifisl_fast._core.internals.instruction_set() == sys.argv[4]
        difference = np.abs(ifisl_fast.detect(photo, model=sys.argv[2]) - np.load(sys.argv[3])).mean()
        assert difference < 1 / 255, difference
    """
    run(
        script,
        model,
        tmp_path / "native.npy",
        kernels,
        prefix=("qemu-x86_64", "-cpu", cpu),
        OPENBLAS_CORETYPE=None,
    )
