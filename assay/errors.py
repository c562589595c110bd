"""The one error that users are meant to read."""


class InputError(ValueError):
    """Input that Assay refuses. The message names the place and the cause, and says what to do.

    The API answers it with 400, a job fails with it, and a command exits with status 2.
    """
