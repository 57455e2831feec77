ombre_phase(autodiff ombre_ir)
