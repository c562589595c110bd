"""The commands that work on an installation. Each imports Django only when it runs."""

import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assay.errors import InputError
from assay_site.installation import open_installation, start_django
from assay_site.server import run_server, stop_on_sigterm

if TYPE_CHECKING:
    from django.contrib.auth.models import User

DataOption = Annotated[
    Path | None,
    typer.Option(file_okay=False, metavar="DIR", help="The data folder. Default: ASSAY_DATA, or your own."),
]
HostOption = Annotated[str, typer.Option(help="0.0.0.0 lets others on your network connect.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]
UserArgument = Annotated[str, typer.Argument(metavar="USER", help="The account's user name.")]


def serve(data: DataOption = None, host: HostOption = "127.0.0.1", port: PortOption = 8000) -> None:
    """Start Assay. A new installation prints a link that creates its first account."""

    def first_account(address: str) -> list[str]:
        from annotation.accounts.links import setup_link

        path = setup_link()
        return [f"Create the first account (the link works once): {address}{path}"] if path else []

    run_server(data=data, host=host, port=port, prepare=first_account)


def worker(
    data: DataOption = None,
    jobs: Annotated[int, typer.Option(min=1, help="How many long jobs may run at once.")] = 1,
) -> None:
    """Run Celery workers for an installation that has REDIS_URL set."""
    open_installation(data)

    from django.conf import settings
    from django.db import connection

    from assay_jobs.supervisor import supervised_worker

    if not settings.REDIS_URL:
        raise InputError("Set REDIS_URL to run separate workers. Without it, `assay serve` has its own.")
    connection.close()
    stop_on_sigterm()
    with suppress(KeyboardInterrupt), ExitStack() as workers:
        for lane in ["quick", *["long"] * jobs]:
            workers.enter_context(supervised_worker([lane]))
        typer.echo("The workers are running. Press Ctrl-C to stop.")
        while True:
            time.sleep(3600)


def token(
    user: UserArgument,
    create_admin: Annotated[
        bool, typer.Option("--create-admin", help="Create the account, as an administrator, if it is new.")
    ] = False,
    data: DataOption = None,
) -> None:
    """Print a new API token for an account."""
    open_installation(data)

    from annotation.accounts.tokens import create_token

    account = _account(user, create_admin=create_admin)
    _, secret = create_token(user=account, name="Command line")
    typer.echo(f"A new API token for {account.username}. It is shown only once.", err=True)
    typer.echo(secret)


def reset_link(user: UserArgument, data: DataOption = None) -> None:
    """Print a link with which someone sets a new password."""
    open_installation(data)

    from django.conf import settings

    from annotation.accounts import links

    path = links.reset_link(_account(user))
    if not settings.PUBLIC_URL:
        typer.echo("If Assay runs at another address, change the start of this link.", err=True)
    typer.echo(f"{settings.PUBLIC_URL or 'http://127.0.0.1:8000'}{path}")


def backup(file: Annotated[Path, typer.Argument(dir_okay=False)], data: DataOption = None) -> None:
    """Save the database and the uploads in one file. People can keep coding meanwhile."""
    start_django(data)

    from django.conf import settings

    from assay_site.backup import is_empty, write_backup

    if is_empty():
        raise InputError(f"There is no installation in {settings.DATA_DIR}. Name its folder with --data.")
    try:
        write_backup(file)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error
    typer.echo(f"Backed up {settings.DATA_DIR} to {file}")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)], data: DataOption = None
) -> None:
    """Replace an installation with a backup, after saving what it holds now."""
    start_django(data)

    from django.conf import settings

    from assay_site.backup import restore_backup

    if previous := restore_backup(file):
        typer.echo(f"What the installation held before is in {previous}")
    typer.echo(f"Restored {file} to {settings.DATA_DIR}")


def _account(name: str, *, create_admin: bool = False) -> User:
    from django.contrib.auth.models import User
    from django.core.exceptions import ValidationError

    if account := User.objects.filter(username__iexact=name).first():
        return account
    if not create_admin:
        raise InputError(f"There is no account called '{name}'. `assay token --create-admin` creates one.")
    try:
        User(username=name).clean_fields(exclude=["password"])
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from error
    typer.echo(f"Created the administrator {name}. `assay reset-link {name}` sets a password.", err=True)
    return User.objects.create_superuser(name)
