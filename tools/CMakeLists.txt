add_library(OpmathOutputFile STATIC common/OutputFile.cpp)
target_include_directories(OpmathOutputFile PUBLIC common)

opmath_tool(opmath-opt opmath-opt/opmath-opt.cpp LINK OpmathOutputFile OpmathPipelines)
opmath_tool(opmath-compile opmath-compile/opmath-compile.cpp LINK OpmathOutputFile OpmathPipelines)

add_library(OpmathTensorFiles STATIC opmath-run/Npy.cpp opmath-run/Tensor.cpp)
target_link_libraries(OpmathTensorFiles PUBLIC OpmathRuntime)
add_executable(opmath-run opmath-run/Files.cpp opmath-run/Signature.cpp opmath-run/opmath-run.cpp)
target_link_libraries(opmath-run PRIVATE OpmathOutputFile OpmathTensorFiles)
install(TARGETS opmath-opt opmath-compile opmath-run COMPONENT Wheel)

if(OPMATH_SELF_CONTAINED)
  return()
endif()

# Plugins attach external models of our interfaces.
set_target_properties(opmath-opt PROPERTIES ENABLE_EXPORTS ON)
opmath_tool(opmath-lsp-server opmath-lsp-server/opmath-lsp-server.cpp LINK OpmathPipelines)

add_library(OpmathPlugin MODULE plugin/Plugin.cpp)
opmath_use_mlir(OpmathPlugin PRIVATE OpmathPipelines)
target_compile_definitions(OpmathPlugin PRIVATE OPMATH_VERSION="${PROJECT_VERSION}")
install(TARGETS opmath-lsp-server OpmathPlugin LIBRARY DESTINATION lib)

# For `./dev bench`, which builds it on the machine that it measures.
add_library(opmath-peaks MODULE EXCLUDE_FROM_ALL bench/Peaks.cpp)
target_compile_options(opmath-peaks PRIVATE -O2 -march=native)
target_link_libraries(opmath-peaks PRIVATE -l:libgomp.so.1)
