opmath_library(OpmathDialect
  Attention.cpp
  Casts.cpp
  Composites.cpp
  Convolution.cpp
  Dialect.cpp
  DialectInterfaces.cpp
  Indexing.cpp
  Quantization.cpp
  Queries.cpp
  Shapes.cpp
  Sizes.cpp
  Sorting.cpp
  TypeInference.cpp
  Windows.cpp
  LINK OpmathInterfaces OpmathSupport)
