opmath_library(OpmathTargetCommon
  Arithmetic.cpp
  Backend.cpp
  Buffer.cpp
  Float8.cpp
  KernelBuilder.cpp
  KernelParts.cpp
  LLVMPatterns.cpp
  LanePattern.cpp
  Nest.cpp
  Numerics.cpp
  PackedWeight.cpp
  Payload.cpp
  Products.cpp
  ScanLines.cpp
  Vectors.cpp
  Weight.cpp
  LINK OpmathPlan)
