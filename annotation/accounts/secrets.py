"""Secrets that are shown once. Only their digest is stored."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    # A fast hash is enough: 192 random bits cannot be guessed.
    return hashlib.sha256(secret.encode()).hexdigest()
