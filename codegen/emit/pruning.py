"""Finding the pieces of the support code that some other code needs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gentask.codegen.emit.pieces import Piece, pieces_of, words


class Library:
    """The support code as pieces, from which a set of words picks what it needs."""

    def __init__(self, code: str) -> None:
        self.pieces = pieces_of(code)
        self._classes = {piece.name for piece in self.pieces if piece.is_class}
        members = (each for piece in self.pieces for each in _sharing_a_name(piece.members))
        operators = (piece for piece in self.pieces if not (piece.name or "").isidentifier())
        self._overloads = {*_sharing_a_name(self.pieces), *members, *operators}

    def needed_by(self, roots: frozenset[str]) -> set[Piece]:
        """The pieces and members that the words in `roots` use, directly or not."""
        named, kept, waiting = set(roots), set(), list(self.pieces)
        while ready := [piece for piece in waiting if self._is_wanted(piece, named)]:
            kept.update(ready)
            named.update(*(piece.mentions for piece in ready))
            waiting = [piece for piece in waiting if piece not in kept]
            waiting += (member for piece in ready for member in piece.members)
        return kept

    def declared_for(self, roots: frozenset[str], needed: set[Piece]) -> set[Piece]:
        """The pieces of `needed` that the header must declare. The rest stay in the source."""
        named, kept = set(roots), set[Piece]()
        waiting = [piece for piece in self.pieces if piece in needed]
        while ready := [p for p in waiting if p not in kept and self._is_wanted(p, named)]:
            kept.update(ready)
            for each in (m for piece in ready for m in (piece, *piece.members) if m in needed):
                named |= words(each.declaration) if each.declaration else each.mentions
        return kept

    def _is_wanted(self, piece: Piece, named: set[str]) -> bool:
        """A piece is wanted if it is named. An overload also needs all its classes to be named."""
        if piece.name is not None and piece.name not in named:
            return False
        return piece not in self._overloads or piece.parameters & self._classes <= named


def _sharing_a_name(scope: Sequence[Piece]) -> Iterator[Piece]:
    counts = Counter(piece.name for piece in scope)
    return (piece for piece in scope if piece.name and counts[piece.name] > 1)
