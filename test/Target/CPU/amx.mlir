// RUN: opmath-compile %s --emit=asm --cpu=sapphirerapids -o - | FileCheck %s
// RUN: opmath-compile %s --emit=asm --cpu=cooperlake -o - | FileCheck %s --check-prefix=NONE

// NONE-NOT: tile

// CHECK-LABEL: {{^}}kernel_0:
// CHECK-DAG:     ldtilecfg
// CHECK-DAG:     tdpbf16ps %tmm7, %tmm5, %tmm3
// CHECK-DAG:     tilerelease
func.func @halves(%x: tensor<96x256xbf16>, %w: tensor<256x128xbf16>) -> tensor<96x128xf32> {
  %0 = opmath.fused_matmul %x, %w : (tensor<96x256xbf16>, tensor<256x128xbf16>) -> tensor<96x128xf32>
  return %0 : tensor<96x128xf32>
}

// CHECK-LABEL: {{^}}kernel_1:
// CHECK:         tdpbusd %tmm7, %tmm5, %tmm3
func.func @bytes(%x: tensor<96x256xui8>, %w: tensor<256x128xi8>) -> tensor<96x128xi32> {
  %0 = opmath.fused_matmul %x, %w : (tensor<96x256xui8>, tensor<256x128xi8>) -> tensor<96x128xi32>
  return %0 : tensor<96x128xi32>
}
