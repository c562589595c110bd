"""CPU time and memory of writing and restoring a project archive: python -m benchmarks.archive [UNITS]"""

import os
import resource
import sys
import time
from random import Random

import django


def main(count: int) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.core.management import call_command
    from django.test.utils import setup_test_environment

    from annotation.bulk import insert_rows
    from annotation.models import Unit
    from tests.archives import download, restore
    from tests.clients import ApiClient
    from tests.study import make_study

    setup_test_environment()
    call_command("migrate", verbosity=0)
    study, random = make_study(), Random(0)
    words = [random.randbytes(3).hex() for _ in range(5000)]
    texts = ((str(n), " ".join(random.choices(words, k=30))) for n in range(count))
    insert_rows(Unit, ["key", "text"], texts, project_id=study.project.pk)
    coded = list(study.project.units.only("pk")[: count // 50])
    study.add_round(
        [(unit, coder, {"tone": random.choice("01")}) for unit in coded for coder in study.coders]
    )
    client = ApiClient(study.owner.user)

    start = time.process_time()
    archive = download(client, study.project.pk)
    written = time.process_time()
    assert restore(client, archive).status == "done"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{count:,} units, {3 * len(coded):,} codings, {len(archive) / 2**20:.0f} MB")
    print(f"CPU: write {written - start:.1f} s, restore {time.process_time() - written:.1f} s")
    print(f"Peak memory, with the test client's copies of the zip: {peak} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 250_000)
