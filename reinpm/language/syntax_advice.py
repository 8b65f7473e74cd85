"""Say how to mend a syntax error, above all one that is a habit from TypeScript."""

import unicodedata

from reinpm.language.formats import FORMATS
from reinpm.language.references import AGENT_SETUP, unsupported
from reinpm.language.tokens import KEYWORDS, SYNTAX_ERROR, is_name
from resolver.findings import Fault

_NO_LOOP = "Rein has no loops", "to retry, hand off to the function again: `return @./retry;`"
_NO_VARIABLE = "Rein has no `let` or `var`", "write `const name: boolean = await request(…)`"
_STATEMENTS = {
    "else": ("Rein has no `else`", "each `if` block returns, so put the other case after its `}`"),
    "default": ("a `switch` has no `default`", "give each member its own `case`"),
    "break": ("Rein has no `break`", "end each `case` with `return`"),
    "for": _NO_LOOP,
    "while": _NO_LOOP,
    "do": _NO_LOOP,
    "let": _NO_VARIABLE,
    "var": _NO_VARIABLE,
    "await": ("an `await` needs an answer", "write `const name: boolean = await …`"),
}
_ITEMS = {
    "type": ("Rein has no `type X =`", "write a union in place, and a struct as `interface X {…}`"),
    "import": ("an import comes too late", "move it to the top of the file"),
    "function": ("a function must be exported", "write `export default function`"),
    "async": ("a function must be exported", "write `export default async function`"),
    "const": ("there is no value outside a function", "pass it as a parameter"),
    ";": ("no `;` follows a function or an `interface`", "remove it"),
}
_ONE_IMPORT = 'write `import { name } from "./path";`'


def explain(expected: str, before: list[str], after: list[str]) -> Fault:
    """The fault of meeting `after[0]`, right behind `before[-1]`, in place of `expected`."""
    found = after[0]
    if "agentSetup" in (*before, *after):
        return AGENT_SETUP
    if found == "@" and before[-1] == ":":
        return unsupported("a callback parameter (`then: @`)", "`await` the function, then go on")
    actual = _described(found)
    message, fix = (
        _anywhere(found)
        or _in_declaration(expected, before, after)
        or _in_body(expected, before, after)
        or (f"expected {expected}, found {actual}", f"put {expected} here")
    )
    return Fault(SYNTAX_ERROR, message, expected, actual, fix)


def _anywhere(found: str) -> tuple[str, str] | None:
    if found.startswith("/**") and not found.endswith("*/"):
        return "this doc comment is never closed", "end it with `*/`"
    if found.startswith("/*"):
        return "`/* */` is not a comment in Rein", "write `// …`, or `/** … */` for a doc comment"
    if not found.isascii() and len(found) == 1:
        return f"{_described(found)} can only stand in a text, tag or comment", "use plain ASCII"
    return None


def _in_declaration(expected: str, before: list[str], after: list[str]) -> tuple[str, str] | None:
    found, last = after[0], before[-1]
    if before[-2:] == ["import", "type"] or before == ["import", "{", "type"]:
        return "Rein has no `import type`", 'write `import { Name } from "./name.struct";`'
    if last == "import" and found == "*":
        return "Rein has no `import *`", _ONE_IMPORT
    if last == "import" or ("import" in before and found == ","):
        return "an import takes one name from one file", _ONE_IMPORT
    if expected.startswith("`export default function`"):
        return _ITEMS.get(found)
    if expected == "`default`":
        if found == "interface":
            fix = "drop `export`; in a `.struct.rein` file, write `export default interface`"
            return "an `interface` is not exported by name", fix
        return "a file has one export, its default", "write `export default`"
    if expected == "a name" and found in KEYWORDS and last not in ("(", "!", "&&", "||"):
        return f"`{found}` is a keyword, not a name", "choose another name"
    if expected == "a type" and (is_name(found) or found.startswith("@")):
        types = f"`boolean`, `string`, a union of tags, or a format type ({', '.join(FORMATS)})"
        fix = f"use {types}; a struct parameter is written `({{ a, b }}: Input)`"
        return f"`{found}` is not a type that a parameter or field can have", fix
    if found == "?" and after[1] in (":", ",", ")"):
        return "nothing is optional in Rein", "remove the `?`"
    if found == "[":
        return "Rein has no arrays", "use a `string` that holds the list"
    if expected == "`{`" and found == ":":
        return "a function has no return type", "remove it"
    return None


def _in_body(expected: str, before: list[str], after: list[str]) -> tuple[str, str] | None:
    found, last = after[0], before[-1]
    wants_text = expected.startswith("a text")
    if expected in ("a statement", "`case`") and found in _STATEMENTS:
        return _STATEMENTS[found]
    if last == "return" and found in (";", "}"):
        return "`return` needs a value", "return a text in backticks, or a reference: `@./next`"
    if wants_text and found.startswith(('"', "'")):
        return (
            "a text is in backticks, not quotes",
            f"write `{found[1:-1][:60]}`",
        )
    if before[-2:] == ["request", "("] and after[1] in ("=", ":"):
        return "the text of a `request` has no name", "write request(`…`)"
    if before[-2:] == ["return", "await"]:
        return "a hand-off is not awaited", "drop `await`"
    if found == "?":
        return "Rein has no `? :` or `?.`", "branch with `if`, and return a text in each block"
    if expected == "a name" and found.startswith(('"', "'")) and after[1].startswith(("==", "!=")):
        return "a comparison starts with the value", f"write `{after[2]} {after[1]} {found[:60]}`"
    if expected == "`)`" and found == "=" and after[1].startswith(('"', "'")):
        return "`=` does not compare", "write `===`"
    if expected == "a statement" and found == ";":
        return "this `;` ends no `const` or `return`", "remove it"
    if wants_text and is_name(found):
        return f"`{found}` is a value, not a text", f"put it in backticks as `${{{found}}}`"
    if found.startswith("`") and expected in ("a tag in quotes", "a type", "a struct"):
        return "a tag is in quotes, not backticks", f'write "{found[1:-1][:60]}"'
    if found in ("true", "false") and last in ("===", "==", "!==", "!="):
        name = before[-2] if before[-3] != "." else f"….{before[-2]}"
        test = name if (found == "true") == last.startswith("=") else f"!{name}"
        return f"a boolean is not compared with `{found}`", f"write `{test}`"
    if expected == "`:`" and before[-2] == "const":
        return "an answer needs a type", f"write `const {last}: boolean = await …`"
    if expected == "`await`":
        return "a `const` holds an awaited answer", "write `await request(…)` or `await @./path`"
    if (expected == "an argument" and found == "{") or (expected == "`)`" and found == ":"):
        return "an argument is written `name=value`", "write `f(name=value, other=value)`"
    if expected == "`{`" and last == ")" and found == "return":
        return "an `if` needs braces", "write `if (…) { return …; }`"
    if found == "+":
        return "texts are not joined with `+`", "write one text, with `${name}` for each value"
    return None


def _described(token: str) -> str:
    if len(token) == 1 and not (token.isascii() and token.isprintable()):
        return f"U+{ord(token):04X} {unicodedata.name(token, '')}".rstrip()
    if token.startswith(("`", "/*")):
        return "a text" if token[0] == "`" else "a comment"
    return f"`{token[:40]}`" if token else "the end of the file"
