from django.urls import include, path

from assay_site.api import api
from assay_site.health import healthz
from assay_site.middleware import bad_request

handler400 = bad_request
urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", api.urls),
    path("", include("frontend.urls")),
]
