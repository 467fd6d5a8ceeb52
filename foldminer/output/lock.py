"""One run at a time in a folder, and no lock that outlives its run."""

import errno
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLease, Timeout

from foldminer.errors import InputError

LOCK = ".foldminer-lock"
LEASE = ".foldminer-lease"
LEASE_SECONDS = 10.0
_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


@contextmanager
def locked(folder: Path) -> Iterator[Callable[[], bool]]:
    """Hold the folder, and give a function that says whether it is still held.

    The system drops a `flock` when its process dies. A file system that has none, as Lustre may,
    gets a lease, which a thread renews and any machine may take over once that has stopped.
    """
    lease = SoftFileLease(folder / LEASE, lease_duration=LEASE_SECONDS)
    with ExitStack() as stack:
        try:
            try:
                stack.enter_context(FileLock(folder / LOCK, timeout=0, fallback_to_soft=False))
            except OSError as error:
                if error.errno not in _NO_FLOCK:
                    raise
                stack.enter_context(lease.acquire(timeout=1.5 * LEASE_SECONDS))
        except Timeout:
            raise InputError(f"{folder} is in use by another run of foldminer") from None
        try:
            yield lambda: lease.compromise is None
        finally:
            with suppress(OSError):  # filelock refuses a lock on a file that has been removed
                (folder / LOCK).unlink()
