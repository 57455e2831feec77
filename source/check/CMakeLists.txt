ombre_phase(check ombre_library ombre_ir)
