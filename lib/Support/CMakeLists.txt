opmath_library(OpmathSupport Expr.cpp)
