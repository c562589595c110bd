"""SQLite took half of a character in a note or a run's parameters, and nothing could read that row again."""

import json
import re
from typing import Any

from django.db import migrations

_HALF = re.compile("[\ud800-\udfff]")


def mend(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor != "sqlite":
        return
    for label, field in (("annotation.Coding", "answers"), ("evaluation.Run", "parameters")):
        rows = apps.get_model(label)._base_manager
        for pk, value in rows.filter(**{f"{field}__icontains": "\\ud"}).values_list("pk", field):
            mended, halves = _HALF.subn("\ufffd", json.dumps(value, ensure_ascii=False))
            if halves:
                rows.filter(pk=pk).update(**{field: json.loads(mended)})


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial"), ("evaluation", "0001_initial")]

    operations = [migrations.RunPython(mend)]
