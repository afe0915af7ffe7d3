opmath_library(OpmathPipelines Compile.cpp Pipelines.cpp Registration.cpp Source.cpp
  LINK OpmathFolding OpmathImport OpmathNVVM)
