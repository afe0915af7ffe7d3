opmath_library(OpmathDialect
  Attention.cpp
  Casts.cpp
  Composites.cpp
  Dialect.cpp
  DialectInterfaces.cpp
  Indexing.cpp
  Quantization.cpp
  Queries.cpp
  Shapes.cpp
  Sizes.cpp
  TypeInference.cpp
  LINK OpmathInterfaces OpmathSupport)
