// RUN: opmath-opt %s --opmath-fuse-dequantize --verify-diagnostics -o /dev/null
// RUN: opmath-opt %s --opmath-to-linalg=remarks 2>&1 | FileCheck %s
// RUN: opmath-opt %s --opmath-to-linalg 2>&1 | FileCheck %s --check-prefix=QUIET

// CHECK:     remark: not fused: 'opmath.neg' lies between it and the product
// QUIET-NOT: remark: not fused

!codes = tensor<4x4xi8>
!matrix = tensor<4x4xf32>

func.func @fused(%x: !matrix, %codes: !codes, %scale: tensor<f32>) -> (!matrix, !matrix) {
  %w = opmath.dequantize %codes, %scale : (!codes, tensor<f32>) -> !matrix
  %y = opmath.matmul %x, %w : (!matrix, !matrix) -> !matrix
  return %y, %w : !matrix, !matrix
}

func.func @op_between(%x: !matrix, %codes: !codes, %scale: tensor<f32>) -> !matrix {
  // expected-remark @below {{not fused: 'opmath.neg' lies between it and the product}}
  %w = opmath.dequantize %codes, %scale : (!codes, tensor<f32>) -> !matrix
  %n = opmath.neg %w : (!matrix) -> !matrix
  // expected-note @below {{this reads the wide weight}}
  %y = opmath.matmul %x, %n : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

func.func @view_between(%x: !matrix, %codes: !codes, %scale: tensor<f32>) -> !matrix {
  // expected-remark @below {{not fused: it has not been sunk past 'opmath.permute'}}
  %w = opmath.dequantize %codes, %scale : (!codes, tensor<f32>) -> !matrix
  %t = opmath.permute %w {dims = array<i64: 1, 0>} : (!matrix) -> !matrix
  // expected-note @below {{this reads the wide weight}}
  %y = opmath.matmul %x, %t : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

func.func @two_weights(%first: !codes, %second: !codes, %scale: tensor<f32>) -> !matrix {
  // expected-remark @below {{not fused: a product decodes only one operand, and that is the other}}
  %a = opmath.dequantize %first, %scale : (!codes, tensor<f32>) -> !matrix
  %b = opmath.dequantize %second, %scale : (!codes, tensor<f32>) -> !matrix
  // expected-note @below {{this reads the wide weight}}
  %y = opmath.matmul %a, %b : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

func.func @kept(%x: !matrix, %codes: !codes, %scale: tensor<f32>) -> !matrix {
  // expected-remark @below {{not fused: 'opmath.matmul' is kept whole}}
  %w = opmath.dequantize %codes, %scale : (!codes, tensor<f32>) -> !matrix
  // expected-note @below {{this reads the wide weight}}
  %y = opmath.matmul %x, %w {opmath.keep} : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}

func.func private @elsewhere(!matrix)

func.func @passed_to_a_callee(%codes: !codes, %scale: tensor<f32>) {
  // expected-remark @below {{not fused: 'func.call' passes the wide weight on}}
  %w = opmath.dequantize %codes, %scale : (!codes, tensor<f32>) -> !matrix
  call @elsewhere(%w) : (!matrix) -> ()
  return
}
