"""The search and the training loss on a GPU, beside PyTorch's own search and torchid.

python benchmarks/gpu.py MNIST.npz [--device cuda]
"""

import argparse
import warnings
from functools import partial

import numpy as np
import torch
from timing import best_time, curved_manifold, print_header, print_row
from torchid import IntrinsicDimensionLoss

import intdim

K = 100


def chunked_cdist(points):
    for chunk in points.split(max(1, 2**30 // len(points))):
        for part in torch.cdist(chunk, points).topk(K + 1, largest=False):
            part.cpu()


def search(mnist, device):
    print_header("Data, k = 100", "GPU, s", "Processor, s", "cdist and topk, s", "Speed-up")
    sets = [curved_manifold(n) for n in (1000, 30_000, 300_000, 1_000_000)]
    for points in (*sets, mnist):
        tensor = torch.from_numpy(points).to(device)
        mine, host = (
            best_time(partial(intdim.nearest_neighbors, given, K), 3) for given in (tensor, points)
        )
        theirs = best_time(partial(chunked_cdist, tensor), 3)
        print_row(f"{len(points):,} x {points.shape[1]}", mine, host, theirs, theirs / mine)


def default_estimate(mnist, device):
    print_header("estimate", "GPU, s", "Processor, s")
    for points in (curved_manifold(2500, 72), mnist):
        given = torch.from_numpy(points).to(device), points
        times = (best_time(partial(intdim.estimate, X), 3) for X in given)
        print_row(f"{len(points):,} x {points.shape[1]}", *times)


def step(loss, batch):
    loss(batch).backward()
    batch.grad[0, 0].item()  # waits for the device


def loss(device):
    print_header("Loss and backward pass", "intdim, ms", "torchid, ms", "Speed-up")
    for rows, k in ((256, 20), (2048, 20), (2048, 64), (16_384, 64)):
        batch = torch.from_numpy(curved_manifold(rows, 512)).to(device).requires_grad_()
        losses = (
            lambda x, k=k: intdim.torch.local_dimension(x, k).log().mean(),
            IntrinsicDimensionLoss("mle", n_neighbors=k),
        )
        mine, theirs = (1000 * best_time(partial(step, each, batch), 2, 50) for each in losses)
        print_row(f"{rows:,} x 512, k = {k}", mine, theirs, theirs / mine)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist")
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", intdim.IntdimWarning)
    images = np.load(arguments.mnist)["X"].astype(np.float32)
    intdim.nearest_neighbors(images[:3000], K, device=arguments.device)  # compiles
    for part in (search, default_estimate):
        part(images, arguments.device)
    loss(arguments.device)
