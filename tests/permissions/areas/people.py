from annotation.accounts.links import create_link
from annotation.accounts.tokens import create_token
from annotation.models import Link
from tests.permissions.table import API, OWNERS, PAGE, RESEARCHERS, SIGNED_IN, Route


def prepare(study):
    return {
        "coder": study.coders[1].pk,
        "researcher": study.researcher.pk,
        "invitation": create_link(Link.Kind.INVITATION, project=study.project, role="coder")[0].pk,
        "token": create_token(user=study.owner.user, name="Notebook")[0].pk,
    }


ROUTES = [
    Route("GET", PAGE + "people/", RESEARCHERS),
    Route("GET", API + "members/", RESEARCHERS),
    Route("PATCH", API + "members/{coder}/", RESEARCHERS, {"role": "modeller"}),
    Route("PATCH", API + "members/{coder}/", OWNERS, {"role": "researcher"}),
    Route("PATCH", API + "members/{researcher}/", OWNERS, {"role": "owner"}),
    Route("DELETE", API + "members/{coder}/", RESEARCHERS),
    Route("DELETE", API + "members/{researcher}/", OWNERS),
    Route("POST", API + "members/{coder}/reset-link/", RESEARCHERS),
    Route("POST", API + "members/{researcher}/reset-link/", OWNERS),
    Route("GET", API + "invitations/", RESEARCHERS),
    Route("POST", API + "invitations/", RESEARCHERS, {"role": "coder"}),
    Route("POST", API + "invitations/", OWNERS, {"role": "owner"}),
    Route("DELETE", API + "invitations/{invitation}/", RESEARCHERS),
    Route("GET", "/api/v1/account/tokens/", SIGNED_IN),
    Route("POST", "/api/v1/account/tokens/", SIGNED_IN, {"name": "Notebook"}),
    Route("DELETE", "/api/v1/account/tokens/{token}/", OWNERS, hidden_from=SIGNED_IN - OWNERS),
    Route("PUT", "/api/v1/account/password/", SIGNED_IN, {"current": "wrong", "new": "long enough"}),
]
