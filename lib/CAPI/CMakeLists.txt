opmath_library(OpmathCAPIDialect Dialect.cpp LINK OpmathDialect)

add_library(OpmathCompiler SHARED Compiler.cpp Dialect.cpp)
opmath_use_mlir(OpmathCompiler PRIVATE OpmathPipelines)
target_link_libraries(OpmathCompiler PUBLIC OpmathRuntime)
# A program may link the C++ libraries too.
target_link_options(OpmathCompiler PRIVATE -Wl,--exclude-libs,ALL)
opmath_install(OpmathCompiler)
