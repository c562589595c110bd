from django.urls import include, path

from assay_site.api import api

urlpatterns = [
    path("api/v1/", api.urls),
    path("", include("frontend.urls")),
]
