opmath_library(OpmathInterfaces Interfaces.cpp Promotion.cpp)
