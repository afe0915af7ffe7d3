// RUN: opmath-opt %s --opmath-nvvm-choose-schedules=chip=sm_90a --split-input-file --verify-diagnostics

func.func @cluster(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a cluster has 2 to 8 blocks}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 64, stages = 2, splits = 1, cluster = 16>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @types(%x: tensor<64x512xf32> {opmath_plan.alignment = 16},
    %w: tensor<512x64xf32> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{cannot be multiplied in that way}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 64, stages = 2, splits = 1>]}
      : (tensor<64x512xf32>, tensor<512x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @unaligned_rows(%x: tensor<64x60xbf16> {opmath_plan.alignment = 16},
    %w: tensor<60x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 60>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{cannot be multiplied in that way}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 64, stages = 2, splits = 1>]}
      : (tensor<64x60xbf16>, tensor<60x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @block(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a group of warps has no block of that shape}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 24, tile_n = 64, block_m = 24, block_n = 64, k_step = 64, stages = 2, splits = 1>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

// A result in f32 is promoted, which takes each sum twice.
func.func @sums(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a group of warps has no block of that shape}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 256, tile_n = 64, block_m = 256, block_n = 64, k_step = 64, stages = 2, splits = 1>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @tile(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{one or two blocks along N}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 256, block_m = 64, block_n = 64, k_step = 64, stages = 2, splits = 1>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @step(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{'k_step' must be 64, 128, 256 or 512}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 32, stages = 2, splits = 1>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @stages(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{stages that fit in shared memory}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 512, stages = 2, splits = 1>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @unaligned(%q: tensor<64x32xf16>) -> tensor<64x32xf16> attributes {opmath_plan.kernel} {
  // expected-error @below {{dense and aligned rows}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 128, k_step = 128, stages = 2>]}
      : (tensor<64x32xf16>, tensor<64x32xf16>, tensor<64x32xf16>) -> tensor<64x32xf16>
  return %0 : tensor<64x32xf16>
}

// -----

func.func @queries(%q: tensor<64x32xf16> {opmath_plan.alignment = 16}) -> tensor<64x32xf16> attributes {opmath_plan.kernel} {
  // expected-error @below {{takes 128 queries, and 128 keys}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, k_step = 128, stages = 2>]}
      : (tensor<64x32xf16>, tensor<64x32xf16>, tensor<64x32xf16>) -> tensor<64x32xf16>
  return %0 : tensor<64x32xf16>
}

// -----

!packed = tensor<6144xi8, #opmath_plan.format<[256, 64], bits = 3, code = i8, group = 256, lanes = 1, depth = 2>>
func.func @odd_width(%x: tensor<64x256xbf16> {opmath_plan.alignment = 16}, %w: !packed {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{the codes of one 'k_step' must be a multiple of 16 bytes}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 64, stages = 2, splits = 1>]}
      : (tensor<64x256xbf16>, !packed) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}
