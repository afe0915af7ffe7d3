// RUN: opmath-opt %s --opmath-nvvm-choose-schedules --split-input-file --verify-diagnostics

func.func @direct(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a GPU streams or stages}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = direct, tile_m = 32>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @no_block(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{it needs 'block_m', 'block_n' and 'splits'}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @cores(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{cannot be multiplied in that way}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 32, tile_n = 32, block_m = 32, block_n = 32, splits = 1>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @block(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a warp has no block of that shape}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 8, block_m = 32, block_n = 8, splits = 1>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @warps(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{must make 1, 2, 4 or 8 warps}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 32, block_m = 32, block_n = 32, splits = 3>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @stream(%x: tensor<64x64xbf16> {opmath_plan.alignment = 16}, %w: tensor<64x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 64>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a stream has one block for a tile}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, matrix = true, tile_m = 16, tile_n = 16, block_m = 16, block_n = 16, stages = 2, splits = 1>]}
      : (tensor<64x64xbf16>, tensor<64x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @step(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{'k_step' must be a power of two}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 32, block_m = 32, block_n = 32, k_step = 48, splits = 1>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @stages(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{stages that fit in shared memory}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 32, block_m = 32, block_n = 32, k_step = 512, stages = 4, splits = 1>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @fields(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{attention has no 'tile_n' and no block}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 64>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @single(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{1, 2, 4 or 8 splits}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, tile_m = 1, splits = 3>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @types(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{tensor cores need 16-bit rows}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 64>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @queries(%q: tensor<64x32xf16>) -> tensor<64x32xf16> attributes {opmath_plan.kernel} {
  // expected-error @below {{tensor cores take 16, 32, 64 or 128 queries}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 48>]}
      : (tensor<64x32xf16>, tensor<64x32xf16>, tensor<64x32xf16>) -> tensor<64x32xf16>
  return %0 : tensor<64x32xf16>
}

// -----

func.func @old_chip(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{only sm_90a can run a specialized schedule}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 64, stages = 2, splits = 1>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @old_cluster(%x: tensor<64x512xbf16> {opmath_plan.alignment = 16},
    %w: tensor<512x64xbf16> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 512>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a cluster needs sm_90}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = specialized, matrix = true, tile_m = 64, tile_n = 64, block_m = 64, block_n = 64, k_step = 64, stages = 2, splits = 1, cluster = 2>]}
      : (tensor<64x512xbf16>, tensor<512x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @lanes(%q: tensor<64x32xf16> {opmath_plan.alignment = 16}) -> tensor<64x32xf16> attributes {opmath_plan.kernel} {
  // expected-error @below {{a stream takes one query}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, tile_m = 2, splits = 1>]}
      : (tensor<64x32xf16>, tensor<64x32xf16>, tensor<64x32xf16>) -> tensor<64x32xf16>
  return %0 : tensor<64x32xf16>
}

// -----

func.func @streamed_keys(%q: tensor<64x32xf16> {opmath_plan.alignment = 16}) -> tensor<64x32xf16> attributes {opmath_plan.kernel} {
  // expected-error @below {{16 queries by 16 or 32 keys}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, matrix = true, tile_m = 16, k_step = 64, splits = 1>]}
      : (tensor<64x32xf16>, tensor<64x32xf16>, tensor<64x32xf16>) -> tensor<64x32xf16>
  return %0 : tensor<64x32xf16>
}

// -----

func.func @staged_splits(%q: tensor<64x32xf16> {opmath_plan.alignment = 16}) -> tensor<64x32xf16> attributes {opmath_plan.kernel} {
  // expected-error @below {{only a stream splits its keys}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 64, k_step = 64, stages = 2, splits = 2>]}
      : (tensor<64x32xf16>, tensor<64x32xf16>, tensor<64x32xf16>) -> tensor<64x32xf16>
  return %0 : tensor<64x32xf16>
}

// -----

func.func @prologue(%x: tensor<64x64xf32>) -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  %empty = tensor.empty() : tensor<64x64xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (m, k)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<64x64xf32>) outs(%empty : tensor<64x64xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<64x64xf32>
  // expected-error @below {{only a stream can have a prologue}}
  %1 = opmath_plan.product %0, %x : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %1 : tensor<64x64xf32>
}
