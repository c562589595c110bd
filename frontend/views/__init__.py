"""One module per area. Each ends with its `urlpatterns`."""
