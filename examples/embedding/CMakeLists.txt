# A compiler of its own, with opmath's patterns and folder, and none of its targets.
cmake_minimum_required(VERSION 3.25)
project(Acme LANGUAGES C CXX)

find_package(Opmath 0.1 REQUIRED CONFIG)

foreach(part dialect-decls dialect-defs op-decls op-defs rewriters)
  set(only_ours)
  if(part MATCHES "^op-")
    set(only_ours --op-include-regex=^acme)
  elseif(part MATCHES "^dialect-")
    set(only_ours --dialect=acme)
  endif()
  add_custom_command(OUTPUT ${part}.inc DEPENDS Acme.td VERBATIM
    COMMAND mlir-tblgen --gen-${part} ${only_ours} -I${OPMATH_INCLUDE_DIR} -I${LLVM_INCLUDE_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/Acme.td -o ${part}.inc)
  list(APPEND generated ${part}.inc)
endforeach()
add_custom_target(AcmeGenerated DEPENDS ${generated})

add_executable(acme-opt acme-opt.cpp)
add_dependencies(acme-opt AcmeGenerated)
target_include_directories(acme-opt SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(acme-opt PRIVATE Opmath::Conversion Opmath::Folder Opmath::Transforms)
