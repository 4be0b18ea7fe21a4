"""The small changes that turn a solution's code into mutants."""

import ast
import copy
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_PAIRS = (
    "min max, minimum maximum, argmin argmax, sum mean, var std, sin cos, exp log, any all, "
    "zeros ones, tril triu, floor ceil, lower upper, startswith endswith, logical_and logical_or, "
    "repeat tile, cumsum cumprod, partition rpartition, find rfind, sqrt square, relu gelu"
)
_OPPOSITES = {a: b for p in _PAIRS.split(",") for a, b in (p.split(), p.split()[::-1])}
_OPPOSITES |= {"sorted": "list", "round": "int", "silu": "relu"}
# These changes could not alter a result, so they are not made.
_SYMMETRIC = {"min", "max", "minimum", "maximum", "logical_and", "logical_or", "not_equal"}
_CONVERSIONS = {"asarray", "array", "convert_to_numpy", "float", "list", "tuple", "tolist", "bool"}
_AS_GOOD_AS_INFINITE = 1e6

_SIZE = re.compile(r"_dim$|^num_|_size$|length$")
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)


@dataclass(frozen=True)
class Mutant:
    """A solution's `code` with one change. Its `name` is "old -> new", and has no line number."""

    name: str
    line: int
    code: str


def mutants_of(code: str, *, tensors: bool = False) -> list[Mutant]:
    """Return the mutants of one function or class. With `tensors`, it returns Keras tensors.

    Their code may call `first_seen(value)`, which must return what it was given the first time.
    It stands for a notebook's global, or a number typed in, in the place of an argument or a size.
    """
    tree = ast.parse(code)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    seen, names, mutants = {ast.unparse(tree)}, Counter[str](), []
    for node in _nodes(tree):
        changes = [(None, new) for new in _replacements(node, parents)]
        for label, new in [*changes, *_whole_function(node, parents, tensors)]:
            changed = _with(tree, node, new)
            if changed not in seen:
                seen.add(changed)
                name = label or _describe(node, new, parents)
                names[name] += 1
                suffix = f" #{names[name]}" if names[name] > 1 else ""
                mutants.append(Mutant(name + suffix, node.lineno, changed))
    return mutants


def _nodes(parent: ast.AST) -> Iterator[Any]:
    """Yield the statements and expressions, without docstrings, signatures and error messages."""
    for node in ast.iter_child_nodes(parent):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.arguments) or isinstance(parent, ast.Raise):
            continue
        if isinstance(node, ast.keyword) and node.arg == "strict":
            continue
        if isinstance(node, ast.expr | ast.stmt):
            yield node
        yield from _nodes(node)


def _but(node: Any, **fields: Any) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.parse(function, mode="eval").body, list(arguments), [])


def _with(root: ast.AST, old: ast.AST, new: ast.AST) -> str:
    """Return the code of `root` with `new` in the place of `old`."""
    return ast.unparse(copy.deepcopy(root, {id(old): new}))


def _name_of(node: ast.AST) -> str:
    """Return the last part of a called function's name, or "" if `node` is not a call."""
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def _describe(old: Any, new: Any, parents: dict) -> str:
    if isinstance(old, ast.For):
        return f"one round of {ast.unparse(old).splitlines()[0]}"
    around = old
    while len(ast.unparse(around)) < 12 and not isinstance(around, ast.stmt):
        if hasattr(parents[around], "body") and isinstance(parents[around], ast.stmt):
            break
        around = parents[around]
    before, after = ast.unparse(around), _with(around, old, new)
    return " -> ".join(text.splitlines()[0].strip() for text in (before, after))


def _replacements(node: Any, parents: dict) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, op, right):
            yield from (_but(node, op=other()) for other in _OPERATORS.get(type(op), []))
            yield from (left, right)
            joins = any(isinstance(side, ast.List | ast.Tuple) for side in (left, right))
            if not isinstance(op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr) or (
                joins and isinstance(op, ast.Add)
            ):
                yield _but(node, left=right, right=left)
        case ast.AugAssign(target, op, value):
            yield from (_but(node, op=other()) for other in _OPERATORS.get(type(op), []))
            yield from (ast.Assign([target], value, lineno=0), ast.Pass())
        case ast.BoolOp(op, values):
            yield _but(node, op=_OPERATORS[type(op)][0]())
            for place in range(len(values)):
                yield _but(node, values=values[:place] + values[place + 1 :])
        case ast.Compare(_, ops):
            for place, comparison in enumerate(ops):
                for other in _OPERATORS[type(comparison)]:
                    yield _but(node, ops=[*ops[:place], other(), *ops[place + 1 :]])
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
            yield ast.Constant(0)
            if _name_of(parents[node]) != "reshape":  # There, -2 means what -1 does.
                yield _but(node, operand=ast.Constant(number + 1))
        case ast.UnaryOp(ast.UAdd(), ast.Constant(int(number))):
            yield from map(ast.Constant, [-number, *_other_constants(number)])
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(value):
            if not isinstance(value, int) or not isinstance(parents[node], ast.UnaryOp):
                yield from map(ast.Constant, _other_constants(value))
        case ast.Call():
            yield from _other_calls(node)
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)
        case ast.If():
            yield from (_but(node, test=ast.Constant(always)) for always in (True, False))
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            yield _but(node, generators=[_but(each, ifs=[]) for each in node.generators])
        case ast.For(body=body):
            yield _but(node, body=[*body, ast.Break()])
        case ast.Slice(lower):
            yield from (_but(node, upper=None), _but(node, step=None))
            if lower and ast.unparse(lower) != "0":
                yield _but(node, lower=None)
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(ast.Name("self"), _, ast.Load()):
            yield from (_but(node, attr=other) for other in _like_attributes(node, parents))
        case ast.Subscript(ast.Attribute(_, "shape") | ast.Call(ast.Attribute(_, "shape"))):
            yield _call("first_seen", node)
        case ast.Name(_, ast.Load()):
            others = _like_arguments(node, parents) + _unpacked_with(node, parents)
            yield from (_but(node, id=other) for other in others)
        case ast.Break():
            yield from (ast.Continue(), ast.Pass())
        case ast.Continue():
            yield from (ast.Break(), ast.Pass())
        case ast.Expr() | ast.Assign() | ast.Delete():
            yield ast.Pass()


def _other_constants(value: object) -> list[Any]:
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1, value - 1]
        case float() if value >= _AS_GOOD_AS_INFINITE:
            return [0.0, 1.0]
        case float():
            return [2 * value, 0.0] if value else [1.0]
        case str():
            return ["x" + value if value else " "]
    return []


def _other_calls(node: ast.Call) -> Iterator[ast.AST]:
    function, args, keywords = node.func, node.args, node.keywords
    field = "attr" if isinstance(function, ast.Attribute) else "id"
    name = _name_of(node)
    if name in _OPPOSITES:
        yield _but(node, func=_but(function, **{field: _OPPOSITES[name]}))
    if name in ("var", "std") and all(keyword.arg != "ddof" for keyword in keywords):
        yield _but(node, keywords=[*keywords, ast.keyword("ddof", ast.Constant(1))])
    if name == "len":
        yield _call("first_seen", node)
    for keyword in keywords:
        is_default = name in ("softmax", "take_along_axis") and ast.unparse(keyword) == "axis=-1"
        if keyword.arg != "strict" and not is_default:
            yield _but(node, keywords=[other for other in keywords if other is not keyword])
    for place in range(len(args) - 1):
        is_same = name in _SYMMETRIC or (name, len(args) - place) in [("swapaxes", 2), ("clip", 3)]
        if not is_same:
            first, second = args[place : place + 2]
            yield _but(node, args=[*args[:place], second, first, *args[place + 2 :]])
    if name not in _CONVERSIONS:  # Leave the call out.
        yield from (a for a in args[: 2 if name in _SYMMETRIC else 1] if type(a) is not ast.Starred)
        if isinstance(function, ast.Attribute) and not _is_module(function.value):
            yield function.value


def _is_module(node: ast.expr) -> bool:
    return ast.unparse(node).split(".")[0] in ("np", "ops", "keras", "layers", "math", "re")


def _enclosing(node: ast.AST, parents: dict, kind: Any) -> Any:
    while node in parents:
        if isinstance(node := parents[node], kind):
            return node
    return None


def _arguments(function: Any) -> list[str]:
    return [argument.arg for argument in function.args.args if argument.arg != "self"]


def _like_arguments(node: ast.Name, parents: dict) -> list[str]:
    """Return the arguments that one could take for this one: the other sizes, or its neighbour."""
    function = _enclosing(node, parents, _FUNCTIONS)
    names = _arguments(function) if function else []
    if node.id not in names:
        return []
    sizes = [name for name in names if _SIZE.search(name)]
    return sizes if node.id in sizes else [names[names.index(node.id) - 1]]


def _unpacked_with(node: ast.Name, parents: dict) -> list[str]:
    """Return the name next to this one in an assignment such as `batch, length = ids.shape`."""
    for target in ast.walk(_enclosing(node, parents, ast.FunctionDef) or node):
        if isinstance(target, ast.Tuple) and isinstance(target.ctx, ast.Store):
            names = [each.id for each in target.elts if isinstance(each, ast.Name)]
            if node.id in names:
                return [names[names.index(node.id) - 1]]
    return []


def _like_attributes(node: ast.Attribute, parents: dict) -> list[str]:
    """Return another attribute that holds a layer of the same class, if there is one."""
    made_by = {
        target.attr: ast.unparse(statement.value.func)
        for statement in ast.walk(_enclosing(node, parents, ast.ClassDef))
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)
        for target in statement.targets
        if isinstance(target, ast.Attribute)
    }
    alike = [name for name, kind in made_by.items() if kind == made_by.get(node.attr)]
    return [alike[alike.index(node.attr) - 1]] if alike else []


def _whole_function(node: Any, parents: dict, tensors: bool) -> Iterator[tuple[str, ast.AST]]:
    """Yield the function with an argument that never varies, or with no negative result."""
    if not isinstance(node, ast.FunctionDef) or _enclosing(node, parents, _FUNCTIONS):
        return
    is_method = isinstance(parents[node], ast.ClassDef)
    used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    for name in _arguments(node) if not is_method or node.name == "__init__" else []:
        if name in used and name != "rng":
            fixed = ast.parse(f"{name} = first_seen({name})").body
            yield f"{name} never varies", _but(node, body=fixed + node.body)

    last = node.body[-1]
    if not isinstance(last, ast.Return) or not last.value or (is_method and node.name != "call"):
        return
    parts = last.value.elts if isinstance(last.value, ast.Tuple) else [last.value]
    for place, part in enumerate(parts):
        result = f"result[{place}]" if len(parts) > 1 else "result"
        clipped = _call("keras.ops.maximum" if tensors else "np.maximum", part, ast.Constant(0))
        for label, new in [(f"abs({result})", _call("abs", part)), (f"max({result}, 0)", clipped)]:
            yield label, copy.deepcopy(node, {id(part): new})
