// RUN: opmath-compile %s --emit=asm --cpu=znver4 -o - | FileCheck %s --check-prefix=VNNI512
// RUN: opmath-compile %s --emit=asm --cpu=alderlake -o - | FileCheck %s --check-prefix=VNNI256
// RUN: opmath-compile %s --emit=asm --cpu=skylake-avx512 -o - | FileCheck %s --check-prefix=AVX512 --implicit-check-not=vpmaddubsw
// RUN: opmath-compile %s --emit=asm --cpu=haswell -o - | FileCheck %s --check-prefix=AVX2 --implicit-check-not=vpmaddubsw
// RUN: opmath-compile %s --emit=asm --cpu=neoverse-n1 -o - | FileCheck %s --check-prefix=DOT
// RUN: opmath-compile %s --emit=asm --cpu=cortex-a53 -o - | FileCheck %s --check-prefix=PORTABLE --implicit-check-not=sdot

// vpmaddubsw, and the forms of VNNI that end in "s", would saturate.
// VNNI512-COUNT-24: vpdpbusd {{.*}}%zmm
// VNNI256-COUNT-12: {vex} vpdpbusd {{.*}}%ymm
// AVX512-COUNT-24:  vpmaddwd {{.*}}%zmm
// AVX2-COUNT-12:    vpmaddwd {{.*}}%ymm
// DOT-COUNT-24:     sdot v
// PORTABLE:         {{smull|smlal}}
func.func @main(%x: tensor<96x256xi8>, %w: tensor<256x128xi8>) -> tensor<96x128xi32> {
  %0 = opmath.fused_matmul %x, %w : (tensor<96x256xi8>, tensor<256x128xi8>) -> tensor<96x128xi32>
  return %0 : tensor<96x128xi32>
}
