ombre_phase(flatten ombre_ir)
