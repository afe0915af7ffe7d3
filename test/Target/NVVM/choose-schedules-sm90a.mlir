// RUN: opmath-opt %s --opmath-to-nvvm=chip=sm_90a --split-input-file --mlir-print-ir-after=opmath-nvvm-split-schedules \
// RUN:   -o /dev/null 2>&1 | FileCheck %s

// CHECK:       <kind = stream, matrix = true, tile_m = 8, tile_n = 16, block_m = 8, block_n = 16, splits = 8>
// CHECK-LABEL: entry @one_row :
func.func @one_row(%x: tensor<1x4096xbf16>, %w: tensor<4096x4096xi8>) -> tensor<1x4096xbf16> {
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<4096x4096xi8>) -> tensor<4096x4096xi8>
  %c = opmath.cast %t : tensor<4096x4096xi8> to tensor<4096x4096xbf16>
  %0 = opmath.matmul %x, %c : (tensor<1x4096xbf16>, tensor<4096x4096xbf16>) -> tensor<1x4096xbf16>
  return %0 : tensor<1x4096xbf16>
}

// -----

// Too few tiles would leave multiprocessors idle, so a cluster splits K.
// CHECK:       <kind = stream, matrix = true, tile_m = 8, tile_n = 16, block_m = 8, block_n = 16, splits = 8, cluster = 4>
// CHECK-LABEL: entry @one_row_few_columns :
func.func @one_row_few_columns(%x: tensor<1x8192xbf16>, %w: tensor<256x8192xbf16>) -> tensor<1x256xbf16> {
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<256x8192xbf16>) -> tensor<8192x256xbf16>
  %0 = opmath.matmul %x, %t : (tensor<1x8192xbf16>, tensor<8192x256xbf16>) -> tensor<1x256xbf16>
  return %0 : tensor<1x256xbf16>
}

// -----

// CHECK:       <kind = specialized, matrix = true, tile_m = 32, tile_n = 128, block_m = 32, block_n = 64, k_step = 128, stages = 8, splits = 1, cluster = 3>
// CHECK-LABEL: entry @few_rows :
func.func @few_rows(%x: tensor<32x4096xbf16>, %w: tensor<4096x4096xi8>) -> tensor<32x4096xbf16> {
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<4096x4096xi8>) -> tensor<4096x4096xi8>
  %c = opmath.cast %t : tensor<4096x4096xi8> to tensor<4096x4096xbf16>
  %0 = opmath.matmul %x, %c : (tensor<32x4096xbf16>, tensor<4096x4096xbf16>) -> tensor<32x4096xbf16>
  return %0 : tensor<32x4096xbf16>
}

// -----

// CHECK:       <kind = specialized, matrix = true, tile_m = 256, tile_n = 128, block_m = 256, block_n = 64, k_step = 64, stages = 4, splits = 1>
// CHECK-LABEL: entry @many_rows :
func.func @many_rows(%x: tensor<2048x4096xbf16>, %w: tensor<4096x4096xi8>) -> tensor<2048x4096xbf16> {
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<4096x4096xi8>) -> tensor<4096x4096xi8>
  %c = opmath.cast %t : tensor<4096x4096xi8> to tensor<4096x4096xbf16>
  %0 = opmath.matmul %x, %c : (tensor<2048x4096xbf16>, tensor<4096x4096xbf16>) -> tensor<2048x4096xbf16>
  return %0 : tensor<2048x4096xbf16>
}

// -----

// CHECK:       <kind = specialized, matrix = true, tile_m = 128, tile_n = 128, block_m = 128, block_n = 64, k_step = 64, stages = 6, splits = 1, cluster = 3>
// CHECK-LABEL: entry @some_rows :
func.func @some_rows(%x: tensor<256x8192xbf16>, %w: tensor<2048x8192xbf16>) -> tensor<256x2048xbf16> {
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<2048x8192xbf16>) -> tensor<8192x2048xbf16>
  %0 = opmath.matmul %x, %t : (tensor<256x8192xbf16>, tensor<8192x2048xbf16>) -> tensor<256x2048xbf16>
  return %0 : tensor<256x2048xbf16>
}

// -----

// Tensor cores would round f32.
// CHECK:       <kind = staged, tile_m = 32, tile_n = 32, block_m = 32, block_n = 32, k_step = 32, stages = 4, splits = 4, cluster = 8>
// CHECK-LABEL: entry @single_precision :
func.func @single_precision(%x: tensor<32x4096xf32>, %w: tensor<256x4096xf32>) -> tensor<32x256xf32> {
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (tensor<256x4096xf32>) -> tensor<4096x256xf32>
  %0 = opmath.matmul %x, %t : (tensor<32x4096xf32>, tensor<4096x256xf32>) -> tensor<32x256xf32>
  return %0 : tensor<32x256xf32>
}

// -----

// The four heads that share their keys are the rows of one tile.
// CHECK:       <kind = stream, matrix = true, tile_m = 16, k_step = 16, splits = 8, cluster = 8>
// CHECK-LABEL: entry @one_query :
func.func @one_query(%q: tensor<8x4x1x128xbf16>, %k: tensor<8x1x8192x128xbf16>) -> tensor<8x4x1x128xbf16> {
  %0 = opmath.attention %q, %k, %k {scale = 0.125}
      : (tensor<8x4x1x128xbf16>, tensor<8x1x8192x128xbf16>, tensor<8x1x8192x128xbf16>) -> tensor<8x4x1x128xbf16>
  return %0 : tensor<8x4x1x128xbf16>
}

// -----

// CHECK:       <kind = stream, matrix = true, tile_m = 16, k_step = 16, splits = 8>
// CHECK-LABEL: entry @one_query_of_many :
func.func @one_query_of_many(%q: tensor<256x4x1x128xbf16>, %k: tensor<256x1x1024x128xbf16>) -> tensor<256x4x1x128xbf16> {
  %0 = opmath.attention %q, %k, %k {scale = 0.125}
      : (tensor<256x4x1x128xbf16>, tensor<256x1x1024x128xbf16>, tensor<256x1x1024x128xbf16>) -> tensor<256x4x1x128xbf16>
  return %0 : tensor<256x4x1x128xbf16>
}

// -----

// CHECK:       <kind = stream, tile_m = 1, splits = 8, cluster = 8>
// CHECK-LABEL: entry @one_query_in_f32 :
func.func @one_query_in_f32(%q: tensor<8x1x1x128xf32>, %k: tensor<8x1x8192x128xf32>) -> tensor<8x1x1x128xf32> {
  %0 = opmath.attention %q, %k, %k {scale = 0.125}
      : (tensor<8x1x1x128xf32>, tensor<8x1x8192x128xf32>, tensor<8x1x8192x128xf32>) -> tensor<8x1x1x128xf32>
  return %0 : tensor<8x1x1x128xf32>
}

// -----

// CHECK:       <kind = staged, matrix = true, tile_m = 64, k_step = 64, stages = 2>
// CHECK-LABEL: entry @some_queries :
func.func @some_queries(%q: tensor<8x4x48x128xbf16>, %k: tensor<8x1x48x128xbf16>) -> tensor<8x4x48x128xbf16> {
  %0 = opmath.attention %q, %k, %k {scale = 0.125}
      : (tensor<8x4x48x128xbf16>, tensor<8x1x48x128xbf16>, tensor<8x1x48x128xbf16>) -> tensor<8x4x48x128xbf16>
  return %0 : tensor<8x4x48x128xbf16>
}

// -----

// CHECK:       <kind = specialized, matrix = true, tile_m = 128, k_step = 128, stages = 2>
// CHECK-LABEL: entry @many_queries :
func.func @many_queries(%q: tensor<8x4x1024x128xbf16>, %k: tensor<8x1x1024x128xbf16>) -> tensor<8x4x1024x128xbf16> {
  %0 = opmath.attention %q, %k, %k {scale = 0.125}
      : (tensor<8x4x1024x128xbf16>, tensor<8x1x1024x128xbf16>, tensor<8x1x1024x128xbf16>) -> tensor<8x4x1024x128xbf16>
  return %0 : tensor<8x4x1024x128xbf16>
}
