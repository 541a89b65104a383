"""The rules that one batch draws from. Its own classes add kinds to them."""

import re
from collections import defaultdict

from random_programs import rules


class Grammar:
    def __init__(self, skip):
        self.skip = skip
        self.rules = defaultdict(list)
        self.leaves = {}  # plain values of the kinds that classes add
        self.show = dict(rules.SHOW)
        self.statements = self.allowed(rules.STATEMENTS)
        for group in rules.GROUPS:
            for kind, texts in group.items():
                self.add(kind, *texts)

    def allows(self, text):
        return not (self.skip and re.search(self.skip, text))

    def allowed(self, texts):
        return [text for text in texts if self.allows(text)]

    def add(self, kind, *texts):
        if self.allows(f"<{kind}>"):
            self.rules[kind] += self.allowed(texts)

    def stored_kinds(self):
        """An iterator is used up by looking at it, so none stays in a variable."""
        return [kind for kind in self.rules if kind != "iter"]
