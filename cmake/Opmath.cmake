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

# opmath_install(<library> [COMPONENT <name>]): as Opmath::<its name without Opmath>.
function(opmath_install target)
  string(REGEX REPLACE "^Opmath" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT OpmathTargets ${ARGN})
endfunction()

set(OPMATH_INCLUDE_DIRS
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

# What all code that uses MLIR needs.
add_library(OpmathMLIR INTERFACE)
target_include_directories(OpmathMLIR INTERFACE ${OPMATH_INCLUDE_DIRS})
target_include_directories(OpmathMLIR SYSTEM INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_compile_features(OpmathMLIR INTERFACE cxx_std_20)
target_compile_options(OpmathMLIR INTERFACE
  "$<BUILD_INTERFACE:-fno-exceptions;SHELL:-Xclang -fno-pch-timestamp>")
opmath_install(OpmathMLIR)

if(OPMATH_SELF_CONTAINED)
  include(${CMAKE_CURRENT_LIST_DIR}/SelfContained.cmake)
else()
  # The shared libraries link in a fraction of the time that the archives take.
  target_link_libraries(OpmathMLIR INTERFACE MLIR LLVM)
  set(OPMATH_LLD lldELF lldCommon)
  list(APPEND CMAKE_INSTALL_RPATH ${LLVM_LIBRARY_DIR})
endif()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(OpmathPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(OpmathPrecompiled PRIVATE OpmathMLIR)
target_precompile_headers(OpmathPrecompiled PRIVATE
  ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

# opmath_use_mlir(<target> PUBLIC|PRIVATE [<library>...])
function(opmath_use_mlir target scope)
  target_link_libraries(${target} ${scope} OpmathMLIR ${ARGN})
  target_precompile_headers(${target} REUSE_FROM OpmathPrecompiled)
  add_dependencies(${target} OpmathGenerated)
endfunction()

# opmath_library(<name> <source>... [LINK <library>...])
function(opmath_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  opmath_use_mlir(${name} PUBLIC ${ARG_LINK})
  # With CMAKE_UNITY_BUILD, a folder is one file, as it is for clang-tidy.
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARG_UNPARSED_ARGUMENTS})
    get_filename_component(folder ${name}/${source} DIRECTORY)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  opmath_install(${name})
endfunction()

# opmath_tool(<name> <source>... [LINK <library>...])
function(opmath_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  opmath_use_mlir(${name} PRIVATE ${ARG_LINK})
  # The precompiled header is built with -fPIC, which -fPIE would not match.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${name} PRIVATE -fPIC)
endfunction()
