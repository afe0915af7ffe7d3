// RUN: opmath-opt %s --opmath-from-torch --split-input-file --verify-diagnostics | FileCheck %s

!x = !torch.vtensor<[?,8],f16>

// CHECK-LABEL: @from_the_table(%arg0: tensor<?x8xf16>, %arg1: f64) -> tensor<?x8xf16>
// CHECK-NEXT:    %[[SILU:.*]] = opmath.silu %arg0
// CHECK-NEXT:    %[[LEAKY:.*]] = opmath.leaky_relu %[[SILU]], %arg1
// CHECK-NEXT:    return %[[LEAKY]]
func.func @from_the_table(%x: !x, %slope: !torch.float) -> !x {
  %0 = "torch.aten.silu"(%x) : (!x) -> !x
  %1 = "torch.operator"(%0, %slope) <{name = "torch.aten.leaky_relu"}> : (!x, !torch.float) -> !x
  return %1 : !x
}

// CHECK-LABEL: @across_a_call
// CHECK:         call @from_the_table(%arg0, %{{.*}}) : (tensor<?x8xf16>, f64) -> tensor<?x8xf16>
func.func @across_a_call(%x: !x) -> !x {
  %slope = "torch.constant.float"() <{value = 0.5 : f64}> : () -> !torch.float
  %0 = call @from_the_table(%x, %slope) : (!x, !torch.float) -> !x
  return %0 : !x
}

// -----

!codes = !torch.vtensor<[2,4],si8>
!weight = !torch.vtensor<[2,4],f32>

// CHECK-LABEL: @quantized_linear
// CHECK:         %[[CODES:.*]] = opmath.constant {{.*}} : tensor<2x4xi8>
// CHECK-NEXT:    %[[WEIGHT:.*]] = opmath.dequantize %[[CODES]], %arg1 {code_range = array<i64: -8, 7>}
// CHECK-NEXT:    %[[TURNED:.*]] = opmath.permute %[[WEIGHT]]
// CHECK-NEXT:    opmath.matmul %arg0, %[[TURNED]]
func.func @quantized_linear(%x: !torch.vtensor<[3,4],f32>, %scale: !torch.vtensor<[2,2],f32>)
    -> !torch.vtensor<[3,2],f32> {
  %none = "torch.constant.none"() : () -> !torch.none
  %one = "torch.constant.int"() <{value = 1 : i64}> : () -> !torch.int
  %two = "torch.constant.int"() <{value = 2 : i64}> : () -> !torch.int
  %least = "torch.constant.int"() <{value = -8 : i64}> : () -> !torch.int
  %greatest = "torch.constant.int"() <{value = 7 : i64}> : () -> !torch.int
  %blocks = "torch.prim.ListConstruct"(%one, %two) : (!torch.int, !torch.int) -> !torch.list<int>
  %codes = "torch.vtensor.literal"() <{value = dense<[[1, 2, 3, 4], [5, 6, 7, -8]]> : tensor<2x4xsi8>}> : () -> !codes
  %0 = "torch.torchao.dequantize_affine"(%codes, %blocks, %scale, %none, %one, %least, %greatest)
      : (!codes, !torch.list<int>, !torch.vtensor<[2,2],f32>, !torch.none, !torch.int, !torch.int, !torch.int) -> !weight
  %1 = "torch.aten.linear"(%x, %0, %none) : (!torch.vtensor<[3,4],f32>, !weight, !torch.none) -> !torch.vtensor<[3,2],f32>
  return %1 : !torch.vtensor<[3,2],f32>
}

// -----

!x = !torch.vtensor<[2,2],f32>
func.func @unknown_op(%x: !x) -> !x {
  // expected-error @below {{cannot convert 'torch.aten.matrix_exp': opmath does not know it}}
  %0 = "torch.aten.matrix_exp"(%x) : (!x) -> !x
  return %0 : !x
}

// -----

// expected-error @below {{cannot convert the type '!torch.tensor<[2],f32>'}}
func.func @mutable_tensor(%x: !torch.tensor<[2],f32>) {
  return
}

// -----

!x = !torch.vtensor<[2,2],f32>
func.func @dimension_out_of_range(%x: !x) -> !x {
  %two = "torch.constant.int"() <{value = 2 : i64}> : () -> !torch.int
  // expected-error @below {{cannot convert 'torch.aten.softmax.int': argument 1 is missing, out of range}}
  %0 = "torch.aten.softmax.int"(%x, %two) : (!x, !torch.int) -> !x
  return %0 : !x
}

// -----

!x = !torch.vtensor<[2,2],f32>
func.func @number_for_a_tensor(%x: !x, %number: !torch.int) -> !x {
  // expected-error @below {{cannot convert 'torch.aten.mm': argument 1 is of a kind that is not supported}}
  %0 = "torch.aten.mm"(%x, %number) : (!x, !torch.int) -> !x
  return %0 : !x
}

// -----

func.func @wrong_result(%x: !torch.vtensor<[2],f32>) -> !torch.vtensor<[2],f16> {
  // expected-error @below {{'torch.aten.exp' declares the result 'tensor<2xf16>', but its arguments give 'tensor<2xf32>'}}
  %0 = "torch.aten.exp"(%x) : (!torch.vtensor<[2],f32>) -> !torch.vtensor<[2],f16>
  return %0 : !torch.vtensor<[2],f16>
}

// -----

func.func @custom_form(%x: !torch.vtensor<[2],f32>) {
  // expected-error @below {{must be in generic form}}
  %0 = torch.aten.exp %x : !torch.vtensor<[2],f32> -> !torch.vtensor<[2],f32>
  return
}
