"""The entry of a function or class: its docstring, and its parameters or fields with the comments beside them."""

import ast
import html
import io
import re
import tokenize
from dataclasses import dataclass


@dataclass(frozen=True)
class Member:
    name: str
    kind: str  # its annotation and default, as written
    meaning: str


def _comments(source):
    """The comments of a cell by line number: those that end a line of code, and those on a line of their own."""
    beside, alone = {}, {}
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and not re.match(r"# *(noqa|type:)", token.string):
            home = alone if token.line.lstrip().startswith("#") else beside
            home[token.start[0]] = token.string.lstrip("#: ")
    return beside, alone


def _annotation(node):
    return ast.unparse(node).strip("'") if node else ""


def _parameters(function):
    """Each parameter's node, its name as written, and its default."""
    given = function.args
    positional = given.posonlyargs + given.args
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
    yield from ((node, node.arg, default) for node, default in zip(positional, defaults, strict=True))
    if given.vararg:
        yield given.vararg, f"*{given.vararg.arg}", None
    yield from ((node, node.arg, d) for node, d in zip(given.kwonlyargs, given.kw_defaults, strict=True))
    if given.kwarg:
        yield given.kwarg, f"**{given.kwarg.arg}", None


def signature(function):
    """The call, with neither types nor `self`."""
    bare = ast.parse(ast.unparse(function)).body[0].args
    for node in ast.walk(bare):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"{function.name}({re.sub(r'^(self|cls)(, |$)', '', ast.unparse(bare))})"


def members(definition, source):
    """A function's parameters, or a class's fields, properties and methods."""
    beside, alone = _comments(source)

    def described(name, node, default):
        last = (default or node).end_lineno
        words = [
            beside[line] for line in range(node.lineno, max(last, node.end_lineno) + 1) if line in beside
        ]
        above = node.lineno - 1
        while above in alone:
            words.insert(0, alone[above])
            above -= 1
        shown = default and not ast.unparse(default).startswith("field(")
        kind = _annotation(node.annotation) + (f" = {ast.unparse(default)}" if shown else "")
        return Member(name, kind, " ".join(words))

    if isinstance(definition, ast.FunctionDef):
        return [described(name, node, default) for node, name, default in _parameters(definition)]
    found = []
    for node in definition.body:
        if isinstance(node, ast.AnnAssign):
            found.append(described(node.target.id, node, node.value))
        elif isinstance(node, ast.FunctionDef):
            is_property = any("property" in ast.unparse(mark) for mark in node.decorator_list)
            name = node.name if is_property else signature(node)
            found.append(Member(name, _annotation(node.returns), ast.get_docstring(node) or ""))
    return [member for member in found if not member.name.startswith("_")]


def entry(definition, source, prefix, address):
    """The entry as HTML. `address` gives the link for a name, or None."""

    def linked(name):
        return f'<a href="{href}">{name[0]}</a>' if (href := address(name[0])) else name[0]

    def code(text):
        return "<code>" + re.sub(r"(?<![.\w])[A-Z]\w+", linked, html.escape(text, quote=False)) + "</code>"

    def prose(text):
        return re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False))

    listed = members(definition, source)
    if isinstance(definition, ast.ClassDef):
        head = f"<code>class {prefix}{definition.name}</code>"
    else:
        head = f"<code>{prefix}{html.escape(signature(definition))}</code> → {code(_annotation(definition.returns))}"
        listed = listed if any(member.meaning for member in listed) else []
    rows = "".join(
        f"<dt><code>{html.escape(member.name)}</code></dt>"
        f'<dd>{prose(member.meaning)} <span class="kind">{code(member.kind)}</span></dd>'
        for member in listed
    )
    about = "".join(f"<p>{prose(part)}</p>" for part in (ast.get_docstring(definition) or "").split("\n\n"))
    return f'<div class="entry"><p class="signature">{head}</p>{about}{rows and f"<dl>{rows}</dl>"}</div>'
