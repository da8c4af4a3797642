"""Random configs for transformers' image processors, timm and open_clip, with small sizes."""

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


def square(length: int) -> Config:
    return {"height": length, "width": length}


def own_settings(rng: Random, name: str) -> Config:
    """Small values for the keys that only the classes with tiles or a budget of patches have."""
    tile, flag = side(rng), pick(rng, True, True, False)
    grids = rng.integers(1, 5, (6, 2)) * tile + pick(rng, 0, 0, 5)
    smaller: dict[str, Config] = {
        "Aria": {"max_image_size": 490, "min_image_size": pick(rng, 20, 336)},
        "Cohere2Vision Llama4 Mllama DeepseekVL Janus": {"size": square(tile)},
        "Donut": {
            "do_align_long_axis": flag,
            "size": pick(rng, [tile, 50], square(tile), [50, 70]),
        },
        "Emu3": {"min_pixels": tile**2, "max_pixels": 5 * tile**2},
        "Gemma3": {
            "do_pan_and_scan": flag,
            "pan_and_scan_min_crop_size": pick(rng, 1, 8, 20),
            "pan_and_scan_max_num_crops": pick(rng, 2, 4, 7),
            "pan_and_scan_min_ratio_to_activate": pick(rng, 1.0, 1.2, 2.0),
        },
        "Gemma4 Gemma4Unified": {"max_soft_tokens": pick(rng, 70, 140), "patch_size": 2},
        "Glmga": {"patch_expand_factor": pick(rng, 1, 2)},
        "GotOcr2 GraniteDocling": {"crop_to_patches": flag, "min_patches": pick(rng, 1, 2)},
        "Idefics2": {"do_image_splitting": flag},
        "Idefics3 SmolVLM": {
            "size": {"longest_edge": pick(rng, 3 * tile, 4 * tile, 100)},
            "max_image_size": {"longest_edge": tile},
            "do_image_splitting": flag,
            "return_row_col_info": pick(rng, True, False),
        },
        "Kimi_K25": {"size": {"max_height": tile, "max_width": tile}, "max_patches": 20 * tile},
        "Lfm2Vl": {
            "encoder_patch_size": 4,
            "tile_size": pick(rng, 16, 32),
            "min_image_tokens": pick(rng, 2, 8),
            "max_image_tokens": pick(rng, 16, 40),
            "use_thumbnail": flag,
            "return_row_col_info": pick(rng, True, False),
        },
        "Llama4": {"resize_to_max_canvas": not flag},
        "LlavaNext": {
            "size": {"shortest_edge": tile},
            "crop_size": square(tile),
            "image_grid_pinpoints": grids.tolist(),
        },
        "LlavaOnevision": {"size": square(tile), "image_grid_pinpoints": grids.tolist()},
        "Mllama": {"max_image_tiles": pick(rng, 2, 4, 6)},
        "Phi4Multimodal": {"size": square(tile), "dynamic_hd": pick(rng, 4, 12, 36)},
        "Siglip2": {"max_num_patches": pick(rng, 16, 49, 256)},
    }
    chosen = [settings for names, settings in smaller.items() if name in names.split()]
    return {key: value for settings in chosen for key, value in settings.items()}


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
    return config | own_settings(rng, name)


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
        {"merge_size": 2, "min_pixels": pick(rng, 200, 200, 7000), "max_pixels": 5000},
        {"rescale_offset": True, "rescale_factor": 1 / 127.5},
        {"include_top": False},
        {"do_flip_channel_order": False},
        {"image_size": side(rng)},
        {"do_thumbnail": False},
        {"do_image_splitting": False},
        {"max_patches": pick(rng, 1, 5, 40)},
        {"min_tiles": 1, "max_tiles": pick(rng, 1, 3, 12)},
        {"min_size": pick(rng, 1, 80)},
        {"pooling_kernel_size": pick(rng, 1, 2)},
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


def open_clip(rng: Random) -> Config:
    height = side(rng)
    settings = {
        "interpolation": pick(rng, "bilinear", "bicubic"),
        "resize_mode": pick(rng, "shortest", "squash", "longest"),
        "fill_color": pick(rng, 0, 114),
        "mean": colour(rng),
        "std": colour(rng),
    }
    vision = {"image_size": pick(rng, height, [height, side(rng)]), "patch_size": 8}
    vision |= {"layers": 1, "width": 8, "head_width": 8}
    text = {"context_length": 4, "vocab_size": 8, "width": 8, "heads": 1, "layers": 1}
    return {
        "model_cfg": {"embed_dim": 8, "vision_cfg": vision, "text_cfg": text},
        "preprocess_cfg": {key: value for key, value in settings.items() if rng.random() < 0.8},
    }
