"""Quantized products in upstream's dialects, compiled and run."""

import re

import numpy as np
import pytest
from support import run_module, run_tool

M, N, K, GROUP = 3, 6, 64, 32
GROUPS = K // GROUP
rng = np.random.default_rng(0)
X = rng.integers(-4, 5, (M, K)).astype(np.float32)
BYTES, NIBBLES = rng.integers(-128, 128, (N, K)), rng.integers(0, 16, (N, K))
SIGNED = (NIBBLES ^ 8) - 8
EXPONENTS = rng.integers(-3, 2, (N, GROUPS))
SCALES = 2.0**EXPONENTS
WIDE_SCALES = SCALES.repeat(GROUP, 1)
E2M1 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6])


def tensor(element, *shape):
    return f"tensor<{''.join(f'{n}x' for n in shape or (N, K))}{element}>"


W, IN, OUT = tensor("f32"), tensor("f32", M, K), tensor("f32", M, N)
GROUPED = N, GROUPS, GROUP


def dense(values, element):
    return f"dense<{values.tolist()}> : {tensor(element, *values.shape)}"


def raw(values, element):
    return (
        f'dense<"0x{values.astype(np.uint8).tobytes().hex()}"> : {tensor(element, *values.shape)}'
    )


def define(body, result=OUT, resource=None):
    blob = resource is not None and f'"0x01000000{resource.astype(np.uint8).tobytes().hex()}"'
    resources = f"{{-# dialect_resources: {{builtin: {{codes: {blob}}}}} #-}}" if blob else ""
    return (
        f"func.func @main(%x: {IN}) -> {result} {{\n{body}\nreturn %y : {result}\n}}\n{resources}"
    )


def multiply(weight, resource=None):
    """`weight` defines %w, which is stored as N by K."""
    body = f"""{weight}
      %empty_t = tensor.empty() : {tensor("f32", K, N)}
      %t = linalg.transpose ins(%w : {W}) outs(%empty_t : {tensor("f32", K, N)})
          permutation = [1, 0]
      %zero = arith.constant 0.0 : f32
      %empty_y = tensor.empty() : {OUT}
      %zeros = linalg.fill ins(%zero : f32) outs(%empty_y : {OUT}) -> {OUT}
      %y = linalg.matmul ins(%x, %t : {IN}, {tensor("f32", K, N)}) outs(%zeros : {OUT}) -> {OUT}"""
    return define(body, resource=resource)


def spread_scales(element="f32"):
    """Defines %s, with a scale for each element."""
    values = raw(EXPONENTS + 127, element) if element != "f32" else dense(SCALES, element)
    grouped = tensor(element, *GROUPED)
    return f"""%scales = arith.constant {values}
      %empty_s = tensor.empty() : {grouped}
      %spread = linalg.broadcast ins(%scales : {tensor(element, N, GROUPS)})
          outs(%empty_s : {grouped}) dimensions = [2]
      %s = tensor.collapse_shape %spread [[0], [1, 2]] : {grouped} into {tensor(element)}"""


def scale_groups(codes, cast, element, resource=None):
    weight = f"""%q = arith.constant {codes}
      {spread_scales()}
      %f = arith.{cast} %q : {tensor(element)} to {W}
      %w = arith.mulf %s, %f : {W}"""
    return multiply(weight, resource)


def unsigned_bytes():
    return scale_groups(dense(BYTES, "i8"), "uitofp", "i8"), X @ (BYTES % 256 * WIDE_SCALES).T


def signed_nibbles():
    return scale_groups(raw(NIBBLES, "i4"), "sitofp", "i4"), X @ (SIGNED * WIDE_SCALES).T


def nibbles_in_a_packed_resource():
    packed = NIBBLES[:, ::2] | NIBBLES[:, 1::2] << 4
    codes = f"dense_resource<codes> : {tensor('i4')}"
    return scale_groups(codes, "uitofp", "i4", packed), X @ (NIBBLES * WIDE_SCALES).T


def small_floats_in_a_resource():
    codes = f"dense_resource<codes> : {tensor('f4E2M1FN')}"
    return scale_groups(codes, "extf", "f4E2M1FN", NIBBLES), X @ (E2M1[NIBBLES] * WIDE_SCALES).T


def microscaling():
    weight = f"""%q = arith.constant {raw(NIBBLES, "f4E2M1FN")}
      {spread_scales("f8E8M0FNU")}
      %w = arith.scaling_extf %q, %s : {tensor("f4E2M1FN")}, {tensor("f8E8M0FNU")} to {W}"""
    return multiply(weight), X @ (E2M1[NIBBLES] * WIDE_SCALES).T


def nibbles_shifted_out_of_bytes():
    packed, half = NIBBLES[:, ::2] | NIBBLES[:, 1::2] << 4, (N, K // 2, 1)
    byte, nibble, pairs = tensor("i8", *half), tensor("i4", *half), tensor("i4", N, K // 2, 2)
    weight = f"""%bytes = arith.constant {raw(packed[..., None], "i8")}
      %four = arith.constant dense<4> : {byte}
      %shifted = arith.shrui %bytes, %four : {byte}
      %low = arith.trunci %bytes : {byte} to {nibble}
      %high = arith.trunci %shifted : {byte} to {nibble}
      %pairs = tensor.concat dim(2) %low, %high : ({nibble}, {nibble}) -> {pairs}
      %q = tensor.collapse_shape %pairs [[0], [1, 2]] : {pairs} into {tensor("i4")}
      %w = arith.sitofp %q : {tensor("i4")} to {W}"""
    return multiply(weight), X @ SIGNED.T


def decoding_in_the_product():
    """The groups stay a loop of their own, and the sum starts from a bias."""
    grouped = tensor("f32", M, GROUPS, GROUP)
    maps = ", ".join(f"affine_map<(m, n, g, k) -> ({x})>" for x in ("m,g,k", "n,g,k", "n,g", "m,n"))
    body = f"""%q = arith.constant {raw(NIBBLES.reshape(GROUPED), "i4")}
      %s = arith.constant {dense(SCALES, "f32")}
      %bias = arith.constant dense<1.5> : {OUT}
      %a = tensor.expand_shape %x [[0], [1, 2]] output_shape [{M}, {GROUPS}, {GROUP}]
          : {IN} into {grouped}
      %y = linalg.generic {{indexing_maps = [{maps}],
                            iterator_types = ["parallel", "parallel", "reduction", "reduction"]}}
          ins(%a, %q, %s : {grouped}, {tensor("i4", *GROUPED)}, {tensor("f32", N, GROUPS)})
          outs(%bias : {OUT}) {{
      ^bb0(%activation: f32, %code: i4, %scale: f32, %sum: f32):
        %three = arith.constant 3 : i32
        %wide = arith.extui %code : i4 to i32
        %centered = arith.subi %wide, %three : i32
        %float = arith.sitofp %centered : i32 to f32
        %weight = arith.mulf %float, %scale : f32
        %term = arith.mulf %weight, %activation : f32
        %next = arith.addf %term, %sum : f32
        linalg.yield %next : f32
      }} -> {OUT}"""
    return define(body), X @ ((NIBBLES - 3) * WIDE_SCALES).T + 1.5


def integer_product_with_zero_points():
    left, right, sums = tensor("i8", M, K), tensor("i8", K, N), tensor("i32", M, N)
    body = f"""%a = arith.fptosi %x : {IN} to {left}
      %q = arith.constant {dense(BYTES.T, "i8")}
      %one = arith.constant 1 : i32
      %five = arith.constant 5 : i32
      %zeros = arith.constant dense<0> : {sums}
      %y = linalg.quantized_matmul ins(%a, %q, %one, %five : {left}, {right}, i32, i32)
          outs(%zeros : {sums}) -> {sums}"""
    return define(body, sums), (X - 1) @ (BYTES - 5).T


def quantized_blocks():
    rows = ", ".join("{" + ", ".join(f"{x}:9" for x in row) + "}" for row in SCALES)
    quantized = tensor(f"!quant.uniform<u4:f32:{{0:1, 1:{GROUP}}}, {{{rows}}}>")
    weight = f"""%q = arith.constant {raw(NIBBLES, "i4")}
      %typed = quant.scast %q : {tensor("i4")} to {quantized}
      %w = quant.dcast %typed : {quantized} to {W}"""
    return multiply(weight), X @ ((NIBBLES - 9) * WIDE_SCALES).T


def tosa_alone():
    def constant(values):
        return f'"tosa.const"() <{{values = {values}}}> : () -> {values.rpartition(" : ")[2]}'

    stored, turned = tensor("f32", 1, N, K), tensor("f32", 1, K, N)
    rows, result, zero = tensor("f32", 1, M, K), tensor("f32", 1, M, N), tensor("f32", 1)
    body = f"""%q = {constant(raw(NIBBLES[None], "f4E2M1FN"))}
      %s = {constant(raw(EXPONENTS[None] + 127, "f8E8M0FNU"))}
      %zero = {constant(f"dense<0.0> : {zero}")}
      %w = tosa.cast_from_block_scaled %q, %s {{block_size = #tosa.block_size<BLOCK_SIZE_32>}}
          : ({tensor("f4E2M1FN", 1, N, K)}, {tensor("f8E8M0FNU", 1, N, GROUPS)}) -> {stored}
      %t = tosa.transpose %w {{perms = array<i32: 0, 2, 1>}} : ({stored}) -> {turned}
      %shape = tosa.const_shape {{values = dense<[1, {M}, {K}]> : tensor<3xindex>}}
          : () -> !tosa.shape<3>
      %a = tosa.reshape %x, %shape : ({IN}, !tosa.shape<3>) -> {rows}
      %y = tosa.matmul %a, %t, %zero, %zero : ({rows}, {turned}, {zero}, {zero}) -> {result}"""
    return define(body, result), (X @ (E2M1[NIBBLES] * WIDE_SCALES).T)[None]


SPELLINGS = [
    unsigned_bytes,
    signed_nibbles,
    nibbles_in_a_packed_resource,
    small_floats_in_a_resource,
    microscaling,
    nibbles_shifted_out_of_bytes,
    decoding_in_the_product,
    integer_product_with_zero_points,
    quantized_blocks,
    tosa_alone,
]


@pytest.mark.parametrize("spell", SPELLINGS, ids=lambda spell: spell.__name__)
def test_a_foreign_product_runs_on_the_fused_kernels(spell, tmp_path):
    text, want = spell()
    np.testing.assert_array_equal(run_module(text, tmp_path, X), want)
    report = run_tool("opmath-compile", "--emit=report", "-o", "-", text=text).stdout
    assert "matmul of" in report
    assert not re.search(rf"-> f32\[(1, )?({N}, {K}|{K}, {N})\]", report), report

    lowered = run_tool("opmath-opt", "--opmath-to-linalg", "--canonicalize", text=text)
    assert lowered.returncode == 0, lowered.stderr
    for sizes, element in re.findall(
        r"constant dense\S*<[\[\"c].* tensor<(.*)x(\w+)>", lowered.stdout
    ):
        if np.prod([int(size) for size in sizes.split("x")]) >= N * K:
            assert element in (("i4", "f4E2M1FN") if "i4" in text or "f4" in text else ("i8",))


def test_every_exponent_of_a_block_scale_is_exact(tmp_path):
    floats = tensor("f32", 256)
    text = define(
        f"""%e = arith.constant {raw(np.arange(256), "f8E8M0FNU")}
            %y = arith.extf %e : {tensor("f8E8M0FNU", 256)} to {floats}""",
        floats,
    )
    want = [*(2.0 ** np.arange(-127, 128)), np.nan]
    np.testing.assert_array_equal(run_module(text, tmp_path, X), want)


def test_a_product_keeps_its_dynamic_rows(tmp_path):
    rows, result = tensor("f32", "?", K), tensor("f32", "?", N)
    text = f"""func.func @main(%m: index,
          %x: {rows} {{opmath.sizes = affine_map<()[m] -> (m, {K})>}}) -> {result} {{
        %q = arith.constant {dense(BYTES.T, "i8")}
        %zero = arith.constant 0.0 : f32
        %empty = tensor.empty(%m) : {result}
        %zeros = linalg.fill ins(%zero : f32) outs(%empty : {result}) -> {result}
        %y = linalg.matmul ins(%x, %q : {rows}, {tensor("i8", K, N)}) outs(%zeros : {result})
            -> {result}
        return %y : {result}
      }}"""
    assert "opmath.matmul" in run_tool("opmath-opt", "--opmath-raise", text=text).stdout
    np.testing.assert_array_equal(run_module(text, tmp_path, X), X @ BYTES.T)
