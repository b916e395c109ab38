"""Compiles the Cython that only benchmarks and tests use, in place. `make` runs it as needed.

python -m benchmarks.build
"""

from setuptools import Distribution

from setup import cython_modules


def main() -> None:
    modules = cython_modules({"benchmarks": "."})
    distribution = Distribution({"ext_modules": modules, "package_dir": {"": "."}})
    command = distribution.get_command_obj("build_ext")
    command.inplace = True
    command.build_lib = "build/benchmarks"  # The wheel takes whatever is in the usual folder.
    distribution.run_command("build_ext")


if __name__ == "__main__":
    main()
