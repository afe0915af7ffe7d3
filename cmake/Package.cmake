# Installs what find_package(Opmath) needs. Other headers are private.

set(public_headers Conversion/Passes Dialect/ Folding/ Import/ Interfaces/ Pipelines/Pipelines
  Transforms/Passes)
set(private_headers "/(Queries|Sizes)\\.h$|\\.cpp\\.inc$|/(AtenOps|Decompositions)\\.inc$|\\.(d|json)$")
list(JOIN public_headers "|" public_headers)
foreach(tree ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  install(DIRECTORY ${tree}/include/opmath TYPE INCLUDE
    FILES_MATCHING REGEX "/include/opmath/(${public_headers})"
    REGEX "${private_headers}" EXCLUDE
    REGEX "/include/opmath/(Plan|Runtime|Support|Target)$" EXCLUDE)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/opmath-c TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(destination lib/cmake/Opmath)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/OpmathConfig.cmake.in OpmathConfig.cmake
  INSTALL_DESTINATION ${destination})
write_basic_package_version_file(OpmathConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/OpmathConfig.cmake ${PROJECT_BINARY_DIR}/OpmathConfigVersion.cmake
  DESTINATION ${destination})
install(EXPORT OpmathTargets NAMESPACE Opmath:: DESTINATION ${destination})
