"""`assay demo` as a separate process."""

import re
import subprocess
from contextlib import contextmanager

from tests.servers import ASSAY, wait_until


@contextmanager
def running_demo(site):
    """Gives the printed passwords, by account."""
    with site.log.open("w") as log:
        command = [*ASSAY, "demo", "--data", site.data.with_name("demo"), "--port", "0"]
        site.processes.append(subprocess.Popen(command, env=site.environment, stdout=log, stderr=log))
    try:
        wait_until(lambda: "Ctrl-C" in site.output or site.processes[0].poll(), "the demo", seconds=300)
        assert "Ctrl-C" in site.output, site.output
        site.port = int(re.search(r"127\.0\.0\.1:(\d+)", site.output)[1])
        yield dict(re.findall(r"(\S+) +password (\w+)", site.output))
    finally:
        site.stop()
