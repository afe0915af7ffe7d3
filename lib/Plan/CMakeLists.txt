opmath_library(OpmathPlan
  Artifact.cpp
  FuseLinalg.cpp
  Layout.cpp
  OutlineKernels.cpp
  Plan.cpp
  PlanMemory.cpp
  ResolveViews.cpp
  SplitReductions.cpp
  LINK OpmathDialect)
