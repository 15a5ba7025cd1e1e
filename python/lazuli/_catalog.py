"""The functions that the library has. This also runs during the build, to write the stubs."""

import ast
import inspect
import keyword
from typing import Any, NamedTuple

Parameter = inspect.Parameter


class Entry(NamedTuple):
    name: str
    parameters: str | None  # "(a, axis=None) -> first, second"; None if it is elementwise
    arity: int
    use: str  # "function", "added", "method" or "property"
    builtin: object

    @property
    def fields(self) -> list[str]:
        """The names of the items of its result."""
        _, arrow, names = (self.parameters or "").partition(" -> ")
        return names.split(", ") if arrow else []

    @property
    def positional_names(self) -> list[str]:
        if self.parameters is None:
            return ["x"] * self.arity
        listed = self.parameters[1 : self.parameters.index(")")].partition("*")[0]
        return [part.partition("=")[0].partition("|")[0] for part in listed.split(", ") if part]

    @property
    def out_place(self) -> int:
        """Where `out` may stand among the arguments, or 0."""
        names = self.positional_names
        if self.arity or self.name in ("divmod", "frexp", "modf"):
            return len(names)
        return names.index("out") if "out" in names else 0

    @property
    def signature(self) -> inspect.Signature:
        if self.parameters is None:
            names = ["x"] if self.arity == 1 else [f"x{i + 1}" for i in range(self.arity)]
            rest = read_parameters("(out=None, *, where=True, dtype=None, casting='same_kind')")
            return inspect.Signature(
                [Parameter(n, Parameter.POSITIONAL_ONLY) for n in names] + rest
            )
        return inspect.Signature(read_parameters(self.parameters))


def read_parameters(text: str) -> list[Parameter]:
    """The second name of `a|b` becomes a further keyword."""
    kind: Any = Parameter.POSITIONAL_OR_KEYWORD
    found, aliases = [], []
    for part in filter(None, text[1 : text.index(")")].split(", ")):
        names, equals, spelling = part.partition("=")
        name, _, alias = names.lstrip("*").partition("|")
        default = ast.literal_eval(spelling) if equals else Parameter.empty
        if part.startswith("*"):
            found += [Parameter(name, Parameter.VAR_POSITIONAL)] if name else []
            kind = Parameter.KEYWORD_ONLY
            continue
        found.append(Parameter(name + "_" * keyword.iskeyword(name), kind, default=default))
        if alias:
            aliases.append(
                Parameter(alias, Parameter.KEYWORD_ONLY, default=default if equals else None)
            )
    return found + aliases


def read_entries(core: Any) -> list[Entry]:
    """The context has no device, so that importing is quick, and leaves `fork` safe."""
    context = core.open(device="none", plan_only=True, profile=":memory:")
    try:
        return [Entry(*row) for row in core.builtins(context)]
    finally:
        core.close(context)


def functions_by_name(entries: list[Entry]) -> dict[str, Entry]:
    """Each name has the meaning that `np.name` has in the language, or else its bare one.

    After `toolbox.` it has the bare one, where the two differ too."""
    added = [entry for entry in entries if entry.use == "added"]
    named = {entry.name: entry for entry in added if not entry.name.startswith("np.")}
    named |= {f"toolbox.{name}": entry for name, entry in named.items() if "." not in name}
    named |= {e.name.removeprefix("np."): e for e in added if e.name.startswith("np.")}
    named |= {entry.name: entry for entry in entries if entry.use == "function"}
    del named["len"]
    return {name: entry for name, entry in named.items() if not name.startswith(("lz.", "_"))}
