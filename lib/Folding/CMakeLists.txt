# The folder, for any evaluator.
opmath_library(OpmathFolder ConstantAnalysis.cpp Folder.cpp Policies.cpp LINK OpmathPlan)

# The passes that evaluate on the CPU target.
opmath_library(OpmathFolding FoldConstants.cpp HostEvaluator.cpp RaiseUnpack.cpp
  LINK OpmathCPU OpmathFolder OpmathRuntime)
