ombre_phase(base ombre::fmt Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(fmt.cpp system_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
