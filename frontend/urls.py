"""Every module in `views` lists its own URLs."""

from importlib import import_module
from pkgutil import iter_modules

from frontend import views

urlpatterns = [
    pattern
    for module in iter_modules(views.__path__, f"{views.__name__}.")
    for pattern in getattr(import_module(module.name), "urlpatterns", [])
]
