"""The words that a user declared aspects or themes with, and which quotes use them."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from models.arrays import Flags, tokens_of, weighted_sums
from models.encoder import Quotes
from models.grammar.syntax import Syntax
from models.keys import KeyTable


class DeclaredWords(Struct, frozen=True):
    """A declared phrase counts where all its parts stand between a quote's first word and its last, in any order."""

    forms: KeyTable  # the key of a word or a lemma, part: one where it is a form of that part
    parts: np.ndarray  # part, phrase
    owners: np.ndarray  # phrase, aspect or theme

    @classmethod
    def none(cls, owners: int) -> "DeclaredWords":
        return cls(KeyTable.empty(0), np.zeros((0, 0), np.float32), np.zeros((0, owners), np.float32))

    def widened(self, owners: int) -> "DeclaredWords":
        """For a list that has grown by entries with no words."""
        return replace(self, owners=np.pad(self.owners, [(0, 0), (0, owners - self.owners.shape[1])]))

    def used_in(self, syntax: Syntax, quotes: Quotes) -> Flags:
        """Quote, aspect or theme."""
        if not len(self.owners):
            return np.zeros((len(quotes.cues), self.owners.shape[1]), bool)
        bounds, tokens = tokens_of(quotes.extents)
        rows = np.column_stack([self.forms.index.find(keys[tokens]) for keys in (syntax.words, syntax.lemmas)]).ravel()
        present = weighted_sums(self.forms.rows, 2 * bounds, rows, np.ones(len(rows), np.float32)) > 0
        complete = present.astype(np.float32) @ self.parts == self.parts.sum(axis=0)
        used: Flags = complete.astype(np.float32) @ self.owners > 0
        return used
