"""Builds the Cython modules. Everything else about the package is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

ROOTS = {"topictree_core": "core", "topictree": "service"}
HEADERS = Path("core/topictree_core")
# Every CPU must get the same bits, so a multiply and an add are never fused.
FLAGS = [
    "-O2",
    "-ftree-vectorize",
    "-g0",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
]
# Memory views take longer to compile than most modules, so all share one copy of their code.
SHARED = "topictree_core._shared"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
}


def cython_modules(roots: dict[str, str]) -> list[Extension]:
    """Those of some packages, each given with the folder that it is in."""
    extensions = [
        Extension(
            ".".join(source.relative_to(root).with_suffix("").parts),
            [str(source)],
            include_dirs=[str(HEADERS)],
            depends=[str(header) for header in sorted(source.parent.glob("*.h"))],
            extra_compile_args=FLAGS + os.environ.get("TOPICTREE_CFLAGS", "").split(),
        )
        for package, root in roots.items()
        for source in sorted(Path(root, package).rglob("*.pyx"))
    ]
    if "topictree_core" in roots:
        extensions.append(Extension(SHARED, [], extra_compile_args=FLAGS))
    return cythonize(
        extensions,
        build_dir="build/cython",
        include_path=["core"],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED,
        nthreads=os.cpu_count() or 1,
    )


if __name__ == "__main__":
    setup(
        packages=[name for root in ROOTS.values() for name in find_packages(root)],
        package_dir={package: f"{root}/{package}" for package, root in ROOTS.items()},
        include_package_data=False,
        package_data={"": ["py.typed", "*.pyi"], "topictree.explorer": ["static/*"]},
        options={"build_ext": {"parallel": os.cpu_count()}},
        ext_modules=cython_modules(ROOTS),
    )
