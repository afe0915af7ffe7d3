opmath_library(OpmathFolding
  ConstantAnalysis.cpp
  Evaluator.cpp
  FoldConstants.cpp
  LINK OpmathCPU OpmathRuntime)
