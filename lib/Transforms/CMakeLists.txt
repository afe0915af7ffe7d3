opmath_library(OpmathTransforms
  AffineForm.cpp
  Decompose.cpp
  FuseDequantize.cpp
  Grids.cpp
  InlineCalls.cpp
  KeepStoredOrder.cpp
  MissedFusions.cpp
  Pipeline.cpp
  RaiseDequantize.cpp
  Rewriting.cpp
  SimplifyCasts.cpp
  SinkDequantize.cpp
  VerifyContract.cpp
  VerifyLimits.cpp
  Views.cpp
  Widen.cpp
  LINK OpmathDialect)
