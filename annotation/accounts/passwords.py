"""Changing one's own password."""

from django.contrib.auth import authenticate, update_session_auth_hash
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from annotation.access import user_of
from assay.errors import InputError


def change_password(*, request: HttpRequest, current: str, new: str) -> None:
    """Other sessions end. This one goes on."""
    user = user_of(request)
    # `authenticate` counts wrong guesses towards the lockout.
    if authenticate(request, username=user.username, password=current) is None:
        raise InputError("That is not your current password.")
    try:
        validate_password(new, user)
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.set_password(new)
    user.save(update_fields=["password"])
    update_session_auth_hash(request, user)
