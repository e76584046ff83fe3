"""Drawn hair and fur, whose alpha is exact."""

import cv2
import numpy as np

from ifisl_fast.export.ops import Array

from ..grounds import Random
from ..photos import resize
from .layers import layer_of, nearby_colours, over, times

_POINTS = 10  # of a strand
_SHIFT = 3  # bits of a drawn point's fraction


def _outline(alpha: Array, random: Random) -> tuple[Array, Array]:
    """Points (x + iy) on a part of the outline, often the top, and the outward direction at each."""
    smooth = cv2.blur(cv2.blur(alpha, (15, 15)), (15, 15))
    y, x = np.nonzero(cv2.Canny(np.uint8(smooth > 0.5) * 255, 50, 100))
    outward = -(cv2.Sobel(smooth, -1, 1, 0)[y, x] + 1j * cv2.Sobel(smooth, -1, 0, 1)[y, x])
    along = y if random.random() < 0.6 else ((x + 1j * y) * np.exp(1j * random.uniform(0, 6.3))).real
    part = np.argsort(along)[: round(len(y) * min(1, random.uniform(0.35, 1.3)))]
    return (x + 1j * y)[part], np.exp(1j * np.angle(outward[part]))


def _locks(roots: Array, outward: Array, style: str, length: float, random: Random) -> Array:
    """Strands [N, points] in locks that bend together."""
    locks, each, lean, bend = {
        "fur": (len(roots) / length * random.uniform(1, 4), 7, random.uniform(0, 1.1), 0.12),
        "hair": (len(roots) / length * random.uniform(0.7, 3), 12, random.uniform(1, 1.5), 0.1),
        "curls": (len(roots) / length * random.uniform(2, 5), 5, random.uniform(0, 1.2), 0.6),
        "strays": (random.uniform(3, 25), 1, random.uniform(0.5, 1.4), 0.25),
    }[style]
    chosen = random.integers(len(roots), size=int(locks) + 1)
    normal, count = outward[chosen, None, None], len(chosen)
    downwards = np.where(normal.real > 0, 1, -1)
    turns = random.normal(0, bend, (count, 1, 1)) + random.normal(0, bend, (count, 1, _POINTS))
    turns = turns + random.normal(0, random.uniform(0.1, 0.7) * bend, (count, each, _POINTS))
    angles = downwards * (lean + random.normal(0, 0.2, (count, 1, 1))) + turns.cumsum(2)
    steps = (
        length / _POINTS * random.uniform(0.5, 1.3, (count, 1, 1)) * random.uniform(0.5, 1, (count, each, 1))
    )
    scatter = random.normal(0, min(0.15 * length, 4), (count, each, 2)).view(complex)
    gather = 1 - random.uniform(-0.5, 0.9) * np.linspace(0, 1, _POINTS)
    start = roots[chosen, None, None] - normal * min(0.35 * length, random.uniform(2, 10))
    return (start + scatter * gather + (normal * steps * np.exp(1j * angles)).cumsum(2)).reshape(-1, _POINTS)


def _drawn(strands: Array, side: int, width: int) -> Array:
    """Each is thinner towards its tip."""
    canvas = np.zeros((2 * side, 2 * side), np.uint8)
    points = np.int32(np.stack([strands.real, strands.imag], axis=2) * 2 ** (_SHIFT + 1))
    cv2.polylines(canvas, points, False, 170, 1, cv2.LINE_AA, _SHIFT)
    cv2.polylines(canvas, points[:, :7].copy(), False, 255, width, cv2.LINE_8, _SHIFT)
    return resize(canvas, side, side) / np.float32(255)


def _streaks(root: tuple[Array, Array], size: float, random: Random) -> Array:
    """Noise that changes along the outline, and not across it."""
    noise = random.standard_normal((256, 256), np.float32)
    return cv2.remap(noise, root[0] / size, root[1] / size, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)


def with_down(layer: Array, random: Random) -> Array:
    """Fur too fine for single strands: the alpha fades out over some pixels, in streaks."""
    side, alpha = len(layer), layer[..., 3].copy()
    length = np.exp(random.uniform(np.log(4), np.log(36)))
    inside = np.uint8(alpha > 0.5)
    if not 0 < inside.mean() < 1:
        return layer
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 5) - cv2.distanceTransform(1 - inside, cv2.DIST_L2, 5)
    smooth = cv2.blur(cv2.blur(depth, (21, 21)), (21, 21))
    inward = cv2.Sobel(smooth, -1, 1, 0) + 1j * cv2.Sobel(smooth, -1, 0, 1)

    def wandering(cells: int) -> Array:
        return cv2.resize(
            random.standard_normal((cells, cells), np.float32), (side, side), interpolation=cv2.INTER_CUBIC
        )

    lean = random.normal(0, 0.4) + 0.3 * wandering(12)
    to_root = -smooth * inward / (np.abs(inward) + 1e-3) * (1 + 1j * lean)
    y, x = np.indices((side, side), np.float32)
    root = np.float32(x + to_root.real), np.float32(y + to_root.imag)
    fine, locks = _streaks(root, random.uniform(1, 2.2), random), _streaks(root, random.uniform(3, 9), random)
    reach = length * (random.uniform(0.3, 1) + 0.4 * wandering(4)).clip(0.03, 1.3)
    ramp = depth / reach + random.uniform(0.05, 0.2) * fine + random.uniform(0.04, 0.2) * locks
    soft = ((ramp + 0.7).clip(0, 1) ** random.uniform(1, 2.2)).astype(np.float32)
    blend = (depth / 4).clip(0, 1)[..., None]
    colours = blend * layer[..., :3] + (1 - blend) * nearby_colours(layer)
    sheen = (
        1
        + random.uniform(0, 0.12) * (fine + locks) * (1.5 - depth / reach).clip(0, 1)
        + random.normal(0.05, 0.12) * (1 - soft)
    )
    return layer_of((colours * sheen[..., None]).clip(0, 255), soft)


def with_strands(layer: Array, random: Random) -> Array:
    """The square layer, with hair or fur in about its own colours."""
    roots, outward = _outline(layer[..., 3].copy(), random)
    if len(roots) < 50:
        return layer
    style = random.choice(["fur", "fur", "hair", "hair", "curls"])
    length = np.exp(random.uniform(*np.log({"fur": (8, 45), "hair": (40, 150), "curls": (15, 70)}[style])))
    colours, contrast = nearby_colours(layer), random.uniform(0.08, 0.35)
    if random.random() < 0.5:  # under real hair there is no hard outline
        region = np.zeros(layer.shape[:2], np.float32)
        region[roots.imag.astype(int), roots.real.astype(int)] = 1
        region = cv2.blur(cv2.dilate(region, np.ones((19, 19), np.uint8)), (11, 11))
        fading = cv2.blur(layer[..., 3].copy(), (int(random.integers(4, 12)),) * 2)
        layer = times(layer, 1 - region * (2 - 2 * fading).clip(0, 1))
    faint = random.random() < 0.5  # strands thinner than a pixel, and so more of them
    for kind in [style] * (6 if faint else 3) + ["strays"] * random.choice([0, 1, 1, 3]):
        strands = _locks(
            roots, outward, kind, random.uniform(30, 110) if kind == "strays" else length, random
        )
        width, opacity = (
            (1, random.uniform(0.15, 0.5))
            if faint
            else (int(random.choice([1, 1, 2, 3])), random.uniform(0.5, 1))
        )
        alpha = opacity * _drawn(strands, len(layer), width)
        lit = colours * np.exp(random.normal(0, contrast)) + random.exponential(40 * contrast)
        layer = over(layer_of(lit.clip(0, 255), alpha), layer)
    return layer
