"""The one compiled module. Everything else is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("hashrope")

rope = Extension(
    "hashedcontext.hashrope",
    [str(SOURCES / "hashrope.pyx"), *map(str, sorted(SOURCES.glob("*.c")))],
    include_dirs=[str(SOURCES)],
    depends=[str(file) for file in sorted(SOURCES.glob("*.h"))],
    # No -march: the vector kernel is chosen at run time, so one wheel suits every processor.
    extra_compile_args=["-O3", "-g0", "-fvisibility=hidden"],
)
setup(ext_modules=cythonize([rope], build_dir="build", force=True))
