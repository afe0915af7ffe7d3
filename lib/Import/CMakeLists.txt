opmath_library(OpmathImport
  Raise/Arith.cpp
  Raise/Constants.cpp
  Raise/Linalg.cpp
  Raise/Quant.cpp
  Raise/Raise.cpp
  Raise/Raiser.cpp
  Raise/Tosa.cpp
  Raise/Views.cpp
  Torch/Converters.cpp
  Torch/FromTorch.cpp
  Torch/Pointwise.cpp
  Torch/Products.cpp
  Torch/Quantization.cpp
  Torch/Reductions.cpp
  Torch/Shapes.cpp
  Torch/Types.cpp
  LINK OpmathTransforms)
add_dependencies(OpmathImport OpmathPython)
