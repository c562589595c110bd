from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate

from annotation.guards import drop_guards, install_guards


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        pre_migrate.connect(drop_guards, sender=self)
        post_migrate.connect(install_guards, sender=self)
