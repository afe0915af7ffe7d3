// Whatever runs, the fp8 weight stays fp8, and no float tensor of its shape is stored.
// DEFINE: %{check} = FileCheck %s --implicit-check-not='constant dense<{{.*}}> : tensor<{{2x4|4x2|8}}x{{f32|f16|f64}}>'
// RUN: opmath-opt %s --canonicalize | %{check}
// RUN: opmath-opt %s --opmath-fold-constants --canonicalize --cse --sccp | %{check}
// RUN: opmath-opt %s --opmath-widen --opmath-decompose --opmath-fold-constants | %{check}
// RUN: opmath-opt %s --opmath-sink-dequantize --opmath-fold-constants --canonicalize | %{check}
// RUN: opmath-opt %s --opmath-fuse-dequantize --opmath-simplify-casts --opmath-fold-constants --opmath-to-linalg | %{check}
// RUN: opmath-opt %s --opmath-to-linalg --opmath-fold-constants --canonicalize | %{check}
// RUN: opmath-opt %s --opmath-to-linalg --canonicalize --linalg-fuse-elementwise-ops --canonicalize | %{check}
// RUN: opmath-opt %s --opmath-widen --opmath-decompose --opmath-convert-to-linalg --canonicalize \
// RUN:   --linalg-fuse-elementwise-ops --opmath-fold-constants --canonicalize | %{check}
// RUN: opmath-opt %s --opmath-to-cpu | %{check}
// test/python/test_folding.py tries every order of the passes on this file.

// CHECK: dense<{{.*}}> : tensor<{{2x4|4x2|8}}xf8E4M3FN>
func.func @main(%x: tensor<3x4xf32>, %bias: tensor<2xf32>) -> tensor<3x2xf32> {
  %q = opmath.constant dense<[[1.0, 2.0, -0.5, 448.0], [0.25, 3.0, -6.0, 0.0]]> : tensor<2x4xf8E4M3FN>
  %s = opmath.constant dense<0.125> : tensor<f32>
  %one = arith.constant 1 : i64
  %w = opmath.dequantize %q, %s : (tensor<2x4xf8E4M3FN>, tensor<f32>) -> tensor<2x4xf32>
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<2x4xf32>) -> tensor<4x2xf32>
  %y = opmath.addmm %bias, %x, %t, %one, %one
      : (tensor<2xf32>, tensor<3x4xf32>, tensor<4x2xf32>, i64, i64) -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
