# Run as a script by the build: fills KIT with what `parlens probe build` compiles, and stamps it.
# FILES are relative to SOURCE_FOLDER. HEADERS are those of other projects, which a user's machine may lack.

file(REMOVE_RECURSE ${KIT})
set(hashes "")
foreach(name IN LISTS FILES)
  get_filename_component(folder ${name} DIRECTORY)
  file(COPY ${SOURCE_FOLDER}/${name} DESTINATION ${KIT}/${folder} NO_SOURCE_PERMISSIONS)
  file(SHA256 ${SOURCE_FOLDER}/${name} hash)
  string(APPEND hashes ${hash})
endforeach()
foreach(header IN LISTS HEADERS)
  get_filename_component(name ${header} NAME)
  configure_file(${header} ${KIT}/include/${name} COPYONLY)
endforeach()

string(SHA256 stamp "${hashes}")
string(SUBSTRING ${stamp} 0 16 stamp)
file(WRITE ${KIT}/stamp.c "const char PROBE_STAMP[] = \"${stamp}\";\n")
