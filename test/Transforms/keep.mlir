// RUN: opmath-opt %s --opmath-to-linalg='keep=opmath.silu,opmath.rsqrt,opmath.dequantize' | FileCheck %s --check-prefixes=CHECK,CASTS
// RUN: opmath-opt %s --opmath-to-linalg='keep=opmath.silu,opmath.rsqrt,opmath.dequantize keep-casts=false' | FileCheck %s --check-prefixes=CHECK,BARE
// RUN: opmath-opt %s --opmath-to-linalg='exclude=opmath.silu remarks' 2>&1 | FileCheck %s --check-prefix=EXCLUDED
// A target compiles what it was told to keep.
// RUN: opmath-opt %s --opmath-to-cpu='keep=opmath.silu' | FileCheck %s --check-prefix=TARGET

// RUN: not opmath-opt %s --opmath-to-linalg='keep=silu' 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not opmath-opt %s --opmath-to-cpu='exclude=arith.sitofloat' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not opmath-opt %s --opmath-fold-constants='exclude=arith.sitofloat' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not opmath-opt %s --opmath-decompose='exclude=arith.sitofloat' 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// SHORT:   keep.mlir{{.*}} error: the option 'keep' names 'silu', which is no op: write 'opmath.silu'
// UNKNOWN: keep.mlir{{.*}} error: the option 'exclude' names 'arith.sitofloat', which is no op

// EXCLUDED: remark: kept 'opmath.neg': it is part of 'opmath.silu', which is excluded by name

// CHECK-LABEL: @composite
// CASTS:         arith.extf
// CASTS:         opmath.silu %{{.*}} {opmath.keep} : (tensor<8xf32>) -> tensor<8xf32>
// CASTS:         arith.truncf
// BARE-NEXT:     %[[Y:.*]] = opmath.silu %arg0 {opmath.keep} : (tensor<8xf16>) -> tensor<8xf16>
// BARE-NEXT:     return %[[Y]]
// TARGET:      opmath_plan.entry @composite
func.func @composite(%x: tensor<8xf16>) -> tensor<8xf16> {
  %0 = opmath.silu %x : (tensor<8xf16>) -> tensor<8xf16>
  return %0 : tensor<8xf16>
}

// CHECK-LABEL: @within_another_formula
// CHECK:         opmath.rsqrt %{{.*}} {opmath.keep}
func.func @within_another_formula(%x: tensor<8xf32>, %eps: tensor<f32>) -> tensor<1xf32> {
  %0 = opmath.rstd %x, %eps {dim = array<i64: 0>} : (tensor<8xf32>, tensor<f32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @primitive
// CHECK:         %[[WEIGHT:.*]] = opmath.dequantize %arg1, %arg2 {opmath.keep}
// CHECK:         linalg.generic {{.*}} ins(%arg0, %[[WEIGHT]] :
func.func @primitive(%x: tensor<2x4xf32>, %codes: tensor<4x3xi8>, %scale: tensor<f32>) -> tensor<2x3xf32> {
  %0 = opmath.dequantize %codes, %scale : (tensor<4x3xi8>, tensor<f32>) -> tensor<4x3xf32>
  %1 = opmath.matmul %x, %0 : (tensor<2x4xf32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @marked_in_the_source
// CHECK-NEXT:    opmath.gelu %arg0 {opmath.keep} : (tensor<8xbf16>)
func.func @marked_in_the_source(%x: tensor<8xbf16>) -> tensor<8xbf16> {
  %0 = opmath.gelu %x {opmath.keep} : (tensor<8xbf16>) -> tensor<8xbf16>
  return %0 : tensor<8xbf16>
}

// CHECK-LABEL:    @on_a_constant
// CHECK:            opmath.silu
// EXCLUDED-LABEL: func.func @on_a_constant
// EXCLUDED:         math.exp
func.func @on_a_constant() -> tensor<2xf32> {
  %x = opmath.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = opmath.silu %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
