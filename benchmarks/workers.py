"""One process for each library, so that none's threads or memory enter another's figures."""

import contextlib
import json
import os
import resource
import select
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

from timing import best_time, extra_megabytes

_MOST_BYTES = 12 << 30


class Worker:
    def __init__(self, python):
        self.python, self.process = python, None

    def measure(self, job, who, folder, warm_folder, limit):
        """(seconds, megabytes), or the reason why there are none. Past `limit` it is stopped."""
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            self.process = subprocess.Popen(
                [self.python, __file__], stderr=subprocess.DEVNULL, start_new_session=True, **pipes
            )
        self.process.stdin.write(json.dumps([job, who, str(folder), str(warm_folder)]).encode())
        self.process.stdin.write(b"\n")
        for wait in (600, limit, 600):  # for the warm-up, the first run and the repeats
            if not select.select([self.process.stdout], [], [], wait)[0]:
                self.stop()
                return "stopped"
            if not (line := self.process.stdout.readline()):
                self.stop()
                return "crashed"
            if (outcome := json.loads(line)) is not None:
                return outcome

    def stop(self):
        """With its children, which would otherwise keep the cores."""
        if self.process is not None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


def _timed(job, who, folder, warm_folder, reply):
    work = job.ours if who == "intdim" else job.peers[who]
    with contextlib.suppress(Exception):  # only the timed input counts
        work(job.given(Path(warm_folder)))
    given = job.given(Path(folder))
    reply(None)
    started = time.perf_counter()
    megabytes = extra_megabytes(lambda: work(given))
    seconds = time.perf_counter() - started
    reply(None)
    if seconds < 3:
        seconds = min(seconds, best_time(lambda: work(given), budget=0.4, most=40))
    return seconds, megabytes


def serve():
    from jobs import all_jobs

    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    jobs, answers = all_jobs(), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # some peers print

    def reply(value):
        print(json.dumps(value), file=answers)

    for line in sys.stdin:
        name, *request = json.loads(line)
        try:
            reply(_timed(jobs[name], *request, reply))
        except Exception as error:
            is_memory = isinstance(error, MemoryError) or "alloc" in str(error)
            refused = type(error).__name__ == "InputError"
            reply("out of memory" if is_memory else "refused" if refused else "failed")


if __name__ == "__main__":
    serve()
