"""Compares `preset --from` with transformers and timm, for the classes of docs/matching.md."""

import io
import json
import re
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from hashlib import sha256, shake_128
from pathlib import Path
from typing import Any

import numpy as np
import timm.data
import torch
import transformers
from benchmark.arrays import Array
from huggingface_hub import snapshot_download
from PIL import Image
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

from . import model_configs
from .model_configs import Config, Random
from .pictures import picture
from .presets import write_jpeg
from .program import PROGRAM, ROOT

PUBLISHED = [
    "google/vit-base-patch16-224",
    "facebook/dinov2-small",
    "facebook/detr-resnet-50",
    "microsoft/resnet-50",
    "timm/resnet50.a1_in1k",
]
BACKENDS = {"torchvision": [], "pil": ["--exact", "pillow"]}
BOUNDS = {"DINOv3ViTImageProcessor": 1e-4}  # it resizes floats
USUAL_CONFIGS, UNUSUAL_CONFIGS, IMAGES_PER_UNUSUAL = 5, 30, 4

Reference = Callable[[Image.Image], Array]


def listed_classes() -> list[str]:
    page = (ROOT / "docs" / "matching.md").read_text()
    table = page.partition("| Classes |")[2].partition("\n\n")[0]
    return re.findall(r"\w+", " ".join(row.split("|")[1] for row in table.splitlines()[2:]))


def backends_of(name: str) -> list[str]:
    return list(BACKENDS) if hasattr(transformers, f"{name}ImageProcessorPil") else ["torchvision"]


def write_png(rng: Random, number: int) -> Path:
    """Most have sides of up to 300. One in ten is tiny, and one in ten a strip."""
    width, height = (int(side) for side in 300 ** rng.uniform(0.4, 1, 2))
    if number % 10 == 8:
        width, height = (int(side) for side in rng.integers(1, 8, 2))
    elif number % 10 == 9:
        width, height = rng.permutation([rng.integers(1, 9), rng.integers(200, 900)]).tolist()
    path = Path(f"{number}.png")
    picture(rng, width, height).convert(["RGB", "L", "RGB", "P", "RGBA"][number % 7 % 5]).save(path)
    return path


def save(files: dict[str, Config]) -> Path:
    folder = Path("model")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, config in files.items():
        (folder / name).write_text(json.dumps(config))
    return folder


def preset(folder: Path, backend: str, *words: str) -> subprocess.CompletedProcess[str]:
    command = [str(PROGRAM), "preset", "--from", str(folder), *BACKENDS[backend], *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def transformers_reference(folder: Path, backend: str) -> Reference:
    processor: Any = transformers.AutoImageProcessor.from_pretrained(folder, backend=backend)
    processor.apply_ocr = False  # LayoutLM's, which needs Tesseract and leaves the pixels alone

    def reference(image: Image.Image) -> Array:
        result = processor(image, return_tensors="pt")
        pixels = np.asarray(result if torch.is_tensor(result) else result["pixel_values"])
        return pixels[0] if pixels.ndim == 4 else pixels

    return reference


def timm_reference(folder: Path, backend: str) -> Reference:
    settings = json.loads((folder / "config.json").read_text())["pretrained_cfg"]
    transform = timm.data.create_transform(**timm.data.resolve_data_config({}, settings))
    return lambda image: np.asarray(transform(image))


def agrees(got: Array, want: Array, bound: float) -> bool:
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return False
    return bool(abs(got - want).max() <= bound) if bound else got.tobytes() == want.tobytes()


def compare(
    load: Callable[[Path, str], Reference], folder: Path, backend: str, images: list[Path]
) -> Counter[str]:
    """Counts the images that are the `same`, that are `wrong`, and that the library `rejects`."""
    try:
        reference = load(folder, backend)
    except (AttributeError, TypeError, ValueError):
        return Counter(rejects=len(images))
    settings = " ".join(path.read_text() for path in folder.glob("*.json"))
    bound = max((BOUNDS[name] for name in BOUNDS if name in settings), default=0)
    shutil.rmtree("results", ignore_errors=True)
    preset(folder, backend, "-j", "1", "-o", "results/", *map(str, images))
    counts: Counter[str] = Counter()
    for path in images:
        image = Image.open(path).convert("RGB")
        try:
            want = reference(image)
        except Exception:  # it has many ways to fail on a side of 0, or a size in the wrong form
            counts["rejects"] += 1
            continue
        result = Path("results", path.stem + ".npy")
        right = result.exists() and agrees(np.load(result), want, bound)
        if not right and not counts["wrong"]:
            print(f"       {backend} differs at {image.width}x{image.height}: {settings:.600}")
        counts["same" if right else "wrong"] += 1
    return counts


def prints_same_chain(folder: Path, backend: str, image: Path) -> bool:
    chain = shlex.split(preset(folder, backend, "--print").stdout)[1:]
    results = [
        subprocess.check_output([str(PROGRAM), *words, str(image), "-f", "npy", "-o", "-"])
        for words in (chain, ["preset", "--from", str(folder), *BACKENDS[backend]])
    ]
    return agrees(np.load(io.BytesIO(results[0])), np.load(io.BytesIO(results[1])), 0)


def report(what: str, counts: Counter[str], ok: bool = True) -> bool:
    ok = ok and counts["same"] > counts["rejects"] and not counts["wrong"]
    tally = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
    print(f"{'ok' if ok else 'FAILED':6} {what}: {tally}", flush=True)
    return ok


def check_class(name: str, backend: str, images: list[Path]) -> bool:
    rng = np.random.default_rng(list(name.encode()))
    full_name = f"{name}ImageProcessor"
    defaults = getattr(transformers, full_name)().to_dict()
    bare: Config = {"image_processor_type": full_name}
    if defaults["resample"] == 1 and backend != "pil":
        bare["resample"] = 3
    folder = save({"preprocessor_config.json": bare})
    counts = compare(transformers_reference, folder, backend, images[:3])
    ok = prints_same_chain(folder, backend, images[0])
    for part in range(USUAL_CONFIGS):
        folder = save({"preprocessor_config.json": model_configs.usual(rng, name, defaults)})
        counts += compare(transformers_reference, folder, backend, images[part::USUAL_CONFIGS])
    for _ in range(UNUSUAL_CONFIGS):
        folder = save({"preprocessor_config.json": model_configs.unusual(rng, name, defaults)})
        some = [images[i] for i in rng.choice(len(images), IMAGES_PER_UNUSUAL, replace=False)]
        if preset(folder, backend, "--print").returncode == 2:
            counts["configs refused"] += 1
        else:
            counts += compare(transformers_reference, folder, backend, some)
    return report(f"{name}, {backend}", counts, ok)


def check_names(listed: list[str]) -> bool:
    """Each model type has its class's chain, and any class that is not listed is refused."""
    counts: Counter[str] = Counter()
    for model_type, classes in IMAGE_PROCESSOR_MAPPING_NAMES.items():
        name = classes.get("torchvision") or classes["pil"]
        settings: Config = {"resample": 2}
        by_name = {"preprocessor_config.json": settings | {"image_processor_type": name}}
        by_type = {"preprocessor_config.json": settings, "config.json": {"model_type": model_type}}
        one, two = (preset(save(files), "torchvision", "--print") for files in (by_name, by_type))
        if name.removesuffix("ImageProcessor") in listed:
            right = one.returncode == 0 and one.stdout == two.stdout
        else:
            right = one.returncode == two.returncode == 2 and name in one.stderr
        if not right:
            print(f"       {model_type}, {name}: {one.stderr}{two.stderr}")
        counts["same" if right else "wrong"] += 1
    return report("model types", counts)


def check_timm(images: list[Path]) -> bool:
    rng = np.random.default_rng(0)
    counts: Counter[str] = Counter()
    for number in range(60):
        folder = save({"config.json": model_configs.timm(rng)})
        counts += compare(timm_reference, folder, "pil", images[number % 5 :: 5])
    return report("timm", counts)


def check_published(model: str, photos: list[Path]) -> list[bool]:
    names = ["config.json", "preprocessor_config.json"]
    folder = Path(snapshot_download(model, allow_patterns=names))
    if model.startswith("timm/"):
        return [report(model, compare(timm_reference, folder, "torchvision", photos))]
    return [
        report(f"{model}, {backend}", compare(transformers_reference, folder, backend, photos))
        for backend in BACKENDS
    ]


def record() -> None:
    """Writes testdata/models.jsonl: what the libraries give for a few configs of each class."""
    rng = np.random.default_rng(0)
    cases = [("timm", model_configs.timm(rng)) for _ in range(12)]
    for name in listed_classes():
        if f"{name}ImageProcessor" not in BOUNDS:
            defaults = getattr(transformers, f"{name}ImageProcessor")().to_dict()
            cases.append((name, model_configs.usual(rng, name, defaults)))
    lines = []
    for name, config in cases:
        width, height = rng.permutation([rng.integers(30, 60), rng.integers(60, 130)]).tolist()
        image = Image.frombytes("RGB", (width, height), shake_128().digest(3 * width * height))
        folder = save({"config.json" if name == "timm" else "preprocessor_config.json": config})
        load = timm_reference if name == "timm" else transformers_reference
        results = {}
        for backend in ["pil"] if name == "timm" else backends_of(name):
            pixels = load(folder, backend)(image)
            digest = sha256(pixels.tobytes()).hexdigest()[:16]
            results[backend.replace("pil", "pillow")] = [*pixels.shape, digest]
        case = {"class": name, "config": config, "image": [width, height], "results": results}
        lines.append(json.dumps(case) + "\n")
    (ROOT / "testdata" / "models.jsonl").write_text("".join(lines))


def check(count: int, only: list[str]) -> list[bool]:
    """Runs on `count` images. With names in `only`, checks just those classes."""
    transformers.logging.set_verbosity_error()
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    images = [write_png(rng, number) for number in range(count)]
    listed = listed_classes()
    verdicts = [
        check_class(name, backend, images)
        for name in only or listed
        for backend in backends_of(name)
    ]
    if only:
        return verdicts
    verdicts += [check_names(listed), check_timm(images)]
    photos = [write_jpeg(seed) for seed in range(count)]
    return verdicts + [verdict for model in PUBLISHED for verdict in check_published(model, photos)]
