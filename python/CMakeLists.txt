find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(table ${PROJECT_BINARY_DIR}/share/aten_ops.json)
set(rows ${OPMATH_GENERATED_DIR}/Dialect/AtenOps.inc)
add_custom_command(
  OUTPUT ${table} ${rows}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_op_table.py
          ${OPMATH_GENERATED_DIR}/Dialect/Records.json ${table} ${rows}
  DEPENDS generate_op_table.py ${OPMATH_GENERATED_DIR}/Dialect/Records.json
  COMMENT "Generating the importers' op tables")
add_custom_target(OpmathPython ALL DEPENDS ${table} ${rows})
add_dependencies(OpmathPython OpmathGenerated)

install(FILES ${table} DESTINATION share COMPONENT Wheel)

# In a checkout the package is used in place, and finds what was built through this link.
option(OPMATH_LINK_PACKAGE "Have python/opmath use this build" OFF)
if(OPMATH_LINK_PACKAGE)
  file(CREATE_LINK ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/opmath/_native SYMBOLIC)
endif()
