"""Signing in, and the pages behind one-time links. With no account yet, these are plain Django forms."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotation.access import memberships, user_of
from annotation.accounts import joining
from annotation.accounts.backend import BACKEND
from annotation.accounts.links import SPENT, find_link
from annotation.models import Link
from assay.errors import InputError
from frontend.pages import signed_in_page


class SignInForm(AuthenticationForm):
    def clean_username(self) -> str:
        # Phones capitalise the first letter. No two accounts differ in case alone.
        typed: str = self.cleaned_data["username"]
        return User.objects.filter(username__iexact=typed).values_list("username", flat=True).first() or typed


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(has_accounts=User.objects.exists(), **context)


def setup(request: HttpRequest, link: Link) -> HttpResponse:
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    joining.create_first_account(link=link, user=form.save(commit=False))
    _sign_in(request, form.instance)
    return redirect("projects")


def invitation(request: HttpRequest, link: Link) -> HttpResponse:
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if request.method == "POST" and isinstance(request.user, User):
        joining.accept_invitation(link=link, user=request.user)
    elif form.is_valid():
        joining.accept_invitation(link=link, user=form.save(commit=False))
        _sign_in(request, form.instance)
    else:
        is_member = (
            isinstance(request.user, User)
            and memberships(request.user).filter(project=link.project_id).exists()
        )
        return render(
            request, "accounts/invitation.html", {"form": form, "link": link, "is_member": is_member}
        )
    return redirect("project", link.project_id)


def reset(request: HttpRequest, link: Link) -> HttpResponse:
    assert link.user is not None
    form = SetPasswordForm(link.user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form, "link": link})
    joining.reset_password(link=link, user=form.save(commit=False))
    _sign_in(request, link.user)
    return redirect("projects")


def account(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/account.html", {"tokens": user_of(request).api_tokens.order_by("pk")})


def _sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend=BACKEND)


def _link_page(kind: Link.Kind, view: Callable[[HttpRequest, Link], HttpResponse]) -> URLPattern:
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    def guarded(request: HttpRequest, secret: str) -> HttpResponse:
        if not (link := find_link(kind, secret)):
            return render(request, "400.html", {"exception": SPENT}, status=410)
        try:
            return view(request, link)
        except InputError as error:
            return render(request, "400.html", {"exception": error}, status=400)

    return path(f"{kind.value}/<slug:secret>/", guarded, name=kind.value)


urlpatterns = [
    path("sign-in/", SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(next_page="sign-in"), name="sign-out"),
    _link_page(Link.Kind.SETUP, setup),
    _link_page(Link.Kind.INVITATION, invitation),
    _link_page(Link.Kind.RESET, reset),
    signed_in_page("account/", account, "account"),
]
