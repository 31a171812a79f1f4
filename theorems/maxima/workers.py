"""Where slices of work run: in this process, in a ``Pool``, or on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any, Protocol, TypeVar

from graphs.errors import InputError, WorkerError, shown
from theorems.pool import Job

T = TypeVar("T")


class Workers(Protocol):
    """A job whose worker died ends in ``BrokenExecutor``, and may be submitted again."""

    def slots(self) -> int: ...

    def submit(self, job: Job) -> Future[Any]: ...

    def close(self) -> None: ...


class InProcess:
    """Runs each job at once. Tiny problems end before a worker would have started."""

    def slots(self) -> int:
        return 1

    def submit(self, job: Job) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(job())
        return future

    def close(self) -> None:
        pass


class Cluster:
    """The workers of a Dask scheduler. It may restart, if it is back within ``patience``."""

    def __init__(self, address: str, patience: float) -> None:
        self._address, self._patience = address, patience
        try:
            self._client = self._connect()
        except ImportError:
            raise InputError(
                "a scheduler needs Dask: pip install '.[cluster]' in the checkout"
            ) from None
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler at {shown(address)}: {error}") from None

    def _connect(self) -> Any:
        from distributed import Client
        from distributed.comm import get_address_host_port

        get_address_host_port(self._address)  # Client hangs on some malformed addresses.
        return Client(self._address, timeout=self._patience, set_as_default=False)

    def _ask(self, request: Callable[[], T]) -> T:
        """Make a request of the scheduler, over a new connection if the old one is lost."""
        try:
            return request()
        except Exception:  # Dask has no one class for a lost connection.
            self._client.close()
        try:
            self._client = self._connect()
            return request()
        except OSError as error:
            raise WorkerError(f"lost the Dask scheduler at {self._address}: {error}") from None

    def slots(self) -> int:
        threads: int = self._ask(lambda: sum(self._client.nthreads().values()))
        return max(1, threads)

    def submit(self, job: Job) -> Future[Any]:
        from distributed import KilledWorker

        future: Future[Any] = Future()

        def relay(remote: Any) -> None:
            try:
                future.set_result(remote.result())
            except BaseException as error:
                lost = isinstance(error, KilledWorker | CancelledError) or remote.cancelled()
                future.set_exception(BrokenExecutor() if lost else error)

        self._ask(lambda: self._client.submit(job, pure=False)).add_done_callback(relay)
        return future

    def close(self) -> None:
        self._client.close()
