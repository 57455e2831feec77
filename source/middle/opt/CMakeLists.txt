ombre_phase(opt ombre_ir)
