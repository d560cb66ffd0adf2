"""Finished trials on disk, one line each, under a key made of everything that decides them."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import intdim
from intdim import datasets
from intdim.benchmark.contestants import Contestant, digest_of_folder
from intdim.benchmark.trials import Outcome, Trial
from intdim.files import check_output, replacing
from intdim.findings import InputError

_HEADER = b'{"format": "intdim benchmark trials", "version": 1}'


class Journal:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        self._fingerprint = cache(Contestant.fingerprint)
        self._done: dict[str, Outcome] = {}
        check_output(self._path)
        if not self._path.exists() or not self._path.stat().st_size:
            with replacing(self._path) as temporary:
                temporary.write_bytes(_HEADER)
        with self._path.open("rb") as lines:
            if lines.read(len(_HEADER)) != _HEADER:
                raise InputError(f"{path} holds something other than trials; choose another file.")
            for line in lines:
                with suppress(ValueError):  # a line that a kill cut short
                    record = json.loads(line)
                    key, ends = record.pop("key"), record.pop("interval")
                    self._done[key] = Outcome(**record, interval=ends and tuple(ends))

    def find(self, trial: Trial) -> Outcome | None:
        return self._done.get(self._key(trial))

    def add(self, trial: Trial, outcome: Outcome) -> None:
        if outcome.failure:  # it may be the machine's, so it is tried again
            return
        # Starting with the line break keeps a record apart from a torn one before it.
        line = "\n" + json.dumps({"key": self._key(trial)} | asdict(outcome))
        try:
            with self._path.open("ab") as stream:
                stream.write(line.encode())
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}.") from error

    def _key(self, trial: Trial) -> str:
        method = self._fingerprint(trial.contestant)
        generators = digest_of_folder(Path(datasets.__file__).parent)
        settings = intdim.__version__, generators, trial.draw, method, trial.intervals
        return hashlib.sha256(repr(settings).encode()).hexdigest()[:32]
