from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from intdim.cli.terminal import tell
from intdim.files import check_output, replacing
from intdim.findings import InputError, counted, require_choice


def generate(
    name: Annotated[str | None, Argument(metavar="NAME", help="A set from --list.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .npy, .npz or .csv file to write.")
    ] = None,
    n: Annotated[int, Option("-n", help="Points.")] = 2500,
    d: Annotated[int | None, Option("-d", help="Dimension, where the set allows a choice.")] = None,
    columns: Annotated[int | None, Option("-D", help="Columns.")] = None,
    noise: Annotated[float, Option(help="Noise, relative to the neighbour spacing.")] = 0.0,
    column_noise: Annotated[float, Option(help="Noise, relative to each column's spread.")] = 0.0,
    seed: Annotated[int, Option(help="Another seed gives another sample.")] = 0,
    show: Annotated[bool, Option("--list", help="List the sets.")] = False,
) -> None:
    """Write a sample of known dimension."""
    import numpy as np

    from intdim.datasets import list_manifolds, manifold
    from intdim.runtime import Runtime

    if show:
        for known, recipe in list_manifolds().items():
            print(f"{known:18} {recipe.dimension:4.3g}  {recipe.summary}")
        return
    if name is None or output is None:
        raise InputError("Name a set and a file, as in: intdim generate m7 -o roll.npy")
    suffix = require_choice("The output's suffix", output.suffix.lower(), (".npy", ".npz", ".csv"))
    check_output(output)
    if 8 * n * max(d or 1, columns or 1) > 2 * Runtime().budget:
        raise InputError("That many values do not fit this machine's memory; lower -n, -d or -D.")
    made = manifold(name, n, seed, d=d, D=columns, noise=noise, column_noise=column_noise)
    width = made.points.shape[1]
    with replacing(output) as temporary, temporary.open("wb") as stream:
        if suffix == ".npy":
            np.save(stream, made.points)
        elif suffix == ".npz":
            np.savez(stream, X=made.points, dimension=made.dimension)
        else:
            header = ",".join(f"x{column + 1}" for column in range(width))
            np.savetxt(stream, made.points, "%.17g", ",", header=header, comments="")
    tell(
        f"Wrote {counted(n, 'point')} of dimension {made.dimension:.4g} "
        f"in {counted(width, 'column')} to {output}."
    )
