// RUN: opmath-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{a format needs two or more positive sizes}}
#format = #opmath_plan.format<[64], bits = 4, code = i8, group = 32, lanes = 16>

// -----

// expected-error @below {{two or more positive sizes}}
#format = #opmath_plan.format<[64, 0], bits = 4, code = i8, group = 32, lanes = 16>

// -----

// expected-error @below {{at most 2^40 elements}}
#format = #opmath_plan.format<[1048576, 1048577], bits = 4, code = i8, group = 32, lanes = 16>

// -----

// expected-error @below {{a format's types must be numbers of up to 32 bits}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, scale = f64>

// -----

// expected-error @below {{a format's types must be numbers of up to 32 bits}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i4, group = 32, lanes = 16>

// -----

// expected-error @below {{a format's types must be numbers of up to 32 bits}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, zero_point = i1>

// -----

// expected-error @below {{codes of 16 bits must be whole elements of their type}}
#format = #opmath_plan.format<[64, 64], bits = 16, code = i8, group = 32, lanes = 16>

// -----

// expected-error @below {{with no 'least'}}
#format = #opmath_plan.format<[64, 64], bits = 8, code = i8, group = 32, lanes = 16, least = -8>

// -----

// expected-error @below {{a code must have 2, 3, 4, 5, 6 or 8 bits}}
#format = #opmath_plan.format<[64, 64], bits = 7, code = i8, group = 32, lanes = 16>

// -----

// expected-error @below {{codes must stand for 8-bit integers, or for the f32 entries of a table}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, table = true>

// -----

// expected-error @below {{codes must stand for 8-bit integers}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = f32, group = 32, lanes = 16, table = true, least = 1>

// -----

// expected-error @below {{codes must stand for 8-bit integers}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i16, group = 32, lanes = 16>

// -----

// expected-error @below {{codes must stand for 8-bit integers}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, least = -129>

// -----

// expected-error @below {{codes must stand for 8-bit integers}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, least = 256>

// -----

// expected-error @below {{a format needs 1, 4, 8 or 16 lanes}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 3>

// -----

// expected-error @below {{codes that fit 32 bits}}
#format = #opmath_plan.format<[64, 64], bits = 16, code = f16, group = 32, lanes = 16, depth = 4>

// -----

// expected-error @below {{a depth of 1, 2 or 4 codes}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, depth = 3>

// -----

// expected-error @below {{a group must be all rows, or a multiple of 16 that divides them}}
#format = #opmath_plan.format<[64, 64], bits = 3, code = i8, group = 8, lanes = 16>

// -----

// expected-error @below {{a group must be all rows, or a multiple of 8 that divides them}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 0, lanes = 16>

// -----

// expected-error @below {{a group must be all rows, or a multiple of 8 that divides them}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 24, lanes = 16>

// -----

// expected-error @below {{a group must be all rows, or a multiple of 8 that divides them}}
#format = #opmath_plan.format<[64, 64], bits = 3, code = i8, group = 4, lanes = 1>

// -----

// expected-error @below {{a block's parameter must multiply a group's}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, block = 64, block_scale = f16>

// -----

// expected-error @below {{a block's parameter must multiply a group's}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, block = 64, block_offset = f16>

// -----

// expected-error @below {{a block must have parameters, be whole groups, and divide the rows}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, scale = ui8, block = 48, block_scale = f16>

// -----

// expected-error @below {{a block must have parameters}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, block = 64>

// -----

// expected-error @below {{and divide the rows}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, block = 128, scale = ui8, block_scale = f16>

// -----

// expected-error @below {{be whole groups}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, block = 16, scale = ui8, block_scale = f16>

// -----

// expected-error @below {{be whole groups}}
#format = #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16, scale = ui8, block_scale = f16>

// -----

// expected-error @below {{this format is that of a tensor<2048xi8>}}
!packed = tensor<4096xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>

// -----

// expected-error @below {{this format is that of a tensor<2048xi8>}}
!packed = tensor<2048xui8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>

// -----

func.func @vector_dim(%e: f32) {
  // expected-error @below {{has no dimension 1}}
  %0 = opmath_plan.generate along 1 {
  ^bb0(%i: index):
    opmath_plan.yield %e : f32
  } : () -> tensor<4xf32>
  return
}

// -----

func.func @arguments(%e: f32) {
  // expected-error @below {{needs a body that takes an index for each dimension}}
  %0 = opmath_plan.generate along 0 {
  ^bb0(%i: i32):
    opmath_plan.yield %e : f32
  } : () -> tensor<4xf32>
  return
}

// -----

func.func @element(%e: f32) {
  // expected-error @below {{must yield 'f16'}}
  %0 = opmath_plan.generate along 0 {
  ^bb0(%i: index):
    opmath_plan.yield %e : f32
  } : () -> tensor<4xf16>
  return
}

// -----

func.func @negative_dim(%e: f32) {
  // expected-error @below {{has no dimension}}
  %0 = opmath_plan.generate along -1 {
  ^bb0(%i: index):
    opmath_plan.yield %e : f32
  } : () -> tensor<4xf32>
  return
}

// -----

func.func @unsigned_argument(%e: f32, %t: tensor<4xui8>) {
  // expected-error @below {{then its tensors as signless ones}}
  %0 = opmath_plan.generate %t along 0 {
  ^bb0(%i: index, %codes: tensor<4xui8>):
    opmath_plan.yield %e : f32
  } : (tensor<4xui8>) -> tensor<4xf32>
  return
}

// -----

func.func @terminator() {
  // expected-error @below {{must yield 'f32'}}
  %0 = opmath_plan.generate along 0 {
  ^bb0(%i: index):
    llvm.unreachable
  } : () -> tensor<4xf32>
  return
}

// -----

func.func @yielded_type() {
  %0 = opmath_plan.generate along 0 {
  ^bb0(%i: index):
    // expected-error @below {{must be signless integer or floating-point}}
    opmath_plan.yield %i : index
  } : () -> tensor<4xindex>
  return
}

// -----

func.func @no_body() {
  // expected-error @below {{expects a non-empty block}}
  %0 = opmath_plan.generate along 0 {} : () -> tensor<4xf32>
  return
}

// -----

func.func @stray_yield(%e: f32) {
  // expected-error @below {{expects parent op 'opmath_plan.generate'}}
  opmath_plan.yield %e : f32
}

// -----

func.func @summed_size(%x: tensor<1x8xf32>, %w: tensor<4x4xf32>) {
  // expected-error @below {{needs matrices of M by K and K by N}}
  %0 = opmath_plan.product %x, %w : (tensor<1x8xf32>, tensor<4x4xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @result(%x: tensor<1x8xf32>, %w: tensor<8x4xf32>) {
  // expected-error @below {{needs equal batches, and the result M by N}}
  %0 = opmath_plan.product %x, %w : (tensor<1x8xf32>, tensor<8x4xf32>) -> tensor<1x8xf32>
  return
}

// -----

func.func @picks(%x: tensor<3x2x8xf32>, %w: tensor<5x8x4xf32>, %p: tensor<3xi32>) {
  // expected-error @below {{can pick only for a batch of single rows}}
  %0 = opmath_plan.product %x, %w picks %p : (tensor<3x2x8xf32>, tensor<5x8x4xf32>, tensor<3xi32>) -> tensor<3x2x4xf32>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @packed_scale(%x: tensor<1x64xf32>, %w: !packed, %s: tensor<f32>) {
  // expected-error @below {{takes a packed weight's parameters from its bytes}}
  %0 = opmath_plan.product %x, %w scale %s : (tensor<1x64xf32>, !packed, tensor<f32>) -> tensor<1x64xf32>
  return
}

// -----

func.func @groups(%x: tensor<1x8xf32>, %w: tensor<8x4xf32>, %g: tensor<8xi32>) {
  // expected-error @below {{takes groups only for the rows of a packed weight}}
  %0 = opmath_plan.product %x, %w groups %g : (tensor<1x8xf32>, tensor<8x4xf32>, tensor<8xi32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @no_format(%codes: tensor<64x64xi32>) {
  // expected-error @below {{needs a result whose encoding is a format}}
  %0 = opmath_plan.pack %codes : (tensor<64x64xi32>) -> tensor<2048xi8>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @operands(%codes: tensor<64x32xi32>) {
  // expected-error @below {{needs the operands 'tensor<64x64xi32>' for its format}}
  %0 = opmath_plan.pack %codes : (tensor<64x32xi32>) -> !packed
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @extra_parameter(%a: tensor<64x64xi32>, %b: tensor<2x64xf32>) {
  // expected-error @below {{needs the operands}}
  %0 = opmath_plan.pack %a, %b : (tensor<64x64xi32>, tensor<2x64xf32>) -> !packed
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @codes_type(%a: tensor<64x64xi8>) {
  // expected-error @below {{operand #0 must be ranked tensor of 32-bit}}
  %0 = opmath_plan.pack %a : (tensor<64x64xi8>) -> !packed
  return
}

// -----

func.func @bytes_type(%a: tensor<64x64xi32>) {
  // expected-error @below {{result #0 must be 1D tensor of 8-bit}}
  %0 = opmath_plan.pack %a : (tensor<64x64xi32>) -> tensor<512xi32>
  return
}

// -----

// expected-error @below {{needs a positive 'tile_m'}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 0>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, max_rows = -1>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, tile_n = -1>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, block_m = -1>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, block_n = -1>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, k_step = -1>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, stages = -1>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, splits = -1>

// -----

// expected-error @below {{no negative field}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, cluster = -1>

// -----

// expected-error @below {{are limited to 4096}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8192>

// -----

// expected-error @below {{are limited to 4096}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, tile_n = 4097>

// -----

// expected-error @below {{are limited to 4096}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, stages = 4097>

// -----

// expected-error @below {{are limited to 4096}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, splits = 4097>

// -----

// expected-error @below {{must consist of whole blocks}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, block_m = 3>

// -----

// expected-error @below {{must consist of whole blocks}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, block_n = 4>

// -----

// expected-error @below {{must consist of whole blocks}}
#schedule = #opmath_plan.schedule<kind = staged, tile_m = 8, tile_n = 8, block_n = 3>

// -----

// expected-error @below {{must be on a matrix product or on attention}}
module attributes {opmath_plan.schedules = [#opmath_plan.schedule<kind = staged, tile_m = 8>]} {}

// -----

func.func @last_schedule(%x: tensor<8x8xf32>) {
  // expected-error @below {{the last schedule takes all other calls}}
  %0 = opmath.matmul %x, %x {opmath_plan.schedules = [#opmath_plan.schedule<kind = staged, max_rows = 4, tile_m = 8>]}
      : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

func.func @no_list(%x: tensor<8x8xf32>) {
  // expected-error @below {{list one schedule or more}}
  %0 = opmath.matmul %x, %x {opmath_plan.schedules = #opmath_plan.schedule<kind = staged, tile_m = 8>}
      : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

func.func @empty_list(%x: tensor<8x8xf32>) {
  // expected-error @below {{list one schedule or more}}
  %0 = opmath.matmul %x, %x {opmath_plan.schedules = []}
      : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

func.func @no_schedule(%x: tensor<8x8xf32>) {
  // expected-error @below {{list one schedule or more}}
  %0 = opmath.matmul %x, %x {opmath_plan.schedules = [8]}
      : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

func.func @dynamic_scaled(%x: tensor<1x8xf32>, %w: tensor<8x?xi8>, %s: tensor<f32>) {
  // expected-error @below {{can have a dynamic K or N only with two plain operands}}
  %0 = opmath_plan.product %x, %w scale %s : (tensor<1x8xf32>, tensor<8x?xi8>, tensor<f32>) -> tensor<1x?xf32>
  return
}

// -----

func.func @dynamic_generated(%x: tensor<1x?xf32>, %e: f32) {
  %w = opmath_plan.generate along 1 {
  ^bb0(%k: index, %n: index):
    opmath_plan.yield %e : f32
  } : () -> tensor<?x4xf32>
  // expected-error @below {{can have a dynamic K or N only with two plain operands}}
  %0 = opmath_plan.product %x, %w : (tensor<1x?xf32>, tensor<?x4xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @block_scales(%x: tensor<1x64xi8>, %w: tensor<64x4xi8>, %s: tensor<1x2xf32>) {
  // expected-error @below {{takes several scales for a row only with a packed weight}}
  %0 = opmath_plan.product %x, %w lhs_scale %s : (tensor<1x64xi8>, tensor<64x4xi8>, tensor<1x2xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @vectors(%a: tensor<8xf32>, %b: tensor<8xf32>) {
  // expected-error @below {{needs matrices of M by K and K by N}}
  %0 = opmath_plan.product %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<f32>
  return
}

// -----

func.func @ranks(%a: tensor<1x8xf32>, %b: tensor<1x8x4xf32>) {
  // expected-error @below {{needs matrices of M by K and K by N}}
  %0 = opmath_plan.product %a, %b : (tensor<1x8xf32>, tensor<1x8x4xf32>) -> tensor<1x4xf32>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @packed_rows(%a: tensor<1x32xf32>, %b: !packed) {
  // expected-error @below {{needs matrices of M by K and K by N}}
  %0 = opmath_plan.product %a, %b : (tensor<1x32xf32>, !packed) -> tensor<1x64xf32>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @block_zero_points(
    %a: tensor<1x64xi8>, %b: !packed, %c: tensor<1x2xf32>, %d: tensor<1x2xi8>) {
  // expected-error @below {{no zero point, and blocks of 32}}
  %0 = opmath_plan.product %a, %b lhs_scale %c lhs_zero_point %d
      : (tensor<1x64xi8>, !packed, tensor<1x2xf32>, tensor<1x2xi8>) -> tensor<1x64xf32>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @block_size(%a: tensor<1x64xi8>, %b: !packed, %c: tensor<1x4xf32>) {
  // expected-error @below {{and blocks of 32}}
  %0 = opmath_plan.product %a, %b lhs_scale %c
      : (tensor<1x64xi8>, !packed, tensor<1x4xf32>) -> tensor<1x64xf32>
  return
}

// -----

func.func @picks_without_batch(%a: tensor<1x1xf32>, %b: tensor<1x4xf32>, %c: tensor<1xi32>) {
  // expected-error @below {{can pick only for a batch of single rows}}
  %0 = opmath_plan.product %a, %b picks %c
      : (tensor<1x1xf32>, tensor<1x4xf32>, tensor<1xi32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @picks_dynamic(%a: tensor<3x1x8xf32>, %b: tensor<?x8x4xf32>, %c: tensor<3xi32>) {
  // expected-error @below {{among a static number of matrices}}
  %0 = opmath_plan.product %a, %b picks %c
      : (tensor<3x1x8xf32>, tensor<?x8x4xf32>, tensor<3xi32>) -> tensor<3x1x4xf32>
  return
}

// -----

func.func @picks_scaled(
    %a: tensor<3x1x8xi8>, %b: tensor<5x8x4xi8>, %c: tensor<f32>,
    %d: tensor<3xi32>) {
  // expected-error @below {{single rows with no scale}}
  %0 = opmath_plan.product %a, %b lhs_scale %c picks %d
      : (tensor<3x1x8xi8>, tensor<5x8x4xi8>, tensor<f32>, tensor<3xi32>) -> tensor<3x1x4xf32>
  return
}

// -----

func.func @picks_count(%a: tensor<3x1x8xf32>, %b: tensor<3x8x4xf32>, %c: tensor<2xi32>) {
  // expected-error @below {{needs equal batches}}
  %0 = opmath_plan.product %a, %b picks %c
      : (tensor<3x1x8xf32>, tensor<3x8x4xf32>, tensor<2xi32>) -> tensor<3x1x4xf32>
  return
}

// -----

func.func @picks_type(%a: tensor<3x1x8xf32>, %b: tensor<5x8x4xf32>, %c: tensor<3xi64>) {
  // expected-error @below {{must be 1D tensor of 32-bit}}
  %0 = opmath_plan.product %a, %b picks %c
      : (tensor<3x1x8xf32>, tensor<5x8x4xf32>, tensor<3xi64>) -> tensor<3x1x4xf32>
  return
}

// -----

func.func @batches(%a: tensor<3x1x8xf32>, %b: tensor<2x8x4xf32>) {
  // expected-error @below {{needs equal batches}}
  %0 = opmath_plan.product %a, %b : (tensor<3x1x8xf32>, tensor<2x8x4xf32>) -> tensor<3x1x4xf32>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @packed_zero_point(%a: tensor<1x64xf32>, %b: !packed, %c: tensor<i8>) {
  // expected-error @below {{takes a packed weight's parameters from its bytes}}
  %0 = opmath_plan.product %a, %b zero_point %c
      : (tensor<1x64xf32>, !packed, tensor<i8>) -> tensor<1x64xf32>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @groups_count(%a: tensor<1x64xf32>, %b: !packed, %c: tensor<2xi32>) {
  // expected-error @below {{takes groups only for the rows of a packed weight}}
  %0 = opmath_plan.product %a, %b groups %c
      : (tensor<1x64xf32>, !packed, tensor<2xi32>) -> tensor<1x64xf32>
  return
}

// -----

!packed = tensor<2048xi8, #opmath_plan.format<[64, 64], bits = 4, code = i8, group = 32, lanes = 16>>
func.func @groups_rank(%a: tensor<1x64xf32>, %b: !packed, %c: tensor<64x1xi32>) {
  // expected-error @below {{must be 1D tensor of 32-bit}}
  %0 = opmath_plan.product %a, %b groups %c
      : (tensor<1x64xf32>, !packed, tensor<64x1xi32>) -> tensor<1x64xf32>
  return
}

// -----

func.func @view_strides(%x: tensor<8xf32>) {
  // expected-error @below {{needs one offset, and a stride for each dimension}}
  %0 = opmath_plan.view %x {offset = array<i64: 0>, strides = array<i64: 1>} : (tensor<8xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @view_type(%x: tensor<8xf32>) {
  // expected-error @below {{must have the element type of its owner}}
  %0 = opmath_plan.view %x {offset = array<i64: 0>, strides = array<i64: 1>} : (tensor<8xf32>) -> tensor<4xi32>
  return
}

// -----

func.func @view_offset(%a: tensor<8xf32>) {
  // expected-error @below {{needs one offset, and a stride for each dimension}}
  %0 = opmath_plan.view %a {offset = 0, strides = array<i64: 1>} : (tensor<8xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @view_offsets(%a: tensor<8xf32>) {
  // expected-error @below {{needs one offset, and a stride for each dimension}}
  %0 = opmath_plan.view %a {offset = array<i64: 0, 0>, strides = array<i64: 1>}
      : (tensor<8xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @view_stride(%a: tensor<8xf32>) {
  // expected-error @below {{needs one offset, and a stride for each dimension}}
  %0 = opmath_plan.view %a {offset = array<i64: 0>, strides = 1} : (tensor<8xf32>) -> tensor<4xf32>
  return
}

// -----

// expected-error @below {{needs the sizes of each argument and result}}
opmath_plan.entry @main : (tensor<4xf32>) -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
^bb0:
}

// -----

// expected-error @below {{must say which argument each result updates}}
opmath_plan.entry @main : () -> tensor<4xf32> attributes {constants = [], shapes = [array<i64: 4>], updates = array<i64: 0>, workspace = 0 : i64} {
^bb0:
}

// -----

// expected-error @below {{needs the sizes of each argument and result}}
opmath_plan.entry @main : (tensor<4xf32>) -> () attributes {constants = [], shapes = [4], updates = array<i64>, workspace = 0 : i64} {
^bb0:
}

// -----

// expected-error @below {{must say which argument each result updates}}
opmath_plan.entry @main : () -> tensor<4xf32> attributes {constants = [], shapes = [array<i64: 4>], updates = array<i64>, workspace = 0 : i64} {
^bb0:
}

// -----

// expected-error @below {{must say which argument each result updates}}
opmath_plan.entry @main : () -> tensor<4xf32> attributes {constants = [], shapes = [array<i64: 4>], updates = array<i64: -2>, workspace = 0 : i64} {
^bb0:
}

// -----

// expected-error @below {{'recipes' failed to satisfy constraint}}
opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64, recipes = [1]} {
^bb0:
}

// -----

// expected-error @below {{'bits_of' failed to satisfy constraint}}
opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64, bits_of = [1]} {
^bb0:
}

// -----

// expected-error @below {{'names' failed to satisfy constraint}}
opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64, names = [1]} {
^bb0:
}

// -----

// expected-error @below {{'constants' failed to satisfy constraint}}
opmath_plan.entry @main : () -> () attributes {constants = [1], shapes = [], updates = array<i64>, workspace = 0 : i64} {
^bb0:
}

// -----

// expected-error @below {{region should have no arguments}}
opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
^bb0(%i: index):
}

// -----

// expected-error @below {{may hold only launches}}
opmath_plan.entry @main : (tensor<4xf32>) -> () attributes {constants = [], shapes = [array<i64: 4>], updates = array<i64>, workspace = 0 : i64} {
  %0 = arith.constant 0 : i32
}

// -----

opmath_plan.entry @main : (tensor<4xf32>) -> () attributes {constants = [], shapes = [array<i64: 4>], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{but its entry has no such buffer}}
  opmath_plan.launch @kernel [#opmath_plan.slot<input 1 + 0>]
}

// -----

opmath_plan.entry @main : (tensor<4xf32>) -> () attributes {constants = [], shapes = [array<i64: 4>], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{is concurrent, but no launch comes before it}}
  opmath_plan.launch @kernel [] {concurrent}
}

// -----

opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{but its entry has no such buffer}}
  opmath_plan.launch @kernel [#opmath_plan.slot<output 0 + 0>]
}

// -----

opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{but its entry has no such buffer}}
  opmath_plan.launch @kernel [#opmath_plan.slot<constant 0 + 0>]
}

// -----

opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{but its entry has no such buffer}}
  opmath_plan.launch @kernel [#opmath_plan.slot<workspace 1 + 0>]
}

// -----

opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{but its entry has no such buffer}}
  opmath_plan.launch @kernel [#opmath_plan.slot<dynamic 1 + 0>]
}

// -----

opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{but its entry has no such buffer}}
  opmath_plan.launch @kernel [#opmath_plan.slot<workspace -1 + 0>]
}

// -----

opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{'slots' failed to satisfy constraint}}
  "opmath_plan.launch"() {kernel = @kernel, slots = [0]} : () -> ()
}

// -----

opmath_plan.entry @main : () -> () attributes {constants = [], shapes = [], updates = array<i64>, workspace = 0 : i64} {
  // expected-error @below {{'checks' failed to satisfy constraint}}
  opmath_plan.launch @kernel [] {checks = [0]}
}

// -----

// expected-error @below {{expects parent op to be one of 'opmath_plan.entry, opmath_plan.if, opmath_plan.while'}}
opmath_plan.launch @kernel []

// -----

// expected-error @below {{has a negative workspace}}
opmath_plan.entry @main : () -> () attributes {
  constants = [], shapes = [], updates = array<i64>, workspace = -1
} {
^bb0:
}

// -----

// expected-error @below {{needs a name for each argument and result, or none}}
opmath_plan.entry @main : () -> () attributes {
  constants = [], shapes = [], updates = array<i64>, workspace = 0, names = ["x"]
} {
^bb0:
}

// -----

opmath_plan.entry @main : () -> () attributes {
  constants = [], shapes = [], updates = array<i64>, workspace = 0
} {
  // expected-error @below {{but its entry has no such buffer}}
  opmath_plan.while <input 0 + 0> {
  }
}

// -----

opmath_plan.entry @main : () -> () attributes {
  constants = [], shapes = [], updates = array<i64>, workspace = 0
} {
  // expected-error @below {{may hold only launches, branches and loops}}
  opmath_plan.if <workspace 0 + 0> {
  } else {
    %0 = arith.constant 0 : index
  }
}

// -----

opmath_plan.entry @main : () -> () attributes {
  constants = [], shapes = [], updates = array<i64>, workspace = 0
} {
  opmath_plan.while <workspace 0 + 0> {
  }
  // expected-error @below {{is concurrent, but no launch comes before it}}
  opmath_plan.launch @kernel [] {concurrent}
}

// -----

func.func @scale_of_another_shape(%x: tensor<1x8xf32>, %w: tensor<8x4xi8>, %s: tensor<3x4xf32>) {
  // expected-error @below {{cut its weight into equal blocks}}
  %0 = opmath_plan.product %x, %w scale %s : (tensor<1x8xf32>, tensor<8x4xi8>, tensor<3x4xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @a_row_for_each_window(%x: tensor<1x8x4xf32>, %w: tensor<12x6xf32>) {
  // expected-error @+1 {{needs a row for each of its 4 windows}}
  %0 = opmath_plan.product %x, %w
      {window = #opmath.window<size = [3], stride = [2], padding = [1], dilation = [1]>}
      : (tensor<1x8x4xf32>, tensor<12x6xf32>) -> tensor<9x6xf32>
  return
}
