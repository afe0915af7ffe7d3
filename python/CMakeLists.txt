find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(table ${PROJECT_BINARY_DIR}/share/aten_ops.json)
add_custom_command(
  OUTPUT ${table}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_op_table.py
          ${OPMATH_GENERATED_DIR}/Dialect/Records.json ${table}
  DEPENDS generate_op_table.py ${OPMATH_GENERATED_DIR}/Dialect/Records.json
  COMMENT "Generating the importer's op table")
add_custom_target(OpmathPython ALL DEPENDS ${table})
add_dependencies(OpmathPython OpmathGenerated)

# The package is installed in place, and finds what was built through this link.
file(CREATE_LINK ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/opmath/_native SYMBOLIC)
