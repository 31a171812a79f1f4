"""The ``depthsep`` command."""

import atexit
import gc
import importlib
import pkgutil
import sys
from typing import Annotated

import typer

from checks import commands
from checks.commands.common.terminal import Exit
from graphs.errors import OUT_OF_MEMORY, InputError, WorkerError


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"depthsep {version('depthsep')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Check theorems about the linear pieces of ReLU networks, exactly and with certificates.

    Exit status: 0 yes, 1 no, 2 bad input, 3 not settled in the time given, 4 an internal fault.
    """


def _application(arguments: list[str]) -> typer.Typer:
    application = typer.Typer(
        callback=_options,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    names = [module.name for module in pkgutil.iter_modules(commands.__path__) if not module.ispkg]
    for name in [name for name in names if name in arguments[:1]] or names:
        module = importlib.import_module(f"checks.commands.{name}")
        settings = getattr(module, "SETTINGS", None)
        application.command(name, context_settings=settings)(module.command)
    return application


def _collect_garbage_rarely() -> None:
    """Collections during imports and at exit would take a quarter of a short command's time."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit with its status."""
    if arguments is None:
        arguments = sys.argv[1:]
        _collect_garbage_rarely()
    try:
        _application(arguments)(arguments, prog_name="depthsep")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(Exit.BAD_INPUT)
    except WorkerError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(Exit.FAULT)
    except MemoryError:
        print(f"error: {OUT_OF_MEMORY}", file=sys.stderr)
        sys.exit(Exit.FAULT)
    except Exception as error:
        print(f"internal fault: {type(error).__name__}: {error}", file=sys.stderr)
        sys.exit(Exit.FAULT)
