# C programs that use opmath.
cmake_minimum_required(VERSION 3.25)
project(OpmathFromC LANGUAGES C CXX)

find_package(Opmath 0.1 REQUIRED CONFIG)

add_executable(run-model run-model.c)
target_link_libraries(run-model PRIVATE Opmath::Compiler Opmath::Runtime)

add_executable(print-module print-module.c)
target_link_libraries(print-module PRIVATE Opmath::CAPIDialect ${LLVM_LIBRARY_DIR}/libMLIRCAPIIR.a)
