"""Compares halfpix with transformers, timm and open_clip, for the classes of halfpix-preset(1)."""

import json
import logging
import re
import shlex
import shutil
import subprocess
import warnings
from collections import Counter
from collections.abc import Callable
from hashlib import sha256, shake_128
from pathlib import Path
from typing import Any

import halfpix
import numpy as np
import open_clip
import timm.data
import torch
import transformers
from huggingface_hub import snapshot_download
from PIL import Image
from transformers.models.auto.image_processing_auto import IMAGE_PROCESSOR_MAPPING_NAMES

from . import model_configs, tiny_models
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
BACKENDS = {"torchvision": "torchvision", "pil": "pillow"}
# These resize floats, so their pixels have a bound. All else is compared bit for bit.
BOUNDS = {"DINOv3ViT": 1e-4, "Phi4Multimodal": 1e-5, "RfDetr": 1e-5}
USUAL_CONFIGS, UNUSUAL_CONFIGS = 5, 30

Entries = dict[str, Any]
Reference = Callable[[list[Any]], Entries]  # takes a list of Pillow images, or a list of lists


def listed_classes() -> list[str]:
    page = (ROOT / "man" / "halfpix-preset.1").read_text()
    return re.findall(r"\w+", page.partition(".Bd -ragged -offset indent")[2].partition(".Ed")[0])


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
    command = [str(PROGRAM), "preset", "--from", str(folder), "--exact", BACKENDS[backend], *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def transformers_reference(folder: Path, backend: str) -> Reference:
    processor: Any = transformers.AutoImageProcessor.from_pretrained(folder, backend=backend)
    processor.apply_ocr = False  # LayoutLM's, which needs Tesseract and leaves the pixels alone

    def reference(images: list[Any]) -> Entries:
        result = processor(images, return_tensors="pt")
        return {"pixel_values": result} if torch.is_tensor(result) else dict(result)

    return reference


def stacking(transform: Callable[[Image.Image], torch.Tensor]) -> Reference:
    return lambda images: {"pixel_values": torch.stack([transform(image) for image in images])}


def timm_reference(folder: Path, backend: str) -> Reference:
    settings = json.loads((folder / "config.json").read_text())["pretrained_cfg"]
    return stacking(timm.data.create_transform(**timm.data.resolve_data_config({}, settings)))


def open_clip_reference(folder: Path, backend: str) -> Reference:
    return stacking(open_clip.create_model_and_transforms(f"local-dir:{folder}")[2])


def bits(tensor: torch.Tensor) -> bytes:
    return bytes(tensor.reshape(-1).contiguous().view(torch.uint8).numpy())


def agrees(got: object, want: object, bound: float) -> bool:
    if not (isinstance(got, torch.Tensor) and isinstance(want, torch.Tensor)):
        return type(got) is type(want) and bool(got == want)
    if (got.shape, got.dtype) != (want.shape, want.dtype):
        return False
    return bool((got - want).abs().max() <= bound) if bound else bits(got) == bits(want)


def difference(processor: halfpix.Processor, paths: list[Any], want: Entries, bound: float) -> str:
    """Names what halfpix gets wrong, in its result or in its description from the headers."""
    try:
        got, described = processor(paths, "pt", threads=1), processor.describe(paths)
    except halfpix.Error as error:
        return str(error)
    if got.keys() != want.keys():
        return f"the keys {list(got)}"
    wrong = [
        key
        for key, value in want.items()
        if not agrees(got[key], value, bound if "pixel_values" in key else 0)
        or (torch.is_tensor(value) and described[key].shape != value.shape)
    ]
    return ", ".join(wrong)


def opened(paths: list[Any]) -> list[Any]:
    return [opened(p) if isinstance(p, list) else Image.open(p).convert("RGB") for p in paths]


def reject_misread(settings: str, images: list[Any]) -> list[Any]:
    """Raises for an image of which the library makes nonsense without failing."""
    for image in images:
        if isinstance(image, list):
            reject_misread(settings, image)
        elif re.search("Emu3|VideoLlava", settings) and image.height in (1, 3):
            raise ValueError("these take its height for its channels")
        elif re.search("Donut", settings) and min(image.size) == 1:
            raise ValueError("PyTorch misreads it once it is turned")
    return images


def compare(
    load: Callable[[Path, str], Reference], folder: Path, backend: str, images: list[Path]
) -> Counter[str]:
    """Counts the lists that are the `same` and that are `wrong`, and the images that the library
    `rejects`. Lists have three images. One that the library rejects is tried an image at a time."""
    try:
        reference = load(folder, backend)
    except Exception:  # it has many ways to fail on a size in the wrong form
        return Counter(rejects=len(images))
    settings = " ".join(path.read_text() for path in folder.glob("*.json"))
    bound = max((BOUNDS[name] for name in BOUNDS if name in settings), default=0)
    nests = load is transformers_reference and "LlavaOnevision" not in settings
    processor = halfpix.Processor(folder, exact=BACKENDS[backend])
    lists: list[Any] = [images[first : first + 3] for first in range(0, len(images), 3)]
    lists += [[images[:2], images[2:3]]] * (nests and len(images) > 2)
    counts: Counter[str] = Counter()
    for paths in lists:
        try:
            want = reference(reject_misread(settings, opened(paths)))
            if "DINOv3ViT" in settings and want["pixel_values"].shape[-1] == 1:
                raise ValueError("PyTorch repeats the first row of floats that are one pixel wide")
        except Exception:  # and on a side of 0, or a list that it does not pad
            lists += [[path] for path in paths] * (len(paths) > 1)
            counts["rejects"] += len(paths) == 1
            continue
        wrong = difference(processor, paths, want, bound)
        if "empty crop" in wrong:  # of which the PIL back end makes a black picture
            counts["lists refused"] += 1
            continue
        if wrong and not counts["wrong"]:
            sizes = re.findall(r"size=(\w+)", str(opened(paths)))
            print(f"       {backend} differs in {wrong}, at {sizes}: {settings:.600}")
        counts["wrong" if wrong else "same"] += 1
    return counts


def prints_same_chains(folder: Path, backend: str, image: Path) -> bool:
    """The items of the printed commands are the first of the preset's."""
    lines = preset(folder, backend, "--print", str(image)).stdout.splitlines()
    commands = [["preset", "--from", str(folder), "--exact", BACKENDS[backend]]]
    commands += [shlex.split(line)[1:] for line in lines]
    ending = [str(image), "-f", "raw", "-o", "-"]
    whole, *pieces = (subprocess.check_output([str(PROGRAM), *c, *ending]) for c in commands)
    return bool(pieces) and whole.startswith(b"".join(pieces))


def report(what: str, counts: Counter[str], ok: bool = True) -> bool:
    """Over half of the images must have been compared, or a third for GlmImage, since transformers
    itself rejects about half of them there."""
    rejects_per_match = 2 if "GlmImage" in what else 1
    ok = ok and rejects_per_match * counts["same"] > counts["rejects"] and not counts["wrong"]
    tally = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items()))
    print(f"{'ok' if ok else 'FAILED':6} {what}: {tally}", flush=True)
    return ok


def check_class(name: str, backend: str, images: list[Path], seed: int) -> bool:
    rng = np.random.default_rng([seed, *name.encode()])
    full_name = f"{name}ImageProcessor"
    defaults = getattr(transformers, full_name)().to_dict()
    folder = save({"preprocessor_config.json": {"image_processor_type": full_name}})
    counts = compare(transformers_reference, folder, backend, images[:2])
    ok = prints_same_chains(folder, backend, images[0])
    printed = preset(folder, backend, "--print", str(images[0])).stdout
    getattr(transformers, full_name)().save_pretrained(folder)  # which spells out every key
    ok &= printed == preset(folder, backend, "--print", str(images[0])).stdout
    for part in range(USUAL_CONFIGS):
        folder = save({"preprocessor_config.json": model_configs.usual(rng, name, defaults)})
        counts += compare(transformers_reference, folder, backend, images[part::USUAL_CONFIGS])
    for _ in range(UNUSUAL_CONFIGS):
        folder = save({"preprocessor_config.json": model_configs.unusual(rng, name, defaults)})
        some = [images[i] for i in rng.choice(len(images), 3, replace=False)]
        try:
            tally = compare(transformers_reference, folder, backend, some)
        except halfpix.Error:
            tally = Counter({"configs refused": 1})
        del tally["rejects"]
        counts += tally
    return report(f"{name}, {backend}", counts, ok)


def check_names(listed: list[str], image: Path) -> bool:
    """Each model type has its class's chain, and any class that is not listed is refused."""
    counts: Counter[str] = Counter()
    for model_type, classes in IMAGE_PROCESSOR_MAPPING_NAMES.items():
        name = classes.get("torchvision") or classes["pil"]
        settings: Config = {}
        by_name = {"preprocessor_config.json": settings | {"image_processor_type": name}}
        by_type = {"preprocessor_config.json": settings, "config.json": {"model_type": model_type}}
        by_name["config.json"] = by_type["config.json"]
        one, two = (
            preset(save(files), "torchvision", "--print", str(image))
            for files in (by_name, by_type)
        )
        if name.removesuffix("ImageProcessor") in listed:
            right = one.returncode == 0 and one.stdout == two.stdout
        else:
            right = one.returncode == two.returncode == 2 and name in one.stderr
        if not right:
            print(f"       {model_type}, {name}: {one.stderr}{two.stderr}")
        counts["same" if right else "wrong"] += 1
    return report("model types", counts)


OTHERS = {
    "timm": ("config.json", model_configs.timm, timm_reference),
    "open_clip": ("open_clip_config.json", model_configs.open_clip, open_clip_reference),
}


def check_other(library: str, images: list[Path], seed: int) -> bool:
    rng = np.random.default_rng(seed)
    file, make_config, load = OTHERS[library]
    counts: Counter[str] = Counter()
    for number in range(30):
        counts += compare(load, save({file: make_config(rng)}), "pil", images[number % 5 :: 5])
    return report(library, counts)


def check_published(model: str, photos: list[Path]) -> list[bool]:
    names = ["config.json", "preprocessor_config.json"]
    folder = Path(snapshot_download(model, allow_patterns=names))
    if model.startswith("timm/"):
        return [report(model, compare(timm_reference, folder, "pil", photos))]
    return [
        report(f"{model}, {backend}", compare(transformers_reference, folder, backend, photos))
        for backend in BACKENDS
    ]


def digest(entries: Entries, with_pixels: bool) -> str:
    """Of all that a safetensors file holds of them, as tests/cli/test_models.py works it out."""
    hashed = sha256()
    for key, value in sorted(entries.items()):
        if key != "task_inputs":
            tensor = value if torch.is_tensor(value) else torch.tensor(value, dtype=torch.int64)
            hashed.update(f"{key} {tensor.dtype.itemsize} {list(tensor.shape)}".encode())
            hashed.update(bits(tensor) if with_pixels or "pixel_values" not in key else b"")
    return hashed.hexdigest()[:16]


def record_case(rng: Random, name: str, config: Config) -> str:
    """Two pictures of noise, or only the first if the library cannot join them."""
    sizes = [rng.permutation([rng.integers(30, 60), rng.integers(60, 130)]).tolist() for _ in "12"]
    images = [Image.frombytes("RGB", (w, h), shake_128().digest(3 * w * h)) for w, h in sizes]
    file, _, load = OTHERS.get(name, ("preprocessor_config.json", None, transformers_reference))
    folder, results = save({file: config}), {}
    for backend in ["pil"] if name in OTHERS else backends_of(name):
        try:
            entries = load(folder, backend)(images)
        except (ValueError, RuntimeError):
            entries = load(folder, backend)(images := images[:1])
        results[BACKENDS[backend]] = digest(entries, name not in BOUNDS)
    config = {key: value for key, value in config.items() if key != "image_processor_type"}
    case = {"class": name, "config": config, "images": sizes[: len(images)], "digests": results}
    return json.dumps(case, separators=(",", ":")) + "\n"


def record() -> None:
    """Writes testdata/models.jsonl: what the libraries give for a config of each class, and for
    more of those that have settings of their own."""
    rng = np.random.default_rng(0)
    lines = [record_case(rng, name, OTHERS[name][1](rng)) for name in OTHERS for _ in range(8)]
    for name in listed_classes():
        defaults = getattr(transformers, f"{name}ImageProcessor")().to_dict()
        for _ in range(3 if model_configs.own_settings(rng, name) else 1):
            lines.append(record_case(rng, name, model_configs.usual(rng, name, defaults)))
    (ROOT / "testdata" / "models.jsonl").write_text("".join(lines))


def check(count: int, only: list[str], seed: int) -> list[bool]:
    """Runs on `count` images. With names in `only`, checks just those classes or libraries."""
    transformers.logging.set_verbosity_error()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    rng = np.random.default_rng(seed)
    images = [write_png(rng, number) for number in range(count)]
    listed = listed_classes()
    verdicts = []
    for name in only or [*listed, *OTHERS]:
        if name in OTHERS:
            verdicts.append(check_other(name, images, seed))
        else:
            verdicts += [check_class(name, end, images, seed) for end in backends_of(name)]
    if only:
        return verdicts
    verdicts += [check_names(listed, images[0]), *tiny_models.check(images[:3])]
    photos = [write_jpeg(number) for number in range(count)]
    return verdicts + [verdict for model in PUBLISHED for verdict in check_published(model, photos)]
