from functools import partialmethod

from django.test import Client

from annotation.accounts.backend import BACKEND
from annotation.accounts.tokens import create_token


class ApiClient(Client):
    """Sends a token, and bodies as JSON. `upload` sends a multipart form."""

    def __init__(self, user):
        secret = create_token(user=user, name="tests")[1]
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})

    upload = Client.post
    post = partialmethod(Client.post, content_type="application/json")
    put = partialmethod(Client.put, content_type="application/json")
    patch = partialmethod(Client.patch, content_type="application/json")
    delete = partialmethod(Client.delete, content_type="application/json")


def page_client(user):
    client = Client()
    client.force_login(user, backend=BACKEND)
    return client
