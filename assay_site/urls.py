from django.urls import include, path

from assay_site.api import api
from assay_site.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("api/v1/", api.urls),
    path("", include("frontend.urls")),
]
