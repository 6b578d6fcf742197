"""The inner product of 8-bit with 16-bit integers, for use inside compiled kernels.

Written as a plain loop it is compiled to half the processor's vector width, and it is nearly
all the cost of a step on a large dictionary. The LLVM operations used here are portable.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 32  # the length of both arrays must be a multiple of this


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    codes, levels = (
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
    )
    int32 = ir.IntType(32)
    sums = ir.VectorType(int32, WIDTH // 2)
    total = cgutils.alloca_once_value(builder, sums(None))

    def load(array: Any, bits: int, index: Any) -> Any:
        vectors = builder.bitcast(array.data, ir.VectorType(ir.IntType(bits), WIDTH).as_pointer())
        vector = builder.load(builder.gep(vectors, [index]), align=1)
        return builder.sext(vector, ir.VectorType(int32, WIDTH))

    with cgutils.for_range(builder, builder.udiv(codes.nitems, codes.nitems.type(WIDTH))) as loop:
        products = builder.mul(load(codes, 8, loop.index), load(levels, 16, loop.index))
        even, odd = (
            builder.shuffle_vector(products, products, sums(list(range(first, WIDTH, 2))))
            for first in (0, 1)
        )
        builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    add_up = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(int32, [sums]), f"llvm.vector.reduce.add.v{WIDTH // 2}i32"
    )
    return builder.call(add_up, [builder.load(total)])


def _declare(context: Any, codes: Any, levels: Any) -> Any:
    return types.int32(types.int8[::1], types.int16[::1]), _generate


integer_dot = intrinsic(_declare)
