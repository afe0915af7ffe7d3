opmath_library(OpmathFolding
  ConstantAnalysis.cpp
  Evaluator.cpp
  FoldConstants.cpp
  RaiseUnpack.cpp
  LINK OpmathCPU OpmathRuntime)
