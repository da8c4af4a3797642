"""Random configs for transformers' image processors and for timm, with small sizes."""

from typing import Any, TypeVar

import numpy as np

Config = dict[str, Any]
Random = np.random.Generator
Choice = TypeVar("Choice")


def pick(rng: Random, *choices: Choice) -> Choice:
    return choices[int(rng.integers(len(choices)))]


def side(rng: Random) -> int:
    return int(rng.integers(17, 64))


def colour(rng: Random) -> list[float]:
    return [round(float(number), int(rng.integers(2, 9))) for number in rng.uniform(0.1, 0.9, 3)]


def size_like(rng: Random, keys: list[str], in_pixels: bool = False) -> Config:
    """Each further key gets a larger number, as a cap or an upper bound needs."""
    first = side(rng) ** 2 // 3 if in_pixels else side(rng)
    second = int(first * rng.uniform(1, 8 if in_pixels else 2.5))
    ordered = sorted(keys, key=lambda key: key.startswith(("long", "max_p")))
    return dict(zip(ordered, (first, second), strict=False))


def usual(rng: Random, name: str, defaults: Config) -> Config:
    """The class as its models use it, only smaller. halfpix must take this."""
    config: Config = {"image_processor_type": f"{name}ImageProcessor"}
    in_pixels = "merge_size" in defaults or "spatial_factor" in defaults
    for key in ("size", "crop_size"):
        if defaults.get(key):
            config[key] = size_like(rng, list(defaults[key]), in_pixels)
    if defaults.get("pad_size"):
        config["pad_size"] = dict.fromkeys(("height", "width"), max(config["size"].values()) + 3)
    for key in ("size_divisor", "patch_size", "spatial_factor", "ensure_multiple_of"):
        if key in defaults and name != "PPLCNet":
            config[key] = pick(rng, 3, 5, 7) if key == "ensure_multiple_of" else pick(rng, 2, 4, 7)
    if "keep_aspect_ratio" in defaults:
        config["keep_aspect_ratio"] = pick(rng, True, True, False)
    if "resize_short" in defaults:
        config["resize_short"] = side(rng)
    if "apply_ocr" in defaults:
        config["apply_ocr"] = False
    if defaults["resample"] == 1:  # Lanczos, which `unusual` tries
        config["resample"] = 3
    return config


def unusual(rng: Random, name: str, defaults: Config) -> Config:
    """The class with a few settings changed. halfpix may refuse this, but must not get it wrong."""
    forms = ["height width", "shortest_edge", "longest_edge", "shortest_edge longest_edge"]
    size = size_like(rng, pick(rng, *forms, "max_height max_width").split())
    changes: list[Config] = [
        {"size": size},
        {"size": side(rng)},
        {"size": [side(rng), side(rng)]},
        {"size": side(rng), "max_size": 70},
        {"size": side(rng), "default_to_square": pick(rng, True, False)},
        {"do_resize": False},
        {"resample": pick(rng, 0, 1, 2, 3)},
        {"resample": pick(rng, 0, 1, 2, 3, 4, None)},
        {"do_center_crop": pick(rng, True, True, False), "crop_size": side(rng)},
        {"do_rescale": False},
        {"rescale_factor": pick(rng, 1 / 127.5, 1 / 256, 0.0078, 0.00392156862)},
        {"do_normalize": pick(rng, True, False), "image_mean": 0.4, "image_std": 0.3},
        {"do_normalize": True, "image_mean": colour(rng), "image_std": colour(rng)},
        {"do_pad": pick(rng, True, False)},
        {"do_pad": pick(rng, True, False), "pad_size": {"height": 170, "width": 181}},
    ]
    own: list[Config] = [
        {"crop_pct": pick(rng, 0.8, 0.95, 1.0, 1.15)},
        {"size_divisor": pick(rng, 0, 1, 5), "do_pad": True},
        {"ensure_multiple_of": pick(rng, 2, 14), "do_resize": True},
        {"merge_size": pick(rng, 1, 3), "temporal_patch_size": pick(rng, 1, 3)},
        {"merge_size": 2, "min_pixels": 200, "max_pixels": 5000},
        {"rescale_offset": True, "rescale_factor": 1 / 127.5},
        {"include_top": False},
        {"do_flip_channel_order": False},
        {"image_size": side(rng)},
    ]
    changes += [change for change in own if next(iter(change)) in defaults] * 3
    changes += [{"rescale": False}] * 2 * (name == "OwlViT")
    changes += [{pick(rng, *sorted(defaults.keys() - {"image_processor_type"})): None}] * 6
    config = usual(rng, name, defaults)
    for _ in range(rng.integers(1, 4)):
        config |= pick(rng, *changes)
    return config


def timm(rng: Random) -> Config:
    height = side(rng)
    settings = {
        "input_size": [3, height, pick(rng, height, side(rng))],
        "interpolation": pick(rng, "nearest", "bilinear", "bicubic", "lanczos"),
        "crop_pct": pick(rng, 0.875, 0.9, 0.95, 1.0, 1.15),
        "crop_mode": pick(rng, "center", "squash", "border"),
        "mean": colour(rng),
        "std": colour(rng),
    }
    return {"architecture": "resnet18", "pretrained_cfg": settings}
