"""Parse the text of a `.rein` file into its tree, or stop at its first syntax error."""

from typing import Literal

from reinpm.language import tokens
from reinpm.language.diagnostics import ECHOES_OF_UNREAD, Unparsable
from reinpm.language.formats import FORMATS
from reinpm.language.lines import Lines
from reinpm.language.references import at_reference, imported_reference, is_struct
from reinpm.language.tree import (
    Argument,
    Await,
    Block,
    Braces,
    Call,
    Comparison,
    Condition,
    Doc,
    Field,
    File,
    Function,
    If,
    Import,
    Logic,
    Read,
    Ref,
    Return,
    Statement,
    Struct,
    Switch,
    Tag,
    Text,
    Type,
)
from resolver.findings import Fault, rule

MAX_NESTING = 100

NESTING_TOO_DEEP = rule(
    "nesting-too-deep",
    "fail",
    f"Blocks, conditions or calls nest more than {MAX_NESTING} levels deep.",
    ECHOES_OF_UNREAD,
)
DOC_MISPLACED = rule(
    "doc-misplaced",
    "fail",
    "A doc comment stands before something that takes none.",
    ECHOES_OF_UNREAD,
)
PARAMETER_COUNT = rule(
    "parameter-count", "fail", "A function has more than one parameter.", ECHOES_OF_UNREAD
)

_QUOTES = ('"', "'")
_COMPARISONS = {"===": True, "==": True, "!==": False, "!=": False}


def parse(lines: Lines, name: str) -> File:
    """The tree of the file `name`, a path from the root less `.rein`. Raises `Unparsable`."""
    return _Parser(lines, name).file()


class _Parser:
    """One method for each production of the grammar."""

    def __init__(self, lines: Lines, name: str) -> None:
        self.lines = lines
        self.folder = name[: name.rfind("/") + 1]
        self.tokens, self.offsets = tokens.tokenize(lines.text)
        self.i = 0
        self.depth = -1  # a function's own block is no nesting
        self.imports: dict[tuple[str, bool], Import] = {}
        self.used: set[tuple[str, bool]] = set()
        self.references: list[Ref] = []
        self.reads: set[str] = set()
        self.awaits: list[Await] = []
        self.returned_calls: list[Call] = []

    def file(self) -> File:
        imports, structs, functions = [], [], []
        while self.take("import"):
            imports.append(self.import_())
        while self.tokens[self.i]:
            doc = self.doc()
            at = self.offsets[self.i]
            exported = self.take("export")
            if exported:
                self.expect("default")
            if self.take("interface"):
                structs.append(self.struct(doc, exported, at))
            elif exported:
                functions.append(self.function(doc, at))
            else:
                raise self.unexpected("`export default function` or `interface`")
        unused = tuple(each for key, each in self.imports.items() if key not in self.used)
        references = tuple(self.references)
        return File(
            self.lines, tuple(imports), tuple(structs), tuple(functions), references, unused
        )

    def import_(self) -> Import:
        braced = self.take("{")
        at = self.offsets[self.i]
        name = declared = self.name()
        if braced:
            name = self.name() if self.take("as") else name
            self.expect("}")
        self.expect("from")
        path = self.tag()
        self.take(";")
        ref = imported_reference(str(path.value), path.at, self.folder)
        found = Import(name, declared if braced else None, ref, at)
        self.imports.setdefault((name, is_struct(ref)), found)
        return found

    def struct(self, doc: Doc | None, exported: bool, at: int) -> Struct:
        name = self.name()
        self.expect("{")
        fields = []
        while not self.take("}"):
            fields.append(self.field(self.doc()))
            if not self.take(";"):
                self.take(",")
        return Struct(name, tuple(fields), {each.name: each for each in fields}, doc, exported, at)

    def function(self, doc: Doc | None, at: int) -> Function:
        self.reads, self.awaits, self.returned_calls = set(), [], []
        is_async = self.take("async")
        self.expect("function")
        name = self.name()
        self.expect("(")
        parameter = None if self.tokens[self.i] == ")" else self.parameter()
        if self.take(",") and self.tokens[self.i] != ")":
            fix = "make them fields of an `interface Input`, and take `({ a, b }: Input)`"
            message = "a function takes one parameter at most"
            raise self.stop(Fault(PARAMETER_COUNT, message, "one parameter", "a second", fix))
        self.expect(")")
        body = self.block()
        gathered = frozenset(self.reads), tuple(self.awaits), tuple(self.returned_calls)
        return Function(name, doc, is_async, parameter, body, at, *gathered)

    def parameter(self) -> Field | Braces:
        at = self.offsets[self.i]
        if not self.take("{"):
            doc = self.doc()
            if self.tokens[self.i] == "{":
                self.i -= 1
                raise self.unexpected("`{`")
            return self.field(doc)
        names: list[Read] = []
        while not names or (self.take(",") and self.tokens[self.i] != "}"):
            names.append(Read(self.name(), None, self.offsets[self.i - 1]))
        self.expect("}")
        self.expect(":")
        return Braces(tuple(names), self.struct_type(), at)

    def field(self, doc: Doc | None, *, answer: bool = False) -> Field:
        at = self.offsets[self.i]
        name = self.name()
        self.expect(":")
        return Field(name, self.type(answer), doc, at)

    def type(self, answer: bool) -> Type:
        token, at = self.tokens[self.i], self.offsets[self.i]
        if self.take("boolean"):
            return Type("boolean", at)
        if self.take("string"):
            return Type("string", at)
        if self.take("|") or token.startswith(_QUOTES):
            tags = [self.tag()]
            while self.take("|"):
                tags.append(self.tag())
            return Type("union", at, None, None, tuple(tags), {str(t.value): t for t in tags})
        if answer:
            return self.struct_type()
        if token not in FORMATS:
            raise self.unexpected("a type")
        self.i += 1
        return Type("string", at, token)

    def struct_type(self) -> Type:
        at = self.offsets[self.i]
        name, ref = self.reference("a struct", struct=True)
        return Type("struct", at, name, ref)

    def block(self) -> Block:
        self.expect("{")
        block = self.statements()
        self.expect("}")
        return block

    def statements(self) -> Block:
        self.descend()
        statements = []
        while self.tokens[self.i] not in ("}", "case"):
            statements.append(self.statement())
        self.depth -= 1
        return Block(tuple(statements), self.offsets[self.i])

    def statement(self) -> Statement:
        token, at = self.tokens[self.i], self.offsets[self.i]
        if token == "return":
            self.i += 1
            value = self.text_or_call("a text or a reference")
            if isinstance(value, Call):
                self.returned_calls.append(value)
            self.take(";")
            return Return(value, at)
        if token == "if":
            self.i += 1
            self.expect("(")
            condition = self.condition()
            self.expect(")")
            return If(condition, self.block(), at)
        if token == "switch":
            self.i += 1
            return self.switch(at)
        doc = self.doc()
        if not self.take("const"):
            if doc and self.tokens[self.i] not in ("let", "var"):
                self.i -= 1
            raise self.unexpected("a statement")
        return self.await_(doc)

    def switch(self, at: int) -> Switch:
        self.expect("(")
        read = self.read()
        self.expect(")")
        self.expect("{")
        cases, labels = [], []
        while not self.take("}"):
            self.expect("case")
            labels.append(self.tag())
            self.expect(":")
            if self.tokens[self.i] != "case":
                body = self.block() if self.tokens[self.i] == "{" else self.statements()
                cases.append((tuple(labels), body))
                labels = []
        return Switch(read, tuple(cases), at)

    def await_(self, doc: Doc | None) -> Await:
        at = self.offsets[self.i - 1]
        answer = self.field(doc, answer=True)
        self.expect("=")
        self.expect("await")
        if self.take("request"):
            self.expect("(")
            if self.is_read():
                raise self.unexpected("a text")
            statement = Await(answer, self.text_or_call("a text"), False, at)
            self.take(",")
            self.expect(")")
        else:
            statement = Await(answer, self.call("`request(…)` or a reference"), True, at)
        self.take(";")
        self.awaits.append(statement)
        return statement

    def text_or_call(self, expected: str) -> Text | Call:
        token = self.tokens[self.i]
        if not token.startswith("`"):
            return self.call(expected)
        text = tokens.read_text(token, self.offsets[self.i])
        self.i += 1
        for read in text.reads:
            self.reads.add(read.name)
        return text

    def call(self, expected: str) -> Call:
        at = self.offsets[self.i]
        name, ref = self.reference(expected, struct=False)
        arguments: dict[str, Argument] = {}
        strays = []
        if self.take("("):
            self.descend()
            while self.tokens[self.i] != ")":
                argument = self.argument()
                if argument.name is None or argument.name in arguments:
                    strays.append(argument)
                else:
                    arguments[argument.name] = argument
                if not self.take(","):
                    break
            self.expect(")")
            self.depth -= 1
        elif ref is None:
            self.reads.add(name)  # `return value` is one fault, and not an unused value too
        return Call(name, ref, arguments, tuple(strays), at)

    def argument(self) -> Argument:
        at, name = self.offsets[self.i], None
        if self.tokens[self.i] and self.tokens[self.i + 1] == "=":
            name = self.name()
            self.i += 1
        token = self.tokens[self.i]
        if self.is_read():
            return Argument(name, self.read(), at)
        if token.startswith(_QUOTES):
            return Argument(name, self.tag(), at)
        if self.take("true") or self.take("false"):
            return Argument(name, Tag(token == "true", self.offsets[self.i - 1]), at)
        return Argument(name, self.text_or_call("an argument"), at)

    def reference(self, expected: str, *, struct: bool) -> tuple[str, Ref | None]:
        """A REF, or a NAME with the reference that an import gave it."""
        token, at = self.tokens[self.i], self.offsets[self.i]
        if token.startswith("@"):
            ref = at_reference(token, at, self.folder, struct=struct)
        elif not tokens.is_name(token):
            raise self.unexpected(expected)
        elif imported := self.imports.get((token, struct)):
            self.used.add((token, struct))
            ref = Ref(imported.ref.program, imported.ref.path, at, imported.ref.written)
        else:
            ref = None
        self.i += 1
        if ref:
            self.references.append(ref)
        return token, ref

    def condition(self, operator: Literal["&&", "||"] = "||") -> Condition:
        operands: list[Condition] = []
        while not operands or self.take(operator):
            operands.append(self.condition("&&") if operator == "||" else self.negation())
        return operands[0] if len(operands) == 1 else Logic(operator, tuple(operands))

    def negation(self) -> Condition:
        token = self.tokens[self.i]
        if token not in ("!", "("):
            read = self.read()
            equal = _COMPARISONS.get(self.tokens[self.i])
            if equal is None:
                return read
            self.i += 1
            return Comparison(read, self.tag(), equal)
        self.descend()
        self.i += 1
        if token == "!":
            inner: Condition = Logic("!", (self.negation(),))
        else:
            inner = self.condition()
            self.expect(")")
        self.depth -= 1
        return inner

    def is_read(self) -> bool:
        return tokens.is_name(self.tokens[self.i]) and self.tokens[self.i + 1] != "("

    def read(self) -> Read:
        at = self.offsets[self.i]
        name = self.name()
        self.reads.add(name)
        return Read(name, self.name() if self.take(".") else None, at)

    def doc(self) -> Doc | None:
        token = self.tokens[self.i]
        if not tokens.is_doc(token):
            return None
        self.i += 1
        if tokens.is_doc(self.tokens[self.i]) or self.tokens[self.i] in ("", "}", "import"):
            self.i -= 1
            raise self.unexpected("what it describes")
        return tokens.read_doc(token, self.offsets[self.i - 1])

    def tag(self) -> Tag:
        token = self.tokens[self.i]
        if not token.startswith(_QUOTES):
            raise self.unexpected("a tag in quotes")
        self.i += 1
        return tokens.read_tag(token, self.offsets[self.i - 1])

    def name(self) -> str:
        token = self.tokens[self.i]
        if not tokens.is_name(token):
            raise self.unexpected("a name")
        self.i += 1
        return token

    def take(self, token: str) -> bool:
        if self.tokens[self.i] != token:
            return False
        self.i += 1
        return True

    def expect(self, token: str) -> None:
        if self.tokens[self.i] != token:
            raise self.unexpected(f"`{token}`")
        self.i += 1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            message = f"this is nested past the limit of {MAX_NESTING} levels"
            fix = "move the inner part into a function of its own"
            raise self.stop(Fault(NESTING_TOO_DEEP, message, f"{MAX_NESTING} levels", "more", fix))

    def unexpected(self, expected: str) -> Unparsable:
        if tokens.is_doc(self.tokens[self.i]):
            message = "a doc comment cannot stand here"
            where = "one before a function, parameter, field, `const` or `interface`"
            fix = "make it a `//` comment, or move it before what it describes"
            return self.stop(Fault(DOC_MISPLACED, message, where, "a doc comment", fix))
        from reinpm.language.syntax_advice import explain

        before = ["", "", "", *self.tokens[max(self.i - 3, 0) : self.i]][-3:]
        return self.stop(explain(expected, before, [*self.tokens[self.i : self.i + 4], "", "", ""]))

    def stop(self, fault: Fault) -> Unparsable:
        return Unparsable(self.offsets[self.i], fault)
