"""Feeds tiny models with random weights from halfpix's dict and from that of transformers."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import halfpix
import torch
import transformers
from PIL import Image

IMAGE_TOKEN, START_TOKEN = 5, 6
SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
TEXT = SMALL | {"num_hidden_layers": 1, "num_key_value_heads": 2, "vocab_size": 16}
TEXT |= {"bos_token_id": 1, "eos_token_id": 2, "pad_token_id": 0}

Entries = dict[str, Any]
Case = tuple[Any, Callable[[Entries], torch.Tensor]]  # a processor, and its model's logits


def qwen() -> Case:
    rope = {"rope_type": "default", "mrope_section": [2, 3, 3]}
    vision = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2}
    config = transformers.Qwen2_5_VLConfig(
        text_config=TEXT | {"rope_parameters": rope},
        vision_config=vision | {"out_hidden_size": 32, "fullatt_block_indexes": [0]},
        image_token_id=IMAGE_TOKEN,
        vision_start_token_id=START_TOKEN,
    )
    model = transformers.Qwen2_5_VLForConditionalGeneration(config).eval()

    def logits(entries: Entries) -> torch.Tensor:
        counts = (entries["image_grid_thw"].prod(1) // 4).tolist()
        ids = torch.tensor([[t for n in counts for t in [START_TOKEN, *[IMAGE_TOKEN] * n, 3]]])
        kinds = (ids == IMAGE_TOKEN).int()
        return torch.as_tensor(model(input_ids=ids, mm_token_type_ids=kinds, **entries).logits)

    return transformers.Qwen2VLImageProcessor(max_pixels=112 * 112), logits


def smolvlm() -> Case:
    config = transformers.SmolVLMConfig(
        text_config=TEXT | {"model_type": "llama"},
        vision_config=SMALL | {"num_hidden_layers": 1, "image_size": 32, "patch_size": 8},
        image_token_id=IMAGE_TOKEN,
        pad_token_id=0,
        scale_factor=2,
    )
    model = transformers.SmolVLMForConditionalGeneration(config).eval()

    def logits(entries: Entries) -> torch.Tensor:
        ids = torch.tensor([[*[IMAGE_TOKEN] * 4 * entries["pixel_values"].shape[1], 3]])
        return torch.as_tensor(model(input_ids=ids, **entries).logits)

    sizes = {"size": {"longest_edge": 96}, "max_image_size": {"longest_edge": 32}}
    return transformers.SmolVLMImageProcessor(**sizes), logits


def detr() -> Case:
    backbone = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8, 8], depths=[1, 1], out_features=["stage2"]
    )
    layers = {
        f"{half}_{key}": 2 for half in ("encoder", "decoder") for key in ("layers", "ffn_dim")
    }
    config = transformers.DetrConfig(backbone_config=backbone, d_model=32, num_queries=4, **layers)
    model = transformers.DetrForObjectDetection(config).eval()
    processor = transformers.DetrImageProcessor(size={"shortest_edge": 64, "longest_edge": 100})
    return processor, lambda entries: torch.as_tensor(model(**entries).logits)


def check(paths: list[Path]) -> list[bool]:
    verdicts = []
    for make in qwen, smolvlm, detr:
        torch.manual_seed(0)
        processor, logits = make()
        with tempfile.TemporaryDirectory() as folder, torch.inference_mode():
            processor.save_pretrained(folder)
            got = logits(halfpix.Processor(folder)(paths, return_tensors="pt"))
            images = [Image.open(path).convert("RGB") for path in paths]
            want = logits(dict(processor(images, return_tensors="pt")))
        verdicts.append(torch.equal(got, want) and bool(want.std() > 0))
        print(f"{'ok' if verdicts[-1] else 'FAILED':6} a tiny {make.__name__} gives equal logits")
    return verdicts
