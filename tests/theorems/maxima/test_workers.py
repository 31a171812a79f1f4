import os
import signal
import struct
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import partial
from multiprocessing.connection import Connection

import pytest

from theorems.maxima.workers import Processes


def die_while_answering():
    def half_a_message(connection, _message):
        os.write(connection.fileno(), struct.pack("!i", 1000) + b"cut short")
        os.kill(os.getpid(), signal.SIGKILL)

    Connection._send_bytes = half_a_message


def test_a_worker_that_dies_in_mid_answer_is_replaced():
    with closing(Processes(1)) as workers:
        first = workers.submit(os.getpid).result(60)
        assert workers.submit(os.getpid).result(60) == first
        assert isinstance(workers.submit(die_while_answering).exception(60), BrokenExecutor)
        assert workers.submit(os.getpid).result(60) not in (first, os.getpid())


def unsendable():
    return lambda: None


def test_a_failed_job_raises_and_keeps_its_worker():
    with closing(Processes(1)) as workers:
        first = workers.submit(os.getpid).result(60)
        with pytest.raises(ZeroDivisionError):
            workers.submit(partial(divmod, 1, 0)).result(60)
        assert "local object" in str(workers.submit(unsendable).exception(60))
        assert workers.submit(os.getpid).result(60) == first
