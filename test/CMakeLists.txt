# It takes our symbols from the opmath-opt that loads it.
add_library(OpmathTestPlugin MODULE Plugin/ProtectCasts.cpp)
opmath_use_mlir(OpmathTestPlugin)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check-opmath
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --succinct --verbose ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS opmath-opt opmath-compile opmath-run OpmathTestPlugin
  USES_TERMINAL)
