opmath_library(OpmathSupport Expr.cpp Size.cpp)
