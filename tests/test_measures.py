"""S-measure, E-measure, weighted F and max mean F against PySODMetrics; and each image's own scores."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ifisl_fast.cli import main
from ifisl_fast.evaluation import MEASURES, Scores, matching, read_map, read_mask, stray
from tests.scenes import disc
from tests.test_evaluation import random_case, summary

pytestmark = pytest.mark.filterwarnings("ignore:This class will be removed")


def assert_agrees(cases, tolerance):
    """Each case is a map and a mask in 0..255."""
    oracle = pytest.importorskip("py_sod_metrics")
    theirs = oracle.Fmeasure(), oracle.WeightedFmeasure(), oracle.Smeasure(), oracle.Emeasure()
    scores = Scores()
    for levels, mask in cases:
        scores.add(levels, mask)
        for measure in theirs:
            measure.step(levels, mask)
    results = {name: value for measure in theirs for name, value in measure.get_results().items()}
    expected = {
        "max_mean_f": results["fm"]["curve"].max(),
        "weighted_f": results["wfm"],
        "s_measure": results["sm"],
        "max_e": results["em"]["curve"].max(),
        "mean_e": results["em"]["curve"].mean(),
        "adaptive_e": results["em"]["adp"],
    }
    ours = scores.summary()
    assert {name: getattr(ours, name) for name in expected} == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("step", [15, pytest.param(1, marks=pytest.mark.slow)])
def test_the_maps_of_dss(data, step):
    files = matching(data / "sod/masks", data / "sod/dss-maps")[::step]
    assert_agrees(((read_map(saved), read_map(mask)) for mask, saved in files), 1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_random_maps_of_any_contrast(seed):
    cases = [random_case(seed), random_case(seed + 10)]
    assert_agrees([(levels // (1 + seed) + 9 * seed, mask * np.uint8(255)) for levels, mask in cases], 1e-6)


@pytest.mark.parametrize("mask", [disc(0, 0, 0), disc(9, 9, 1), disc(60, 70, 30), disc(0, 0, 999)])
def test_flat_perfect_inverted_and_noisy_maps(mask):
    truth = mask * np.uint8(255)
    noise = np.random.default_rng(0).integers(256, size=mask.shape, dtype=np.uint8)
    for levels in (truth, ~truth, noise, np.zeros_like(truth), np.full_like(truth, 255)):
        assert_agrees([(levels, truth)], 1e-6)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (30, 40)])
def test_a_perfect_map_of_an_object_in_the_last_corner(shape):
    """Some of the S-measure's blocks are then empty."""
    mask = np.zeros(shape, bool)
    mask[-1, -1] = True
    result = summary((mask, mask))
    assert (result.s_measure, result.weighted_f, result.max_mean_f) == pytest.approx((1, 1, 1))


def test_stray_is_the_median_of_the_images_with_an_object():
    cases, empty = [random_case(seed) for seed in range(2)], np.zeros((9, 9), bool)
    result = summary(*cases, (cases[0][1], cases[0][1]), (~empty, empty))
    assert result.stray == pytest.approx(min(stray(*case) for case in cases))
    assert result.clean == pytest.approx(1 / 3)
    assert summary((empty, empty)).stray is None


def test_the_command_lists_each_image_with_the_worst_first(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, shift in {"a": 10, "b": 0, "c": 40}.items():
        for folder, mask in {"masks": disc(99, 99, 50), "maps": disc(99, 99 + shift, 50)}.items():
            Path(folder).mkdir(exist_ok=True)
            Image.fromarray(mask).save(f"{folder}/{name}.png")
    assert main(["evaluate", ".", "--maps", "maps", "--per-image", "-"]) == 0
    lines, table = capsys.readouterr()
    records = [json.loads(line) for line in lines.splitlines()]
    assert [Path(record["image"]).stem for record in records] == ["c", "a", "b"]
    worst = summary((read_map("maps/c.png"), read_mask("masks/c.png")))
    assert all(records[0][name] == getattr(worst, name) for name in MEASURES)
    assert f"S-measure   {np.mean([record['s_measure'] for record in records]):.4f}" in table
    assert main(["evaluate", ".", "--maps", "maps", "--per-image", "maps/a.png"]) == 1
    assert main(["evaluate", ".", "--maps", "maps", "--per-image", "x.json", "--json", "x.json"]) == 1
