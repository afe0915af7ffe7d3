# It takes our symbols from the opmath-opt that loads it.
add_library(OpmathTestPlugin MODULE Plugin/ProtectCasts.cpp)
opmath_use_mlir(OpmathTestPlugin PRIVATE)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check-opmath
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS opmath-opt opmath-compile opmath-lsp-server opmath-run OpmathPlugin OpmathTestPlugin
  USES_TERMINAL)

# A stand-in for the CUDA driver, which interprets PTX.
find_path(OPMATH_CUDA_INCLUDE_DIR cuda.h
  HINTS ${PROJECT_BINARY_DIR}/cuda/include PATHS /usr/local/cuda/include)
if(OPMATH_CUDA_INCLUDE_DIR)
  add_library(OpmathEmulator MODULE
    Emulator/Arithmetic.cpp
    Emulator/Driver.cpp
    Emulator/Memory.cpp
    Emulator/Parse.cpp
    Emulator/Run.cpp
    Emulator/TensorCores.cpp
    Emulator/Thread.cpp
    Emulator/Transactions.cpp
    Emulator/Warp.cpp)
  target_include_directories(OpmathEmulator SYSTEM PRIVATE ${OPMATH_CUDA_INCLUDE_DIR})
  target_compile_options(OpmathEmulator PRIVATE -O2 -frounding-math -fno-semantic-interposition)
endif()

# A model of AMX, which executes the tile instructions that a processor traps on.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(OpmathTileModel MODULE TileModel/TileModel.cpp)
  target_compile_options(OpmathTileModel PRIVATE -O2 -mfma)
endif()

set(fuzz_sources Fuzz/Mutator.cpp Fuzz/Targets.cpp Fuzz/opmath-fuzz.cpp)
add_executable(opmath-fuzz ${fuzz_sources})
opmath_use_mlir(opmath-fuzz PRIVATE OpmathPipelines OpmathTensorFiles ZLIB::ZLIB)
# The runtime's readers throw.
set_target_properties(opmath-fuzz PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
set_source_files_properties(${fuzz_sources} PROPERTIES COMPILE_OPTIONS -fexceptions)
