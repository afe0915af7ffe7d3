opmath_library(OpmathConversion
  Attention.cpp
  ConvertToLinalg.cpp
  Elements.cpp
  FourBitConstants.cpp
  Indexing.cpp
  Lowering.cpp
  Pointwise.cpp
  Quantization.cpp
  Reductions.cpp
  Shapes.cpp
  Sorting.cpp
  Windows.cpp
  LINK OpmathSupport OpmathTransforms)
