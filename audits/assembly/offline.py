"""Django with no home, database or setting from the environment."""

import django
from django.apps import apps
from django.conf import settings


def set_up_without_home() -> None:
    """Enough to project entries and assemble evidence. A process that already runs Django keeps its settings."""
    if not apps.ready:
        settings.configure(
            INSTALLED_APPS=["governance", "audits", "django.contrib.auth", "django.contrib.contenttypes"],
            AUTH_USER_MODEL="governance.User",
            DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
            TIME_ZONE=None,
            USE_I18N=False,
        )
        django.setup()
