"""A pipeline's static vectors, left on disk."""

import hashlib
import os
import weakref
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from spacy.attrs import ORTH

from models.arrays import Floats
from models.cache import cached_folder


class StoredVectors:
    """Stands in for spaCy's table, whose index alone takes 60 MB. A vector is read when its word is new."""

    mode, attr = "default", ORTH

    def __init__(self, vocab_folder: Path) -> None:
        packed = (vocab_folder / "key2row").read_bytes()

        def sort(folder: Path) -> None:
            np.save(folder / "index.npy", np.array(sorted(msgspec.msgpack.decode(packed).items()), np.uint64).T.copy())

        folder = cached_folder(f"vectors-{hashlib.sha256(packed).hexdigest()[:16]}", sort, doing="Building")
        self._keys, self._rows = np.asarray(np.load(folder / "index.npy", mmap_mode="r"))
        table = np.load(vocab_folder / "vectors", mmap_mode="r")
        self.shape, self._type, self._start, self._row_size = table.shape, table.dtype, table.offset, table.strides[0]
        # Rows are read, since through a map each would bring its neighbours, and soon all 600 MB of Russian.
        self._file = os.open(vocab_folder / "vectors", os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)

    def get_batch(self, keys: Any) -> Floats:
        """Zeros for a word that has none."""
        places = np.minimum(np.searchsorted(self._keys, keys), len(self._keys) - 1)
        known = self._keys[places] == keys
        starts = (self._start + row * self._row_size for row in self._rows[places[known]].tolist())
        rows = b"".join([os.pread(self._file, self._row_size, start) for start in starts])
        vectors = np.zeros((len(keys), self.shape[1]), np.float32)
        vectors[known] = np.frombuffer(rows, self._type).reshape(-1, self.shape[1])
        return vectors
