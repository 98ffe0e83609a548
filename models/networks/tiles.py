"""The innermost loops of matrix products, as vector instructions, since Numba cannot keep a tile of sums in registers.

A tile is `HEIGHT` rows of the left matrix times a panel, which is `WIDTH` columns of the right one. It is written to
the result at (row, column), so the result must have room for whole tiles.
"""

from collections.abc import Callable
from itertools import chain
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils as untyped_cgutils

cgutils: Any = untyped_cgutils
intrinsic: Callable[[Any], Any] = extending.intrinsic

HEIGHT, WIDTH = 6, 16  # the sums fill twelve of AVX2's sixteen registers
STEPS = 12  # of four inputs each, after which 16-bit sums are widened

_INDEX, _WORD = ir.IntType(64), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_WORD, WIDTH // 2)
_SHORTS, _BYTES = ir.VectorType(ir.IntType(16), WIDTH), ir.VectorType(ir.IntType(8), 2 * WIDTH)


@intrinsic
def float_tile(_: Any, row: Any, column: Any, left: Any, panel: Any, result: Any) -> Any:
    """For any processor."""
    return _definition(_Tile.in_floats, left, panel, result)


@intrinsic
def int8_tile(_: Any, row: Any, column: Any, left: Any, panel: Any, result: Any, row_steps: Any) -> Any:
    """For AVX2.

    The panel is in lines of 64 bytes. For each run of `STEPS`, it has the 16-bit sums to start from, and then a line a
    step with four weights for each column. It ends with a line of the columns' steps, and one of their biases.
    """
    return _definition(_Tile.in_int8, left, panel, result, row_steps)


def _definition(write: Callable[..., None], *arrays: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        values = [context.make_array(kind)(context, builder, arguments[at]) for at, kind in enumerate(arrays, 2)]
        write(_Tile(builder, *arguments[:2], *values[:3]), *values[3:])

    is_contiguous = all(array.layout == "C" for array in arrays)
    return (types.void(types.int64, types.int64, *arrays), generate) if is_contiguous else None


class _Tile:
    """Writes the instructions for one tile."""

    def __init__(self, builder: Any, first: Any, column: Any, left: Any, panel: Any, result: Any) -> None:
        self._code, self._panel = builder, panel.data
        height, self._depth = cgutils.unpack_tuple(builder, left.shape)
        width, last = builder.extract_value(result.shape, 1), builder.sub(height, _INDEX(1))
        rows = [builder.add(first, _INDEX(row)) for row in range(HEIGHT)]
        # A tile that reaches past the last row reads that one again.
        self._rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        self._inputs = [builder.gep(left.data, [builder.mul(row, self._depth)]) for row in self._rows]
        self._outputs = [builder.gep(result.data, [builder.add(builder.mul(row, width), column)]) for row in rows]

    def in_floats(self) -> None:
        code = self._code
        sums = [cgutils.alloca_once_value(code, _FLOATS(None)) for _ in range(HEIGHT)]
        with cgutils.for_range(code, self._depth) as step:
            weights = self._load(self._panel, _FLOATS, step.index)
            for inputs, total in zip(self._inputs, sums, strict=True):
                repeated = self._repeated(inputs, _FLOATS, step.index)
                code.store(self._multiply_add(repeated, weights, code.load(total)), total)
        self._store([code.load(total) for total in sums])

    def in_int8(self, row_steps: Any) -> None:
        code = self._code
        runs = code.udiv(self._depth, _INDEX(4 * STEPS))
        sums = [[cgutils.alloca_once_value(code, _INTS(None)) for _ in range(2)] for _ in range(HEIGHT)]
        with cgutils.for_range(code, runs) as run:
            for total, short in zip(chain(*sums), self._short_sums(run.index), strict=True):
                widened = self._call("llvm.x86.avx2.pmadd.wd", _INTS, code.load(short), _SHORTS([1] * WIDTH))
                code.store(code.add(code.load(total), widened), total)

        end = code.mul(runs, _INDEX(STEPS + 1))
        column_steps, biases = (self._load(self._panel, _FLOATS, code.add(end, _INDEX(at))) for at in range(2))
        in_order, outputs = ir.VectorType(_WORD, WIDTH)(list(range(WIDTH))), []
        for row, halves in zip(self._rows, sums, strict=True):
            joined = code.sitofp(code.shuffle_vector(*map(code.load, halves), in_order), _FLOATS)
            scaled = code.fmul(joined, self._repeated(row_steps.data, _FLOATS, row))
            outputs.append(self._multiply_add(scaled, column_steps, biases))
        self._store(outputs)

    def _short_sums(self, run: Any) -> list[Any]:
        """For each row, two vectors that hold two sums for each of eight columns."""
        code = self._code
        opening = code.mul(run, _INDEX(STEPS + 1))
        firsts = self._halves(_SHORTS, opening)
        sums = [[cgutils.alloca_once_value(code, first) for first in firsts] for _ in range(HEIGHT)]
        with cgutils.for_range(code, _INDEX(STEPS)) as step:
            halves = self._halves(_BYTES, code.add(code.add(opening, step.index), _INDEX(1)))
            position = code.add(code.mul(run, _INDEX(STEPS)), step.index)
            for inputs, totals in zip(self._inputs, sums, strict=True):
                four = code.bitcast(self._repeated(inputs, _INTS, position), _BYTES)
                for weights, total in zip(halves, totals, strict=True):
                    pairs = self._call("llvm.x86.avx2.pmadd.ub.sw", _SHORTS, four, weights)
                    code.store(code.add(code.load(total), pairs), total)
        return list(chain(*sums))

    def _halves(self, kind: Any, line: Any) -> list[Any]:
        first = self._code.add(line, line)
        return [self._load(self._panel, kind, self._code.add(first, _INDEX(half))) for half in range(2)]

    def _load(self, start: Any, kind: Any, position: Any) -> Any:
        return self._code.load(self._code.gep(self._code.bitcast(start, kind.as_pointer()), [position]), align=1)

    def _repeated(self, start: Any, kind: Any, position: Any) -> Any:
        first = self._code.insert_element(kind(None), self._load(start, kind.element, position), _WORD(0))
        return self._code.shuffle_vector(first, first, ir.VectorType(_WORD, kind.count)(None))

    def _store(self, rows: list[Any]) -> None:
        for row, output in zip(rows, self._outputs, strict=True):
            self._code.store(row, self._code.bitcast(output, _FLOATS.as_pointer()), align=1)

    def _multiply_add(self, *terms: Any) -> Any:
        return self._call(f"llvm.fmuladd.v{WIDTH}f32", _FLOATS, *terms)

    def _call(self, name: str, returns: Any, *values: Any) -> Any:
        kind = ir.FunctionType(returns, [value.type for value in values])
        return self._code.call(cgutils.get_or_insert_function(self._code.module, kind, name), values)
