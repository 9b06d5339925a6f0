"""The options that commands share, and what they load."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.shell_completion import CompletionItem

from deidsql.errors import StartError

if TYPE_CHECKING:
    from deidsql.compiler.plan import CompiledModel, Plan
    from deidsql.project.records import Project
    from deidsql.runtime.workspace import Workspace

_METHODS = ("tag:", "path:", "source:", "state:modified", "state:new")
PATH, EXISTING_PATH = click.Path(path_type=Path), click.Path(exists=True, path_type=Path)

to_stderr = partial(click.echo, err=True)
accept_loss_option = click.option(
    "--accept-loss", is_flag=True, help="Rebuild a table although rows of it are no longer in its source."
)


@dataclass(frozen=True)
class Chosen:
    """The project and the models that the command line names."""

    project_dir: Path
    target: str | None = None
    vars: str | None = None
    select: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    state: Path | None = None

    def folder(self) -> Path:
        """As git does, work from any folder inside the project."""
        start = self.project_dir.resolve()
        root = next((one for one in (start, *start.parents) if (one / "project.yml").is_file()), start)
        return root if self.project_dir == Path() else start

    def exists(self) -> bool:
        return (self.folder() / "project.yml").is_file()

    def variables(self) -> dict[str, Any]:
        from deidsql.project.files import parse_yaml

        return {name: node.plain() for name, node in parse_yaml(self.vars or "", "--vars", {}).mapping().items()}

    def project(self) -> "Project":
        from deidsql.project.load import load_project

        return load_project(self.folder(), self.target, self.variables())

    def plan(self) -> "Plan":
        from deidsql.compiler.compile import compile_folder

        return compile_folder(self.folder(), self.target, self.variables())

    def models(self, may_be_empty: bool = False) -> tuple["Plan", list[str]]:
        """The plan, and the names of its selected models."""
        from deidsql.compiler.selection import select_models

        names = select_models(plan := self.plan(), self.select, self.exclude, self.state)
        if self.state and not names and not may_be_empty:
            raise StartError("the selection leaves no model")
        return plan, names

    def one_model(self) -> tuple["Plan", "CompiledModel"]:
        plan, names = self.models()
        if len(names) != 1:
            raise StartError(f"this takes one model, and {len(names)} are selected", "name it: -s MODEL")
        return plan, plan.models[names[0]]


def model_names(context: click.Context, _: click.Parameter | None, typed: str) -> list[str]:
    """It runs at each press of Tab, so it lists files and compiles nothing."""
    chosen = Chosen(Path(context.params.get("project_dir") or "."))
    models = sorted(file.stem for file in (chosen.folder() / "models").rglob("*.sql")) if chosen.exists() else []
    # What stands before the name, such as `+` or `a,`, is kept.
    before = re.sub(r"[^+@,]*$", "", typed)
    names = [*(name for name in models if re.fullmatch(r"\w+", name)), *(_METHODS if typed else ())]
    return [before + name for name in names if (before + name).startswith(typed)]


class OnProject(click.Command):
    """A command that takes the `shared` options before its own, and gets their values as `chosen`."""

    shared: tuple[click.Option, ...] = (
        click.Option(["--project-dir"], type=PATH, default=".", help="The folder of project.yml."),
        click.Option(["-t", "--target"], help="A target of project.yml."),
        click.Option(["--vars"], metavar="YAML", help="Values for var(), such as '{region: EU}'."),
    )

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*self.shared, *super().get_params(ctx)]

    def invoke(self, ctx: click.Context) -> Any:
        ctx.params["chosen"] = Chosen(**{str(one.name): ctx.params.pop(str(one.name)) for one in self.shared})
        return super().invoke(ctx)


class Selecting(OnProject):
    """As in dbt, `-s a b` selects both."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for word in args:
            if not word.startswith("-") and spread[-2:-1] and spread[-2] in ("-s", "--select", "--exclude"):
                spread.append(spread[-2])
            spread.append(word)
        return super().parse_args(ctx, spread)


class OnModels(Selecting):
    """A command that works on the selected models."""

    _models = partial(click.Option, multiple=True, metavar="MODELS", shell_complete=model_names)
    shared = (
        *OnProject.shared,
        _models(["-s", "--select"], help="Such as m, +m, m+, tag:t, path:models/x or state:modified."),
        _models(["--exclude"], help="Leave these out."),
        click.Option(["--state"], type=EXISTING_PATH, help="An earlier manifest, or its folder."),
    )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-") or not (ctx.params.get("select") or ctx.params.get("exclude")):
            return super().shell_complete(ctx, incomplete)
        return [CompletionItem(name) for name in model_names(ctx, None, incomplete)]


@contextmanager
def working_on(plan: "Plan", quiet: bool = False) -> Iterator["Workspace"]:
    """A workspace that reports to the terminal. If `quiet`, notes go to standard error, leaving the output clean."""
    from deidsql.cli.terminal import Terminal
    from deidsql.runtime.workspace import open_workspace

    with Terminal(plan, quiet) as terminal, open_workspace(plan, terminal) as workspace:
        yield workspace
