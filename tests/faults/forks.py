"""Commands in processes of their own, which can be killed."""

import gc
import multiprocessing
import os
import resource
import signal
import sys

from parlour.cli import main

# Forked from a process that has done the importing, a command starts at once.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "matplotlib.backends.backend_svg",
        "matplotlib.figure",
        "nltk.tokenize",
        "parlour.cli.serve",
        "parlour.cli.train",
        "parlour.learn.sequences.training",
        "parlour.tasks.concierge.train",
        "parlour.tasks.guesswhat.train",
        "torch._dynamo",
        "transformers.models.bert.modeling_bert",
    ]
)


def command_in_child(words, environment, most_bytes, log):
    gc.freeze()  # as `parlour` does; a collection would also copy all of the parent's memory
    os.environ.update(environment)
    if most_bytes:  # a full disk, as far as a process can tell
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    sys.stdout = sys.stderr = log.open("w", buffering=1)
    sys.exit(main([*map(str, words)]))


def started(words, log, most_bytes=0):
    process = FORKS.Process(target=command_in_child, args=(words, {**os.environ}, most_bytes, log))
    process.start()
    return process
