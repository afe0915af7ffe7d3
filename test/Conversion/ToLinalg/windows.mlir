// RUN: opmath-opt %s --opmath-convert-to-linalg --cse | FileCheck %s --enable-var-scope

#window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [4]>

// A tap lies at window * 2 + tap * 4 - 1. One unsigned comparison tests both ends, and a tap in
// the padding reads position 0.
// CHECK-LABEL: @windows(
// CHECK:         linalg.generic {{.*}}["parallel", "parallel", "parallel", "parallel"]} outs(
// CHECK:           %[[N:.*]] = linalg.index 0
// CHECK-NEXT:      %[[WINDOW:.*]] = linalg.index 1
// CHECK-NEXT:      %[[TAP:.*]] = linalg.index 2
// CHECK-NEXT:      %[[C:.*]] = linalg.index 3
// CHECK:           %[[START:.*]] = arith.muli %[[WINDOW]], %c2 :
// CHECK:           %[[OFFSET:.*]] = arith.muli %[[TAP]], %c4 :
// CHECK-NEXT:      %[[PADDED:.*]] = arith.addi %[[START]], %[[OFFSET]] :
// CHECK:           %[[AT:.*]] = arith.subi %[[PADDED]], %c1 :
// CHECK-NEXT:      %[[INSIDE:.*]] = arith.cmpi ult, %[[AT]], %c15 :
// CHECK:           %[[SAFE:.*]] = arith.select %[[INSIDE]], %[[AT]], %c0 :
// CHECK-NEXT:      %[[X:.*]] = tensor.extract %arg0[%[[N]], %[[SAFE]], %[[C]]]
// CHECK-NEXT:      %[[FILL:.*]] = tensor.extract %arg1[]
// CHECK-NEXT:      %[[RESULT:.*]] = arith.select %[[INSIDE]], %[[X]], %[[FILL]] :
// CHECK-NEXT:      linalg.yield %[[RESULT]] :
func.func @windows(%image: tensor<2x15x6xf32>, %fill: tensor<f32>) -> tensor<2x5x3x6xf32> {
  %0 = opmath.windows %image, %fill {window = #window}
      : (tensor<2x15x6xf32>, tensor<f32>) -> tensor<2x5x3x6xf32>
  return %0 : tensor<2x5x3x6xf32>
}

// The loop over the taps is in the body, so that pointwise readers can fuse with the generic.
// CHECK-LABEL: @stencil(
// CHECK:         linalg.generic {{.*}}["parallel", "parallel", "parallel"]} outs(
// CHECK:           %[[C:.*]] = linalg.index 2
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:           %[[SUM:.*]] = scf.for %[[TAP:[a-z0-9_]+]] = %c0 to %c3 step %c1 iter_args(%[[ACC:[a-z0-9_]+]] = %[[ZERO]])
// CHECK:             %[[INSIDE:.*]] = arith.cmpi ult, %{{.*}}, %c15 :
// CHECK:             %[[X:.*]] = tensor.extract %arg0[%{{.*}}, %[[C]]]
// CHECK-NEXT:        %[[WIDE:.*]] = arith.extf %[[X]] : bf16 to f32
// CHECK-NEXT:        %[[PADDED:.*]] = arith.select %[[INSIDE]], %[[WIDE]], %[[ZERO]] :
// CHECK-NEXT:        %[[W:.*]] = tensor.extract %arg1[%[[TAP]], %[[C]]]
// CHECK-NEXT:        %[[WEIGHT:.*]] = arith.extf %[[W]] : bf16 to f32
// CHECK-NEXT:        %[[NEXT:.*]] = math.fma %[[PADDED]], %[[WEIGHT]], %[[ACC]] :
// CHECK-NEXT:        scf.yield %[[NEXT]] :
// CHECK:           linalg.yield %[[SUM]] :
func.func @stencil(%image: tensor<2x15x6xbf16>, %weights: tensor<3x6xbf16>) -> tensor<2x5x6xf32> {
  %0 = opmath.stencil sum %image, %weights {window = #window}
      : (tensor<2x15x6xbf16>, tensor<3x6xbf16>) -> tensor<2x5x6xf32>
  return %0 : tensor<2x5x6xf32>
}

// There are ceil((size - 6) / 2) windows. The padding of a maximum is -inf.
// CHECK-LABEL: @stencil_dynamic(
// CHECK:         %[[SIZE:.*]] = tensor.dim %arg0, %c1 :
// CHECK:         %[[STARTS:.*]] = arith.addi %[[SIZE]], %c-5 :
// CHECK:         %[[COUNT:.*]] = arith.divui %[[STARTS]], %c2 :
// CHECK-NEXT:    tensor.empty(%[[COUNT]])
// CHECK:           %[[LEAST:.*]] = arith.constant 0xFF800000 : f32
// CHECK:           scf.for {{.*}} iter_args(%[[ACC:[a-z0-9_]+]] = %[[LEAST]])
// CHECK:             %[[INSIDE:.*]] = arith.cmpi ult, %{{.*}}, %[[SIZE]] :
// CHECK:             %[[PADDED:.*]] = arith.select %[[INSIDE]], %{{.*}}, %[[LEAST]] :
// CHECK-NEXT:        arith.maximumf %[[ACC]], %[[PADDED]] :
func.func @stencil_dynamic(%image: tensor<2x?x6xf32>) -> tensor<2x?x6xf32> {
  %0 = opmath.stencil amax %image {window = #window} : (tensor<2x?x6xf32>) -> tensor<2x?x6xf32>
  return %0 : tensor<2x?x6xf32>
}

// Each element looks for the window that a tap reaches it from, so no two write to one place.
// CHECK-LABEL: @overlap_add(
// CHECK:         tensor.empty(%arg1)
// CHECK-NEXT:    linalg.generic {{.*}}["parallel", "parallel", "parallel"]} outs(
// CHECK:           %[[N:.*]] = linalg.index 0
// CHECK-NEXT:      %[[AT:.*]] = linalg.index 1
// CHECK-NEXT:      %[[C:.*]] = linalg.index 2
// CHECK-NEXT:      %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK:           scf.for %[[TAP:[a-z0-9_]+]] = %c0 to %c3 step %c1 iter_args(%[[ACC:[a-z0-9_]+]] = %[[ZERO]])
// CHECK-NEXT:        %[[PADDED:.*]] = arith.addi %[[AT]], %c1 :
// CHECK:             %[[OFFSET:.*]] = arith.muli %[[TAP]], %c4 :
// CHECK-NEXT:        %[[START:.*]] = arith.subi %[[PADDED]], %[[OFFSET]] :
// CHECK:             %[[WINDOW:.*]] = arith.divui %[[START]], %c2 :
// CHECK-NEXT:        %[[ABOVE:.*]] = arith.cmpi sge, %[[START]], %c0 :
// CHECK-NEXT:        %[[BELOW:.*]] = arith.cmpi slt, %[[WINDOW]], %c5 :
// CHECK-NEXT:        %[[WITHIN:.*]] = arith.andi %[[ABOVE]], %[[BELOW]] :
// CHECK-NEXT:        %[[ROUNDED:.*]] = arith.muli %[[WINDOW]], %c2 :
// CHECK-NEXT:        %[[DIVIDES:.*]] = arith.cmpi eq, %[[ROUNDED]], %[[START]] :
// CHECK-NEXT:        %[[EXISTS:.*]] = arith.andi %[[WITHIN]], %[[DIVIDES]] :
// CHECK-NEXT:        %[[SAFE:.*]] = arith.select %[[EXISTS]], %[[WINDOW]], %c0 :
// CHECK-NEXT:        %[[PART:.*]] = tensor.extract %arg0[%[[N]], %[[SAFE]], %[[TAP]], %[[C]]]
// CHECK-NEXT:        %[[TERM:.*]] = arith.select %[[EXISTS]], %[[PART]], %[[ZERO]] :
// CHECK-NEXT:        arith.addf %[[ACC]], %[[TERM]] :
func.func @overlap_add(%parts: tensor<2x5x3x6xf32>, %size: index) -> tensor<2x?x6xf32> {
  %0 = opmath.overlap_add %parts, %size {window = #window}
      : (tensor<2x5x3x6xf32>, index) -> tensor<2x?x6xf32>
  return %0 : tensor<2x?x6xf32>
}
