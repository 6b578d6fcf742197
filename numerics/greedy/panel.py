"""The inner products of a panel of 8-bit atoms with one 16-bit vector, for use inside kernels.

Written as a plain loop it is compiled to half the processor's vector width, and it is nearly
all the cost of a step on a large dictionary. The LLVM operations used here are portable.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 64  # atoms in a panel, whose entry [i, 2 * j + s] is entry 2 * i + s of atom j
_LANES = 8


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    panel, levels, out = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
    )
    int32 = ir.IntType(32)
    sums, wide = ir.VectorType(int32, _LANES), ir.VectorType(int32, 2 * _LANES)
    totals = [cgutils.alloca_once_value(builder, sums(None)) for _ in range(WIDTH // _LANES)]

    def address(array: Any, bits: int, count: int, index: Any) -> Any:
        vectors = ir.VectorType(ir.IntType(bits), count).as_pointer()
        return builder.gep(builder.bitcast(array.data, vectors), [index])

    size = levels.nitems.type
    with cgutils.for_range(builder, builder.udiv(levels.nitems, size(2))) as loop:
        pair = builder.load(address(levels, 16, 2, loop.index), align=1)
        pairs = builder.sext(builder.shuffle_vector(pair, pair, wide([0, 1] * _LANES)), wide)
        for part, total in enumerate(totals):
            index = builder.add(builder.mul(loop.index, size(len(totals))), size(part))
            codes = builder.load(address(panel, 8, 2 * _LANES, index), align=1)
            products = builder.mul(builder.sext(codes, wide), pairs)
            even, odd = (
                builder.shuffle_vector(products, products, sums(list(range(s, 2 * _LANES, 2))))
                for s in (0, 1)
            )
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    for part, total in enumerate(totals):
        builder.store(builder.load(total), address(out, 32, _LANES, size(part)), align=1)
    return context.get_dummy_value()


def _declare(context: Any, panel: Any, levels: Any, out: Any) -> Any:
    return types.none(types.int8[:, ::1], types.int16[::1], types.int32[::1]), _generate


panel_products = intrinsic(_declare)
