"""The command line. Commands import the engine only when they run, so that help is instant."""

from typing import Any

import click

from fractalview import __version__
from fractalview.cli.bench import bench
from fractalview.cli.convert import convert
from fractalview.cli.doctor import doctor
from fractalview.cli.explore import explore
from fractalview.cli.render import render
from fractalview.cli.video import video
from fractalview.cli.warm_up import warm_up
from fractalview.errors import FractalviewError


class _Commands(click.Group):
    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        named = words and words[0] in (*self.commands, "-h", "--help", "--version")
        return super().parse_args(context, words if named else ["explore", *words])

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except FractalviewError as failure:
            raise click.ClickException(str(failure)) from failure
        except MemoryError as failure:
            raise click.ClickException("There is not enough memory for this.") from failure
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise  # click deals with these
        except Exception as failure:
            from fractalview.log import log_error

            raise click.ClickException(log_error(failure)) from failure


@click.group(
    cls=_Commands,
    commands=[explore, render, video, convert, bench, doctor, warm_up],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="fractalview")
def main() -> None:
    """A fast, deep fractal explorer for CPU and GPU. With no command, it opens the window."""
