// RUN: opmath-opt %s --opmath-to-cpu | FileCheck %s --check-prefix=DIALECT
// RUN: opmath-compile %s --emit=llvm -o - | FileCheck %s --check-prefix=LLVM
// RUN: opmath-compile %s --emit=asm --cpu=haswell -o - | FileCheck %s --check-prefix=AVX2 --implicit-check-not=call
// RUN: opmath-compile %s --emit=asm --cpu=znver4 -o - | FileCheck %s --check-prefix=AVX512 --implicit-check-not=call

// DIALECT:      llvm.func @kernel_0(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64)
// DIALECT:      opmath_plan.launch @kernel_0
// DIALECT-NEXT: }
// LLVM:         define void @kernel_0(ptr %0, i64 %1, i64 %2)

// The casts are the load and the store.
// AVX2:   vcvtph2ps ({{.*}}), %ymm
// AVX2:   vdivps %ymm
// AVX2:   vcvtps2ph
// AVX512: vcvtph2ps ({{.*}}), %zmm
// AVX512: vscalefps
// AVX512: vcvtps2ph
func.func @main(%x: tensor<64x1024xf16>) -> tensor<64x1024xf16> {
  %0 = opmath.silu %x : (tensor<64x1024xf16>) -> tensor<64x1024xf16>
  return %0 : tensor<64x1024xf16>
}
