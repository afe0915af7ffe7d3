// RUN: opmath-opt %s --opmath-cpu-expand-math=cpu=haswell --canonicalize | FileCheck %s

// The value stays in 32-bit lanes. It comes from bf16, so a NaN cannot carry.
// CHECK-LABEL: @rounding
// CHECK:         arith.mulf
// CHECK-NOT:     {{trunc|cmpf}}
// CHECK:         return
func.func @rounding(%x: vector<8xbf16>) -> vector<8xf32> {
  %0 = arith.extf %x : vector<8xbf16> to vector<8xf32>
  %1 = arith.mulf %0, %0 : vector<8xf32>
  %2 = arith.truncf %1 : vector<8xf32> to vector<8xbf16>
  %3 = arith.extf %2 : vector<8xbf16> to vector<8xf32>
  return %3 : vector<8xf32>
}

// CHECK-LABEL: @any_nan
// CHECK:         arith.cmpf uno
func.func @any_nan(%x: vector<8xf32>) -> vector<8xbf16> {
  %0 = arith.truncf %x : vector<8xf32> to vector<8xbf16>
  return %0 : vector<8xbf16>
}

// The library is called only if a lane is huge.
// CHECK-LABEL: @sine
// CHECK-NOT:     {{math.sin|llvm.call}}
// CHECK:         scf.if
// CHECK:           llvm.call @sinf
func.func @sine(%x: vector<8xf32>) -> vector<8xf32> {
  %0 = math.sin %x : vector<8xf32>
  return %0 : vector<8xf32>
}
