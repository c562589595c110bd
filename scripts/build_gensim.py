"""Build a wheel of gensim from its source release: build_gensim.py FOLDER

gensim 4.4.0 has no wheel for Python 3.14 or later, and the C files in its source release do not compile
there. Without one of them, its own build makes them all anew. Needs C and C++ compilers.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

VERSION = "4.4.0"


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps"], check=True)


def main(wheels: str) -> None:
    with TemporaryDirectory() as folder:
        source = Path(folder, f"gensim-{VERSION}")
        pip("download", f"gensim=={VERSION}", "--no-binary=gensim", "--dest", folder)
        shutil.unpack_archive(f"{source}.tar.gz", folder)
        # The release lacks this module's Cython source. It finds similar spellings, which Assay never needs.
        spellings = source / "gensim/similarities/fastss.c"
        spellings.unlink()
        spellings.with_suffix(".pyx").write_text("FastSS = editdist = None\n")
        pip("wheel", source, "--wheel-dir", wheels)


if __name__ == "__main__":
    main(*sys.argv[1:])
