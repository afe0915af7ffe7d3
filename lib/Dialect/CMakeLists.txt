opmath_library(OpmathDialect
  Casts.cpp
  Composites.cpp
  Dialect.cpp
  Indexing.cpp
  Quantization.cpp
  Shapes.cpp
  TypeInference.cpp
  LINK OpmathInterfaces)
