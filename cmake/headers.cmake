# The public headers. The build folder gets a copy, as the command there compiles LuNA programs against it.

function(parlens_header source name)
  get_filename_component(folder ${name} DIRECTORY)
  configure_file(${source} ${name} COPYONLY)
  install(FILES ${source} DESTINATION ${folder})
endfunction()

file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} include/*.h)
foreach(header IN LISTS public_headers)
  parlens_header(${header} ${header})
endforeach()
parlens_header(src/lang/luna/image.h include/parlens/luna/internal/image.h)
