// RUN: opmath-compile %s --emit=asm --cpu=znver4 -o - | FileCheck %s --implicit-check-not="{{zmm[0-9]+, .*%rsp}}"

// The sums of each group fill the registers. The tile's sums must not be carried between groups, and spilled.
// CHECK: vpdpbusd
func.func @main(%x: tensor<120x512xi8>, %xScale: tensor<120x1xf32>,
                %w: tensor<512x256xi8> {opmath.frozen}, %wScale: tensor<16x256xf32> {opmath.frozen})
    -> tensor<120x256xf32> {
  %0 = opmath.dequantize %x, %xScale : (tensor<120x512xi8>, tensor<120x1xf32>) -> tensor<120x512xf32>
  %1 = opmath.dequantize %w, %wScale {code_range = array<i64: -8, 7>}
      : (tensor<512x256xi8>, tensor<16x256xf32>) -> tensor<512x256xf32>
  %2 = opmath.matmul %0, %1 : (tensor<120x512xf32>, tensor<512x256xf32>) -> tensor<120x256xf32>
  return %2 : tensor<120x256xf32>
}
