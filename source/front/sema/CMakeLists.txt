ombre_phase(sema ombre_library ombre_ir)
