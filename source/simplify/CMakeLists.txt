ombre_phase(simplify ombre_ir)
