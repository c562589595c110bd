"""Charts, as Altair specifications. One figure serves the page, the report and the download."""
