"""Writes _api.py beside the compiled module: a typed class for each of the library's recipes, and
a function for each of its functions. Argument: the module's folder."""

import importlib
import sys
from pathlib import Path
from typing import Any

Entry = dict[str, Any]

HEAD = '''"""Written when the package was built, from the library's own declarations."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from numpy.typing import ArrayLike

from . import _estimators
from ._data import Columns
from ._estimators import Recipe
'''
TYPES = {
    "number": "float",
    "integer": "int",
    "flag": "bool",
    "numbers": "ArrayLike",
    "names": "Sequence[str]",
    "recipe": "Recipe",
    "recipes": "Mapping[str, Recipe] | Sequence[Recipe]",
}
PREDICTORS = {
    "continuous": ("Regressor", "Regressor"),
    "binary": ("Classifier", "Classifier"),
    "survival": ("Survival", "SurvivalPredictor"),
}
DATA = ["covariates: Columns | None = None", "blocks: ArrayLike | None = None"]


def parameter(option: Entry) -> str:
    kind, default = option["kind"], option.get("default")
    hint = f"Literal{option['choices']}" if kind == "choice" else TYPES[kind]
    if default is not None:
        default = {"integer": int, "flag": bool}.get(kind, type(default))(default)
    if default is None or option.get("optional"):
        hint += " | None"
    return f"{option['name']}: {hint} = {default!r}"


def docstring(entry: Entry) -> str:
    lines = [f"{option['name']}: {option['help']}" for option in entry["options"]]
    return repr("\n".join([entry["help"], "", *lines]))


def class_of(name: str, base: str, recipe: Entry) -> str:
    parameters = [parameter(option) for option in recipe["options"]]
    if base != "Recipe":
        parameters += ["random_state: int | None = 0", "n_jobs: int | None = None"]
    names = [own.partition(":")[0] for own in parameters]
    return "\n".join(
        [
            f"class {name}(_estimators.{base}):",
            f"    {docstring(recipe)}",
            f"    _type = {recipe['type']!r}",
            f"    _is_blind = {bool(recipe['is_blind'])}",
            f"    def __init__({', '.join(['self', *parameters])}) -> None:",
            *([f"        self.{own} = {own}" for own in names] or ["        pass"]),
        ]
    )


def classes_of(recipe: Entry) -> dict[str, str]:
    """scikit-learn needs a class for each kind of outcome that a predictor takes."""
    name = recipe["type"].title().replace("_", "")
    if recipe["kind"] != "predictor":
        bases = {name: "Transformer" if recipe["kind"] == "transformer" else "Recipe"}
    elif len(recipe["outcomes"]) == 1:
        bases = {name: PREDICTORS[recipe["outcomes"][0]][1]}
    else:
        bases = {
            name + suffix: base for suffix, base in map(PREDICTORS.__getitem__, recipe["outcomes"])
        }
    return {own: class_of(own, base, recipe) for own, base in bases.items()}


def function_of(function: Entry) -> str:
    data = ["X" if name == "x" else name for name in function["data"]]
    first = ["recipe: Recipe" for option in function["options"] if option["name"] == "recipe"]
    others = [parameter(option) for option in function["options"] if option["name"] != "recipe"]
    others += ["groups: ArrayLike | None = None", *DATA] if "y" in data else []
    others += ["random_state: int | None = None", "n_jobs: int | None = None"]
    signature = ", ".join([*first, *(f"{name}: ArrayLike" for name in data), "*", *others])
    options = ", ".join(
        f"{name!r}: {name}" for name in (own.partition(":")[0] for own in first + others)
    )
    arguments = ", ".join([*data, "None", "None"][:2])
    return "\n".join(
        [
            f"def {function['type']}({signature}) -> dict[str, Any]:",
            f"    {docstring(function)}",
            f"    return _estimators.call({function['type']!r}, {arguments}, {{{options}}})",
        ]
    )


def main(folder: Path) -> None:
    sys.path.insert(0, str(folder))
    library = importlib.import_module("_core").describe()
    parts = {function["type"]: function_of(function) for function in library["functions"]}
    for recipe in library["recipes"]:
        parts |= classes_of(recipe)
    (folder / "_api.py").write_text(
        "\n\n".join([HEAD, f"__all__ = {sorted(parts)}", *parts.values()]) + "\n"
    )


main(Path(sys.argv[1]))
