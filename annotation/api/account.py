from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from annotation.access import user_of
from annotation.accounts import passwords, tokens
from annotation.models import ApiToken
from assay.inputs import Input, Name, Prose

router = Router(tags=["Account"])


class NewToken(Input):
    name: Name


class TokenOut(Schema):
    id: int
    name: str
    created_at: datetime


class CreatedToken(Schema):
    id: int
    token: str = Field(description="Never shown again.")


class PasswordChange(Input):
    current: Prose
    new: Prose


@router.get("/account/tokens/", response=list[TokenOut])
@paginate
def list_tokens(request: HttpRequest) -> QuerySet[ApiToken]:
    return user_of(request).api_tokens.order_by("pk")


@router.post("/account/tokens/", response={201: CreatedToken})
def create_token(request: HttpRequest, wanted: NewToken) -> CreatedToken:
    token, secret = tokens.create_token(user=user_of(request), name=wanted.name)
    return CreatedToken(id=token.pk, token=secret)


@router.delete("/account/tokens/{int:token_id}/", response={204: None})
def revoke_token(request: HttpRequest, token_id: int) -> None:
    get_object_or_404(user_of(request).api_tokens, pk=token_id).delete()


@router.put("/account/password/", response={204: None})
def change_password(request: HttpRequest, change: PasswordChange) -> None:
    passwords.change_password(request=request, current=change.current, new=change.new)
