opmath_library(OpmathDialect
  Attention.cpp
  Casts.cpp
  Composites.cpp
  Dialect.cpp
  Indexing.cpp
  Quantization.cpp
  Shapes.cpp
  Sizes.cpp
  TypeInference.cpp
  LINK OpmathInterfaces OpmathSupport)
