"""The API reference, from the docstrings. The code is read and not imported, so Keras stays off."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import griffe

from tools.site.draft import Draft, fenced, folded, plain_markdown, raw

# The exercises' checks would give their answers away.
_LEFT_OUT = re.compile(r"_.*|lesson\d\d")
_SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises):\n((?: +.*\n?)+)", re.M)


def add(draft: Draft) -> str:
    """Add a page for each module and package in `hodl`, and an overview. Return its name."""
    hodl = griffe.load(draft.root / "hodl", search_paths=[draft.root], allow_inspection=False)
    assert isinstance(hodl, griffe.Module)
    # Packages first, since the course's subject is in them.
    parts = sorted(_children(hodl), key=lambda module: not module.is_init_module)
    pages = [_add_page(draft, part) for part in parts]
    rows = [f"| {{py:mod}}`{part.path}` | {_summary(part)} |" for part in parts]
    overview = [
        "# API reference\n",
        _docstring(hodl),
        _exports(hodl),
        "\n".join(["## Modules\n\n| Module | What is in it |\n|---|---|", *rows, ""]),
        fenced("{toctree}", "\n".join([":hidden:\n", *(f"/{page}" for page in pages)])),
    ]
    _leads_to(draft, hodl, "api/index.html")
    return draft.add_page("api/index", "\n".join(overview))


def _add_page(draft: Draft, top: griffe.Module) -> str:
    page = f"api/{top.path}"
    # First the modules from which the package exports something.
    modules = sorted(_descendants(top), key=lambda m: top.path not in map(_home, _public(m)))
    text = []
    for module in [top, *modules]:
        title = f"# {top.path}" if module is top else f"## {module.path[len(top.path) + 1 :]}"
        text += [f"{title}\n", fenced(f"{{py:module}} {module.path}", ""), _docstring(module)]
        text.append(_exports(module))
        text += [_entry(m, m.name, f":module: {_home(m)}\n") for m in _public(module)]
        if _public(module):
            source = fenced("{container} no-search", fenced("python", module.source))
            text.append(folded(f"The source of {_file(module).name}", source, "source"))
        _leads_to(draft, module, f"{page}.html#module-{module.path}")
    return draft.add_page(page, "\n".join(text))


def _entry(member: griffe.Object, name: str, options: str = "") -> str:
    body = _docstring(member)
    if isinstance(member, griffe.Class):
        kind, signature = "class", _parameters(member)
        for inner_name, inner in member.all_members.items():
            if not inner_name.startswith("_") and _target(inner).docstring:
                body += _entry(_target(inner), inner_name)
    elif isinstance(member, griffe.Function):
        kind = "method" if member.parent and member.parent.is_class else "function"
        returns = f" -> {_type(member.returns, member)}" if member.returns else ""
        signature = _parameters(member) + returns
        options += "".join(
            f":{label}:\n" for label in {"classmethod", "staticmethod"} & member.labels
        )
    else:
        kind, signature = "property" if "property" in member.labels else "attribute", ""
    return fenced(f"{{py:{kind}}} {name}{signature}", f"{options}\n{body}")


def _parameters(member: griffe.Class | griffe.Function) -> str:
    words: list[str] = []
    for parameter in member.parameters:
        if parameter.name in ("self", "cls"):
            continue
        kind = parameter.kind.name if parameter.kind else ""
        if kind == "keyword_only" and not any(word.startswith("*") for word in words):
            words.append("*")
        stars = {"var_positional": "*", "var_keyword": "**"}.get(kind, "")
        annotation = f": {_type(parameter.annotation, member)}" if parameter.annotation else ""
        default = f" = {parameter.default}" if parameter.default and not stars else ""
        words.append(f"{stars}{parameter.name}{annotation}{default}")
    return f"({', '.join(words)})"


def _type(annotation: str | griffe.Expr, user: griffe.Object) -> str:
    """Spell out our own classes in an annotation, since two may share a name."""
    words = []
    for word in [annotation] if isinstance(annotation, str) else annotation.iterate(flat=True):
        with suppress(KeyError, griffe.AliasResolutionError):
            if isinstance(word, griffe.ExprName):
                named = _target(user.modules_collection[word.canonical_path])
                word = f"{_home(named)}.{named.name}" if named.is_class else word
        words.append(str(word))
    return "".join(words)


def _home(member: griffe.Object) -> str:
    """Return where to import it from: its package if that exports it, or else its own module."""
    top = member.modules_collection[".".join(member.module.path.split(".")[:2])]
    return (top if member in _exported(top) else member.module).path


def _exports(module: griffe.Module) -> str:
    rows = [
        f"| {{py:obj}}`~{_home(member)}.{member.name}` | {_summary(member)} |"
        for member in _exported(module)
    ]
    heading = "| Name | What it is |\n|---|---|"
    return "\n".join([heading, *rows, ""]) if rows else ""


def _exported(module: griffe.Module) -> list[griffe.Object]:
    names = map(str, module.exports or [])
    return [_target(module.members[name]) for name in names if name in module.members]


def _target(member: griffe.Object | griffe.Alias) -> griffe.Object:
    return member.final_target if isinstance(member, griffe.Alias) else member


def _public(module: griffe.Module) -> list[griffe.Object]:
    return [
        member
        for name, member in module.members.items()
        if isinstance(member, griffe.Class | griffe.Function) and not name.startswith("_")
    ]


def _children(module: griffe.Module) -> list[griffe.Module]:
    return [
        member
        for name, member in sorted(module.members.items())
        if isinstance(member, griffe.Module) and not _LEFT_OUT.fullmatch(name)
    ]


def _descendants(module: griffe.Module) -> Iterator[griffe.Module]:
    for child in _children(module):
        yield child
        yield from _descendants(child)


def _docstring(thing: griffe.Object) -> str:
    if not thing.docstring:
        return ""
    return raw(plain_markdown.render(_SECTION.sub(_section, thing.docstring.value)))


def _section(match: re.Match[str]) -> str:
    text = textwrap.dedent(match[2])
    return f"\n**{match[1]}**\n\n" + re.sub(r"^([\w*][\w*, ]*): ", r"- `\1`: ", text, flags=re.M)


def _summary(thing: griffe.Object) -> str:
    first = thing.docstring.value.split("\n\n")[0] if thing.docstring else ""
    # Code spans are kept whole; outside them, < would open a tag and $ a formula.
    text = re.sub(r"(`[^`]*`)|([<$])", lambda match: match[1] or f"\\{match[2]}", first)
    return " ".join(text.split()).replace("|", r"\|")


def _file(module: griffe.Module) -> Path:
    assert isinstance(module.filepath, Path)
    return module.filepath


def _leads_to(draft: Draft, module: griffe.Module, address: str) -> None:
    draft.addresses[_file(module)] = address
    if module.is_init_module:
        draft.addresses[_file(module).parent] = address
