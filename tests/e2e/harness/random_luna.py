"""Random LuNA programs, each with the results that a direct evaluation gives.

Every piece is made together with a function that works out its value, so no interpreter is needed."""

import math
import operator
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

Values = dict[str, Any]
Meaning = Callable[[Values], Any]

HEAD = """C++ sub put(name dst, int v) ${{ dst = v; $}}
C++ sub show(int which, int v) ${{ printf("%d %d\\n", which, v); $}}
"""
ARRAY_LENGTH = 3
INT_SPAN = 2**32
CONSTANTS = [0, 1, 2, 3, 5, 7, 100, 65537, 2147483647]


def wrapped(number: int) -> int:
    return (number + INT_SPAN // 2) % INT_SPAN - INT_SPAN // 2


def literal(number: int) -> str:
    """The least int has no literal of its own."""
    return str(number) if number >= 0 else f"(-1 - {-1 - number})"


def quotient(left: int, right: int) -> int:
    return math.trunc(left / right)


def remainder(left: int, right: int) -> int:
    return left - right * quotient(left, right)


OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": lambda left, right: bool(left and right),
    "||": lambda left, right: bool(left or right),
    "/": quotient,
    "%": remainder,
}


@dataclass(frozen=True)
class Piece:
    """An expression, or statements that write one fragment."""

    text: str
    meaning: Meaning


@dataclass(frozen=True)
class Scope:
    scalars: tuple[str, ...] = ()
    arrays: tuple[str, ...] = ()

    def plus(self, *scalars: str) -> "Scope":
        return replace(self, scalars=self.scalars + scalars)


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.subs: list[str] = []
        self.name_count = 0

    def names(self, *stems: str) -> list[str]:
        self.name_count += 1
        return [f"{stem}{self.name_count}" for stem in stems]

    def program(self, main_body: str) -> str:
        return f"{HEAD}{''.join(self.subs)}sub main() {main_body}\n"

    def block(self, dfs: str, *statements: str) -> str:
        """The order of statements means nothing, so it is random."""
        lines = [f"df {dfs};"] if dfs else []
        return "\n".join(["{", *lines, *self.random.sample(statements, len(statements)), "}"])

    def leaf(self, scope: Scope) -> Piece:
        if scope.scalars and self.random.randrange(3):
            name = self.random.choice(scope.scalars)
            return Piece(name, lambda values: values[name])
        number = self.random.choice(CONSTANTS)
        return Piece(str(number), lambda _: number)

    def position(self, scope: Scope, depth: int = 1) -> Piece:
        """An expression that is an index of any array."""
        inner = self.expression(scope, depth)
        text = f"(({inner.text} % {ARRAY_LENGTH} + {ARRAY_LENGTH}) % {ARRAY_LENGTH})"
        return Piece(text, lambda values: inner.meaning(values) % ARRAY_LENGTH)

    def expression(self, scope: Scope, depth: int = 2) -> Piece:
        if depth == 0:
            return self.leaf(scope)
        form = self.random.choice(["element"] * 3 + ["negation", "choice", "real"] + ["binary"] * 6)
        if form == "element" and scope.arrays:
            array, index = self.random.choice(scope.arrays), self.position(scope, depth - 1)
            return Piece(f"{array}[{index.text}]", lambda values: values[array][index.meaning(values)])
        left, right, third = (self.expression(scope, depth - 1) for _ in range(3))
        if form == "negation":
            return Piece(f"(-{left.text})", lambda values: wrapped(-left.meaning(values)))
        if form == "real":
            return Piece(f"int({left.text} * 0.75)", lambda values: math.trunc(left.meaning(values) * 0.75))
        if form == "choice":
            text = f"({third.text} ? {left.text} : {right.text})"
            return Piece(text, lambda values: (left if third.meaning(values) else right).meaning(values))
        return self.binary(left, right)

    def binary(self, left: Piece, right: Piece) -> Piece:
        sign = self.random.choice([*OPERATORS, *"+-*+-*/%"])
        text = f"({left.text} {sign} {right.text})"
        is_division = sign in "/%"

        def meaning(values: Values) -> int:
            second = right.meaning(values)
            if is_division and second == 0:
                return 1
            return wrapped(OPERATORS[sign](left.meaning(values), second))

        return Piece(f"({right.text} ? {text} : 1)" if is_division else text, meaning)

    def hints(self, scope: Scope) -> str:
        place = f"locator_cyclic: {self.expression(scope, 1).text};"
        return self.random.choice(["", "", f" @ {{ {place} }}", f" @ {{ {place} stealable; }}"])

    def writer(self, target: str, scope: Scope, depth: int) -> Piece:
        if depth == 0:
            value = self.expression(scope)
            return Piece(f"put({target}, {value.text}){self.hints(scope)};", value.meaning)
        forms = [self.branch, self.array, self.binding, self.call, self.chain]
        return self.random.choice(forms)(target, scope, depth - 1)

    def branch(self, target: str, scope: Scope, depth: int) -> Piece:
        test = self.expression(scope)
        yes, no = self.writer(target, scope, depth), self.writer(target, scope, depth)
        text = f"if {test.text} {{ {yes.text} }}{self.hints(scope)}\nif {test.text} == 0 {{ {no.text} }}"
        return Piece(text, lambda values: (yes if test.meaning(values) else no).meaning(values))

    def array(self, target: str, scope: Scope, depth: int) -> Piece:
        array, i = self.names("a", "i")
        element = self.writer(f"{array}[{i}]", scope.plus(i), depth)
        result = self.writer(target, replace(scope, arrays=(*scope.arrays, array)), depth)
        loop = f"for {i} = 0..{ARRAY_LENGTH - 1} {{ {element.text} }}{self.hints(scope)}"
        home = f"locator_cyclic {array}[k] => k + {self.leaf(scope).text};"
        rule = self.random.choice([home, home, f"locator_replicating {array} => all;"])

        def meaning(values: Values) -> Any:
            elements = [element.meaning({**values, i: n}) for n in range(ARRAY_LENGTH)]
            return result.meaning({**values, array: elements})

        return Piece(f"if 1 {self.block(array, loop, result.text)} @ {{ {rule} }}", meaning)

    def binding(self, target: str, scope: Scope, depth: int) -> Piece:
        alias, name = self.names("alias", "b")
        value = self.expression(scope)
        body = self.writer(alias, scope.plus(name), depth)
        text = f"let {alias} = {target}, {name} = {value.text} {{ {body.text} }}"
        return Piece(text, lambda values: body.meaning({**values, name: value.meaning(values)}))

    def call(self, target: str, scope: Scope, depth: int) -> Piece:
        [sub] = self.names("s")
        first, second = self.expression(scope), self.expression(scope)
        body = self.writer("result", Scope(("p", "q"), scope.arrays), depth)
        parameters = ["name result", "int p", "value q", *(f"name {array}" for array in scope.arrays)]
        self.subs.append(f"sub {sub}({', '.join(parameters)}) {{\n{body.text}\n}}\n")
        text = f"{sub}({', '.join([target, first.text, second.text, *scope.arrays])}){self.hints(scope)};"
        return Piece(
            text,
            lambda values: body.meaning({**values, "p": first.meaning(values), "q": second.meaning(values)}),
        )

    def chain(self, target: str, scope: Scope, depth: int) -> Piece:
        """A loop of either kind, each of whose iterations needs the one before."""
        link, end, i = self.names("c", "end", "i")
        first, count, start = self.position(scope), self.position(scope), self.expression(scope)
        step = self.writer(f"{link}[{i} + 1]", scope.plus(i, f"{link}[{i}]"), depth)
        bound = f"{first.text} + {count.text}"
        for_loop = f"for {i} = {first.text}..{bound} - 1 {{ {step.text} }}\nput({end}, {bound});"
        while_loop = f"while {i} < {bound}, {i} = {first.text}..out {end} {{ {step.text} }}"
        statements = [
            f"put({link}[{first.text}], {start.text});",
            self.random.choice([for_loop, while_loop + self.hints(scope.plus(i))]),
            f"put({target}, {link}[{end}]);",
        ]

        def meaning(values: Values) -> Any:
            value = start.meaning(values)
            for n in range(count.meaning(values)):
                value = step.meaning({**values, i: first.meaning(values) + n, f"{link}[{i}]": value})
            return value

        return Piece(f"if 1 {self.block(f'{link}, {end}', *statements)}", meaning)
