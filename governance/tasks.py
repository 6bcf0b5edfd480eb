import threading

from celery import shared_task

from governance.ledger.projector import catch_up

_projecting = threading.Lock()


@shared_task(name="governance.project")
def project() -> None:
    """Beat sends this every second, so one that finds another at work has nothing to add."""
    if _projecting.acquire(blocking=False):
        try:
            catch_up()
        finally:
            _projecting.release()
