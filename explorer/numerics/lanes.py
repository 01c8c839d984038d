"""Lanes: several floats that a kernel computes on as if they were one.

A quadrature grid is one such value, and so is a strength in four chains. It stays in vector
registers, and a formula over it reads as the formula. LLVM splits the vector to suit any
processor. The elementary functions here take a plain float too, and unlike the C library's they
are inlined. All of it works in kernels only.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 32
_DOUBLE, _BITS, _INDEX = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_FUSE = ("contract",)
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_EXP_LIMIT = 650.0  # beyond it exp saturates, which keeps subnormal numbers out of products


class _Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"lanes{width}")


@register_model(_Lanes)
def _model(manager: Any, kind: _Lanes) -> Any:
    return models.PrimitiveModel(manager, kind, ir.VectorType(_DOUBLE, kind.width))


def _like(value: Any, number: float, element: Any = _DOUBLE) -> Any:
    """A constant with as many lanes as `value`."""
    if isinstance(value.type, ir.VectorType):
        return ir.Constant(ir.VectorType(element, value.type.count), [number] * value.type.count)
    return ir.Constant(element, number)


def _broadcast(builder: Any, value: Any, width: int) -> Any:
    vector = ir.Constant(ir.VectorType(value.type, width), None)
    vector = builder.insert_element(vector, value, _INDEX(0))
    return builder.shuffle_vector(vector, vector, _like(vector, 0, _INDEX))


def _elementwise(emit: Callable[..., Any], *arguments: Any) -> Any:
    """The signature and code of a function that returns lanes if any argument is lanes."""
    result = next((kind for kind in arguments if isinstance(kind, _Lanes)), types.float64)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = []
        for kind, value in zip(signature.args, values, strict=True):
            if not isinstance(kind, _Lanes):
                value = context.cast(builder, value, kind, types.float64)
                if isinstance(result, _Lanes):
                    value = _broadcast(builder, value, result.width)
            operands.append(value)
        return emit(builder, *operands)

    return result(*arguments), generate


def _unary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda context, x: _elementwise(emit, x))


def _binary(emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda context, x, y: _elementwise(emit, x, y))


def _define_operator(instruction: str, *operators: Any) -> None:
    apply = _binary(lambda builder, x, y: getattr(builder, instruction)(x, y, flags=_FUSE))
    for symbol in operators:
        overload(symbol, inline="always")(
            lambda x, y: (lambda x, y: apply(x, y)) if _Lanes in (type(x), type(y)) else None
        )


_define_operator("fadd", operator.add, operator.iadd)
_define_operator("fsub", operator.sub, operator.isub)
_define_operator("fmul", operator.mul, operator.imul)
_define_operator("fdiv", operator.truediv, operator.itruediv)


def _larger(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", x, y), x, y)


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    """Estrin's scheme, whose terms do not wait for each other. The constant comes first."""
    terms = [_like(x, c) for c in coefficients]
    while len(terms) > 1:
        odd = terms[-1:] if len(terms) % 2 else []
        terms = [
            builder.fadd(low, builder.fmul(high, x, flags=_FUSE), flags=_FUSE)
            for low, high in zip(terms[::2], terms[1::2], strict=False)
        ] + odd
        x = builder.fmul(x, x)
    return terms[0]


def _exp_plus(builder: Any, x: Any, offset: float) -> Any:
    """e^x + offset, as 2^k (e^r − 1) + (2^k + offset), so that e^x − 1 is exact near zero."""
    top = _like(x, _EXP_LIMIT)
    x = _larger(builder, _like(x, -_EXP_LIMIT), x)
    x = builder.select(builder.fcmp_ordered("<", top, x), top, x)
    shifted = _polynomial(builder, x, [_ROUNDER, 1 / math.log(2)])
    whole = builder.fsub(shifted, _like(x, _ROUNDER))
    rest = builder.fsub(x, builder.fmul(whole, _like(x, math.log(2)), flags=_FUSE), flags=_FUSE)
    exponent = builder.bitcast(shifted, _like(x, 0, _BITS).type)
    exponent = builder.shl(builder.add(exponent, _like(x, 1023, _BITS)), _like(x, 52, _BITS))
    power = builder.bitcast(exponent, x.type)
    series = _polynomial(builder, rest, [1 / math.factorial(k) for k in range(1, 11)])
    small = builder.fmul(builder.fmul(power, rest), series, flags=_FUSE)
    base = builder.fadd(power, _like(x, offset)) if offset else power
    return builder.fadd(small, base, flags=_FUSE)


def _log(builder: Any, x: Any) -> Any:
    """k log 2 + 2 atanh((m − 1) / (m + 1)) for x = 2^k m. Zero gives −709, not an infinity."""
    bits = builder.bitcast(x, _like(x, 0, _BITS).type)
    root_half = _like(x, 0x3FE6A09E667F3BCD, _BITS)
    whole = builder.ashr(builder.sub(bits, root_half), _like(x, 52, _BITS))
    mantissa = builder.bitcast(builder.sub(bits, builder.shl(whole, _like(x, 52, _BITS))), x.type)
    one = _like(x, 1.0)
    ratio = builder.fdiv(builder.fsub(mantissa, one), builder.fadd(mantissa, one))
    series = _polynomial(builder, builder.fmul(ratio, ratio), [2 / k for k in range(1, 17, 2)])
    whole = builder.sitofp(builder.trunc(whole, _like(x, 0, _INDEX).type), x.type)
    octaves = builder.fmul(whole, _like(x, math.log(2)))
    return builder.fadd(builder.fmul(ratio, series, flags=_FUSE), octaves, flags=_FUSE)


@intrinsic
def if_below(context: Any, x: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """`then if x < limit else otherwise`, lane by lane."""

    def emit(builder: Any, x: Any, limit: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", x, limit), then, otherwise)

    return _elementwise(emit, x, limit, then, otherwise)


def _truncate(builder: Any, x: Any) -> Any:
    return builder.sitofp(builder.fptosi(x, _like(x, 0, _INDEX).type), x.type)


maximum = _binary(_larger)
truncate = _unary(_truncate)
exp = _unary(lambda builder, x: _exp_plus(builder, x, 0.0))
log = _unary(_log)
# 1 − e^−x: the chance of at least one arrival when x are expected.
saturate = _unary(
    lambda builder, x: builder.fsub(_like(x, 0.0), _exp_plus(builder, builder.fneg(x), -1.0))
)


def _reduction(combine: Callable[..., Any]) -> Any:
    """Of a float, the result is the float itself."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if not isinstance(signature.args[0], _Lanes):
            return values[0]
        vector, width = values[0], signature.args[0].width
        while width := width // 2:
            index = ir.VectorType(_INDEX, width)
            halves = [ir.Constant(index, list(range(k, k + width))) for k in (0, width)]
            vector = combine(builder, *(builder.shuffle_vector(vector, vector, h) for h in halves))
        return builder.extract_element(vector, _INDEX(0))

    return intrinsic(lambda context, x: (types.float64(x), generate))


add_up = _reduction(lambda builder, x, y: builder.fadd(x, y))
largest = _reduction(_larger)


@intrinsic
def lane(context: Any, x: Any, index: Any) -> Any:
    """One of the lanes."""
    return types.float64(x, types.intp), lambda c, builder, s, v: builder.extract_element(*v)


@intrinsic
def fill(context: Any, number: Any) -> Any:
    """The same number in each of WIDTH lanes."""
    return _Lanes(WIDTH)(types.float64), lambda c, builder, s, v: _broadcast(builder, v[0], WIDTH)


def _element(context: Any, builder: Any, signature: Any, values: Any, offset: Any) -> Any:
    """A pointer into the array that is the first argument."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return cgutils.gep(builder, data, offset)


def _row(context: Any, builder: Any, signature: Any, values: Any, width: int) -> Any:
    first = _element(context, builder, signature, values, builder.mul(values[1], _BITS(width)))
    return builder.bitcast(first, ir.VectorType(_DOUBLE, width).as_pointer())


def loader(width: int) -> Any:
    """`load(array, row)`, for contiguous float64 arrays with that many columns."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values, width), align=8)

    return intrinsic(lambda context, array, row: (_Lanes(width)(array, types.intp), generate))


load = loader(WIDTH)


@intrinsic
def store(context: Any, array: Any, row: Any, x: Any) -> Any:
    """Write a row that `load` can read."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row(context, builder, signature, values, x.width), align=8)
        return context.get_dummy_value()

    return types.void(array, types.intp, x), generate


@intrinsic
def take(context: Any, array: Any, start: Any, offset: Any) -> Any:
    """The element `start + offset` of a contiguous float32 array, for each lane's whole offset."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def read(whole: Any) -> Any:
            index = builder.add(values[1], builder.fptosi(whole, _BITS))
            pointer = _element(context, builder, signature, values, index)
            return builder.fpext(builder.load(pointer), _DOUBLE)

        if not isinstance(offset, _Lanes):
            return read(values[2])
        vector = values[2]
        for k in map(_INDEX, range(offset.width)):
            vector = builder.insert_element(vector, read(builder.extract_element(values[2], k)), k)
        return vector

    return offset(array, types.intp, offset), generate


@intrinsic
def uniforms(context: Any, like: Any, key: Any, counter: Any) -> Any:
    """Two uniform numbers of 32 bits in each lane, strictly between 0 and 1.

    They are the output of SplitMix64 from the seed `key` at a place given by the counter and the
    lane, so no state is carried and any of them can be had in any order.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def each(number: int) -> Any:
            return _like(values[0], number, _BITS)

        place = _broadcast(builder, builder.mul(values[2], _BITS(like.width)), like.width)
        place = builder.add(place, ir.Constant(place.type, list(range(like.width))))
        bits = builder.mul(place, each(0x9E3779B97F4A7C15))
        bits = builder.add(bits, _broadcast(builder, values[1], like.width))
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = builder.mul(builder.xor(bits, builder.lshr(bits, each(shift))), each(factor))
        halves = builder.lshr(bits, each(32)), builder.and_(bits, each(2**32 - 1))
        numbers = [
            _polynomial(builder, builder.uitofp(half, values[0].type), [2.0**-33, 2.0**-32])
            for half in halves
        ]
        return context.make_tuple(builder, signature.return_type, numbers)

    return types.UniTuple(like, 2)(like, types.int64, types.int64), generate
