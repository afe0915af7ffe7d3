# Helpers that every directory's build rules share.

set(OPMATH_GENERATED_DIR ${PROJECT_BINARY_DIR}/include/opmath)
add_custom_target(OpmathGenerated)

# opmath_tablegen(<source.td> <output> <option>...)
# Paths are relative to include/opmath, in the source and the build tree.
function(opmath_tablegen source output)
  cmake_parse_arguments(ARG "" "TOOL" "" ${ARGN})
  if(NOT ARG_TOOL)
    set(ARG_TOOL mlir-tblgen)
  endif()
  get_filename_component(path ${OPMATH_GENERATED_DIR}/${output} ABSOLUTE)
  get_filename_component(directory ${path} DIRECTORY)
  file(MAKE_DIRECTORY ${directory})
  add_custom_command(
    OUTPUT ${path}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/${ARG_TOOL} ${ARG_UNPARSED_ARGUMENTS}
            -I${PROJECT_SOURCE_DIR}/include -I${LLVM_INCLUDE_DIR}
            ${PROJECT_SOURCE_DIR}/include/opmath/${source}
            --write-if-changed -o ${path} -d ${path}.d
    DEPENDS ${PROJECT_SOURCE_DIR}/include/opmath/${source}
    DEPFILE ${path}.d
    VERBATIM
    COMMENT "Generating ${output}")
  string(MAKE_C_IDENTIFIER "generate_${output}" target)
  add_custom_target(${target} DEPENDS ${path})
  add_dependencies(OpmathGenerated ${target})
endfunction()

# What all code that uses MLIR needs. The shared libraries link in a fraction of
# the time that the component archives take.
add_library(OpmathMLIR INTERFACE)
target_include_directories(OpmathMLIR INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(OpmathMLIR SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/include ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_compile_options(OpmathMLIR INTERFACE
  -fno-exceptions "SHELL:-Xclang -fno-pch-timestamp")
target_link_libraries(OpmathMLIR INTERFACE MLIR LLVM)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(OpmathPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(OpmathPrecompiled PRIVATE OpmathMLIR)
target_precompile_headers(OpmathPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

function(opmath_use_mlir target)
  target_link_libraries(${target} PUBLIC OpmathMLIR ${ARGN})
  target_precompile_headers(${target} REUSE_FROM OpmathPrecompiled)
  add_dependencies(${target} OpmathGenerated)
endfunction()

# opmath_library(<name> <source>... [LINK <library>...])
function(opmath_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  opmath_use_mlir(${name} ${ARG_LINK})
endfunction()

# opmath_tool(<name> <source>... [LINK <library>...])
function(opmath_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  opmath_use_mlir(${name} ${ARG_LINK})
  # The precompiled header is built with -fPIC, which -fPIE would not match.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
endfunction()
