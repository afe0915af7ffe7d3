add_library(OpmathRuntime SHARED
  CAPI.cpp
  Call.cpp
  Driver.cpp
  Features.cpp
  Formula.cpp
  Gpu.cpp
  Graph.cpp
  KernelCall.cpp
  Launch.cpp
  Library.cpp
  Load.cpp
  Memory.cpp
  Safetensors.cpp
  Team.cpp
  Weights.cpp
  Workspace.cpp)
target_include_directories(OpmathRuntime PUBLIC ${OPMATH_INCLUDE_DIRS})
target_link_libraries(OpmathRuntime PRIVATE
  nlohmann_json::nlohmann_json ZLIB::ZLIB ${CMAKE_DL_LIBS})
# Its loops run on every call.
target_compile_options(OpmathRuntime PRIVATE -O2)
opmath_install(OpmathRuntime COMPONENT Wheel)
