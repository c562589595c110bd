"""Limits on the use of API tokens. Each web process counts in its own memory, so this costs no query."""

import math
import time

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache

from annotation.accounts.secrets import digest
from annotation.accounts.tokens import user_with_token

WRONG_TOKENS_PER_MINUTE = 20
_KNOWN_SECONDS = 24 * 3600


class ThrottledError(Exception):
    def __init__(self, cause: str) -> None:
        self.seconds = math.ceil(60 - time.time() % 60)
        super().__init__(f"{cause} Try again in {self.seconds} s.")


def admit_token(secret: str, address: str) -> User | None:
    """The token's user. Past the limit a new token is not even looked up, so a guess learns nothing.

    A token that has worked from the address goes on working: a class may share one router with a guesser.
    """
    minute, token = int(time.time() // 60), digest(secret)
    known, wrong = f"known:{address}:{token}", f"wrong:{address}:{minute}"
    if not cache.has_key(known) and cache.get(wrong, 0) >= WRONG_TOKENS_PER_MINUTE:
        raise ThrottledError("Too many wrong tokens came from your address.")
    user = user_with_token(secret)
    if not user:
        cache.delete(known)
        _count(wrong)
        return None
    cache.set(known, True, _KNOWN_SECONDS)
    if _count(f"requests:{token}:{minute}") > (limit := settings.TOKEN_REQUESTS_PER_MINUTE):
        raise ThrottledError(f"A token may make {limit:,} requests a minute.")
    return user


def _count(key: str) -> int:
    return 1 if cache.add(key, 1, timeout=120) else cache.incr(key)
