// RUN: opmath-opt %s --opmath-verify-contract --split-input-file --verify-diagnostics

func.func @broken(%x: tensor<8xf16>, %y: tensor<8xf32>, %s: f32) {
  // expected-error @below {{is a composite}}
  %0 = opmath.silu %y : (tensor<8xf32>) -> tensor<8xf32>
  // expected-error @below {{must compute in 'f32', but operand 0 is 'tensor<8xf16>'}}
  %1 = opmath.add %x, %x : (tensor<8xf16>, tensor<8xf16>) -> tensor<8xf16>
  // expected-error @below {{has fast-math flags}}
  %2 = arith.truncf %s fastmath<contract> : f32 to f16
  return
}

// -----

module attributes {opmath.precision = "native"} {
  func.func @native(%x: tensor<8xf16>) {
    %0 = opmath.add %x, %x : (tensor<8xf16>, tensor<8xf16>) -> tensor<8xf16>
    return
  }
}
