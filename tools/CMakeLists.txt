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
