"""Opening an installation from a command: starting Django on it, and bringing its database up to date."""

import os
from pathlib import Path

from assay.errors import InputError


def start_django(data: Path | None) -> None:
    """Load the settings for a data folder. Worker processes inherit the choice through the environment."""
    import django
    from django.db import DatabaseError, NotSupportedError, OperationalError, connection

    if data:
        os.environ["ASSAY_DATA"] = str(data.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "assay_site.settings"
    try:
        django.setup()
        connection.ensure_connection()
    except OSError as error:
        raise InputError(f"Cannot use the data folder: {error}") from error
    except OperationalError as error:
        raise InputError(f"Cannot open the database: {error}") from error
    except NotSupportedError as error:
        raise InputError(f"{error} Upgrade it, and start Assay again. Nothing was changed.") from error
    except DatabaseError as error:
        raise InputError(
            f"The database is damaged ({error}). Restore a backup into a new --data folder."
        ) from error


def open_installation(data: Path | None) -> None:
    start_django(data)

    from assay_site.upgrade import upgrade_database

    upgrade_database()
