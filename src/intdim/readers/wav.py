"""WAV sound: a row for each sample, and a column for each channel."""

from pathlib import Path

from intdim.arrays import Array
from intdim.findings import InputError, filtered
from intdim.readers._options import Options


def load(path: Path, options: Options) -> Array:
    from scipy.io import wavfile

    with filtered("error", message="Reached EOF prematurely"):
        try:
            return wavfile.read(path)[1]
        except ValueError as error:
            if not str(error).startswith("Unknown wave file format"):
                raise
            raise InputError(
                "The sound in this WAV file is compressed. Convert it: ffmpeg -i FILE plain.wav"
            ) from error
