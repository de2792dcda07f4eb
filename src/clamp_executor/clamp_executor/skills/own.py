"""Skills from the user's own Python files."""

import inspect
import runpy
import traceback
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path

from clamp_core.errors import ClampError, ExecutionError, InputError, SetupError, suggest
from clamp_executor.skills import Skill
from clamp_executor.skills.tabletop import TABLETOP_SKILLS


def load_skills(files: Mapping[str, Path]) -> dict[str, Skill]:
    """The bundled ones, and for each name the function in its file, with any `check_` or `rehearse_`."""
    modules = {path: _run(path) for path in dict.fromkeys(files.values())}
    skills = dict(TABLETOP_SKILLS)
    for name, path in files.items():
        functions = modules[path]
        spelled = name.replace("-", "_")
        if spelled not in functions:
            raise InputError(f"{path} has no function '{spelled}'. {suggest(spelled, functions)}")
        check = functions.get(f"check_{spelled}")
        rehearse = functions.get(f"rehearse_{spelled}")
        skills[name] = Skill(
            _explained(functions[spelled], path),
            check and _explained(check, path),
            rehearse and _explained(rehearse, path),
        )
    return skills


def _run(path: Path) -> dict[str, Callable[..., None]]:
    if not path.is_file():
        raise InputError(f"There is no skill file {path}. Check the path under 'skills'.")
    try:
        return {name: value for name, value in runpy.run_path(str(path)).items() if callable(value)}
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {_located(error, path)} Mend the file.") from error


def _explained(function: Callable[..., object], path: Path) -> Callable[..., None]:
    """A mistake in a skill halts the arm, and is not retried."""
    lazy = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    if any(is_lazy(function) for is_lazy in lazy):
        raise InputError(
            f"{path}: calling '{function.__name__}' would not run it. Use a plain def, with no yield."
        )

    @wraps(function)
    def call(*arguments: object) -> None:
        try:
            if function(*arguments) is False:
                raise ExecutionError(f"{function.__name__} returned False")
        except ClampError:
            raise
        except (Exception, SystemExit) as error:
            raise SetupError(f"A skill failed in {_located(error, path)} Mend the file.") from error

    return call


def _located(error: BaseException, path: Path) -> str:
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return f"{path}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}."
