"""Make a valid program from a seed, in either spelling."""

import itertools
import random

MEMBERS = ('"red"', '"green"', '"blue"')
UNION = " | ".join(MEMBERS)
LIMITS = {"maxFunctionLines": 10_000, "maxLineLength": 10_000}
INPUTS = {"topic": "a ${topic}"}


def generate(seed, spelling):
    """The files of one program. The spelling, "at" or "import", changes no random choice."""
    chance = random.Random(seed)
    names = ["main", *(f"step_{number}" for number in range(chance.randint(1, 3)))]
    files = {f"{name}.rein": _Function(chance, names, spelling).text(name) for name in names}
    files["note.rein"] = (
        "/** A note. */ export default function note(/** It. */ it: string) { return `(${it})` }"
    )
    files["input.struct.rein"] = f"""/** Input. */ export default interface Input {{
      /** Topic. */ topic: string; /** Flag? */ flag: boolean, /** Colour? */ colour: {UNION} }}"""
    return files | {"rein.json": LIMITS}


class _Function:
    def __init__(self, chance, names, spelling):
        self.chance, self.names, self.spelling = chance, names, spelling
        self.imports = {}
        self.numbers = itertools.count()

    def text(self, name):
        body = self.block(["flag"], ["colour"], 0)
        struct = self.reference("input", "Input", ".struct")
        keyword = "async function" if "await" in body else "function"
        head = (
            f"/** {name} */\nexport default {keyword} {name}({{ topic, flag, colour }}: {struct})"
        )
        return "".join(self.imports.values()) + f"{head} {{\n{body}}}\n"

    def reference(self, path, declared, suffix=""):
        local, forms = f"my_{declared}", ["{local}", "{{ {declared} as {local} }}"]
        form = self.chance.choice(forms).format(local=local, declared=declared)
        if self.spelling == "at":
            return f"@./{path}"
        self.imports[local] = f'import {form} from "./{path}{suffix}";\n'
        return local

    def block(self, booleans, unions, depth):
        lines = ""
        for _ in range(self.chance.randint(0, 2 - depth)):
            if self.chance.random() < 0.5:
                inner = self.block(booleans, unions, depth + 1)
                lines += f"if ({self.condition(booleans, unions)}) {{\n{inner}}}\n"
                continue
            name = f"answer_{next(self.numbers)}"
            is_call = self.chance.random() < 0.3
            work = self.call(booleans, unions) if is_call else f"request({self.words(unions)})"
            if self.chance.random() < 0.6:
                type, booleans = "boolean", [*booleans, name]
            else:
                type, unions = UNION, [*unions, name]
            lines += f"/** Well? */ const {name}: {type} = await {work};\n"
        end = self.chance.random()
        if end < 0.2 and depth < 2:
            first, second = (self.block(booleans, unions, depth + 1) for _ in range(2))
            cases = 'case "red":\ncase "blue": {\n' + first + '}\ncase "green":\n' + second
            return f"{lines}switch ({self.chance.choice(unions)}) {{\n{cases}}}\n"
        return (
            f"{lines}return {self.call(booleans, unions) if end < 0.6 else self.words(unions)};\n"
        )

    def condition(self, booleans, unions):
        pick = self.chance.randrange(6)
        if pick < 2:
            return self.chance.choice(booleans)
        if pick < 4:
            operator = self.chance.choice(["===", "==", "!==", "!="])
            return f"{self.chance.choice(unions)} {operator} {self.chance.choice(MEMBERS)}"
        if pick < 5:
            return f"!({self.condition(booleans, unions)})"
        operator = self.chance.choice([" && ", " || "])
        return self.chance.choice(booleans) + operator + self.condition(booleans, unions)

    def call(self, booleans, unions):
        name = self.chance.choice(self.names)
        arguments = [f"topic={self.chance.choice(['topic', self.words(unions)])}"]
        if self.chance.random() < 0.4:
            arguments.append(f"flag={self.chance.choice(['true', 'false', *booleans])}")
        if self.chance.random() < 0.4:
            arguments.append(f"colour={self.chance.choice([*MEMBERS, *unions])}")
        return f"{self.reference(name, name)}({', '.join(arguments)})"

    def words(self, unions):
        text = f"`Do {next(self.numbers)} ${{{self.chance.choice(['topic', *unions])}}}.`"
        pick = self.chance.randrange(4)
        if pick == 0:
            return f"{self.reference('note', 'note')}(it={text})"
        return f"askUser(question={text})" if pick == 1 else text
