opmath_library(OpmathTransforms
  Decompose.cpp
  FuseDequantize.cpp
  Pipeline.cpp
  RaiseDequantize.cpp
  SimplifyCasts.cpp
  SinkDequantize.cpp
  VerifyContract.cpp
  Views.cpp
  Widen.cpp
  LINK OpmathDialect)
