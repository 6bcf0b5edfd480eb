from typing import Any

from django.conf import settings

from governance.errors import UsageError
from governance.management.base import CustodyCommand


class Command(CustodyCommand):
    help = "Run the Celery scheduler, which wakes the projector, fires schedules and sweeps for reports left behind."

    def handle(self, *args: Any, **options: Any) -> None:
        from governance.site.celery import app

        if settings.CUSTODY_EMBEDDED_WORKER:
            raise UsageError("`beat` needs CUSTODY_BROKER_URL. Without a broker, `custody serve` does the scheduling.")
        self.say(f"The scheduler is sending to the queue {settings.CELERY_TASK_DEFAULT_QUEUE}.")
        app.Beat(loglevel="WARNING", quiet=True, max_interval=1).run()
