"""The option --ray, whose address may be left out."""

import re

import click

from topictree.cli.session import Decorator, option

LOCAL = "local"
_ADDRESS = re.compile(rf"{LOCAL}|auto|[^\s/]+:\d+")


class RayCommand(click.Command):
    """click alone would take the file in `--ray tickets.parquet` for an address."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = list(args)
        for at, word in enumerate(args[:-1]):
            if word == "--ray" and not (_ADDRESS.fullmatch(args[at + 1]) or "://" in args[at + 1]):
                words[at] = f"--ray={LOCAL}"
        return super().parse_args(ctx, words)


def _check(_context: click.Context, _option: click.Parameter, address: str | None) -> str | None:
    if address is not None and not _ADDRESS.fullmatch(address):
        raise click.BadParameter(
            "write the HOST:PORT of a cluster's head, or auto on one of its nodes."
        )
    return address


def ray_option(work: str) -> Decorator:
    return option(
        "--ray",
        is_flag=False,
        flag_value=LOCAL,
        metavar="[ADDRESS]",
        callback=_check,
        help=f"{work} on this Ray cluster, or on all the cores of this machine.",
    )
