opmath_library(OpmathTransforms
  Decompose.cpp
  FuseDequantize.cpp
  Pipeline.cpp
  SimplifyCasts.cpp
  SinkDequantize.cpp
  VerifyContract.cpp
  Widen.cpp
  LINK OpmathDialect)
