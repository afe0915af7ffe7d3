opmath_tool(opmath-opt opmath-opt/opmath-opt.cpp LINK OpmathPipelines)
# Plugins attach external models of our interfaces.
set_target_properties(opmath-opt PROPERTIES ENABLE_EXPORTS ON)

opmath_tool(opmath-compile opmath-compile/opmath-compile.cpp LINK OpmathPipelines)

add_executable(opmath-run
  opmath-run/Npy.cpp
  opmath-run/Safetensors.cpp
  opmath-run/Tensor.cpp
  opmath-run/opmath-run.cpp)
target_link_libraries(opmath-run PRIVATE OpmathRuntime nlohmann_json::nlohmann_json)

# For `./dev bench`, which builds it on the machine that it measures.
add_library(opmath-peaks MODULE EXCLUDE_FROM_ALL bench/Peaks.cpp)
target_compile_options(opmath-peaks PRIVATE -O2 -march=native)
target_link_libraries(opmath-peaks PRIVATE -l:libgomp.so.1)
