// RUN: opmath-compile %s --target=sm_90 --emit=asm -o - | FileCheck %s --implicit-check-not=.nc
// RUN: opmath-compile %s --target=sm_89 --emit=asm -o - | FileCheck %s --check-prefix=OLD --implicit-check-not=griddepcontrol

// A product asks for its weight before it waits. It takes no input for constant.
// CHECK:     .minnctapersm 4
// CHECK-NOT: ld.global
// CHECK:     cp.async.bulk.prefetch.L2
// CHECK-NOT: ld.global
// CHECK:     griddepcontrol.launch_dependents
// CHECK-NOT: ld.global
// CHECK:     griddepcontrol.wait
// CHECK:     ld.global
// OLD:       ld.global.nc
func.func @main(%x: tensor<1x512xf16>, %w: tensor<64x512xf16>) -> tensor<1x64xf16> {
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<64x512xf16>) -> tensor<512x64xf16>
  %y = opmath.matmul %x, %t : (tensor<1x512xf16>, tensor<512x64xf16>) -> tensor<1x64xf16>
  return %y : tensor<1x64xf16>
}
