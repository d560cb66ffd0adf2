"""Real data without a known dimension, made with small pretrained models. Needs transformers.

`training_sources` feeds the calibration. The sets that `benchmarks/auto.py` scores share no model,
text or image with it, and are made by:

python calibration/auto/sources.py SENTENCES.txt IMAGES.npy OUTPUT_FOLDER
"""

import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

import numpy as np
from sklearn import datasets

CACHE = Path(__file__).parents[1] / "cache" / "sources"


def pretrained(name):
    import torch
    from transformers import AutoModel

    torch.set_grad_enabled(False)
    model = AutoModel.from_pretrained(name).eval()
    return model.encoder if model.config.is_encoder_decoder else model


def text_states(name, sentences, length=32):
    """For each batch, every layer's states and the mask of the real tokens."""
    from transformers import AutoTokenizer

    model, tokenizer = pretrained(name), AutoTokenizer.from_pretrained(name)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    sentences = sorted(sentences, key=len)
    for start in range(0, len(sentences), 64):
        options = {"padding": True, "truncation": True, "max_length": length}
        batch = tokenizer(sentences[start : start + 64], return_tensors="pt", **options)
        states = model(**batch, output_hidden_states=True).hidden_states
        yield np.array(states), batch["attention_mask"].numpy() > 0


def sentence_vectors(name, sentences):
    sums = [np.sum(s[-1] * mask[..., None], axis=1) for s, mask in text_states(name, sentences)]
    vectors = np.concatenate(sums)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def token_states(name, sentences):
    """Axes: layer, token, column."""
    return np.concatenate([s[:, mask] for s, mask in text_states(name, sentences)], axis=1)


def token_table(name):
    return pretrained(name).get_input_embeddings().weight.numpy()


def image_states(name, images):
    """Each layer's states, averaged over the image, for bytes of (image, row, column, colour)."""
    import torch

    model, layers = pretrained(name), []
    for start in range(0, len(images), 64):
        pixels = torch.tensor(images[start : start + 64]).permute(0, 3, 1, 2) / 64 - 1.8
        states = model(pixels, output_hidden_states=True).hidden_states
        layers.append([s.mean((2, 3) if s.ndim == 4 else 1).numpy() for s in states])
    return [np.concatenate(batches) for batches in zip(*layers, strict=True)]


def library_sentences(rng):
    """Sentences from the comments and docstrings of Python's own library."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = " ".join(" ".join(p.read_text("utf-8").replace("#", " ").split()) for p in paths)
    return list(rng.permutation(sorted(set(re.findall(r"[A-Z][a-z]* [a-z ,']{25,110}\.", text)))))


def patches(rng, count, side, stride=1):
    """Squares cut from scikit-learn's two photographs."""
    photographs, reach = np.array(datasets.load_sample_images().images), side * stride
    corners = rng.integers(np.subtract(photographs.shape[:3], [0, reach, reach]), size=(count, 3))
    cuts = [photographs[i, y : y + reach : stride, x : x + reach : stride] for i, y, x in corners]
    return np.array(cuts)


def make_training_sources():
    rng = np.random.default_rng(0)
    sentences = library_sentences(rng)
    for name in ("digits", "breast_cancer", "wine"):
        yield name, getattr(datasets, f"load_{name}")().data
    yield "colour patches", patches(rng, 20_000, 8).reshape(20_000, -1)
    yield "grey patches", patches(rng, 20_000, 16, 3).mean(axis=3).reshape(20_000, -1)
    yield "e5 sentences", sentence_vectors("intfloat/e5-small-v2", sentences[:4000])
    for label, name in (
        ("bert", "distilbert/distilbert-base-uncased"),
        ("t5", "google-t5/t5-small"),
    ):
        yield f"{label} vocabulary", token_table(name)[1000:21_000]
        states = token_states(name, sentences[:500])
        yield from ((f"{label} layer {layer}", states[layer]) for layer in (1, 3, 5, 6))
    states = image_states("facebook/dinov2-small", patches(rng, 3500, 42, 2))
    yield from ((f"dino layer {layer}", states[layer]) for layer in (1, 4, 8, 12))


@cache
def training_sources():
    if not (CACHE / "done").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        for name, values in make_training_sources():
            np.save(CACHE / name, np.asarray(values, np.float32))
        (CACHE / "done").touch()
    return {path.stem: np.load(path, mmap_mode="r") for path in sorted(CACHE.glob("*.npy"))}


def make_scored_sources(sentences, images):
    yield "minilm_sentences", sentence_vectors("sentence-transformers/all-MiniLM-L6-v2", sentences)
    yield "gpt2_vocabulary", token_table("openai-community/gpt2")[:20_000]
    yield "gpt2_layer6", token_states("openai-community/gpt2", sentences[:500])[6]
    yield "fashion_pixels", images[:20_000].reshape(20_000, -1)
    enlarged = images[:4000].repeat(2, axis=1).repeat(2, axis=2)[..., None].repeat(3, axis=3)
    for stage, values in enumerate(image_states("microsoft/resnet-50", enlarged)):
        yield f"resnet_stage{stage}", values


if __name__ == "__main__":
    text, pictures, folder = map(Path, sys.argv[1:])
    for name, values in make_scored_sources(text.read_text().splitlines(), np.load(pictures)):
        np.save(folder / name, np.asarray(values, np.float32))
