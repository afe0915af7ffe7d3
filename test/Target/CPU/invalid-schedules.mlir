// RUN: opmath-opt %s --opmath-cpu-choose-schedules=cpu=sapphirerapids --split-input-file --verify-diagnostics

func.func @stages(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{only a GPU has stages and splits}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 64, block_m = 4, block_n = 16, k_step = 64, stages = 2>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @tile(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{'tile_n' must be a positive multiple of 64}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 48>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @no_block(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{it needs 'block_m' and 'block_n'}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 64>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @block(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a block must be 1, 2 or 4 registers wide}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 64, block_m = 4, block_n = 8>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @stream(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{the weight is not dense along K}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, tile_m = 4, tile_n = 64, block_m = 4, block_n = 2>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @stream_step(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 64>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{so it has no 'k_step'}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, tile_m = 4, tile_n = 64, block_m = 4, block_n = 2, k_step = 64>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @direct(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16, opmath_plan.strides = array<i64: 1, 64>})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{neither packed nor dense along N}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = direct, tile_m = 32, tile_n = 64, block_m = 4, block_n = 16, k_step = 64>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @step(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{'k_step' must be a multiple of 64}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 32, tile_n = 64, block_m = 4, block_n = 16, k_step = 24>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @matrix_types(%x: tensor<64x64xf32> {opmath_plan.alignment = 16}, %w: tensor<64x64xf32> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{AMX cannot keep the numerics of these operands}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 32, tile_n = 64, block_m = 32, block_n = 32, k_step = 64>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @matrix_block(%x: tensor<64x64xbf16> {opmath_plan.alignment = 16}, %w: tensor<64x64xbf16> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{blocks of 32 by 32}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 32, tile_n = 64, block_m = 4, block_n = 16, k_step = 64>]}
      : (tensor<64x64xbf16>, tensor<64x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @matrix_last(%x: tensor<64x64xbf16> {opmath_plan.alignment = 16}, %w: tensor<64x64xbf16> {opmath_plan.alignment = 16})
    -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{a schedule on vectors must follow}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 32, tile_n = 64, block_m = 32, block_n = 32, k_step = 64>]}
      : (tensor<64x64xbf16>, tensor<64x64xbf16>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// -----

func.func @fields(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{with only 'tile_m' and 'k_step'}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 16, tile_n = 64>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @tiles(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{must have the same 'tile_m'}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, max_rows = 2, tile_m = 1>, #opmath_plan.schedule<kind = staged, tile_m = 16, k_step = 64>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @single(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{one query at a time}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = stream, tile_m = 2>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @queries(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{1 to 4 registers of queries}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 24, k_step = 64>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @keys(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{'k_step' must be a multiple of 32}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, tile_m = 16, k_step = 8>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @matrix(%q: tensor<64x32xf32>) -> tensor<64x32xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{AMX needs a processor that has it, bf16}}
  %0 = opmath.attention %q, %q, %q {scale = 1.0, opmath_plan.schedules = [
      #opmath_plan.schedule<kind = staged, matrix = true, tile_m = 32, k_step = 64>]}
      : (tensor<64x32xf32>, tensor<64x32xf32>, tensor<64x32xf32>) -> tensor<64x32xf32>
  return %0 : tensor<64x32xf32>
}

// -----

func.func @cluster(%x: tensor<64x64xf32>, %w: tensor<64x64xf32>) -> tensor<64x64xf32> attributes {opmath_plan.kernel} {
  // expected-error @below {{only a GPU has clusters and specialized schedules}}
  %0 = opmath_plan.product %x, %w {opmath_plan.schedules = [#opmath_plan.schedule<kind = specialized, tile_m = 32>]}
      : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}
