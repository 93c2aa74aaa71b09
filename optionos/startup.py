"""What a command that uses Django does first."""

import os

import django
from filelock import FileLock

from optionos.errors import UserError


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "optionos.settings"
    django.setup()


def start_django() -> None:
    """Load Django, and bring the database up to date."""
    load_django()

    from django.conf import settings
    from django.core.management import call_command
    from django.db import DatabaseError, connection
    from django.db.migrations.executor import MigrationExecutor

    try:
        with FileLock(settings.DATA_HOME / "migrate.lock", timeout=600):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        where = "DATABASE_URL" if connection.vendor == "postgresql" else connection.settings_dict["NAME"]
        raise UserError(f"The database cannot be opened: {str(error).splitlines()[0]}. Check {where}.") from error
