// RUN: opmath-opt %s --opmath-fold-constants=remarks=false | FileCheck %s
// RUN: opmath-opt %s --opmath-fold-constants=remarks=false --opmath-fold-constants=remarks=false | FileCheck %s

// CHECK-LABEL: func.func @main
// CHECK-SAME:    %[[SCALE:[a-z0-9]+]]: tensor<f32> {opmath.frozen}) -> tensor<4xf32>
// CHECK-SAME:    opmath.prepare = @prepare
// CHECK-NEXT:    %[[W:.*]] = opmath.dequantize %arg0, %[[SCALE]]
// CHECK-NEXT:    %[[E:.*]] = opmath.exp %arg2
// CHECK-NEXT:    opmath.mul %[[W]], %[[E]]
// CHECK-LABEL: func.func @prepare
// CHECK-SAME:    -> tensor<f32>
// CHECK-NEXT:    %[[S:.*]] = opmath.exp %arg1
// CHECK-NEXT:    return %[[S]]
func.func @main(%q: tensor<4xf8E4M3FN> {opmath.frozen}, %log: tensor<f32> {opmath.frozen},
                %x: tensor<4xf32>) -> tensor<4xf32> {
  %s = opmath.exp %log : (tensor<f32>) -> tensor<f32>
  %w = opmath.dequantize %q, %s : (tensor<4xf8E4M3FN>, tensor<f32>) -> tensor<4xf32>
  %e = opmath.exp %x : (tensor<4xf32>) -> tensor<4xf32>
  %0 = opmath.mul %w, %e : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// A dequantize that is spelt as a cast and a product is protected too, and views are free.
// CHECK-LABEL: func.func @nothing_to_prepare
// CHECK-NOT:     prepare
func.func @nothing_to_prepare(%q: tensor<4xi8> {opmath.frozen}, %s: tensor<4xf32> {opmath.frozen})
    -> (tensor<4xf32>, tensor<2x2xf32>) {
  %0 = opmath.cast %q : tensor<4xi8> to tensor<4xf32>
  %1 = opmath.mul %0, %s : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = opmath.reshape %s : (tensor<4xf32>) -> tensor<2x2xf32>
  return %1, %2 : tensor<4xf32>, tensor<2x2xf32>
}
