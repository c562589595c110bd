import secrets


def new_public_id(round_id: int, coder_id: int) -> str:
    """What a coder's browser calls an assignment, as a UUID's hex.

    It starts with what they know anyway. That keeps their ids together in the index, so that writing a
    large round does not rewrite all of it for each chunk.
    """
    return f"{round_id & 0xFFFF:04x}{coder_id & 0xFFFF:04x}{secrets.token_hex(12)}"
