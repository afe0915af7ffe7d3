// RUN: opmath-opt %s --opmath-fold-constants | FileCheck %s --check-prefix=FOLDED
// RUN: opmath-opt %s --load-dialect-plugin=%plugin --opmath-fold-constants --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=KEPT

// FOLDED-LABEL: @upstream_ops
// FOLDED-NEXT:    arith.constant dense<[5.000000e-01, -1.000000e+00, 1.500000e+00]> : tensor<3xf32>
// FOLDED-NEXT:    arith.constant dense<[1.000000e+00, 6.553400e+04, 3.000000e+00]> : tensor<3xf32>
// FOLDED-NEXT:    return
// KEPT-LABEL:   @upstream_ops
// KEPT:           arith.sitofp
// KEPT-NEXT:      arith.mulf
// KEPT-NEXT:      arith.uitofp
func.func @upstream_ops() -> (tensor<3xf32>, tensor<3xf32>) {
  %q = arith.constant dense<[1, -2, 3]> : tensor<3xi16>
  %s = arith.constant dense<0.5> : tensor<3xf32>
  // expected-remark @below {{kept 'arith.sitofp': its fold policy protects 6 bytes from becoming 12}}
  %0 = arith.sitofp %q : tensor<3xi16> to tensor<3xf32>
  %1 = arith.mulf %0, %s : tensor<3xf32>
  // expected-remark @below {{kept 'arith.uitofp': its fold policy forbids evaluating it}}
  %2 = arith.uitofp %q : tensor<3xi16> to tensor<3xf32>
  return %1, %2 : tensor<3xf32>, tensor<3xf32>
}
